PackageIdentifier: AgentNotify.AgentNotify
PackageVersion: "@VERSION@"
PackageLocale: en-US
Publisher: The AgentNotify contributors
PackageName: AgentNotify
PackageUrl: "@HOMEPAGE@"
License: MIT
ShortDescription: Tells you which coding agent is waiting for you
Moniker: agentnotify
ManifestType: defaultLocale
ManifestVersion: 1.6.0
