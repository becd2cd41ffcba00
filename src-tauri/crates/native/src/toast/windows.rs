//! Shows toasts on Windows through WinRT, because notify-rust can neither update nor withdraw a
//! toast there.

#[path = "windows/activator.rs"]
mod activator;
#[path = "windows/identity.rs"]
pub mod identity;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use activator::{Activator, ClickHandler};
use agentnotify_model::config::Token;
use agentnotify_platform::{DataDir, credentials, random};
use identity::Identity;
use tokio::sync::mpsc::UnboundedSender;
use windows::Data::Xml::Dom::XmlDocument;
use windows::Foundation::{IPropertyValue, TypedEventHandler};
use windows::UI::Notifications::{
    NotificationSetting, ToastActivatedEventArgs, ToastDismissalReason, ToastDismissedEventArgs,
    ToastNotification, ToastNotificationManager, ToastNotifier,
};
use windows::core::{HSTRING, IInspectable, Interface};

use super::windows_clicks::{self, ClickDecoder};
use super::{EventLoop, ServiceSignal, Toast, ToastService, windows_xml};
use crate::DesktopError;

/// Windows' toast notifier for this app.
pub struct SystemService {
    /// The notifier, or why this edition of Windows has none.
    notifier: Result<ToastNotifier, DesktopError>,
    app_id: HSTRING,
    /// The group of our toasts: the data folder's fingerprint.
    group: String,
    signals: UnboundedSender<ServiceSignal>,
    on_click: ClickHandler,
    /// The secret that authenticates the arguments of our toasts.
    secret: Token,
    /// The activator, or why only a banner's buttons will work.
    activator: Result<Activator, DesktopError>,
    /// The serial of the latest toast. It starts from the time, to differ from earlier runs'.
    serial: i64,
    /// The toasts that were shown, by key. A toast's handlers last only as long as it is held.
    live_toasts: HashMap<String, ToastNotification>,
}

impl From<windows::core::Error> for DesktopError {
    fn from(error: windows::core::Error) -> Self {
        Self::new(format!("Windows refused: {error}"))
    }
}

impl SystemService {
    /// Registers the app with Windows, and creates its notifier.
    pub async fn connect(
        dir: &DataDir,
        _: EventLoop,
        signals: UnboundedSender<ServiceSignal>,
    ) -> Result<Self, DesktopError> {
        let identity = Identity::register(dir)?;
        // The operator key outlasts this run, as a toast may. A broker that could not start may
        // have none, and still shows a toast to say so.
        let operator_key = credentials::read_operator_key(dir).ok().flatten();
        let secret = operator_key.unwrap_or_else(random::token);
        let on_click = forward_clicks(secret.clone(), signals.clone());
        let activator = Activator::start(identity.class, Arc::clone(&on_click)).await;
        let app_id = HSTRING::from(identity.app_id);
        let notifier = ToastNotificationManager::CreateToastNotifierWithId(&app_id);
        Ok(Self {
            notifier: notifier.map_err(DesktopError::from),
            app_id,
            group: dir.fingerprint(),
            signals,
            on_click,
            secret,
            activator,
            serial: agentnotify_platform::now().as_micros(),
            live_toasts: HashMap::new(),
        })
    }

    /// Forwards a banner's clicks and its dismissal as signals. Windows does not call the activator
    /// of a program that runs as an administrator, so the handler for clicks is needed too.
    fn register_handlers(&self, toast: &ToastNotification, id: &str) -> windows::core::Result<()> {
        let on_click = Arc::clone(&self.on_click);
        toast.Activated(&TypedEventHandler::<_, IInspectable>::new(move |_, details| {
            let details = details.ok()?.cast::<ToastActivatedEventArgs>()?;
            on_click(&details.Arguments()?.to_string_lossy(), read_reply(&details).ok());
            Ok(())
        }))?;
        let signals = self.signals.clone();
        let own_id = id.to_owned();
        toast.Dismissed(&TypedEventHandler::<_, ToastDismissedEventArgs>::new(
            move |_, details| {
                // A toast that timed out stays in the notification centre, where we must still
                // withdraw it.
                let reason = details.ok()?.Reason()?;
                if reason == ToastDismissalReason::TimedOut {
                    let _ = signals.send(ServiceSignal::Hidden);
                } else if reason == ToastDismissalReason::UserCanceled {
                    let _ = signals.send(ServiceSignal::Closed { id: own_id.clone() });
                }
                Ok(())
            },
        ))?;
        Ok(())
    }
}

impl ToastService for SystemService {
    async fn describe(&mut self) -> Result<String, DesktopError> {
        // Until its first toast, Windows has no setting for a program and this call fails.
        let setting = self.notifier.clone()?.Setting();
        if setting.is_ok_and(|setting| setting != NotificationSetting::Enabled) {
            return Err(DesktopError::new("notifications are turned off in Windows Settings"));
        }
        Ok(match &self.activator {
            Ok(_) => "Windows notifications".to_owned(),
            Err(reason) => format!(
                "Windows notifications, whose buttons fail in the notification centre ({reason})"
            ),
        })
    }

    async fn instance_id(&mut self) -> String {
        self.group.clone()
    }

    async fn show(
        &mut self,
        key: &str,
        toast: &Toast,
        _replaces: Option<&str>,
    ) -> Result<String, DesktopError> {
        let notifier = self.notifier.clone()?;
        self.serial += 1;
        let xml = windows_xml::document(toast, |action| {
            windows_clicks::encode(&self.secret, self.serial, key, action)
        });
        let content = XmlDocument::new()?;
        content.LoadXml(&xml.into())?;
        let native = ToastNotification::CreateToastNotification(&content)?;
        // Showing under the same tag and group replaces the toast.
        native.SetTag(&key.into())?;
        native.SetGroup(&HSTRING::from(&self.group))?;
        self.register_handlers(&native, key)?;
        notifier.Show(&native)?;
        self.live_toasts.insert(key.to_owned(), native);
        Ok(key.to_owned())
    }

    async fn close(&mut self, id: &str) {
        // Both fail for a toast that is already gone.
        if let Some(native) = self.live_toasts.remove(id)
            && let Ok(notifier) = &self.notifier
        {
            let _ = notifier.Hide(&native);
        }
        let _ = ToastNotificationManager::History().and_then(|history| {
            history.RemoveGroupedTagWithId(&id.into(), &HSTRING::from(&self.group), &self.app_id)
        });
    }
}

/// Returns the handler that turns each click into one signal.
fn forward_clicks(secret: Token, signals: UnboundedSender<ServiceSignal>) -> ClickHandler {
    let decoder = Mutex::new(ClickDecoder::new(secret));
    Arc::new(move |arguments, reply| {
        let mut decoder = decoder.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(click) = decoder.decode(arguments, reply) {
            let _ = signals.send(ServiceSignal::Clicked(click));
        }
    })
}

/// Reads a banner's text field, which fails before Windows 10 version 1903.
fn read_reply(details: &ToastActivatedEventArgs) -> windows::core::Result<String> {
    let value = details.UserInput()?.Lookup(&HSTRING::from(windows_clicks::REPLY_ID))?;
    Ok(value.cast::<IPropertyValue>()?.GetString()?.to_string_lossy())
}
