# shellcheck shell=bash
# Shared by the packaging scripts: what a release's files are called. It includes common.sh.

caller_folder=$PWD
# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)

# absolute PATH: as the user who typed it meant it, although the scripts run in the checkout.
absolute() {
  case $1 in
    /* | ?:*) echo "$1" ;;
    *) echo "$caller_folder/$1" ;;
  esac
}

this_platform() {
  local system
  case $(uname -s) in
    Linux) system=linux ;;
    Darwin) system=osx ;;
    *) system=win ;;
  esac
  case $(uname -m) in
    x86_64) echo "$system-x64" ;;
    aarch64 | arm64) echo "$system-arm64" ;;
    *) fail "there is no release for $(uname -m) processors" ;;
  esac
}

# formats_of PLATFORM
formats_of() {
  case $1 in
    linux-*) echo archive deb rpm appimage ;;
    osx-*) echo archive dmg ;;
    win-*) echo archive nsis ;;
  esac
}

# file_name PLATFORM FORMAT
file_name() {
  local ending=.$2
  case $1:$2 in
    win-*:archive) ending=.zip ;;
    *:archive) ending=.tar.gz ;;
    *:appimage) ending=.AppImage ;;
    *:nsis) ending=-setup.exe ;;
  esac
  echo "agentnotify-$version-$1$ending"
}
