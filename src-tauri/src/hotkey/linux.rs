//! Binds the hotkeys on Linux: with key grabs on X11, and on Wayland through Plasma's own service
//! or else the desktop's portal.

use std::sync::Arc;

use agentnotify_native::APP_ID;
use agentnotify_native::linux::kde_shortcuts::KdeShortcuts;
use agentnotify_native::linux::shortcut::{Session, Shortcut};
use agentnotify_platform::DataDir;
use global_hotkey::hotkey::{Code, HotKey, Modifiers};
use tauri::AppHandle;
use tokio_util::task::AbortOnDropHandle;

use super::binding::{Binding, Grant, Listener, Outcome};
use super::{kde, x11};

/// The app's hotkeys.
pub struct Hotkeys {
    dir: DataDir,
    listener: Arc<dyn Listener>,
    grabs: Vec<x11::Grab>,
    portal: Option<Session>,
    /// The task that receives the presses on Wayland.
    task: Option<AbortOnDropHandle<()>>,
}

impl Hotkeys {
    /// Starts with no key bound.
    pub fn new(_: &AppHandle, dir: DataDir, listener: Arc<dyn Listener>) -> Self {
        Self { dir, listener, grabs: Vec::new(), portal: None, task: None }
    }

    /// Frees the bound keys and binds these. Returns an outcome for each, in order.
    pub async fn replace(&mut self, bindings: &[Binding]) -> Vec<Outcome> {
        self.grabs.clear();
        self.task = None;
        if let Some(session) = &self.portal {
            // A portal that has restarted has forgotten the session.
            let _ = session.close().await;
        }
        self.portal = None;

        let bound = if let Some(service) = KdeShortcuts::find(&self.dir).await {
            let bound = kde::bind(&service, bindings, &self.listener).await;
            bound.map(Some).map_err(|cause| cause.to_string())
        } else if crate::linux::is_wayland_session() && !bindings.is_empty() {
            self.ask_portal(bindings).await
        } else {
            return bindings.iter().map(|binding| self.grab(binding)).collect();
        };
        match bound {
            Ok(Some((outcomes, task))) => {
                self.task = Some(task);
                outcomes
            }
            Ok(None) => vec![Ok(Grant::Unsupported); bindings.len()],
            Err(reason) => vec![Err(reason); bindings.len()],
        }
    }

    fn grab(&mut self, binding: &Binding) -> Outcome {
        let Binding { action, hotkey, .. } = *binding;
        let listener = Arc::clone(&self.listener);
        let on_press = move || listener.pressed(action);
        let grab = x11::Grab::new(hotkey.mods, &keysym_name(hotkey.key), on_press);
        self.grabs.push(grab.map_err(|cause| cause.to_string())?);
        Ok(Grant::AsAsked)
    }

    /// Binds all keys in one session, since a desktop keeps only an app's latest set of shortcuts.
    /// Returns `None` if the desktop has no portal for shortcuts.
    async fn ask_portal(
        &mut self,
        bindings: &[Binding],
    ) -> Result<Option<(Vec<Outcome>, AbortOnDropHandle<()>)>, String> {
        let explain = |cause| format!("the desktop's GlobalShortcuts portal failed ({cause})");
        let Some(session) = Session::open().await.map_err(explain)? else { return Ok(None) };
        let session = self.portal.insert(session);
        let mut presses = session.presses().await.map_err(explain)?;
        for binding in bindings {
            self.listener.changed(binding, Grant::Pending);
        }
        let shortcuts: Vec<_> = bindings.iter().map(portal_shortcut).collect();
        let mut keys = session.bind(&shortcuts).await.map_err(|cause| cause.to_string())?;

        let mut outcomes = Vec::new();
        let mut actions = Vec::new();
        for (binding, Shortcut { id, .. }) in bindings.iter().zip(shortcuts) {
            outcomes.push(Ok(match keys.remove(&id) {
                Some(words) => Grant::Described(words),
                None => Grant::WithoutKey { name: format!("{APP_ID}:{id}") },
            }));
            actions.push((id, binding.action));
        }
        let listener = Arc::clone(&self.listener);
        let task = tokio::spawn(async move {
            while let Some(pressed) = presses.wait().await {
                if let Some((_, action)) = actions.iter().find(|(id, _)| *id == pressed) {
                    listener.pressed(*action);
                }
            }
        });
        Ok(Some((outcomes, AbortOnDropHandle::new(task))))
    }
}

/// Describes a binding to the portal. A desktop keeps the key that it first gave to an id, so each
/// key other than the default has an id of its own.
fn portal_shortcut(binding: &Binding) -> Shortcut {
    let trigger = portal_trigger(binding.hotkey);
    let name = binding.action.id();
    let id = match trigger.as_str() {
        "CTRL+LOGO+a" => name.to_owned(),
        other => format!("{name}-{}", other.replace('+', "-").to_lowercase()),
    };
    Shortcut { id, description: binding.action.description(), trigger }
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
