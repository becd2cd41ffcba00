//! Tells Windows, through the registry, who shows our toasts and whom to call when one is clicked.
//!
//! These entries let a program without a package or a Start menu shortcut show toasts. The
//! uninstaller, in `packaging/windows`, removes them.

use std::path::PathBuf;
use std::sync::OnceLock;

use agentnotify_platform::DataDir;
use windows::core::GUID;
use windows_registry::CURRENT_USER;

use crate::toast::icon_file;
use crate::{APP_ID, APP_NAME, DesktopError};

/// The COM class of the default data folder's activator.
const DEFAULT_CLASS: u128 = 0x7c1f_52a9_3be4_4d06_9a57_e1c8_04d2_6b3f;
const TRAY_APP: &str = "agentnotify-desktop.exe";

static REGISTERED_APP_ID: OnceLock<String> = OnceLock::new();

/// Returns the app id under which this process shows toasts, or the default one if it shows none.
pub fn current_app_id() -> &'static str {
    REGISTERED_APP_ID.get().map_or(APP_ID, String::as_str)
}

/// The names under which Windows knows one data folder's toasts. Windows keeps one activator for
/// each app id, so each data folder has an id of its own.
pub struct Identity {
    /// The AppUserModelID.
    pub app_id: String,
    /// The COM class of the activator.
    pub class: GUID,
}

impl Identity {
    /// Writes the entries for this data folder, and returns its names.
    pub fn register(dir: &DataDir) -> Result<Self, DesktopError> {
        let identity = Self::for_dir(dir)?;
        let class = format!("{{{:?}}}", identity.class);
        CURRENT_USER
            .create(format!(r"Software\Classes\CLSID\{class}\LocalServer32"))?
            .set_string("", start_command(dir)?)?;
        let entry =
            CURRENT_USER.create(format!(r"Software\Classes\AppUserModelId\{}", identity.app_id))?;
        entry.set_string("DisplayName", APP_NAME)?;
        entry.set_string("CustomActivator", class)?;
        if let Some(icon) = icon_file(dir) {
            entry.set_string("IconUri", icon.to_string_lossy())?;
        }
        REGISTERED_APP_ID.get_or_init(|| identity.app_id.clone());
        Ok(identity)
    }

    fn for_dir(dir: &DataDir) -> Result<Self, DesktopError> {
        if dir.is_default() {
            return Ok(Self { app_id: APP_ID.to_owned(), class: GUID::from_u128(DEFAULT_CLASS) });
        }
        let fingerprint = dir.fingerprint();
        let bits = u128::from_str_radix(&fingerprint, 16).map_err(DesktopError::new)?;
        Ok(Self {
            app_id: format!("{APP_ID}.{fingerprint}"),
            class: GUID::from_u128(DEFAULT_CLASS ^ bits),
        })
    }
}

/// Returns the command that Windows runs if a toast is clicked while no broker runs. It names the
/// data folder, since the command gets none of our environment.
fn start_command(dir: &DataDir) -> Result<String, DesktopError> {
    let folder = dir.path().to_string_lossy();
    // A single backslash before the closing quote would escape it.
    let padding = if folder.ends_with('\\') { "\\" } else { "" };
    Ok(format!(r#""{}" --config-dir "{folder}{padding}""#, program_to_start()?.display()))
}

/// Returns the tray app if it is installed beside this program, since the daemon would open a
/// console, and otherwise this program.
fn program_to_start() -> Result<PathBuf, DesktopError> {
    let own = std::env::current_exe().map_err(DesktopError::new)?;
    let tray_app = own.with_file_name(TRAY_APP);
    Ok(if tray_app.is_file() { tray_app } else { own })
}
