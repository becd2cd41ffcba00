//! Binds the hotkey on Linux: with a key grab on X11, or through the desktop's portal on Wayland.

use agentnotify_native::linux::shortcut::Shortcut;
use global_hotkey::hotkey::{Code, HotKey, Modifiers};
use tauri::AppHandle;
use tokio_util::task::AbortOnDropHandle;

use super::{BindError, x11};

/// A bound hotkey. Dropping it frees the key.
pub enum Binding {
    X11 { _grab: x11::Grab },
    Portal { _listener: AbortOnDropHandle<()> },
}

/// Calls `on_press` at each press of `hotkey`, until the returned binding is dropped.
pub async fn bind(
    _: &AppHandle,
    hotkey: HotKey,
    on_press: impl Fn() + Send + 'static,
) -> Result<Binding, BindError> {
    if !crate::linux::is_wayland_session() {
        return Ok(Binding::X11 {
            _grab: x11::Grab::new(hotkey.mods, &keysym_name(hotkey.key), on_press)?,
        });
    }
    let bound = Shortcut::bind("Show or hide AgentNotify", &portal_trigger(hotkey)).await;
    let mut shortcut =
        bound.map_err(|cause| format!("Wayland needs the GlobalShortcuts portal ({cause})"))?;
    let listener = tokio::spawn(async move {
        while shortcut.wait_for_press().await {
            on_press();
        }
    });
    Ok(Binding::Portal { _listener: AbortOnDropHandle::new(listener) })
}

/// Writes a hotkey in the syntax of the freedesktop shortcuts specification.
fn portal_trigger(hotkey: HotKey) -> String {
    let names = [
        (Modifiers::CONTROL, "CTRL+"),
        (Modifiers::ALT, "ALT+"),
        (Modifiers::SHIFT, "SHIFT+"),
        (Modifiers::META, "LOGO+"),
    ];
    let held = names
        .into_iter()
        .filter(|(modifier, _)| hotkey.mods.contains(*modifier))
        .map(|(_, name)| name);
    held.collect::<String>() + &keysym_name(hotkey.key)
}

/// Returns the XKB name of a key, which both X11 and the portal use.
fn keysym_name(key: Code) -> String {
    let name = key.to_string();
    let renamed = match key {
        Code::Enter => "Return",
        Code::Backspace => "BackSpace",
        Code::Backquote => "grave",
        Code::Quote => "apostrophe",
        Code::PageUp => "Page_Up",
        Code::PageDown => "Page_Down",
        Code::PrintScreen => "Print",
        Code::Space
        | Code::Comma
        | Code::Period
        | Code::Slash
        | Code::Backslash
        | Code::Semicolon
        | Code::Minus
        | Code::Equal
        | Code::BracketLeft
        | Code::BracketRight => return name.to_lowercase(),
        _ if name.starts_with("Key") => return name["Key".len()..].to_lowercase(),
        _ => return name.replace("Digit", "").replace("Arrow", "").replace("Numpad", "KP_"),
    };
    renamed.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_get_their_xkb_names() {
        for (hotkey, expected) in [
            ("Ctrl+Super+A", "CTRL+LOGO+a"),
            ("Alt+Shift+7", "ALT+SHIFT+7"),
            ("Ctrl+Space", "CTRL+space"),
            ("Super+ArrowUp", "LOGO+Up"),
            ("F9", "F9"),
        ] {
            assert_eq!(portal_trigger(hotkey.parse().unwrap()), expected);
        }
    }
}
