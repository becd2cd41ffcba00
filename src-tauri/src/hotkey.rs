//! Binds the global hotkeys: one toggles the popover, and one jumps to the next wait.

#[cfg_attr(target_os = "linux", path = "hotkey/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "hotkey/registered.rs")]
mod system;
#[cfg(target_os = "linux")]
mod x11;

mod binding;
#[cfg(target_os = "linux")]
mod kde;

use std::sync::Arc;

use agentnotify_broker::Broker;
use agentnotify_model::api::Check;
use agentnotify_model::config::Config;
use agentnotify_platform::non_blank_env;
use agentnotifyd::Desktop;
use binding::{Action, Binding, Grant, Listener, Outcome};
use global_hotkey::hotkey::HotKey;
use tauri::AppHandle;

use crate::popover::{Popover, PopoverRequest};

/// The popover's hotkey in Plasma, where KWin has the default for a shortcut of its own.
const PLASMA_HOTKEY: &str = "Alt+Super+A";

/// Each action with its hotkey as the settings write it, or `None` if it has none.
type Settings = [(Action, Option<String>); 2];

/// Keeps the configured hotkeys bound, rebinding on each change, and reports to `doctor`.
pub async fn follow_settings(app: AppHandle, broker: Broker, desktop: Desktop, popover: Popover) {
    let runtime = tokio::runtime::Handle::current();
    let surfaces = Surfaces { runtime, broker: broker.clone(), desktop, popover };
    let mut hotkeys = system::Hotkeys::new(&app, broker.dir().clone(), Arc::new(surfaces));
    let mut watch = broker.settings().watch(|config| {
        [
            (Action::TogglePopover, config.hotkey.clone()),
            (Action::JumpToNextWait, config.jump_hotkey.clone()),
        ]
    });
    let mut settings = watch.next().await;
    let mut is_starting = true;
    loop {
        let bind_and_stay = async {
            let failed = bind(&mut hotkeys, &settings, &broker).await;
            if is_starting && failed.contains(&Action::TogglePopover) {
                avoid_plasmas_own_key(&broker).await;
            }
            std::future::pending().await
        };
        // A change does not wait for the binding, about which the desktop may be asking the user.
        settings = tokio::select! {
            changed = watch.next() => changed,
            never = bind_and_stay => never,
        };
        is_starting = false;
    }
}

/// Frees the keys on the one desktop that would keep them after the app has quit.
#[cfg(target_os = "linux")]
pub async fn release(dir: &agentnotify_platform::DataDir) {
    if let Some(service) = agentnotify_native::linux::kde_shortcuts::KdeShortcuts::find(dir).await {
        let _ = service.deactivate().await;
    }
}

/// In Plasma, changes the setting from the default to a key that is free there.
async fn avoid_plasmas_own_key(broker: &Broker) {
    let desktops = non_blank_env("XDG_CURRENT_DESKTOP").unwrap_or_default();
    if desktops.split(':').any(|desktop| desktop == "KDE")
        && broker.config().hotkey == Config::default().hotkey
        && let Err(error) =
            broker.settings().change(serde_json::json!({"hotkey": PLASMA_HOTKEY})).await
    {
        tracing::warn!("could not change the hotkey: {error}");
    }
}

/// The parts of the app that the hotkeys act on.
struct Surfaces {
    runtime: tokio::runtime::Handle,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    broker: Broker,
    desktop: Desktop,
    popover: Popover,
}

impl Listener for Surfaces {
    fn pressed(&self, action: Action) {
        match action {
            // `None`, because a key press has no position to open the popover at.
            Action::TogglePopover => self.popover.send(PopoverRequest::Toggle(None)),
            Action::JumpToNextWait => {
                let _context = self.runtime.enter();
                self.desktop.jump_to_next_wait_in_background();
            }
        }
    }

    #[cfg(target_os = "linux")]
    fn changed(&self, binding: &Binding, grant: Grant) {
        self.broker.checks().report(check(binding.action, &binding.name, Ok(grant)));
    }
}

/// Replaces the bound keys with those of `settings`, and reports how each fared. Returns the
/// actions whose keys the system refused.
async fn bind(hotkeys: &mut system::Hotkeys, settings: &Settings, broker: &Broker) -> Vec<Action> {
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
    let mut failed = Vec::new();
    for (binding, outcome) in bindings.iter().zip(outcomes) {
        if outcome.is_err() {
            failed.push(binding.action);
        }
        broker.checks().report(check(binding.action, &binding.name, outcome));
    }
    failed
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
        Ok(Grant::Replaced) => Check::warning(
            action.check_name(),
            format!("the desktop's own settings have put another key in place of {name}"),
            "That key works. Choose it in Settings too, so that AgentNotify names the right one.",
        ),
        #[cfg(target_os = "linux")]
        Ok(Grant::WithoutKey { name: shortcut }) => Check::warning(
            action.check_name(),
            format!("the desktop does not say that it has bound {name}"),
            format!("In the desktop's own settings, give a key to {shortcut} or to `{command}`."),
        ),
        #[cfg(target_os = "linux")]
        Ok(Grant::Pending) => Check::warning(
            action.check_name(),
            format!("the desktop has not granted {name} yet"),
            "Look for its dialog, and accept the shortcut there.",
        ),
        #[cfg(target_os = "linux")]
        Ok(Grant::Unsupported) => Check::warning(
            action.check_name(),
            "this desktop lets no app set a hotkey",
            format!(
                "In its keyboard settings, add a shortcut for `{}`, and one for `{}`.",
                Action::TogglePopover.command(),
                Action::JumpToNextWait.command()
            ),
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
