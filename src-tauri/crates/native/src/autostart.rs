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
pub struct Autostart {
    entry: AutoLaunch,
    is_program_temporary: bool,
}

/// How the system's login entry compares with the one that this program would write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryState {
    /// There is no entry, or it cannot be read.
    Absent,
    /// The user has turned the entry off in the system's settings, such as Task Manager.
    TurnedOff,
    /// The entry starts another program, as after this one has moved.
    Outdated,
    /// The entry starts this program.
    Current,
}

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
        Ok(Self {
            entry: entry.build().map_err(DesktopError::new)?,
            is_program_temporary: system == "macos" && is_temporary_on_macos(program),
        })
    }

    /// Returns whether the program's path will be gone at the next login.
    pub fn is_program_temporary(&self) -> bool {
        self.is_program_temporary
    }

    /// Reads the system's entry.
    pub fn state(&self) -> EntryState {
        let Some(text) = read_entry(self.entry.get_app_name()) else { return EntryState::Absent };
        // On Windows, this is where Task Manager's choice shows.
        if self.entry.is_enabled().is_ok_and(|is_enabled| !is_enabled) {
            return EntryState::TurnedOff;
        }
        judge_entry(&text, self.entry.get_app_path())
    }

    /// Writes the entry anew, which also undoes the user's turning it off.
    pub fn write(&self) -> Result<(), DesktopError> {
        self.entry.enable().map_err(DesktopError::new)
    }

    /// Removes the entry.
    pub fn remove(&self) -> Result<(), DesktopError> {
        self.entry.disable().map_err(DesktopError::new)
    }
}

/// Returns the command line that auto-launch has put in the registry.
#[cfg(windows)]
fn read_entry(name: &str) -> Option<String> {
    let key = windows_registry::CURRENT_USER.open(r"Software\Microsoft\Windows\CurrentVersion\Run");
    key.ok()?.get_string(name).ok()
}

/// Returns the text of the file that auto-launch has written.
#[cfg(not(windows))]
fn read_entry(name: &str) -> Option<String> {
    let file = if cfg!(target_os = "macos") {
        format!("Library/LaunchAgents/{name}.plist")
    } else {
        format!(".config/autostart/{name}.desktop")
    };
    let bytes = std::fs::read(std::env::home_dir()?.join(file)).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Judges an entry by its text. `program` is this program's path, as [`quote`] writes it.
fn judge_entry(text: &str, program: &str) -> EntryState {
    // Linux desktops turn an entry off by adding one of these lines to it.
    const OFF_LINES: [&str; 2] = ["Hidden=true", "X-GNOME-Autostart-enabled=false"];
    let is_current = text.starts_with(program)
        || text.contains(&format!("Exec={program}"))
        || text.contains(&format!("<string>{program}</string>"));
    if text.lines().any(|line| OFF_LINES.contains(&line.trim())) {
        EntryState::TurnedOff
    } else if is_current {
        EntryState::Current
    } else {
        EntryState::Outdated
    }
}

/// Returns whether the app runs from its disk image, or from the random path at which Gatekeeper
/// runs a download that the Finder has not moved. An app in a folder of another disk is neither.
fn is_temporary_on_macos(program: &Path) -> bool {
    let program = program.to_string_lossy();
    let parts: Vec<_> = program.split('/').collect();
    parts.contains(&"AppTranslocation")
        || matches!(parts[..], ["", "Volumes", _, bundle, ..] if bundle.ends_with(".app"))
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

    #[test]
    fn an_entry_is_current_only_if_it_names_this_program_and_is_on() {
        for (text, program, state) in [
            (r#""C:\A\app.exe" "#, r#""C:\A\app.exe""#, EntryState::Current),
            (r#""C:\B\app.exe" "#, r#""C:\A\app.exe""#, EntryState::Outdated),
            ("<array><string>/A.app/a</string>", "/A.app/a", EntryState::Current),
            ("<array><string>/Users/b/A.app/a</string>", "/A.app/a", EntryState::Outdated),
            ("Name=A\nExec=\"/a\" \nHidden=false", "\"/a\"", EntryState::Current),
            ("Name=A\nExec=\"/b\" \nHidden=true", "\"/a\"", EntryState::TurnedOff),
            ("Exec=\"/a\"\nX-GNOME-Autostart-enabled=false\n", "\"/a\"", EntryState::TurnedOff),
        ] {
            assert_eq!(judge_entry(text, program), state, "{text}");
        }
    }

    #[test]
    fn a_disk_image_and_a_translocated_copy_are_temporary() {
        for (folder, is_temporary) in [
            ("/Volumes/AgentNotify 1", true),
            ("/private/var/folders/x/y/T/AppTranslocation/1F2E/d", true),
            ("/Volumes/Fast disk/Applications", false),
            ("/Applications", false),
        ] {
            let program = format!("{folder}/AgentNotify.app/Contents/MacOS/agentnotify-desktop");
            assert_eq!(is_temporary_on_macos(program.as_ref()), is_temporary, "{folder}");
        }
    }
}
