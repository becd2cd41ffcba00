# shellcheck shell=bash
# Shared by the scripts: where things are, and getting what is missing.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${AGENTNOTIFY_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/agentnotify}
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
cd "$root" || exit

step() { printf '\n==> %s (at %d:%02d)\n' "$*" $((SECONDS / 60)) $((SECONDS % 60)); }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }
on_linux() { [ "$(uname -s)" = Linux ]; }

# Installs those of the Debian packages that are missing. Fails where it cannot.
apt_install() {
  have apt-get || return 1
  local package missing=() sudo=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" -ne 0 ]; then
    have sudo || return 1
    sudo=(sudo)
  fi
  step "Installing ${missing[*]}"
  [ -n "${apt_is_updated:-}" ] || ${sudo[@]+"${sudo[@]}"} apt-get update -qq || return 1
  apt_is_updated=1
  ${sudo[@]+"${sudo[@]}"} env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need PROGRAM PACKAGE: the program, from that Debian or Homebrew package if it is missing.
need() {
  have "$1" || apt_install "$2" || { have brew && brew install "$2"; } ||
    fail "$1 is missing. Install the package '$2' and run this again."
}

# conda_env NAME PACKAGE...: installs conda-forge packages in $cache/NAME, once.
conda_env() {
  local prefix=$cache/$1
  shift
  [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ] || return 0
  have micromamba || fail "micromamba is missing. It installs $* from conda-forge."
  step "Installing $*"
  micromamba create -y -q -p "$prefix" -c conda-forge --override-channels "$@"
  echo "$*" >"$prefix/.packages"
}

need_node() {
  have npm || apt_install nodejs npm || { have brew && brew install node; } || true
  # Vite's requirement.
  node -e 'const [a, b] = process.versions.node.split(".").map(Number)
    process.exit(a > 22 || (a === 22 && b >= 12) || (a === 20 && b >= 19) ? 0 : 1)' 2>/dev/null && have npm ||
    fail "Building the UI needs Node.js 20.19+ or 22.12+ with npm. Get it from https://nodejs.org."
}

need_compilers() {
  have cargo || fail "Rust is missing. Get it from https://rustup.rs."
  have cc || apt_install build-essential ||
    fail "A C compiler is missing. Install gcc, or on macOS run: xcode-select --install"
  need_node
}

need_webview() {
  on_linux || return 0
  pkg-config --exists webkit2gtk-4.1 2>/dev/null ||
    apt_install pkg-config libwebkit2gtk-4.1-dev ||
    fail "The tray app needs WebKitGTK 4.1 to build against. Install
  Debian, Ubuntu: pkg-config libwebkit2gtk-4.1-dev
  Fedora:         webkit2gtk4.1-devel
  Arch:           webkit2gtk-4.1"
}

# The X11 desktop that tests, benchmarks and screenshots run on.
need_test_desktop() {
  on_linux || return 0
  local packages=(xvfb dbus dbus-x11 openbox xfce4-panel xfce4-notifyd xdotool xterm x11-utils imagemagick
    alsa-utils lame adwaita-icon-theme librsvg2-common fonts-inter fonts-noto-color-emoji
    libglib2.0-bin gsettings-desktop-schemas sway foot wtype)
  apt_install "${packages[@]}" ||
    { have Xvfb && have openbox && have xfce4-panel && have xdotool && have sway && have foot; } ||
    fail "The desktop tests need these packages (Debian's names): ${packages[*]}"
}

# The real GNOME Shell, with the extension that gives it a tray.
need_gnome() {
  on_linux || return 0
  local packages=(gnome-shell gnome-shell-extension-appindicator gjs dconf-service libglib2.0-bin)
  apt_install "${packages[@]}" || { have gnome-shell && have gjs; } ||
    fail "The GNOME tests need these packages (Debian's names): ${packages[*]}"
  # Without this folder of logind's, which a container lacks, GNOME has no lock screen.
  [ "$(id -u)" -ne 0 ] || mkdir -p /run/systemd/seats
}

# The real terminals that jumps are tested in.
need_terminals() {
  on_linux || return 0
  local packages=(kitty libgl1-mesa-dri gnome-terminal xfce4-terminal alacritty rxvt-unicode
    konsole iproute2)
  apt_install "${packages[@]}" || { have kitty && have gnome-terminal && have konsole && have alacritty; } ||
    fail "The jump tests need these packages (Debian's names): ${packages[*]}"
  have zellij || { conda_env zellij zellij && export PATH=$PATH:$cache/zellij/bin; }
}

# KDE Plasma 5 on Wayland. plasma-desktop brings the shell and its services.
need_plasma() {
  on_linux || return 0
  local packages=(kwin-wayland plasma-desktop qtwayland5 konsole)
  apt_install "${packages[@]}" || { have kwin_wayland && have plasmashell && have konsole; } ||
    fail "The test of Plasma needs these packages (Debian's names): ${packages[*]}"
}

# The real ssh and sshd. Each test runs a server of its own, on loopback.
need_ssh() {
  on_linux || return 0
  [ -x /usr/sbin/sshd ] || apt_install openssh-server ||
    fail "The tests of links need OpenSSH's server. Install it and run this again."
  need ssh openssh-client
  [ "$(id -u)" -ne 0 ] || mkdir -p /run/sshd
}

# The real coding agents, the MCP SDK and ccusage, as pinned in tests/agents.
need_coding_agents() {
  on_linux || return 0
  need tmux tmux
  need git git
  need_node
  local folder=$cache/agents
  export AGENTNOTIFY_TEST_AGENTS=$folder
  ! cmp -s tests/agents/package-lock.json "$folder/.installed" || return 0
  step "Installing the coding agents"
  mkdir -p "$folder"
  rm -f "$folder/.installed"
  cp tests/agents/package.json tests/agents/package-lock.json "$folder"
  # Only Claude Code needs its install script. The others' download or compile optional parts,
  # or pick the build of OpenCode that the tests pick themselves.
  { npm --prefix "$folder" ci --ignore-scripts --no-audit --no-fund &&
    node "$folder/node_modules/@anthropic-ai/claude-code/install.cjs"; } ||
    fail "The coding agents could not be installed in $folder."
  cp tests/agents/package-lock.json "$folder/.installed"
}

# The real keychain and servers that channels are tested against, and Apprise as a second opinion.
need_channel_servers() {
  on_linux || return 0
  local packages=(gnome-keyring libsecret-tools mosquitto mosquitto-clients openssl zbar-tools)
  export AGENTNOTIFY_TEST_CHANNELS=$cache/channels PATH=$PATH:/usr/sbin
  apt_install "${packages[@]}" || { have gnome-keyring-daemon && have mosquitto && have zbarimg; } ||
    fail "The channels' tests need these packages (Debian's names): ${packages[*]}"
  conda_env channels ntfy=2.21 apprise=1.9.9 aiosmtpd
}

need_browser() {
  have chromium || have chromium-browser || apt_install chromium || npm --prefix ui exec playwright install chromium ||
    fail "The pages' tests need Chromium. Install it and run this again."
}
