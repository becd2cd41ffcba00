//! Adds and removes the login entry that starts the tray app when the user logs in.

use std::path::Path;

use agentnotify_model::text::escape_markup;
use agentnotify_platform::DataDir;
use agentnotify_platform::appimage::AppImage;
use auto_launch::{
    AutoLaunch, AutoLaunchBuilder, LinuxLaunchMode, MacOSLaunchMode, WindowsEnableMode,
};

use crate::{APP_NAME, DesktopError};

/// The login entry for this program and one data folder.
pub struct Autostart(AutoLaunch);

impl Autostart {
    /// Describes the entry for the running program. In an AppImage, the entry names the image's
    /// file rather than the program mounted from it.
    pub fn for_current_exe(dir: &DataDir) -> Result<Self, DesktopError> {
        let program = match AppImage::current() {
            Some(image) => image.file,
            None => std::env::current_exe().map_err(DesktopError::new)?,
        };
        Self::new(&program, dir)
    }

    fn new(program: &Path, dir: &DataDir) -> Result<Self, DesktopError> {
        let system = std::env::consts::OS;
        let quote_path = |path: &Path| quote(system, &path.to_string_lossy());
        // Each other data folder gets an entry of its own, so that it does not replace the default
        // one.
        let (name, arguments) = if dir.is_default() {
            (APP_NAME.to_owned(), vec![])
        } else {
            (
                format!("{APP_NAME}-{}", dir.fingerprint()),
                vec!["--config-dir".to_owned(), quote_path(dir.path())],
            )
        };
        let mut entry = AutoLaunchBuilder::new();
        entry
            .set_app_name(&name)
            .set_app_path(&quote_path(program))
            .set_args(&arguments)
            .set_linux_launch_mode(LinuxLaunchMode::XdgAutostart)
            .set_macos_launch_mode(MacOSLaunchMode::LaunchAgent)
            .set_windows_enable_mode(WindowsEnableMode::CurrentUser);
        entry.build().map(Self).map_err(DesktopError::new)
    }

    /// Returns whether the entry exists. An entry that cannot be read counts as absent.
    pub fn is_enabled(&self) -> bool {
        self.0.is_enabled().unwrap_or(false)
    }

    /// Writes or removes the entry. Removing an absent entry succeeds.
    pub fn set_enabled(&self, enabled: bool) -> Result<(), DesktopError> {
        if enabled {
            self.0.enable().map_err(DesktopError::new)?;
        } else if self.is_enabled() {
            self.0.disable().map_err(DesktopError::new)?;
        }
        Ok(())
    }
}

/// Quotes one argument for this system's login entry. auto-launch writes each word unescaped into a
/// command line, a plist or a desktop entry.
pub(crate) fn quote(system: &str, word: &str) -> String {
    match system {
        // Trailing backslashes are doubled, because a single one would escape the closing quote.
        "windows" => {
            let trailing_backslashes = &word[word.trim_end_matches('\\').len()..];
            format!("\"{word}{trailing_backslashes}\"")
        }
        "macos" => escape_markup(word),
        _ => {
            // `Exec` is unescaped twice: as a value of the file, then as a quoted argument.
            let escaped = word.chars().map(|c| match c {
                '\\' => r"\\\\".to_owned(),
                '"' | '`' | '$' => format!(r"\\{c}"),
                '%' => "%%".to_owned(),
                '\n' => r"\n".to_owned(),
                c => c.to_string(),
            });
            format!("\"{}\"", escaped.collect::<String>())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_word() {
        for (system, path, quoted) in [
            ("windows", r"C:\Users\A B\app.exe", r#""C:\Users\A B\app.exe""#),
            ("windows", r"D:\", r#""D:\\""#),
            ("macos", "/R&D/app", "/R&amp;D/app"),
            ("linux", r#"/my apps/100%/$x"\"#, r#""/my apps/100%%/\\$x\\"\\\\""#),
        ] {
            assert_eq!(quote(system, path), quoted);
        }
    }
}
