//! Holds the process's one connection to each D-Bus bus, and helpers for calling services.

use std::collections::HashMap;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;
use zbus::proxy::{Builder, CacheProperties, MethodFlags};
use zbus::zvariant::{DynamicType, Type, Value};
use zbus::{Connection, Proxy};

use crate::{APP_ID, DesktopError};

const BUS_TIMEOUT: Duration = Duration::from_secs(5);

impl From<zbus::Error> for DesktopError {
    fn from(error: zbus::Error) -> Self {
        Self::new(error)
    }
}

/// Returns the connection to the session bus, connecting on first use. A failure is not cached.
pub async fn session() -> Result<&'static Connection, DesktopError> {
    static SESSION: OnceCell<Connection> = OnceCell::const_new();
    let connect = async {
        let building = zbus::connection::Builder::session()?.method_timeout(BUS_TIMEOUT).build();
        tokio::time::timeout(BUS_TIMEOUT, building)
            .await
            .map_err(DesktopError::new)?
            .map_err(DesktopError::from)
    };
    let connected = SESSION.get_or_try_init(|| connect).await;
    connected.map_err(|cause| DesktopError::new(format!("there is no desktop session ({cause})")))
}

/// Returns the connection to the system bus, connecting on first use.
pub async fn system() -> Result<&'static Connection, DesktopError> {
    static SYSTEM: OnceCell<Connection> = OnceCell::const_new();
    Ok(SYSTEM.get_or_try_init(Connection::system).await?)
}

/// Calls `interface.method` of a service only if that runs already. The caller limits the wait.
pub async fn call_if_running<T: DeserializeOwned + Type>(
    bus: &Connection,
    [name, path, interface, method]: [&str; 4],
    arguments: &(impl Serialize + DynamicType),
) -> zbus::Result<T> {
    let builder = Builder::new(bus).cache_properties(CacheProperties::No).destination(name)?;
    let service: Proxy<'_> = builder.path(path)?.interface(interface)?.build().await?;
    let reply = service.call_with_flags(method, MethodFlags::NoAutoStart.into(), arguments).await?;
    reply.ok_or(zbus::Error::InvalidReply)
}

/// Returns a proxy, which caches no properties, for an object on the session bus.
pub async fn proxy(
    name: &'static str,
    path: &str,
    interface: &'static str,
) -> Result<Proxy<'static>, DesktopError> {
    let builder = Builder::new(session().await?).cache_properties(CacheProperties::No);
    Ok(builder.destination(name)?.path(path.to_owned())?.interface(interface)?.build().await?)
}

/// Returns a proxy for one interface of the XDG desktop portal.
pub async fn portal(interface: &'static str) -> Result<Proxy<'static>, DesktopError> {
    const NAME: &str = "org.freedesktop.portal.Desktop";
    const PATH: &str = "/org/freedesktop/portal/desktop";
    // Newer portals want a program outside a sandbox to name itself, before any other call. The
    // call fails on older ones, and when it is repeated.
    let registry = proxy(NAME, PATH, "org.freedesktop.host.portal.Registry").await?;
    let _ = registry.call_method("Register", &(APP_ID, HashMap::<&str, Value<'_>>::new())).await;
    proxy(NAME, PATH, interface).await
}

/// Returns the unique bus name of the current owner of `name`, or `None` if it has no owner.
pub async fn name_owner(name: &str) -> Option<String> {
    const BUS: Option<&str> = Some("org.freedesktop.DBus");
    let reply = session()
        .await
        .ok()?
        .call_method(BUS, "/org/freedesktop/DBus", BUS, "GetNameOwner", &name)
        .await;
    reply.ok()?.body().deserialize().ok()
}
