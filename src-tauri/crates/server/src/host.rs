use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use agentnotify_broker::{Broker, BrokerError, SystemClock, Vault};
use agentnotify_model::config::Token;
use agentnotify_model::{Invalid, VERSION};
use agentnotify_native::keychain::SystemKeychain;
use agentnotify_platform::{DataDir, DataDirError, FileError, Lock, credentials, ipc, random};
use agentnotify_workers::alerts::Outlet;
use agentnotify_workers::bypass::Bypass;
use agentnotify_workers::channels::Channels;
use agentnotify_workers::desk::Desk;
use agentnotify_workers::following::{Catalog, Following, MODULES};
use agentnotify_workers::links::Links;
use agentnotify_workers::quota::QuotaTracker;
use agentnotify_workers::session_states;
use agentnotify_workers::usage::UsageTracker;
use axum::Extension;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::access::{Access, Door, RateWindow};
use crate::listen::{self, Server};
use crate::routes::{self, App, Context};
use crate::sessions::Sessions;
use crate::visitors::Shares;
use crate::{Options, inbox, ports, workers};

/// How long a stopping broker waits for requests under way.
const GRACE: Duration = Duration::from_secs(3);

/// A running broker, with its listeners and workers.
pub struct Host {
    app: App,
    server: Server,
    _lock: Lock,
}

#[derive(Debug, thiserror::Error)]
pub enum HostError {
    #[error("AgentNotify is already running for {}", .0.path().display())]
    AlreadyRunning(DataDir),
    #[error("could not listen on {address}: {cause}")]
    Listen { address: String, cause: io::Error },
    #[error(transparent)]
    DataDir(#[from] DataDirError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error(transparent)]
    Broker(#[from] BrokerError),
    #[error("could not start: {0}")]
    System(#[from] io::Error),
}

/// How one of the tray app's own windows reaches the UI and the API, as the operator.
pub struct WindowAccess {
    pub origin: String,
    pub token: Token,
}

impl Host {
    /// `lock` is the folder's broker lock, which is held until [`Self::stop`].
    pub async fn start(
        dir: &DataDir,
        lock: Lock,
        options: &Options,
        outlet: Outlet,
    ) -> Result<Self, HostError> {
        let port = options.port.map_or_else(credentials::port_from_env, |port| Ok(Some(port)))?;
        #[cfg(unix)]
        listen::allow_more_open_files();
        let agent_token = credentials::token_from_env()?;
        let broker = Broker::open(dir, Arc::new(SystemClock))?;
        broker.lose_track_of_senders().await?;
        let operator_key = credentials::ensure_operator_key(dir)?;
        // Bound before the replay and served after it: from here on a sender waits its turn, and
        // neither overtakes the queue nor adds to it.
        let private = listen::privately(dir).map_err(|cause| HostError::Listen {
            address: ipc::address(dir).display().to_string(),
            cause,
        })?;
        let first_port = port.unwrap_or(broker.config().port);
        let public = ports::open_first(&broker, first_port).await?;

        let links = Links::default();
        let desk = Desk::new(&broker, &links, !matches!(outlet, Outlet::Console)).await;
        let vault = Arc::new(Vault::new(&broker, Arc::new(SystemKeychain::of(dir))));
        let network = Arc::default();
        let channels = Channels::open(&broker, Arc::clone(&vault), Arc::clone(&network)).await?;
        let following =
            Following::new(Catalog(MODULES), &broker, Arc::clone(&vault), Arc::clone(&network));
        let stopping = CancellationToken::new();
        let app = Arc::new(Context {
            broker: broker.clone(),
            access: Access {
                agent_token,
                operator_key,
                window_token: random::token(),
                sessions: Sessions::load(dir),
                posts: RateWindow::default(),
                visitors: Shares::default(),
            },
            started: Instant::now(),
            browser_port: public.local_addr()?.port(),
            desk,
            links,
            bypass: Bypass::new(&broker),
            caught_up: CancellationToken::new(),
            following,
            vault,
            channels,
            quota: QuotaTracker::new(&broker),
            usage: UsageTracker::new(&broker),
            opener: outlet.opener(),
            handover: CancellationToken::new(),
            stopping: stopping.clone(),
        });
        let server = Server { tasks: TaskTracker::new(), stopping, hang_ups: Arc::default() };

        workers::start(&app, &server, outlet, network).await;
        inbox::open(&app, &server, options).await?;
        let router = routes::router(Arc::clone(&app));
        server.serve(private, router.clone().layer(Extension(Door::Private)));
        let router = router.layer(Extension(Door::Port));
        server.serve(public, router.clone());
        if port.is_none() {
            server.run(ports::follow_setting(Arc::clone(&app), server.clone(), router, first_port));
        }
        session_states::wait_for_reporting_hooks(&broker).await;
        app.caught_up.cancel();

        tracing::info!(
            "AgentNotify {VERSION} is running, with its data in {}",
            dir.path().display()
        );
        Ok(Self { app, server, _lock: lock })
    }

    pub fn broker(&self) -> &Broker {
        &self.app.broker
    }

    pub fn desk(&self) -> &Desk {
        &self.app.desk
    }

    /// Ends when the tray app asks to take over.
    pub async fn handover_requested(&self) {
        self.app.handover.cancelled().await;
    }

    pub fn window_access(&self) -> WindowAccess {
        WindowAccess {
            origin: format!("http://127.0.0.1:{}", self.app.browser_port),
            token: self.app.access.window_token.clone(),
        }
    }

    /// Finishes what is under way and closes the database. Dropping the host then frees the lock.
    pub async fn stop(&self) {
        self.server.stopping.cancel();
        self.app.usage.stop();
        self.server.tasks.close();
        let _ = tokio::time::timeout(GRACE, self.server.tasks.wait()).await;
        self.app.broker.close().await;
        tracing::info!("AgentNotify has stopped");
    }
}
