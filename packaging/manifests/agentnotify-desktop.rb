cask "agentnotify-desktop" do
  version "@VERSION@"

  on_arm do
    url "@URL osx-arm64.dmg@"
    sha256 "@SHA256 osx-arm64.dmg@"
  end
  on_intel do
    url "@URL osx-x64.dmg@"
    sha256 "@SHA256 osx-x64.dmg@"
  end

  name "AgentNotify"
  desc "Tells you which coding agent is waiting for you"
  homepage "@HOMEPAGE@"

  # The programs in the app are not linked. They are quarantined with it after each upgrade, and
  # agents' hooks would fail until it is allowed. The app installs copies as it starts.
  app "AgentNotify.app"
  manpage "#{appdir}/AgentNotify.app/Contents/Resources/man/agentnotify.1"
  manpage "#{appdir}/AgentNotify.app/Contents/Resources/man/agentnotifyd.1"

  uninstall quit: "dev.agentnotify.app"

  zap launchctl: "dev.agentnotify.daemon",
      trash:     [
        "~/.local/bin/agentnotify",
        "~/.local/bin/agentnotifyd",
        "~/.local/lib/agentnotify",
        "~/.local/state/agent-notify",
        "~/Library/Application Support/AgentNotify",
        "~/Library/LaunchAgents/AgentNotify.plist",
      ]

  caveats <<~TEXT
    The app is not notarised. After its first start, allow it in
    System Settings > Privacy & Security > Open Anyway.
    It then installs the agentnotify command in ~/.local/bin. Add that to your PATH.
  TEXT
end
