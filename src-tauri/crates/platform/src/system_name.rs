//! Names the operating system, for a bug report.

/// Returns the system's name and version, such as `Debian GNU/Linux 12 (bookworm)`.
#[cfg(target_os = "linux")]
pub fn system_name() -> Option<String> {
    let release = std::fs::read_to_string("/etc/os-release")
        .or_else(|_| std::fs::read_to_string("/usr/lib/os-release"))
        .ok()?;
    let name = release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME="))?;
    Some(name.trim_matches(['"', '\'']).to_owned())
}

/// Returns the system's name and version, with that of its kernel, which on Windows is the build.
#[cfg(not(target_os = "linux"))]
pub fn system_name() -> Option<String> {
    use sysinfo::System;

    Some(format!("{} ({})", System::long_os_version().ok()?, System::kernel_version().ok()?))
}
