# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Downloads from Debian, with no root and without touching the host's own apt state.

# shellcheck source=qemu-testbed/lib/cache.sh
. "${BASH_SOURCE%/*}/cache.sh"

# The release that has Linux 6.1 and 6.12.
KERNEL_SUITE=bookworm

# archive_url SUFFIX: where the host's own apt gets Debian, or with -security its updates.
archive_url() {
	local release url

	if [[ -n ${DPU_DEBIAN_MIRROR:-} ]]; then
		echo "$DPU_DEBIAN_MIRROR/debian$1"
		return
	fi
	# shellcheck source=/dev/null
	release=$(. /etc/os-release && [[ $ID == debian ]] && echo "$VERSION_CODENAME$1") ||
		die "this is not Debian: set DPU_DEBIAN_MIRROR to the URL of a Debian mirror"
	# shellcheck disable=SC2016 # apt expands it.
	read -r url < <(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
		"Release: $release" 'Component: main') ||
		die "apt has no source for $release: set DPU_DEBIAN_MIRROR to the URL of a mirror"
	echo "$url"
}

# apt_setup deb|deb-src SUITE: from here on, this shell's apt commands use ./apt.
# RELEASE-backports includes RELEASE.
apt_setup() {
	local type=$1 suite=${2%-backports} main security
	local options='[arch=amd64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	main=$(archive_url '')
	security=$(archive_url -security)
	mkdir -p apt/{lists/partial,cache,parts}
	touch apt/status
	cat >apt/sources.list <<-END
		$type $options $main $suite main
		$type $options $security $suite-security main
	END
	# The host's proxy settings apply, but not its hooks, which expect root.
	cat >apt/apt.conf <<-END
		#clear APT::Update;
		Dir::State "$PWD/apt";
		Dir::State::status "$PWD/apt/status";
		Dir::Cache "$PWD/apt/cache";
		Dir::Etc::SourceList "$PWD/apt/sources.list";
		Dir::Etc::SourceParts "$PWD/apt/parts";
		Acquire::Languages "none";
		Acquire::Retries "3";
	END
	[[ $2 == "$suite" ]] || echo "$type $options $main $2 main" >>apt/sources.list
	apt_tool get update --error-on=any
}

# apt_tool get|cache ARGUMENT...
apt_tool() {
	"apt-$1" -c apt/apt.conf "${@:2}"
}

# apt_dependency PACKAGE PREFIX: the one whose name starts with PREFIX.
apt_dependency() {
	apt_tool cache depends "$1" | awk -v prefix="$2" '
		$1 ~ /Depends:/ && index($2, prefix) == 1 && !found++ { print $2 }
		END { exit !found }'
}

# apt_closure PACKAGE: it, and all that it needs on an empty system.
apt_closure() {
	apt_tool get install --simulate --no-install-recommends "$1" | awk '$1 == "Inst" { print $2 }'
}

# apt_unpack DIRECTORY PACKAGE...
apt_unpack() {
	local deb

	apt_tool get download "${@:2}"
	for deb in *.deb; do
		dpkg-deb --extract "$deb" "$1"
		rm "$deb"
	done
}

fetch_linux_source() {
	apt_setup deb "$1"
	apt_unpack root "linux-source-$2"
	mv "root/usr/src/linux-source-$2.tar.xz" linux.tar.xz
	rm -rf apt root
}

# Prints the path of the tarball of Linux 6.12.
linux_tarball() {
	local dir

	dir=$(cached linux-source fetch_linux_source "$KERNEL_SUITE" 6.12)
	echo "$dir/linux.tar.xz"
}
