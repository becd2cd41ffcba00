//! Binds global shortcuts in KDE Plasma on Wayland, through its KGlobalAccel service.
//!
//! Plasma's portal is built on the same service. Up to Plasma 6.3, though, the portal opens System
//! Settings at every request, and in 5.27 it binds no key.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use agentnotify_platform::DataDir;
use futures_util::StreamExt;
use zbus::proxy::SignalStream;
use zbus::{Message, Proxy};

use super::bus;
use super::session::{Compositor, SessionKind};
use crate::{APP_ID, APP_NAME, DesktopError};

const SERVICE: &str = "org.kde.kglobalaccel";
/// The flag of `setShortcutKeys` that makes the key work, as opposed to only reserving it.
const SET_PRESENT: u32 = 2;
/// The flag of `setShortcutKeys` that sets the default key, which System Settings can restore.
const IS_DEFAULT: u32 = 8;
/// The longest that a held key is expected to take before it repeats.
const REPEAT_DELAY: Duration = Duration::from_millis(700);

/// Qt's key sequence. It must hold exactly four key codes, with 0 for unused ones, or KWin crashes.
type Sequence = (Vec<i32>,);

/// A shortcut to register.
#[derive(Clone, Copy)]
pub struct Shortcut {
    /// The name under which Plasma remembers the shortcut.
    pub id: &'static str,
    /// What the shortcut does, for System Settings.
    pub description: &'static str,
    /// Qt's code for the key, with the bits of its modifiers.
    pub key: i32,
}

/// A client of KGlobalAccel, for the shortcuts of one data folder's tray app.
pub struct KdeShortcuts {
    service: Proxy<'static>,
    /// The name under which the service groups our shortcuts.
    component: String,
}

impl KdeShortcuts {
    /// Returns the service, or `None` if this is not Plasma on Wayland.
    pub async fn find(dir: &DataDir) -> Option<Self> {
        if SessionKind::current() != SessionKind::Wayland(Compositor::KWin) {
            return None;
        }
        bus::name_owner(SERVICE).await?;
        let service = bus::proxy(SERVICE, "/kglobalaccel", "org.kde.KGlobalAccel").await.ok()?;
        let mut component = APP_ID.to_owned();
        if !dir.is_default() {
            component = format!("{component}.{}", dir.fingerprint());
        }
        Some(Self { service, component })
    }

    /// Unregisters our shortcuts that have no key, are not `wanted`, or were registered with
    /// another key than is now wanted. The rest keep any key that the user gave them in System
    /// Settings.
    pub async fn forget_outdated(&self, wanted: &[Shortcut]) -> Result<(), DesktopError> {
        for action in self.registered_actions().await? {
            let Some(id) = action.get(1) else { continue };
            let defaults = first_keys(self.service.call("defaultShortcutKeys", &action).await?);
            let keys = first_keys(self.service.call("shortcutKeys", &action).await?);
            let is_current = |shortcut: &Shortcut| shortcut.id == id && defaults == [shortcut.key];
            if keys.is_empty() || !wanted.iter().any(is_current) {
                self.service.call_method("unregister", &(&self.component, id)).await?;
            }
        }
        Ok(())
    }

    /// Makes a shortcut work, and returns the keys that it has. Fails if its key is taken.
    pub async fn register(&self, shortcut: Shortcut) -> Result<Vec<i32>, DesktopError> {
        let action = vec![&*self.component, shortcut.id, APP_NAME, shortcut.description];
        let sequence: Sequence = (vec![shortcut.key, 0, 0, 0],);
        if first_keys(self.service.call("shortcutKeys", &action).await?).is_empty() {
            let holder: Vec<String> = self.service.call("actionList", &(&sequence,)).await?;
            if let [_, _, program, purpose] = &holder[..] {
                return Err(DesktopError::new(format!("{program} uses it for \"{purpose}\"")));
            }
        }
        self.service.call_method("doRegister", &action).await?;
        let sequences = vec![sequence];
        self.service.call_method("setShortcutKeys", &(&action, &sequences, IS_DEFAULT)).await?;
        let arguments = (&action, &sequences, SET_PRESENT);
        Ok(first_keys(self.service.call("setShortcutKeys", &arguments).await?))
    }

    /// Hands our keys back to the other programs. Plasma does not notice by itself that we quit.
    pub async fn deactivate(&self) -> Result<(), DesktopError> {
        for action in self.registered_actions().await? {
            self.service.call_method("setInactive", &action).await?;
        }
        Ok(())
    }

    /// Subscribes to what happens to our shortcuts.
    pub async fn events(&self) -> Result<Events, DesktopError> {
        let name = self.component.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let path = format!("/component/{name}");
        let component = bus::proxy(SERVICE, &path, "org.kde.kglobalaccel.Component").await?;
        Ok(Events {
            component: self.component.clone(),
            keys: component.receive_all_signals().await?,
            changes: self.service.receive_signal("yourShortcutsChanged").await?,
            held_at: HashMap::new(),
        })
    }

    /// Lists our shortcuts in KGlobalAccel's form: the component, the id, and a label for each.
    async fn registered_actions(&self) -> Result<Vec<Vec<String>>, DesktopError> {
        let component = vec![&*self.component, "", "", ""];
        Ok(self.service.call("allActionsForComponent", &component).await?)
    }
}

/// Returns the first key of each sequence that is not empty.
fn first_keys(sequences: Vec<Sequence>) -> Vec<i32> {
    let firsts = sequences.into_iter().filter_map(|(keys,)| keys.first().copied());
    firsts.filter(|key| *key != 0).collect()
}

/// Something that happened to one of our shortcuts.
pub enum Event {
    /// The user pressed the key of the shortcut with this id.
    Pressed(String),
    /// In System Settings, the user gave the shortcut with this id these keys.
    Changed(String, Vec<i32>),
}

/// The events of our shortcuts.
pub struct Events {
    component: String,
    keys: SignalStream<'static>,
    changes: SignalStream<'static>,
    /// When each key that is down was last reported, by its shortcut's id.
    held_at: HashMap<String, Instant>,
}

impl Events {
    /// Waits for the next event. Returns `None` once the bus is gone.
    pub async fn wait(&mut self) -> Option<Event> {
        loop {
            let event = tokio::select! {
                signal = self.keys.next() => self.read_press(&signal?),
                signal = self.changes.next() => self.read_change(&signal?),
            };
            if event.is_some() {
                return event;
            }
        }
    }

    /// Returns the press that a signal reports, unless it is a repeat. Plasma 5 reports each repeat
    /// of a held key as a press, and does not report every release.
    fn read_press(&mut self, signal: &Message) -> Option<Event> {
        let (_component, id, _time): (String, String, i64) = signal.body().deserialize().ok()?;
        match signal.header().member()?.as_str() {
            "globalShortcutPressed" => {
                let earlier = self.held_at.insert(id.clone(), Instant::now());
                let is_repeat = earlier.is_some_and(|time| time.elapsed() < REPEAT_DELAY);
                if is_repeat { None } else { Some(Event::Pressed(id)) }
            }
            "globalShortcutReleased" => {
                self.held_at.remove(&id);
                None
            }
            _ => None,
        }
    }

    fn read_change(&self, signal: &Message) -> Option<Event> {
        let (action, sequences): (Vec<String>, Vec<Sequence>) = signal.body().deserialize().ok()?;
        match &action[..] {
            [component, id, ..] if *component == self.component => {
                Some(Event::Changed(id.clone(), first_keys(sequences)))
            }
            _ => None,
        }
    }
}
