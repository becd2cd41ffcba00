//! Binds the hotkeys in KDE Plasma on Wayland, which names keys by Qt's codes.

use std::sync::Arc;

use agentnotify_native::DesktopError;
use agentnotify_native::linux::kde_shortcuts::{Event, KdeShortcuts, Shortcut};
use global_hotkey::hotkey::{Code, HotKey, Modifiers};
use tokio_util::task::AbortOnDropHandle;

use super::binding::{Binding, Grant, Listener, Outcome};

/// Replaces the app's shortcuts. Returns their outcomes, and the task that listens to them.
pub async fn bind(
    service: &KdeShortcuts,
    bindings: &[Binding],
    listener: &Arc<dyn Listener>,
) -> Result<(Vec<Outcome>, AbortOnDropHandle<()>), DesktopError> {
    let mut events = service.events().await?;
    let wanted: Vec<_> = bindings.iter().flat_map(shortcut).collect();
    service.forget_outdated(&wanted).await?;
    let mut outcomes = Vec::new();
    for binding in bindings {
        outcomes.push(register(service, binding).await);
    }

    let bindings = bindings.to_vec();
    let listener = Arc::clone(listener);
    let task = tokio::spawn(async move {
        while let Some(event) = events.wait().await {
            let (Event::Pressed(id) | Event::Changed(id, _)) = &event;
            let Some(binding) = bindings.iter().find(|binding| binding.action.id() == id) else {
                continue;
            };
            match event {
                Event::Pressed(_) => listener.pressed(binding.action),
                Event::Changed(_, keys) => listener.changed(binding, grant(binding, &keys)),
            }
        }
    });
    Ok((outcomes, AbortOnDropHandle::new(task)))
}

async fn register(service: &KdeShortcuts, binding: &Binding) -> Outcome {
    let keys = service.register(shortcut(binding)?).await.map_err(|cause| cause.to_string())?;
    Ok(grant(binding, &keys))
}

fn grant(binding: &Binding, keys: &[i32]) -> Grant {
    if keys.is_empty() {
        Grant::WithoutKey { name: format!("\"{}\"", binding.action.description()) }
    } else if qt_key(binding.hotkey).is_ok_and(|key| keys.contains(&key)) {
        Grant::AsAsked
    } else {
        Grant::Replaced
    }
}

fn shortcut(binding: &Binding) -> Result<Shortcut, &'static str> {
    let key = qt_key(binding.hotkey)?;
    Ok(Shortcut { id: binding.action.id(), description: binding.action.description(), key })
}

/// Returns Qt's code for a hotkey, or the reason why Plasma would never report it.
fn qt_key(hotkey: HotKey) -> Result<i32, &'static str> {
    let mut code = match character(hotkey.key) {
        Some(sign) if hotkey.mods.contains(Modifiers::SHIFT) && !sign.is_ascii_uppercase() => {
            return Err("Plasma takes Shift with a digit or a sign for another character");
        }
        Some(sign) => i32::from(sign),
        None => named_key(hotkey.key).ok_or("Plasma has no such key")?,
    };
    for (modifier, bit) in [
        (Modifiers::SHIFT, 0x0200_0000),
        (Modifiers::CONTROL, 0x0400_0000),
        (Modifiers::ALT, 0x0800_0000),
        (Modifiers::META, 0x1000_0000),
    ] {
        if hotkey.mods.contains(modifier) {
            code |= bit;
        }
    }
    Ok(code)
}

/// Returns the character on a key, which is also its code in Qt.
fn character(key: Code) -> Option<u8> {
    Some(match key {
        Code::Backquote => b'`',
        Code::Backslash => b'\\',
        Code::BracketLeft => b'[',
        Code::BracketRight => b']',
        Code::Comma => b',',
        Code::Equal => b'=',
        Code::Minus => b'-',
        Code::Period => b'.',
        Code::Quote => b'\'',
        Code::Semicolon => b';',
        Code::Slash => b'/',
        _ => {
            let name = key.to_string();
            name.strip_prefix("Key").or(name.strip_prefix("Digit"))?.bytes().next()?
        }
    })
}

fn named_key(key: Code) -> Option<i32> {
    const FIRST_NAMED_KEY: i32 = 0x0100_0000;
    let offset = match key {
        Code::Space => return Some(i32::from(b' ')),
        Code::Escape => 0x00,
        Code::Tab => 0x01,
        Code::Backspace => 0x03,
        Code::Enter => 0x04,
        Code::Insert => 0x06,
        Code::Delete => 0x07,
        Code::Pause => 0x08,
        Code::PrintScreen => 0x09,
        Code::Home => 0x10,
        Code::End => 0x11,
        Code::ArrowLeft => 0x12,
        Code::ArrowUp => 0x13,
        Code::ArrowRight => 0x14,
        Code::ArrowDown => 0x15,
        Code::PageUp => 0x16,
        Code::PageDown => 0x17,
        _ => 0x2f + key.to_string().strip_prefix('F')?.parse::<i32>().ok()?,
    };
    Some(FIRST_NAMED_KEY + offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_get_their_qt_codes() {
        for (hotkey, expected) in [
            ("Ctrl+Super+A", Some(0x1400_0041)),
            ("Alt+Shift+Space", Some(0x0a00_0020)),
            ("Super+7", Some(0x1000_0037)),
            ("Super+Slash", Some(0x1000_002f)),
            ("Super+ArrowUp", Some(0x1100_0013)),
            ("Shift+F12", Some(0x0300_003b)),
            ("Alt+Shift+7", None),
            ("Ctrl+Numpad1", None),
        ] {
            assert_eq!(qt_key(hotkey.parse().unwrap()).ok(), expected, "{hotkey}");
        }
    }
}
