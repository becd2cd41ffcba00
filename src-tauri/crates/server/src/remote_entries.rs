//! Opening the gates for remote senders: the inbox socket, the optional port, and the links.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use agentnotify_broker::Broker;
use agentnotify_model::api::Check;
#[cfg(unix)]
use agentnotify_platform::sender_config::SenderConfig;
use agentnotify_workers::links::{ConnectionHandler, IncomingConnection};
use axum::{Extension, Router};
use tokio::net::TcpListener;

use crate::listen::Server;
use crate::remote_senders::RemoteEntry;
use crate::routes::{App, remote};
use crate::{BrokerHostError, BrokerOptions, workers};

const PORT_CHECK_NAME: &str = "inbox port";

/// A gate that cannot be opened is reported, and the broker runs on, unless a flag named it.
pub async fn open(
    app: &App,
    server: &Server,
    options: &BrokerOptions,
) -> Result<(), BrokerHostError> {
    let routers = remote::routers(app);

    #[cfg(unix)]
    if let Some(path) =
        options.inbox_socket.clone().or_else(|| SenderConfig::load().inbox_socket(app.broker.dir()))
    {
        let path = std::path::absolute(&path).unwrap_or(path);
        let listener = crate::listen::SocketListener::bind(&path);
        let served = listener.map(|listener| {
            server.serve(listener, routers.socket.layer(Extension(RemoteEntry::Socket)))
        });
        let key = options.inbox_socket.is_none().then_some("inbox.socket in config.toml");
        app.broker.checks().report(listen_check("inbox socket", &path.display(), served, key)?);
    }
    let router = routers.port.layer(Extension(RemoteEntry::Port));
    if let Some(address) = options.inbox_addr {
        if let Some(listener) = open_port(&app.broker, address, None).await? {
            server.serve(listener, router);
        }
    } else {
        serve_configured_port(&app.broker, server, router).await;
    }

    let linked = server.clone();
    let reception = move |IncomingConnection { link, stream, link_closed: cut }| {
        linked.serve_link_connection(
            stream,
            routers.link.clone(),
            RemoteEntry::Link { name: link, link_closed: cut },
        );
    };
    let reception: ConnectionHandler = Arc::new(reception);
    workers::spawn_worker(app, server, "keeping the links", move |app| {
        app.links.clone().run(app.broker.clone(), Arc::clone(&reception))
    });
    Ok(())
}

/// Serves the inbox on the `inboxAddr` setting, and moves it whenever that changes.
async fn serve_configured_port(broker: &Broker, server: &Server, router: Router) {
    const SETTING_NAME: Option<&str> = Some("inboxAddr in config.json");

    let mut setting = broker.settings().watch(|config| config.inbox_addr);
    let mut listener = match setting.next().await {
        Some(address) => open_port(broker, address, SETTING_NAME).await.unwrap_or_default(),
        None => None,
    };
    let (broker, serving) = (broker.clone(), server.clone());
    server.spawn(async move {
        loop {
            match serving.serve_until(listener.take(), router.clone(), setting.next()).await {
                Some(address) => {
                    listener = open_port(&broker, address, SETTING_NAME).await.unwrap_or_default()
                }
                None => broker.checks().report(Check::ok(PORT_CHECK_NAME, "it is turned off")),
            }
        }
    });
}

/// Listens on an address, and reports to `doctor` whether that worked. `key` is as for [`check`].
async fn open_port(
    broker: &Broker,
    address: SocketAddr,
    key: Option<&str>,
) -> Result<Option<TcpListener>, BrokerHostError> {
    let (listener, address, outcome) = match TcpListener::bind(address).await {
        Ok(listener) => {
            let bound = listener.local_addr()?;
            (Some(listener), bound, Ok(()))
        }
        Err(cause) => (None, address, Err(cause)),
    };
    broker.checks().report(listen_check(PORT_CHECK_NAME, &address, outcome, key)?);
    Ok(listener)
}

/// `key` is the setting that names the place, or `None` if a flag does.
fn listen_check(
    name: &str,
    place: &dyn std::fmt::Display,
    served: io::Result<()>,
    key: Option<&str>,
) -> Result<Check, BrokerHostError> {
    let Err(cause) = served else {
        tracing::info!("the inbox is listening on {place}");
        return Ok(Check::ok(name, format!("listening on {place}")));
    };
    let cause = if cause.kind() == io::ErrorKind::AddrInUse {
        io::Error::other("it is in use")
    } else {
        cause
    };
    let failure = BrokerHostError::Listen { address: place.to_string(), cause };
    let Some(key) = key else { return Err(failure) };
    Ok(Check::warning(
        name,
        failure.to_string(),
        format!("Choose another with {key}, or free it and restart AgentNotify."),
    ))
}
