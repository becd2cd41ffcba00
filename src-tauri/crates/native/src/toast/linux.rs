//! Shows toasts through the freedesktop notification service, over one connection that stays open.
//!
//! notify-rust opens a connection for each toast, and GNOME removes a toast when its connection
//! closes, so this talks to the service itself.

use std::collections::HashMap;

use agentnotify_model::Priority;
use agentnotify_model::text::escape_markup;
use agentnotify_platform::DataDir;
use futures_util::StreamExt;
use tokio::sync::mpsc::UnboundedSender;
use zbus::zvariant::Value;
use zbus::{Message, Proxy};

use super::gnome::{self, Banners};
use super::{CLICK_ACTION, EventLoop, ServiceSignal, Toast, ToastService, icon_file};
use crate::linux::{activation, bus};
use crate::{APP_NAME, DesktopError};

const SERVICE_NAME: &str = "org.freedesktop.Notifications";
/// The name of both the capability and the action by which KDE Plasma offers a text field.
const INLINE_REPLY: &str = "inline-reply";

/// The freedesktop notification service on the session bus.
pub struct SystemService {
    service: Proxy<'static>,
    icon: String,
    signals: UnboundedSender<ServiceSignal>,
    /// The state of GNOME's banners, once the service has turned out to be GNOME Shell.
    gnome: Option<Banners>,
}

impl SystemService {
    /// Connects, and spawns a task that forwards the service's signals, starts and stops.
    pub async fn connect(
        dir: &DataDir,
        _: EventLoop,
        signals: UnboundedSender<ServiceSignal>,
    ) -> Result<Self, DesktopError> {
        let service =
            bus::proxy(SERVICE_NAME, "/org/freedesktop/Notifications", SERVICE_NAME).await?;
        let mut messages = service.receive_all_signals().await?;
        let mut owners = service.receive_owner_changed().await?;
        let mut is_running = bus::name_owner(SERVICE_NAME).await.is_some();
        let own_signals = signals.clone();
        tokio::spawn(async move {
            // If a send fails, the driver has ended, and `signals.closed()` ends this task too.
            loop {
                tokio::select! {
                    Some(message) = messages.next() => {
                        if let Some(signal) = parse_signal(&message) {
                            let _ = signals.send(signal);
                        }
                    }
                    // One change of the name's owner can mean both that a service stopped and that
                    // another started.
                    Some(owner) = owners.next() => {
                        if is_running {
                            let _ = signals.send(ServiceSignal::Stopped);
                        }
                        is_running = owner.is_some();
                        if is_running {
                            let _ = signals.send(ServiceSignal::Started);
                        }
                    }
                    () = signals.closed() => return,
                }
            }
        });
        let icon = icon_file(dir).map(|path| path.display().to_string()).unwrap_or_default();
        Ok(Self { service, icon, signals: own_signals, gnome: None })
    }

    /// Returns the service's name, vendor, version and specification version.
    async fn server_information(&self) -> Result<(String, String, String, String), DesktopError> {
        self.service.call("GetServerInformation", &()).await.map_err(to_desktop_error)
    }

    /// Returns whether the service draws the default action as a button, as XFCE's does.
    async fn draws_default_action(&self) -> bool {
        self.server_information().await.is_ok_and(|(name, ..)| name.starts_with("Xfce"))
    }

    async fn capabilities(&self) -> Result<Vec<String>, DesktopError> {
        self.service.call("GetCapabilities", &()).await.map_err(to_desktop_error)
    }
}

impl ToastService for SystemService {
    async fn describe(&mut self) -> Result<String, DesktopError> {
        let (name, _vendor, version, _spec) = self.server_information().await?;
        // No other service can take GNOME Shell's place within a session.
        if name == gnome::SERVER_NAME && self.gnome.is_none() {
            let banners = Banners::watch(self.service.connection(), self.signals.clone());
            self.gnome = Some(banners.await?);
        }
        let has_buttons = self.capabilities().await?.iter().any(|name| name == "actions");
        Ok(format!("{name} {version}{}", if has_buttons { "" } else { ", which draws no buttons" }))
    }

    async fn instance_id(&mut self) -> String {
        // A new bus reuses the unique names of an earlier one, so the bus's GUID is included.
        let owner = bus::name_owner(SERVICE_NAME).await.unwrap_or_default();
        format!("{} {owner}", self.service.connection().server_guid())
    }

    async fn show(
        &mut self,
        _key: &str,
        toast: &Toast,
        replaces: Option<&str>,
    ) -> Result<String, DesktopError> {
        // Asked each time, since the service can be swapped for one that reads markup.
        let capabilities = self.capabilities().await?;
        let supports = |capability| capabilities.iter().any(|name| name == capability);

        let mut actions = Vec::new();
        if supports("actions") {
            // A service that draws the click as a button would show the same label twice.
            let has_same_button =
                toast.buttons.iter().any(|button| Some(&*button.label) == toast.click_label);
            if let Some(label) = toast.click_label
                && !(has_same_button && self.draws_default_action().await)
            {
                actions.extend([CLICK_ACTION, label]);
            }
            actions
                .extend(toast.buttons.iter().flat_map(|button| [&*button.action, &*button.label]));
        }
        let (priority, body) = match &self.gnome {
            Some(banners) => (banners.priority(toast), gnome::format_body(toast)),
            None if supports(INLINE_REPLY) && supports("body-markup") => {
                (toast.priority, format_plasma_body(toast))
            }
            None => (toast.priority, format_body(toast, supports("body-markup"))),
        };
        let urgency: u8 = match priority {
            Priority::Low => 0,
            Priority::Normal | Priority::High => 1,
            Priority::Critical => 2,
        };
        let mut hints = HashMap::from([
            ("urgency", Value::from(urgency)),
            // AgentNotify plays its own sounds.
            ("suppress-sound", Value::from(true)),
        ]);
        if let Some(placeholder) = &toast.reply_placeholder
            && supports(INLINE_REPLY)
        {
            actions.extend([INLINE_REPLY, "Reply"]);
            hints.insert("x-kde-reply-placeholder-text", Value::from(placeholder.as_str()));
        }
        // In the protocol, an id of 0 replaces nothing, and a timeout of 0 never expires.
        let replaces: u32 = replaces.and_then(|id| id.parse().ok()).unwrap_or(0);
        let timeout_ms = toast
            .duration_on(supports(INLINE_REPLY))
            .map_or(0, |time| i32::try_from(time.as_millis()).unwrap_or(i32::MAX));

        let title = toast.title.clone();
        let mut call = (APP_NAME, replaces, &self.icon, title, body, actions, hints, timeout_ms);
        let mut reply = self.service.call("Notify", &call).await;
        // Plasma refuses the same words within a second, even if the first toast was withdrawn.
        if let Err(zbus::Error::MethodError(name, ..)) = &reply
            && name.ends_with(".ExcessNotificationGeneration")
        {
            let (_, _, _, title, ..) = &mut call;
            title.push(' ');
            reply = self.service.call("Notify", &call).await;
        }
        let id: u32 = reply.map_err(to_desktop_error)?;
        Ok(id.to_string())
    }

    async fn close(&mut self, id: &str) {
        if let Ok(id) = id.parse::<u32>() {
            // It fails for a toast that is already gone.
            let _ = self.service.call_method("CloseNotification", &id).await;
        }
    }

    fn queues_toasts(&self) -> bool {
        self.gnome.is_some()
    }
}

fn format_body(toast: &Toast, reads_markup: bool) -> String {
    let lines: Vec<&str> =
        [&*toast.body, &*toast.origin].into_iter().filter(|text| !text.is_empty()).collect();
    let text = lines.join("\n");
    if reads_markup { escape_markup(&text) } else { text }
}

/// Sets the origin in italics, since Plasma's narrow lines would let it pass for more of a command.
fn format_plasma_body(toast: &Toast) -> String {
    let mut text = escape_markup(&toast.body);
    if !toast.origin.is_empty() {
        text = format!("{text}\n<i>{}</i>", escape_markup(&toast.origin));
    }
    text.trim_start_matches('\n').to_owned()
}

fn parse_signal(message: &Message) -> Option<ServiceSignal> {
    match message.header().member()?.as_str() {
        "ActionInvoked" => {
            let (id, action): (u32, String) = message.body().deserialize().ok()?;
            Some(ServiceSignal::Activated { id: id.to_string(), action })
        }
        // It comes just before the action, and lets the window that the action opens take the keys.
        "ActivationToken" => {
            let (_id, token): (u32, String) = message.body().deserialize().ok()?;
            activation::remember_token(token);
            None
        }
        "NotificationReplied" => {
            let (id, text): (u32, String) = message.body().deserialize().ok()?;
            Some(ServiceSignal::Replied { id: id.to_string(), text })
        }
        "NotificationClosed" => {
            let (id, _reason): (u32, u32) = message.body().deserialize().ok()?;
            Some(ServiceSignal::Closed { id: id.to_string() })
        }
        _ => None,
    }
}

fn to_desktop_error(error: zbus::Error) -> DesktopError {
    match &error {
        zbus::Error::MethodError(name, ..) if name.ends_with(".ServiceUnknown") => {
            DesktopError::new("no notification daemon is running")
        }
        _ => DesktopError::new(format!("the notification daemon failed: {error}")),
    }
}
