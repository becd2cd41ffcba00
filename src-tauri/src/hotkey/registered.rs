//! Binds the hotkeys on Windows and macOS, where they must be registered on the thread that runs
//! the event loop.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, PoisonError};

use agentnotify_platform::DataDir;
use global_hotkey::hotkey::HotKey;
use global_hotkey::{GlobalHotKeyEvent, GlobalHotKeyManager, HotKeyState};
use tauri::AppHandle;

use super::binding::{Action, Binding, Grant, Listener, Outcome};

thread_local! {
    static MANAGER: RefCell<Option<GlobalHotKeyManager>> = const { RefCell::new(None) };
}

/// The keys that the system has granted, with their actions.
type Registered = Mutex<Vec<(HotKey, Action)>>;

/// The app's hotkeys. There must be only one, since global-hotkey accepts a handler only once.
pub struct Hotkeys {
    app: AppHandle,
    registered: Arc<Registered>,
}

impl Hotkeys {
    /// Starts with no key bound.
    pub fn new(app: &AppHandle, _: DataDir, listener: Arc<dyn Listener>) -> Self {
        let registered = Arc::<Registered>::default();
        let known = Arc::clone(&registered);
        GlobalHotKeyEvent::set_event_handler(Some(move |event: GlobalHotKeyEvent| {
            for (hotkey, action) in &*known.lock().unwrap_or_else(PoisonError::into_inner) {
                if event.state == HotKeyState::Pressed && event.id == hotkey.id() {
                    listener.pressed(*action);
                }
            }
        }));
        Self { app: app.clone(), registered }
    }

    /// Frees the bound keys and binds these. Returns an outcome for each, in order.
    pub async fn replace(&mut self, bindings: &[Binding]) -> Vec<Outcome> {
        let wanted: Vec<_> =
            bindings.iter().map(|binding| (binding.hotkey, binding.action)).collect();
        let registered = Arc::clone(&self.registered);
        let (sender, outcomes) = tokio::sync::oneshot::channel();
        // If this fails, the sender is dropped.
        let _ = self.app.run_on_main_thread(move || {
            let _ = sender.send(replace_on_main_thread(&registered, wanted));
        });
        outcomes.await.unwrap_or_else(|_| vec![Err("the app is quitting".into()); bindings.len()])
    }
}

fn replace_on_main_thread(registered: &Registered, wanted: Vec<(HotKey, Action)>) -> Vec<Outcome> {
    let lock = || registered.lock().unwrap_or_else(PoisonError::into_inner);
    let earlier = std::mem::take(&mut *lock());
    for (hotkey, _) in earlier {
        let _ = with_manager(|manager| manager.unregister(hotkey));
    }
    let mut outcomes = Vec::new();
    for (hotkey, action) in wanted {
        outcomes.push(match with_manager(|manager| manager.register(hotkey)) {
            Ok(()) => {
                lock().push((hotkey, action));
                Ok(Grant::AsAsked)
            }
            Err(global_hotkey::Error::AlreadyRegistered(_)) => {
                Err("another program has taken it".to_owned())
            }
            Err(error) => Err(error.to_string()),
        });
    }
    outcomes
}

/// Calls `act` with this thread's manager, which is created on first use.
fn with_manager(
    act: impl FnOnce(&GlobalHotKeyManager) -> global_hotkey::Result<()>,
) -> global_hotkey::Result<()> {
    MANAGER.with_borrow_mut(|slot| {
        let manager = match slot.take() {
            Some(manager) => manager,
            None => GlobalHotKeyManager::new()?,
        };
        act(slot.insert(manager))
    })
}
