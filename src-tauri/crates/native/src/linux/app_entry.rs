//! Writes the desktop entry by which portals and panels know the app, unless a package has one.
//!
//! The portal grants no global shortcut to an app without an entry, and an AppImage or
//! `cargo install` brings none.

use std::path::{Path, PathBuf};

use agentnotify_platform::appimage::AppImage;
use agentnotify_platform::{DataDir, non_blank_env};

use crate::{APP_ID, APP_NAME, DesktopError, autostart, toast};

/// The first line of an entry that was written here, and so may be rewritten.
const MARKER: &str = "# Written by AgentNotify at its start.";

/// Makes sure that there is an entry, which names a program that exists.
pub fn ensure(dir: &DataDir) -> Result<(), DesktopError> {
    let user_folder = match non_blank_env("XDG_DATA_HOME") {
        Some(folder) => PathBuf::from(folder),
        None => std::env::home_dir().ok_or(DesktopError::new("no home"))?.join(".local/share"),
    };
    let system_folders =
        non_blank_env("XDG_DATA_DIRS").unwrap_or_else(|| "/usr/local/share:/usr/share".to_owned());
    let mut system_folders: Vec<_> = std::env::split_paths(&system_folders).collect();
    system_folders.retain(|folder| *folder != user_folder);
    let program = match AppImage::current() {
        Some(image) => image.file,
        None => std::env::current_exe().map_err(DesktopError::new)?,
    };
    // An AppImage adds its own folder to `XDG_DATA_DIRS`, but the portal sees no entry there.
    if let Some(mounted) = non_blank_env("APPDIR") {
        system_folders.retain(|folder| !folder.starts_with(&mounted));
    }
    let text = entry_text(&program, &toast::icon_file(dir).unwrap_or_default());
    update(&user_folder, &system_folders, &text).map_err(DesktopError::new)
}

fn update(user_folder: &Path, system_folders: &[PathBuf], text: &str) -> std::io::Result<()> {
    let name = format!("applications/{APP_ID}.desktop");
    let path = user_folder.join(&name);
    let written = std::fs::read_to_string(&path).unwrap_or_default();
    if path.exists() && !written.starts_with(MARKER) {
        return Ok(());
    }
    if system_folders.iter().any(|folder| folder.join(&name).exists()) {
        // An entry in the user's folder would hide the package's entry.
        return if path.exists() { std::fs::remove_file(path) } else { Ok(()) };
    }
    if written != text {
        std::fs::create_dir_all(user_folder.join("applications"))?;
        std::fs::write(path, text)?;
    }
    Ok(())
}

fn entry_text(program: &Path, icon: &Path) -> String {
    let program = autostart::quote("linux", &program.to_string_lossy());
    let icon = icon.to_string_lossy().replace('\\', r"\\").replace('\n', r"\n");
    format!(
        "{MARKER}\n[Desktop Entry]\nType=Application\nName={APP_NAME}\nExec={program}\n\
         Icon={icon}\nNoDisplay=true\nStartupWMClass=agentnotify-desktop\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entry_follows_the_program_and_gives_way_to_a_package_or_the_user() {
        let folder = tempfile::tempdir().unwrap();
        let [user, system] = ["user", "system"].map(|name| folder.path().join(name));
        let entry = user.join("applications/dev.agentnotify.app.desktop");
        let start = |program: &str| {
            let text = entry_text(Path::new(program), Path::new("/icon.png"));
            update(&user, std::slice::from_ref(&system), &text).unwrap();
            std::fs::read_to_string(&entry).unwrap_or_default()
        };
        assert!(start("/my apps/a").contains("\nExec=\"/my apps/a\"\n"));
        assert!(start("/b").contains("\nExec=\"/b\"\n"));

        update(&system, &[], "a package's").unwrap();
        assert_eq!(start("/b"), "");
        std::fs::write(&entry, "the user's").unwrap();
        assert_eq!(start("/b"), "the user's");
    }
}
