//! Reads Do Not Disturb on Linux, where each notification daemon has a switch of its own. Only
//! services that run already are asked.

use futures_util::StreamExt;
use futures_util::future::{BoxFuture, FutureExt};
use futures_util::stream::FuturesUnordered;
use zbus::zvariant::OwnedValue;

use super::{QUERY_TIMEOUT, query_blocking};
use crate::linux::{bus, gnome};

const NOTIFICATIONS: &str = "org.freedesktop.Notifications";

/// Returns whether any daemon has Do Not Disturb on. All are asked at once, so that one which hangs
/// does not hold up another's answer.
pub async fn is_on() -> bool {
    let queries: [BoxFuture<'_, Option<bool>>; 5] = [
        // Plasma's is also on while the screen is shared or an app asks for quiet.
        daemon_property(NOTIFICATIONS, "Inhibited").boxed(),
        daemon_property("org.dunstproject.cmd0", "paused").boxed(),
        is_on_in_gnome().boxed(),
        is_on_in_xfce().boxed(),
        is_on_in_swaync().boxed(),
    ];
    let mut answers = FuturesUnordered::from_iter(queries);
    while let Some(answer) = answers.next().await {
        if answer == Some(true) {
            return true;
        }
    }
    false
}

async fn daemon_property(interface: &str, name: &str) -> Option<bool> {
    let path = "/org/freedesktop/Notifications";
    read_flag([NOTIFICATIONS, path, "org.freedesktop.DBus.Properties", "Get"], (interface, name))
        .await
}

/// Reads GNOME's switch, which is a setting that no service on the bus shows.
async fn is_on_in_gnome() -> Option<bool> {
    // The setting stays after the user moves to another desktop, so it counts only if GNOME runs.
    bus::name_owner("org.gnome.Shell").await?;
    Some(query_blocking(|| gnome::hides_banners(QUERY_TIMEOUT)).await)
}

async fn is_on_in_xfce() -> Option<bool> {
    let method = ["org.xfce.Xfconf", "/org/xfce/Xfconf", "org.xfce.Xfconf", "GetProperty"];
    read_flag(method, ("xfce4-notifyd", "/do-not-disturb")).await
}

async fn is_on_in_swaync() -> Option<bool> {
    const CENTRE: &str = "org.erikreider.swaync.cc";
    let method = [CENTRE, "/org/erikreider/swaync/cc", CENTRE, "GetDnd"];
    bus::call_if_running(bus::session().await.ok()?, method, &()).await.ok()
}

/// Calls a method that takes two names and returns a boolean in a variant.
async fn read_flag(method: [&str; 4], names: (&str, &str)) -> Option<bool> {
    let flag = bus::call_if_running::<OwnedValue>(bus::session().await.ok()?, method, &names);
    flag.await.ok()?.try_into().ok()
}
