//! Provides what the fuzz targets in `bin/` share. Each target feeds its input to a parser, and
//! asserts what must hold for any input. `scripts/fuzz` runs them.

mod mutation;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use agentnotify_model::Timestamp;
pub use mutation::mutate_json;

/// Returns a fixed time, two days before Europe's clocks go forward.
pub fn now() -> Timestamp {
    "2026-03-27T12:00:00Z".parse().unwrap()
}

/// Returns an empty folder that is also `HOME`, emptying it on each call. The first call clears all
/// other environment variables, so that none points at a real folder.
pub fn empty_home() -> &'static Path {
    static HOME: OnceLock<PathBuf> = OnceLock::new();
    let home = HOME.get_or_init(|| {
        let home = tempfile::tempdir().unwrap().keep();
        // SAFETY: the targets call this before they start any thread.
        unsafe {
            for (name, _) in std::env::vars_os() {
                std::env::remove_var(name);
            }
            std::env::set_var("HOME", &home);
        }
        home
    });
    fs::remove_dir_all(home).unwrap();
    fs::create_dir(home).unwrap();
    home
}

/// Writes a file, creating its parent folders.
pub fn write(path: &Path, content: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
