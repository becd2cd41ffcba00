//! Binds the hotkeys on Linux: with key grabs on X11, or through the desktop's portal on Wayland.

use std::sync::Arc;

use agentnotify_native::linux::shortcut::{Session, Shortcut};
use global_hotkey::hotkey::{Code, HotKey, Modifiers};
use tauri::AppHandle;
use tokio_util::task::AbortOnDropHandle;

use super::binding::{Action, Binding, Grant, OnPress, Outcome};
use super::x11;

/// The app's hotkeys.
pub struct Hotkeys {
    on_press: OnPress,
    grabs: Vec<x11::Grab>,
    portal: Option<Session>,
    listener: Option<AbortOnDropHandle<()>>,
}

impl Hotkeys {
    /// Starts with no key bound.
    pub fn new(_: &AppHandle, on_press: OnPress) -> Self {
        Self { on_press, grabs: Vec::new(), portal: None, listener: None }
    }

    /// Frees the bound keys and binds these. Returns an outcome for each, in order.
    pub async fn replace(&mut self, bindings: &[Binding]) -> Vec<Outcome> {
        self.grabs.clear();
        self.listener = None;
        if let Some(session) = &self.portal {
            // A portal that has restarted has forgotten the session.
            let _ = session.close().await;
        }
        self.portal = None;
        if bindings.is_empty() || !crate::linux::is_wayland_session() {
            return bindings.iter().map(|binding| self.grab(binding)).collect();
        }
        let outcomes = self.ask_portal(bindings).await;
        outcomes.unwrap_or_else(|reason| vec![Err(reason); bindings.len()])
    }

    fn grab(&mut self, binding: &Binding) -> Outcome {
        let Binding { action, hotkey, .. } = *binding;
        let on_press = Arc::clone(&self.on_press);
        let grab = x11::Grab::new(hotkey.mods, &keysym_name(hotkey.key), move || on_press(action));
        self.grabs.push(grab.map_err(|cause| cause.to_string())?);
        Ok(Grant::AsAsked)
    }

    /// Binds all keys in one session, since a desktop keeps only an app's latest set of shortcuts.
    async fn ask_portal(&mut self, bindings: &[Binding]) -> Result<Vec<Outcome>, String> {
        let explain = |cause| format!("Wayland needs the GlobalShortcuts portal ({cause})");
        let session = self.portal.insert(Session::open().await.map_err(explain)?);
        let mut presses = session.presses().await.map_err(explain)?;
        let shortcuts: Vec<_> = bindings.iter().map(portal_shortcut).collect();
        let mut keys = session.bind(&shortcuts).await.map_err(|cause| cause.to_string())?;

        let mut outcomes = Vec::new();
        let mut actions = Vec::new();
        for (binding, Shortcut { id, .. }) in bindings.iter().zip(shortcuts) {
            outcomes.push(Ok(match keys.remove(&id) {
                Some(words) => Grant::Described(words),
                None => Grant::WithoutKey { id: format!("{}:{id}", agentnotify_native::APP_ID) },
            }));
            actions.push((id, binding.action));
        }
        let on_press = Arc::clone(&self.on_press);
        self.listener = Some(AbortOnDropHandle::new(tokio::spawn(async move {
            while let Some(press) = presses.wait().await {
                if let Some((_, action)) = actions.iter().find(|(id, _)| *id == press.id) {
                    on_press(*action);
                }
            }
        })));
        Ok(outcomes)
    }
}

/// Describes a binding to the portal. A desktop keeps the key that it first gave to an id, so each
/// key other than the default has an id of its own.
fn portal_shortcut(binding: &Binding) -> Shortcut {
    let trigger = portal_trigger(binding.hotkey);
    let (name, description) = match binding.action {
        Action::TogglePopover => ("toggle", "Show or hide AgentNotify"),
        Action::JumpToNextWait => ("jump", "Jump to the next waiting agent"),
    };
    let id = match trigger.as_str() {
        "CTRL+LOGO+a" => name.to_owned(),
        other => format!("{name}-{}", other.replace('+', "-").to_lowercase()),
    };
    Shortcut { id, description, trigger }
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
