PackageIdentifier: AgentNotify.AgentNotify
PackageVersion: "@VERSION@"
InstallerType: nullsoft
Scope: user
UpgradeBehavior: install
ProductCode: AgentNotify
Commands:
  - agentnotify
  - agentnotifyd
Dependencies:
  PackageDependencies:
    - PackageIdentifier: Microsoft.EdgeWebView2Runtime
Installers:
  - Architecture: x64
    InstallerUrl: "@URL win-x64-setup.exe@"
    InstallerSha256: "@SHA256 win-x64-setup.exe@"
ManifestType: installer
ManifestVersion: 1.6.0
