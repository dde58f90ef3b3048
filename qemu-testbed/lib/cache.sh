# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Things too slow to make twice, kept in $DPU_CACHE and shared by every checkout.

DPU_CACHE=$(realpath -m "${DPU_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/dpu-stack}")
shopt -s inherit_errexit

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# cached NAME RECIPE [INPUT...]
# Prints the directory in which the function RECIPE has run with the arguments INPUT. The key is
# the recipe's code and its inputs. What an interrupted run leaves is thrown away by the next.
cached() (
	local name=$1 key dir
	shift

	key=$({ declare -f "$1" && printf '%s\0' "$@"; } | sha256sum)
	dir=$DPU_CACHE/$name-${key::12}
	if [[ ! -e $dir/.complete ]]; then
		mkdir -p "$DPU_CACHE"
		exec 9>"$dir.lock"
		flock 9
	fi
	if [[ ! -e $dir/.complete ]]; then
		echo "Preparing $name, once, in $dir" >&2
		rm -rf "$dir"
		mkdir "$dir"
		cd "$dir" || exit
		logged "$dir.log" "$@"
		touch .complete
	fi
	echo "$dir"
)

# logged FILE COMMAND...: keeps the output in FILE, and shows its end if the command fails.
# The command runs in the background because bash ignores errexit inside a condition.
logged() {
	local log=$1
	shift

	(
		trap - INT
		unset MAKEFLAGS MAKELEVEL MFLAGS CFLAGS CPPFLAGS LDFLAGS
		"$@"
	) </dev/null >"$log" 2>&1 &
	wait $! && return
	tail -n 30 "$log" >&2
	die "$1 failed; all its output is in $log"
}
