//! What the targets in `bin/` share. Each asserts what must hold for any input.

mod mutation;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use agentnotify_model::Timestamp;
pub use mutation::mutate_json;

/// Two days before Europe's clocks go forward.
pub fn now() -> Timestamp {
    "2026-03-27T12:00:00Z".parse().unwrap()
}

/// An empty folder, which is now `HOME`. No other variable is left to name a real one.
pub fn empty_home() -> &'static Path {
    static HOME: OnceLock<PathBuf> = OnceLock::new();
    let home = HOME.get_or_init(|| {
        let home = tempfile::tempdir().unwrap().keep();
        // SAFETY: the targets call this before they start any thread.
        unsafe {
            std::env::vars_os().for_each(|(name, _)| std::env::remove_var(name));
            std::env::set_var("HOME", &home);
        }
        home
    });
    fs::remove_dir_all(home).unwrap();
    fs::create_dir(home).unwrap();
    home
}

/// Also makes the folders that lead to it.
pub fn write(path: &Path, content: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
