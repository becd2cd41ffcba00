#!/bin/sh
# Installs or upgrades agentnotify and agentnotifyd in ~/.local/bin, on Linux and macOS.
# Usage: sh install.sh [RELEASE]     RELEASE is the address or folder that holds SHA256SUMS.
set -eu

# A release's own copy of this script has its address here.
default_release=''

fail() {
  printf 'install.sh: %s\n' "$*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

platform() {
  case $(uname -s) in
    Linux) system=linux ;;
    Darwin) system=osx ;;
    *) fail "there is no build for $(uname -s). Windows has an installer and a zip." ;;
  esac
  case $(uname -m) in
    x86_64 | amd64) processor=x64 ;;
    aarch64 | arm64) processor=arm64 ;;
    *) fail "there is no build for $(uname -m) processors." ;;
  esac
  # Under Rosetta, uname names the processor that is emulated.
  if [ "$system" = osx ] && [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then
    processor=arm64
  fi
  echo "$system-$processor"
}

# The checksums come from the same place as the archive, so the way there must be safe.
fetch() {
  case $release in
    *://*)
      if printf '%s\n' "$release" | grep -Eq '^http://(127\.0\.0\.1|localhost)(:[0-9]+)?(/|$)'; then
        protocol=http
      else
        protocol=https
        [ "${release%%://*}" = https ] || fail "the release's address must start with https://, unlike $release."
      fi
      have curl || fail "curl is missing. Install it, or download the release's files and name their folder."
      curl -fsSL --proto "=$protocol,https" --proto-redir =https -o "$work/$1" "$release/$1"
      ;;
    *) cp -- "$release/$1" "$work/$1" ;;
  esac || fail "could not get $release/$1."
}

checksum() {
  if have sha256sum; then
    sha256sum
  elif have shasum; then
    shasum -a 256
  else
    fail "neither sha256sum nor shasum is here, so nothing can be verified."
  fi
}

# Leaves the archive's files in $unpacked.
download() {
  platform=$(platform)
  fetch SHA256SUMS
  entry=$(tr -d '\r' <"$work/SHA256SUMS" |
    grep -E "^[0-9a-f]{64} [ *]agentnotify-[0-9A-Za-z.+-]+-$platform\.tar\.gz$") ||
    fail "$release/SHA256SUMS lists no archive for $platform."
  [ "$(echo "$entry" | wc -l)" -eq 1 ] || fail "$release/SHA256SUMS lists several archives for $platform."
  archive=${entry##*[ *]}
  fetch "$archive"
  actual=$(checksum <"$work/$archive")
  [ "${actual%% *}" = "${entry%% *}" ] || fail "$archive does not match its checksum. Nothing was installed."
  tar -xzf "$work/$archive" -C "$work" -o || fail "$archive could not be unpacked."
  unpacked=$work/${archive%.tar.gz}
}

runs() { chmod 755 "$unpacked/$1" && "$unpacked/$1" --version >/dev/null; }

# All of it is a function, so that a download which breaks off runs nothing.
main() {
  release=${1:-$default_release}
  release=${release%/}
  case $release in
    '') fail "no release was named. Usage: sh install.sh ADDRESS_OR_FOLDER" ;;
    -*) fail "it takes no options. Usage: sh install.sh [ADDRESS_OR_FOLDER]" ;;
  esac
  case ${HOME:-} in
    /*) bin=$HOME/.local/bin pages=$HOME/.local/share/man/man1 ;;
    *) fail "HOME is not set to an absolute path." ;;
  esac
  mkdir -p "$bin" "$pages"
  # Beside the programs, so that each is replaced by a rename: one that is running keeps its file,
  # and a hook that starts meanwhile finds either version whole.
  work=$(mktemp -d "$bin/.agentnotify.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM

  download
  runs agentnotify || fail "agentnotify does not run on this system. Nothing was installed."
  programs=agentnotify
  if runs agentnotifyd; then
    programs="agentnotify agentnotifyd"
  else
    echo "install.sh: agentnotifyd does not run on this system, so only the CLI is installed." >&2
  fi
  for program in $programs; do
    [ ! -d "$bin/$program" ] || fail "$bin/$program is a folder."
    mv -f "$unpacked/$program" "$bin/$program"
    [ ! -f "$unpacked/man/$program.1" ] || mv -f "$unpacked/man/$program.1" "$pages/"
    echo "Installed $("$bin/$program" --version) in $bin"
  done

  case :$PATH: in
    *":$bin:"*) ;;
    *) echo "$bin is not on your PATH. Add this to your shell's profile: export PATH=\"\$HOME/.local/bin:\$PATH\"" ;;
  esac
  echo "To start or restart the daemon: agentnotify service install"
  echo "To connect your coding agents:  agentnotify install --all"
}

main "$@"
