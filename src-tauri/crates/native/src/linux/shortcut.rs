//! Binds global shortcuts on Wayland, through the desktop's GlobalShortcuts portal.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::StreamExt;
use zbus::Proxy;
use zbus::proxy::SignalStream;
use zbus::zvariant::{ObjectPath, OwnedObjectPath, OwnedValue, Value};

use super::{activation, bus};
use crate::DesktopError;

const PORTAL: &str = "org.freedesktop.portal.Desktop";
const INTERFACE: &str = "org.freedesktop.portal.GlobalShortcuts";

type Options<'a> = HashMap<&'static str, Value<'a>>;
type Results = HashMap<String, OwnedValue>;

/// A shortcut to ask the desktop for.
pub struct Shortcut {
    /// The name under which the desktop remembers the shortcut's key.
    pub id: String,
    /// What the shortcut does, for the desktop's dialog and settings.
    pub description: &'static str,
    /// The suggested key, such as `CTRL+LOGO+a`. A desktop ignores it for an id that it knows.
    pub trigger: String,
}

/// A session of the portal. Its shortcuts can be bound once, and last until it is closed.
pub struct Session {
    portal: Proxy<'static>,
    path: OwnedObjectPath,
}

impl Session {
    /// Opens a session. Returns `None` if the desktop has no such portal.
    pub async fn open() -> Result<Option<Self>, DesktopError> {
        let portal = bus::portal(INTERFACE).await?;
        let token = new_token();
        let request = PortalRequest::new().await?;
        let mut options = request.options();
        options.insert("session_handle_token", token.as_str().into());
        match portal.call_method("CreateSession", &(options,)).await {
            Ok(_) => {}
            Err(error) if is_missing(&error) => return Ok(None),
            Err(error) => return Err(error.into()),
        }
        request.wait_until_granted().await?;
        let path = portal_object_path("session", &token).await?;
        Ok(Some(Self { portal, path: path.try_into().map_err(DesktopError::new)? }))
    }

    /// Binds all of the app's shortcuts, about which the desktop may first ask the user. Returns
    /// the desktop's own words for each key by id, leaving out the shortcuts that got no key.
    pub async fn bind(
        &self,
        shortcuts: &[Shortcut],
    ) -> Result<HashMap<String, String>, DesktopError> {
        let mut described = Vec::new();
        for shortcut in shortcuts {
            let details = Options::from([
                ("description", shortcut.description.into()),
                ("preferred_trigger", shortcut.trigger.as_str().into()),
            ]);
            described.push((shortcut.id.as_str(), details));
        }
        let request = PortalRequest::new().await?;
        let no_parent_window = "";
        let arguments = (&self.path, described, no_parent_window, request.options());
        self.portal.call_method("BindShortcuts", &arguments).await?;
        Ok(granted_keys(request.wait_until_granted().await?))
    }

    /// Subscribes to the presses of this session's shortcuts.
    pub async fn presses(&self) -> Result<Presses, DesktopError> {
        let signals = self.portal.receive_signal("Activated").await?;
        Ok(Presses { signals, session: self.path.clone() })
    }

    /// Closes the session, which frees its keys.
    pub async fn close(&self) -> Result<(), DesktopError> {
        let session = bus::proxy(PORTAL, &self.path, "org.freedesktop.portal.Session").await?;
        session.call_method("Close", &()).await?;
        Ok(())
    }
}

/// Returns whether a call failed because there is no portal, or none with this interface.
fn is_missing(error: &zbus::Error) -> bool {
    let zbus::Error::MethodError(name, ..) = error else { return false };
    matches!(
        name.strip_prefix("org.freedesktop.DBus.Error."),
        Some("ServiceUnknown" | "UnknownObject" | "UnknownInterface" | "UnknownMethod")
    )
}

fn granted_keys(mut results: Results) -> HashMap<String, String> {
    let mut keys = HashMap::new();
    let Some(listed) = results.remove("shortcuts") else { return keys };
    for (id, details) in Vec::<(String, Results)>::try_from(listed).unwrap_or_default() {
        if let Some(words) = string_field(&details, "trigger_description") {
            keys.insert(id, words);
        }
    }
    keys
}

/// Returns a field's text, unless it is missing or empty.
fn string_field(fields: &Results, name: &str) -> Option<String> {
    let text: &str = fields.get(name)?.downcast_ref().ok()?;
    if text.is_empty() { None } else { Some(text.to_owned()) }
}

/// The presses of one session's shortcuts.
pub struct Presses {
    signals: SignalStream<'static>,
    session: OwnedObjectPath,
}

impl Presses {
    /// Waits for the next press, keeps its activation token, and returns the shortcut's id. Returns
    /// `None` once the bus is gone.
    pub async fn wait(&mut self) -> Option<String> {
        loop {
            let body = self.signals.next().await?.body();
            if let Ok((session, id, _time, options)) =
                body.deserialize::<(ObjectPath<'_>, String, u64, Results)>()
                && session.as_str() == self.session.as_str()
            {
                if let Some(token) = string_field(&options, "activation_token") {
                    activation::remember_token(token);
                }
                return Some(id);
            }
        }
    }
}

/// A pending request to the portal. The portal replies with a signal on an object whose path is
/// predictable, so the signal is subscribed to before the call is made.
struct PortalRequest {
    token: String,
    responses: SignalStream<'static>,
}

impl PortalRequest {
    async fn new() -> Result<Self, DesktopError> {
        let token = new_token();
        let path = portal_object_path("request", &token).await?;
        let object: Proxy<'_> = bus::proxy(PORTAL, &path, "org.freedesktop.portal.Request").await?;
        Ok(Self { token, responses: object.receive_signal("Response").await? })
    }

    fn options(&self) -> Options<'static> {
        Options::from([("handle_token", self.token.clone().into())])
    }

    async fn wait_until_granted(mut self) -> Result<Results, DesktopError> {
        let response =
            self.responses.next().await.ok_or_else(|| DesktopError::new("the portal went away"))?;
        let (code, results): (u32, Results) = response.body().deserialize()?;
        // 0 is success. Other codes mean that the user cancelled, or that the request failed.
        if code == 0 { Ok(results) } else { Err(DesktopError::new("the desktop did not grant it")) }
    }
}

/// Returns a new name for a request or a session. The portal refuses one that is still in use.
fn new_token() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    format!("agentnotify_{}", COUNT.fetch_add(1, Ordering::Relaxed))
}

/// Returns the path at which the portal will create our `request` or `session` object.
async fn portal_object_path(kind: &str, token: &str) -> Result<String, DesktopError> {
    let name = bus::session().await?.unique_name().map(ToString::to_string).unwrap_or_default();
    let connection_id = name.trim_start_matches(':').replace('.', "_");
    Ok(format!("/org/freedesktop/portal/desktop/{kind}/{connection_id}/{token}"))
}
