//! Opens the ways in for remote senders: the inbox socket, the optional inbox port, and the links.
//!
//! A remote sender is a program on another machine. The inbox socket and port take its
//! notifications, and are unrelated to an agent's inbox. A link is a connection that the broker
//! keeps open to such a machine.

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

use crate::listen::{RemoteEntry, Server};
use crate::routes::remote;
use crate::state::App;
use crate::{BrokerHostError, BrokerOptions, workers};

/// The name under which `doctor` shows the inbox port.
const PORT_CHECK_NAME: &str = "inbox port";

/// Starts serving remote senders.
///
/// A socket or port that cannot be opened is reported to `doctor`, and the broker runs without it.
/// If a command-line flag named it, this fails instead.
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
        let outcome = listener.map(|listener| {
            server.serve(listener, routers.socket.layer(Extension(RemoteEntry::Socket)))
        });
        // `None` says that a flag gave the path, so a failure is an error.
        let setting_name = match options.inbox_socket {
            Some(_) => None,
            None => Some("inbox.socket in config.toml"),
        };
        app.broker.checks().report(listen_check(
            "inbox socket",
            &path.display(),
            outcome,
            setting_name,
        )?);
    }
    let router = routers.port.layer(Extension(RemoteEntry::Port));
    if let Some(address) = options.inbox_addr {
        // `None` says that a flag gave the address, so a failure is an error.
        if let Some(listener) = open_port(&app.broker, address, None).await? {
            server.serve(listener, router);
        }
    } else {
        serve_configured_port(&app.broker, server, router).await;
    }

    let link_server = server.clone();
    let handle_connection = move |IncomingConnection { link, stream, link_closed }| {
        link_server.serve_link_connection(
            stream,
            routers.link.clone(),
            RemoteEntry::Link { name: link, link_closed },
        );
    };
    let handle_connection: ConnectionHandler = Arc::new(handle_connection);
    workers::spawn_worker(app, server, "keeping the links", move |app| {
        app.links.clone().run(app.broker.clone(), Arc::clone(&handle_connection))
    });
    Ok(())
}

/// Serves the inbox port on the `inboxAddr` setting, and moves it whenever that changes.
async fn serve_configured_port(broker: &Broker, server: &Server, router: Router) {
    const SETTING_NAME: Option<&str> = Some("inboxAddr in config.json");

    let mut setting = broker.settings().watch(|config| config.inbox_addr);
    // With a setting's name, a failure to listen is only a warning, and leaves no listener.
    let mut listener = match setting.next().await {
        Some(address) => open_port(broker, address, SETTING_NAME).await.unwrap_or_default(),
        None => None,
    };
    let broker = broker.clone();
    let serving = server.clone();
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

/// Listens on an address, and reports the outcome to `doctor`. `setting_name` and the error are as
/// for [`listen_check`]. Returns `None` after a failure that is only a warning.
async fn open_port(
    broker: &Broker,
    address: SocketAddr,
    setting_name: Option<&str>,
) -> Result<Option<TcpListener>, BrokerHostError> {
    let (listener, address, outcome) = match TcpListener::bind(address).await {
        Ok(listener) => {
            let bound = listener.local_addr()?;
            (Some(listener), bound, Ok(()))
        }
        Err(cause) => (None, address, Err(cause)),
    };
    broker.checks().report(listen_check(PORT_CHECK_NAME, &address, outcome, setting_name)?);
    Ok(listener)
}

/// Turns the outcome of listening into a check for `doctor`.
///
/// `setting_name` is the setting that gave the address. It is `None` if a flag gave it, and a
/// failure is then an error instead of a warning.
fn listen_check(
    name: &str,
    address: &dyn std::fmt::Display,
    outcome: io::Result<()>,
    setting_name: Option<&str>,
) -> Result<Check, BrokerHostError> {
    let Err(cause) = outcome else {
        tracing::info!("the inbox is listening on {address}");
        return Ok(Check::ok(name, format!("listening on {address}")));
    };
    let cause = if cause.kind() == io::ErrorKind::AddrInUse {
        io::Error::other("it is in use")
    } else {
        cause
    };
    let failure = BrokerHostError::Listen { address: address.to_string(), cause };
    let Some(setting_name) = setting_name else { return Err(failure) };
    Ok(Check::warning(
        name,
        failure.to_string(),
        format!("Choose another with {setting_name}, or free it and restart AgentNotify."),
    ))
}
