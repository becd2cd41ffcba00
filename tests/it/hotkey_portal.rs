//! Tests the hotkeys on Wayland, against a stand-in for the GlobalShortcuts portal of a newer GNOME
//! than Debian 12 has.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{Home, assert_contains, wait_until};
use zbus::message::Header;
use zbus::zvariant::{ObjectPath, OwnedObjectPath, OwnedValue, Value};

const PATH: &str = "/org/freedesktop/portal/desktop";
const INTERFACE: &str = "org.freedesktop.portal.GlobalShortcuts";

#[test]
fn on_wayland_the_hotkeys_come_from_the_portal_and_change_without_a_restart() {
    let mut home = Home::default();
    home.set_env("WAYLAND_DISPLAY", "wayland-9");
    home.set_env("GDK_BACKEND", "x11");
    let desktop = Desktop::full(home);
    let toasts = desktop.watch_toasts();
    let _app = desktop.start_tray_app();
    assert_eq!(desktop.doctor_check("hotkey"), "warning: this desktop lets no app set a hotkey");
    // The portal serves only an app that has a desktop entry.
    let entry = desktop.read(".local/share/applications/dev.agentnotify.app.desktop");
    assert_contains(&entry, "agentnotify-desktop\"\nIcon=/");

    let bus = desktop.new_connection();
    let state = Arc::<Mutex<State>>::default();
    bus.object_server().at(PATH, Portal(Arc::clone(&state))).unwrap();
    bus.request_name("org.freedesktop.portal.Desktop").unwrap();
    let set = |key: &str, keys: &str, name: &str, check: &str| {
        desktop.cli(&["config", "set", key, keys]).text();
        wait_until(check, || desktop.doctor_check(name).ends_with(check));
    };
    let press = |trigger: &str| {
        let state = state.lock().unwrap();
        let [session] = &state.sessions[..] else { panic!("open: {:?}", state.sessions) };
        let (id, _) = state.triggers.iter().find(|(_, known)| *known == trigger).unwrap();
        let arguments = (session, id, 0_u64, Options::new());
        bus.emit_signal(None::<&str>, PATH, INTERFACE, "Activated", &arguments).unwrap();
    };

    set("jumpHotkey", "Ctrl+Super+J", "jump hotkey", "the desktop has as \"Press CTRL+LOGO+j\"");
    press("CTRL+LOGO+j");
    assert_contains(&toasts.wait_for_toast("Could not take you there").body, "Nobody is waiting");
    press("CTRL+LOGO+a");
    desktop.wait_for_popover();

    set("hotkey", "Ctrl+Alt+N", "hotkey", "the desktop has as \"Press CTRL+ALT+n\"");
    press("CTRL+ALT+n");
    wait_until("the popover to hide", || desktop.popover().is_none());

    // Hyprland leaves the choice of the key to its own configuration.
    state.lock().unwrap().names_no_keys = true;
    set("hotkey", "F9", "hotkey", "warning: the desktop does not say that it has bound F9");
}

type Options = HashMap<String, OwnedValue>;

/// What the portal and the desktop behind it remember.
#[derive(Default)]
struct State {
    /// The sessions that are open.
    sessions: Vec<OwnedObjectPath>,
    /// The key of each shortcut in the latest set, by id.
    triggers: HashMap<String, String>,
    names_no_keys: bool,
}

struct Portal(Arc<Mutex<State>>);

#[zbus::interface(name = "org.freedesktop.portal.GlobalShortcuts")]
impl Portal {
    async fn create_session(
        &self,
        options: Options,
        #[zbus(header)] header: Header<'_>,
        #[zbus(connection)] bus: &zbus::Connection,
        #[zbus(object_server)] server: &zbus::ObjectServer,
    ) -> OwnedObjectPath {
        let path = object_path("session", &header, &options["session_handle_token"]);
        let session = Session { state: Arc::clone(&self.0), path: path.clone() };
        assert!(server.at(&path, session).await.unwrap(), "the token was used before");
        self.0.lock().unwrap().sessions.push(path);
        grant(bus, &header, &options, HashMap::new()).await
    }

    async fn bind_shortcuts(
        &self,
        _session: ObjectPath<'_>,
        shortcuts: Vec<(String, Options)>,
        _window: &str,
        options: Options,
        #[zbus(header)] header: Header<'_>,
        #[zbus(connection)] bus: &zbus::Connection,
    ) -> OwnedObjectPath {
        let bound = self.0.lock().unwrap().bind(shortcuts);
        grant(bus, &header, &options, HashMap::from([("shortcuts", bound)])).await
    }
}

impl State {
    /// Replaces the set of shortcuts as GNOME does, where a known id keeps its key.
    fn bind(&mut self, shortcuts: Vec<(String, Options)>) -> Value<'static> {
        let mut earlier = std::mem::take(&mut self.triggers);
        let mut bound = Vec::new();
        for (id, details) in shortcuts {
            let preferred: String = details["preferred_trigger"].downcast_ref().unwrap();
            let trigger = earlier.remove(&id).unwrap_or(preferred);
            let words = if self.names_no_keys { String::new() } else { format!("Press {trigger}") };
            bound.push((id.clone(), HashMap::from([("trigger_description", Value::from(words))])));
            self.triggers.insert(id, trigger);
        }
        bound.into()
    }
}

struct Session {
    state: Arc<Mutex<State>>,
    path: OwnedObjectPath,
}

#[zbus::interface(name = "org.freedesktop.portal.Session")]
impl Session {
    fn close(&self) {
        self.state.lock().unwrap().sessions.retain(|open| *open != self.path);
    }
}

/// Emits the portal's "granted" response to a request, and returns the request's path.
async fn grant(
    bus: &zbus::Connection,
    header: &Header<'_>,
    options: &Options,
    results: HashMap<&str, Value<'_>>,
) -> OwnedObjectPath {
    let path = object_path("request", header, &options["handle_token"]);
    let caller = header.sender().unwrap().as_str();
    // The response code 0 means success.
    let response = (0_u32, results);
    let interface = "org.freedesktop.portal.Request";
    bus.emit_signal(Some(caller), &path, interface, "Response", &response).await.unwrap();
    path
}

/// Returns the path of the caller's `request` or `session` with this token.
fn object_path(kind: &str, header: &Header<'_>, token: &OwnedValue) -> OwnedObjectPath {
    let caller = header.sender().unwrap()[1..].replace('.', "_");
    let token: &str = token.downcast_ref().unwrap();
    format!("{PATH}/{kind}/{caller}/{token}").try_into().unwrap()
}
