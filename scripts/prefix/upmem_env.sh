# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Usage, in bash or zsh: source upmem_env.sh [auto|hw|simulator]
# Puts the installation that this file is in first on the shell's paths. The argument becomes the
# backend of programs whose own profile names none.

# upmem_prepend VARIABLE ITS-VALUE DIRECTORY. A directory that is there already moves to the front.
upmem_prepend() {
	local others=${2:+:$2}:

	while [[ $others == *:"$3":* ]]; do
		others=${others%%:"$3":*}:${others#*:"$3":}
	done
	export "$1=$3${others%:}"
}

UPMEM_HOME=$(readlink -f "${BASH_SOURCE[0]:-$0}")
export UPMEM_HOME=${UPMEM_HOME%/share/upmem/*}
upmem_prepend PATH "${PATH-}" "$UPMEM_HOME/bin"
upmem_prepend LD_LIBRARY_PATH "${LD_LIBRARY_PATH-}" "$UPMEM_HOME/lib"
upmem_prepend PYTHONPATH "${PYTHONPATH-}" "$UPMEM_HOME/lib/python3/dist-packages"
unset -f upmem_prepend

case $(tr '[:upper:]' '[:lower:]' <<<"${1-}") in
'') ;;
auto | hw | simulator) export UPMEM_PROFILE_BASE=backend=$1 ;;
*)
	echo "upmem_env.sh: the backend is auto, hw or simulator, not '$1'" >&2
	return 2
	;;
esac
