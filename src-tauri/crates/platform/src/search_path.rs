//! Provides the `PATH` with which other programs are found and run.
//!
//! A program that the desktop starts lacks the folders that the user's profile adds, such as those
//! of Homebrew or nvm. The tray app therefore asks the login shell, once. No other program does,
//! so a hook never waits for a shell.

#[cfg(unix)]
mod login_shell;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::appimage::AppImage;
use crate::non_blank_env;
use crate::tool::ToolError;

static IS_WANTED: AtomicBool = AtomicBool::new(false);
/// The outcome of asking the login shell: the merged `PATH`, or `None` if there is no shell to ask.
static MERGED: OnceLock<Result<Option<String>, ToolError>> = OnceLock::new();

/// Starts to ask the login shell, on a thread of its own.
pub fn ask_login_shell() {
    IS_WANTED.store(true, Ordering::Relaxed);
    std::thread::spawn(wait);
}

/// Blocks until the login shell has answered or run out of time, if it was asked at all.
pub fn wait() -> Result<(), ToolError> {
    if !IS_WANTED.load(Ordering::Relaxed) {
        return Ok(());
    }
    #[cfg(unix)]
    let ask = login_shell::read_path;
    // On Windows a program gets the whole `PATH` wherever it is started from.
    #[cfg(windows)]
    let ask = || Ok::<Option<String>, ToolError>(None);
    let merged = MERGED.get_or_init(|| Ok(ask()?.map(|login| merge(&inherited(), &login))));
    merged.clone().map(drop)
}

/// Returns the `PATH` as far as it is known, without waiting.
pub fn current() -> String {
    with_login_folders().map_or_else(inherited, str::to_owned)
}

/// Returns the merged `PATH` if the login shell has answered already, without waiting.
pub fn with_login_folders() -> Option<&'static str> {
    MERGED.get()?.as_ref().ok()?.as_deref()
}

/// Returns this process's own `PATH`, without an AppImage's folders.
fn inherited() -> String {
    let Some(image) = AppImage::current() else { return non_blank_env("PATH").unwrap_or_default() };
    let path = image.child_environment().find(|(name, _)| name == "PATH");
    path.and_then(|(_, value)| value.into_string().ok()).unwrap_or_default()
}

/// Merges two `PATH`s. Folders that only `inherited` has come first, since whoever started the app
/// from a terminal chose them. The rest keep the login shell's order. Relative folders are dropped.
fn merge(inherited: &str, login: &str) -> String {
    let login: Vec<_> = std::env::split_paths(login).collect();
    let own = std::env::split_paths(inherited).filter(|folder| !login.contains(folder));
    let mut folders: Vec<PathBuf> = Vec::new();
    for folder in own.chain(login.iter().cloned()) {
        if folder.is_absolute() && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    let joined = std::env::join_paths(folders).ok().and_then(|path| path.into_string().ok());
    joined.unwrap_or_else(|| inherited.to_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_profiles_order_holds_after_the_folders_that_the_caller_added() {
        for (inherited, login, expected) in [
            ("/usr/bin:/bin", "/brew/bin:/usr/bin:/bin", "/brew/bin:/usr/bin:/bin"),
            ("/venv/bin:/usr/bin", "/brew/bin:/usr/bin", "/venv/bin:/brew/bin:/usr/bin"),
            ("", ".:/a b::/bin:bin:/a b", "/a b:/bin"),
        ] {
            assert_eq!(merge(inherited, login), expected);
        }
    }
}
