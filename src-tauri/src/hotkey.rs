//! Binds the global hotkeys: one toggles the popover, and one jumps to the next wait.

#[cfg_attr(target_os = "linux", path = "hotkey/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "hotkey/registered.rs")]
mod system;
#[cfg(target_os = "linux")]
mod x11;

mod binding;

use std::sync::Arc;

use agentnotify_broker::Broker;
use agentnotify_model::api::Check;
use agentnotifyd::Desktop;
use binding::{Action, Binding, Grant, OnPress, Outcome};
use global_hotkey::hotkey::HotKey;
use tauri::AppHandle;

use crate::popover::{Popover, PopoverRequest};

/// Each action with its hotkey as the settings write it, or `None` if it has none.
type Settings = [(Action, Option<String>); 2];

/// Keeps the configured hotkeys bound, rebinding on each change, and reports to `doctor`.
pub async fn follow_settings(app: AppHandle, broker: Broker, desktop: Desktop, popover: Popover) {
    let runtime = tokio::runtime::Handle::current();
    let on_press: OnPress = Arc::new(move |action| match action {
        // `None`, because a key press has no position to open the popover at.
        Action::TogglePopover => popover.send(PopoverRequest::Toggle(None)),
        Action::JumpToNextWait => {
            let _context = runtime.enter();
            desktop.jump_to_next_wait_in_background();
        }
    });
    let mut hotkeys = system::Hotkeys::new(&app, on_press);
    let mut watch = broker.settings().watch(|config| {
        [
            (Action::TogglePopover, config.hotkey.clone()),
            (Action::JumpToNextWait, config.jump_hotkey.clone()),
        ]
    });
    let mut settings = watch.next().await;
    loop {
        let bind_and_stay = async {
            bind(&mut hotkeys, &settings, &broker).await;
            std::future::pending().await
        };
        // A change does not wait for the binding, about which the desktop may be asking the user.
        settings = tokio::select! {
            changed = watch.next() => changed,
            never = bind_and_stay => never,
        };
    }
}

/// Replaces the bound keys with those of `settings`, and reports how each fared.
async fn bind(hotkeys: &mut system::Hotkeys, settings: &Settings, broker: &Broker) {
    let mut bindings: Vec<Binding> = Vec::new();
    for (action, name) in settings {
        let Some(name) = name else {
            broker.checks().report(Check::ok(action.check_name(), "none"));
            continue;
        };
        let reason = match parse(name) {
            None => "this system has no such key",
            Some(hotkey) if bindings.iter().any(|earlier| earlier.hotkey == hotkey) => {
                "it opens the popover"
            }
            Some(hotkey) => {
                bindings.push(Binding { action: *action, hotkey, name: name.clone() });
                continue;
            }
        };
        broker.checks().report(check(*action, name, Err(reason.to_owned())));
    }
    let outcomes = hotkeys.replace(&bindings).await;
    for (binding, outcome) in bindings.iter().zip(outcomes) {
        broker.checks().report(check(binding.action, &binding.name, outcome));
    }
}

/// Returns `doctor`'s line for the hotkey that is written as `name`.
fn check(action: Action, name: &str, outcome: Outcome) -> Check {
    let command = action.command();
    match outcome {
        Ok(Grant::AsAsked) => Check::ok(action.check_name(), name),
        #[cfg(target_os = "linux")]
        Ok(Grant::Described(keys)) => {
            Check::ok(action.check_name(), format!("{name}, which the desktop has as \"{keys}\""))
        }
        #[cfg(target_os = "linux")]
        Ok(Grant::WithoutKey { id }) => Check::warning(
            action.check_name(),
            format!("the desktop does not say that it has bound {name}"),
            format!("In the desktop's own settings, give a key to {id} or to `{command}`."),
        ),
        Err(reason) => Check::failed(
            action.check_name(),
            format!("{name} is not available: {reason}"),
            format!(
                "Choose another in Settings, or bind `{command}` in the desktop's own settings."
            ),
        ),
    }
}

/// Parses a hotkey such as `Ctrl+Super+A`, accepting `Win` for `Super`.
fn parse(name: &str) -> Option<HotKey> {
    let words: Vec<_> = name
        .split('+')
        .map(|word| if word.trim().eq_ignore_ascii_case("win") { "Super" } else { word })
        .collect();
    words.join("+").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hotkey_is_read_as_people_write_it() {
        assert_eq!(parse("ctrl + win + a").unwrap(), parse("Ctrl+Super+A").unwrap());
        assert!(parse("F9").is_some());
        for name in ["Ctrl+", "Ctrl+A+B", "Hyper+A"] {
            assert!(parse(name).is_none(), "{name}");
        }
    }
}
