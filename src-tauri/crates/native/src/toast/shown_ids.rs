//! The ids of the toasts on the screen, kept in a file so that the next run can withdraw those
//! that a crash left behind.

use std::fs;
use std::path::PathBuf;

use agentnotify_platform::private;

pub struct ShownIdsFile {
    path: PathBuf,
}

impl ShownIdsFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }

    /// The ids that were saved for this instance of the service.
    pub fn read(&self, instance: &str) -> Vec<String> {
        let content = fs::read_to_string(&self.path).unwrap_or_default();
        let mut lines = content.lines();
        if lines.next() != Some(instance) {
            return Vec::new();
        }
        lines.map(str::to_owned).collect()
    }

    pub fn write<'a>(&self, instance: &'a str, ids: impl Iterator<Item = &'a str>) {
        let lines: Vec<_> = std::iter::once(instance).chain(ids).collect();
        // Losing this costs a stale toast at worst, so it is neither synced nor reported.
        let _ = self.path.parent().map(private::create_dir);
        let _ = fs::write(&self.path, lines.join("\n"));
    }
}
