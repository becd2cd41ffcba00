//! Watches the desktop's choice of light or dark, which GTK 3 does not follow by itself.

use futures_util::StreamExt;
use zbus::zvariant::{OwnedValue, Value};

use super::bus;
use crate::DesktopError;

/// The namespace and key of the portal's colour scheme setting.
const SETTING: (&str, &str) = ("org.freedesktop.appearance", "color-scheme");

/// Calls `on_change` with whether dark is preferred, now and whenever that changes.
pub async fn watch_dark_mode(on_change: impl Fn(bool)) -> Result<(), DesktopError> {
    let settings = bus::portal("org.freedesktop.portal.Settings").await?;
    let mut changes = settings
        // Only signals whose first two arguments are this namespace and key are delivered.
        .receive_signal_with_args("SettingChanged", &[(0, SETTING.0), (1, SETTING.1)])
        .await?;
    let scheme: OwnedValue = settings.call("Read", &SETTING).await?;
    on_change(is_dark(&scheme));
    while let Some(message) = changes.next().await {
        let (_, _, scheme): (String, String, OwnedValue) = message.body().deserialize()?;
        on_change(is_dark(&scheme));
    }
    Ok(())
}

/// Returns whether the value is 1, which means "prefer dark". `Read` wraps its result in one
/// variant more than the signal does.
fn is_dark(scheme: &Value<'_>) -> bool {
    match scheme {
        Value::Value(inner) => is_dark(inner),
        scheme => *scheme == Value::U32(1),
    }
}
