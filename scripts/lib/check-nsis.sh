# shellcheck shell=bash disable=SC2154
# Tests the Windows installer under Wine, for `package-check nsis`. It is sourced by that script,
# and uses its functions and variables.

# shellcheck source=scripts/lib/wine.sh
. "$root/scripts/lib/wine.sh"

run_key='HKCU\Software\Microsoft\Windows\CurrentVersion\Run'
uninstall_key='HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\AgentNotify'
identity_key='HKCU\Software\Classes\AppUserModelId\dev.agentnotify.app'
old_publisher_key='HKCU\Software\The AgentNotify contributors'

# windows PROGRAM ARGUMENT...: runs it as a new terminal would, with the registry's PATH.
windows() { "$in_wine" "$@" | tr -d '\r'; }
cli() { windows "$folder\\agentnotify.exe" "$@"; }
# read_value KEY NAME: its type and content, or nothing.
read_value() { windows reg query "$1" /v "$2" 2>/dev/null | sed -n "s/^ *$2  *\(REG_[A-Z_]*\)  */\1 /p" || true; }
user_path() { read_value 'HKCU\Environment' Path; }
login_entry() { read_value "$run_key" AgentNotify | sed 's/ *$//'; }
has_login_entry() { [ -n "$(login_entry)" ]; }
has_activator() { [ -n "$(read_value "$identity_key" CustomActivator)" ]; }
broker_pid() { cli health | jq -er .pid; }
pending_question() { cli interactions list --status pending --json | jq -er '.[].id'; }
# list PATH: prints the file, or everything in the folder, or nothing if it does not exist.
list() { find "$1" 2>/dev/null || true; }
running_programs() { windows wmic process get name | tr -d '\0' | grep -ao 'agentnotify[a-z-]*' | LC_ALL=C sort -u | xargs; }
# activator_command CLASS: prints the command that Windows runs to serve this COM class.
activator_command() { windows reg query "HKCU\\Software\\Classes\\CLSID\\$1" /s 2>/dev/null | sed -n 's/.*REG_SZ *//p' || true; }
# Installs silently. The output goes to a file, since the restarted tray app would keep a pipe open.
run_setup() { "$in_wine" "$file" /S >>"$scratch/log" 2>&1; }
# Uninstalls silently. The uninstaller normally starts a copy of itself and exits at once. `_?=`
# stops that, so the copy is made here and can be waited for.
run_uninstaller() {
  cp "$programs/uninstall.exe" "$scratch/uninstall.exe"
  "$in_wine" cmd /c "$(windows winepath -w "$scratch/uninstall.exe")" /S "$@" "_?=$folder" >>"$scratch/log" 2>&1
}

check_nsis() {
  local app_data folder programs stored
  file=$built/$(file_name win-x64 nsis)
  [ -f "$file" ] || fail "$file is missing. Run scripts/package --programs FOLDER nsis."
  start_display
  WINE_DISPLAY=:$(cat "$scratch/display")
  export WINEPREFIX=$home/.wine WINE_DISPLAY
  make_wine_prefix
  # This idle program keeps Wine running, which would otherwise start anew for each command.
  "$in_wine" cmd /c 'ping -n 3600 127.0.0.1' >/dev/null 2>&1 &
  disown
  app_data=$(windows cmd /c 'echo %LOCALAPPDATA%')
  folder=$app_data\\Programs\\AgentNotify
  stored=$(windows winepath "$app_data")/AgentNotify
  programs=${stored%/*}/Programs/AgentNotify
  check_lifecycle
  check_unusual_paths
}

check_lifecycle() {
  local profile settings own_settings='{"model": "opus"}' shortcut installed first_pid class hook id earlier_cli
  profile=$(windows winepath "$(windows cmd /c 'echo %USERPROFILE%')")
  settings=$profile/.claude/settings.json
  shortcut="$profile/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/AgentNotify.lnk"
  mkdir -p "$stored" "${settings%/*}"
  cp "$data/config.json" "$stored"
  echo "$own_settings" >"$settings"
  windows reg add "$run_key" /v Other /d '"C:\other.exe"' /f >/dev/null

  echo "Installing:"
  run_setup
  expect "PATH has the folder" "$(user_path)" "REG_EXPAND_SZ $folder"
  expect "the CLI runs from PATH" "$(windows cmd /c agentnotify --version)" "agentnotify $version"
  expect "Windows lists the app" "$(read_value "$uninstall_key" DisplayVersion)" "REG_SZ $version"
  expect "the Start menu has it" "$(ls "$shortcut")" "$shortcut"
  expect "no agent is connected unasked" "$(cat "$settings")" "$own_settings"
  expect "nothing starts at login unasked" "$(login_entry)" ""
  "$in_wine" "$folder\\agentnotify-desktop.exe" >>"$scratch/log" 2>&1 &
  wait_until "the tray app" broker_pid
  wait_until "the toasts' activator" has_activator
  class=$(read_value "$identity_key" CustomActivator | cut -d' ' -f2)
  expect "a click on a toast starts the installed app" "$(activator_command "$class")" \
    "\"$folder\\agentnotify-desktop.exe\" --config-dir \"$app_data\\AgentNotify\""
  cli install claude >/dev/null
  cli config set launchAtStartup true >/dev/null
  wait_until "the login entry" has_login_entry
  installed=$(cat "$settings") first_pid=$(broker_pid)
  id=$(cli send --type blocked Stored | jq -r .id)
  expect "the hooks name the installed CLI" \
    "$(jq -r '.hooks.Stop[0].hooks[0].command' "$settings" | grep -c 'Programs.AgentNotify.agentnotify')" 1
  cli hook claude <"$root/tests/fixtures/hooks/claude/PermissionRequest.json" >"$scratch/decision" &
  hook=$!
  wait_until "the hook's card" pending_question

  echo "Upgrading, over the running app and a waiting hook:"
  # What the installer of 0.1.0 left.
  mkdir -p "$programs/replaced" "$profile/Desktop"
  touch "$programs/replaced/nsa1B2C.tmp"
  cp "$shortcut" "$profile/Desktop"
  windows reg add "$old_publisher_key\\AgentNotify" /ve /d "$folder" /f >/dev/null
  earlier_cli=$(stat -c %i "$programs/agentnotify.exe")
  run_setup
  wait_until "the new tray app" broker_pid
  [ "$(broker_pid)" != "$first_pid" ] || fail "the earlier tray app still runs."
  expect "the earlier app stopped in order" "$(cat "$stored"/logs/* | grep -c 'stopped')" 1
  [ "$(stat -c %i "$programs/agentnotify.exe")" != "$earlier_cli" ] || fail "the CLI was not replaced."
  cli answer "$(pending_question)" allow >/dev/null
  wait "$hook"
  expect "the hook gets its answer" "$(jq -r .hookSpecificOutput.decision.behavior "$scratch/decision")" allow
  expect "a notification is kept" "$(cli get "$id" | jq -r '.title + " " + .status')" "Stored active"
  expect "0.1.0's replaced programs are gone" "$(list "$programs/replaced")" ""
  expect "its desktop shortcut is kept" "$(list "$profile/Desktop/AgentNotify.lnk" | wc -l)" 1
  expect "the hooks are kept" "$(cat "$settings")" "$installed"
  expect "PATH has the folder once" "$(user_path)" "REG_EXPAND_SZ $folder"
  expect "the login entry is kept" "$(login_entry)" "REG_SZ \"$folder\\agentnotify-desktop.exe\""

  echo "Uninstalling, with the app and the service running:"
  cli service install >/dev/null
  expect "both run" "$(running_programs)" "agentnotify-desktop agentnotifyd"
  run_uninstaller
  expect "no program runs" "$(running_programs)" ""
  expect "the programs are gone" "$(list "$programs")$(list "$shortcut")" ""
  expect "so is 0.1.0's desktop shortcut" "$(list "$profile/Desktop/AgentNotify.lnk")" ""
  expect "and its registry key" "$(windows reg query 'HKCU\Software' | grep -c 'AgentNotify contributors')" 0
  expect "the agent's settings are as before" "$(cat "$settings")" "$own_settings"
  expect "PATH is as before" "$(user_path)" ""
  expect "only our login entries are gone" \
    "$(windows reg query "$run_key" | awk '/REG_/ { print $1 }')" Other
  expect "the toasts' identity is gone" "$(read_value "$identity_key" DisplayName)" ""
  expect "so is their activator" "$(activator_command "$class")" ""
  expect "Windows no longer lists the app" "$(read_value "$uninstall_key" DisplayVersion)" ""
  expect "the data is kept" "$(list "$stored/broker.db")" "$stored/broker.db"
  run_setup
  run_uninstaller /DELETEAPPDATA
  expect "it is deleted when the user asks" "$(list "$stored")" ""
}

check_unusual_paths() {
  local value
  for value in "%USERPROFILE%\\bin;${folder}2" "$(printf 'C:\\tools\\%s;' {1..900})"; do
    windows reg add 'HKCU\Environment' /v Path /t REG_EXPAND_SZ /d "$value" /f >/dev/null
    run_setup
    expect "a PATH of ${#value} characters gets the folder" "$(user_path)" \
      "REG_EXPAND_SZ ${value%;};$folder${value##*[!;]}"
    run_uninstaller
    expect "and is as before without it" "$(user_path)" "REG_EXPAND_SZ $value"
  done
}
