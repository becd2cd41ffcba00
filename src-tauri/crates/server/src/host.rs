use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use agentnotify_broker::{Broker, BrokerError, SystemClock, Vault};
use agentnotify_model::config::Token;
use agentnotify_model::{VERSION, ValidationError};
use agentnotify_native::keychain::SystemKeychain;
use agentnotify_platform::{DataDir, DataDirError, FileError, Lock, credentials, ipc, random};
use agentnotify_workers::alerts::AlertOutput;
use agentnotify_workers::bypass::Bypass;
use agentnotify_workers::channels::Channels;
use agentnotify_workers::desktop::Desktop;
use agentnotify_workers::following::{Catalog, FollowService, MODULES};
use agentnotify_workers::links::Links;
use agentnotify_workers::quota::QuotaTracker;
use agentnotify_workers::session_states;
use agentnotify_workers::usage::UsageTracker;
use axum::Extension;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::access::{AccessControl, AgentRateLimit, ListenerKind};
use crate::listen::{self, Server};
use crate::remote_senders::RemoteRateLimit;
use crate::routes::{self, App, AppState};
use crate::sessions::BrowserSessions;
use crate::{BrokerOptions, ports, remote_entries, workers};

/// How long a stopping broker waits for requests under way.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(3);

/// A running broker, with its listeners and workers.
pub struct BrokerHost {
    app: App,
    server: Server,
    _lock: Lock,
}

#[derive(Debug, thiserror::Error)]
pub enum BrokerHostError {
    #[error("AgentNotify is already running for {}", .0.path().display())]
    AlreadyRunning(DataDir),
    #[error("could not listen on {address}: {cause}")]
    Listen { address: String, cause: io::Error },
    #[error(transparent)]
    DataDir(#[from] DataDirError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Invalid(#[from] ValidationError),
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

impl BrokerHost {
    /// `lock` is the folder's broker lock, which is held until [`Self::stop`].
    pub async fn start(
        dir: &DataDir,
        lock: Lock,
        options: &BrokerOptions,
        outlet: AlertOutput,
    ) -> Result<Self, BrokerHostError> {
        let port = options.port.map_or_else(credentials::port_from_env, |port| Ok(Some(port)))?;
        #[cfg(unix)]
        listen::raise_open_file_limit();
        let agent_token = credentials::token_from_env()?;
        let broker = Broker::open(dir, Arc::new(SystemClock))?;
        broker.lose_track_of_senders().await?;
        let operator_key = credentials::ensure_operator_key(dir)?;
        // Bound before the replay and served after it: from here on a sender waits its turn, and
        // neither overtakes the queue nor adds to it.
        let private = listen::bind_private(dir).map_err(|cause| BrokerHostError::Listen {
            address: ipc::address(dir).display().to_string(),
            cause,
        })?;
        let first_port = port.unwrap_or(broker.config().port);
        let public = ports::open_initial(&broker, first_port).await?;

        let links = Links::default();
        let desk = Desktop::new(&broker, &links, !matches!(outlet, AlertOutput::Console)).await;
        let vault = Arc::new(Vault::new(&broker, Arc::new(SystemKeychain::for_data_dir(dir))));
        let network = Arc::default();
        let channels = Channels::open(&broker, Arc::clone(&vault), Arc::clone(&network)).await?;
        let following =
            FollowService::new(Catalog(MODULES), &broker, Arc::clone(&vault), Arc::clone(&network));
        let stopping = CancellationToken::new();
        let app = Arc::new(AppState {
            broker: broker.clone(),
            access: AccessControl {
                agent_token,
                operator_key,
                window_token: random::token(),
                sessions: BrowserSessions::load(dir),
                agent_rate_limit: AgentRateLimit::default(),
                remote_rate_limit: RemoteRateLimit::default(),
            },
            started_at: Instant::now(),
            browser_port: public.local_addr()?.port(),
            desktop: desk,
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
        let server = Server { tasks: TaskTracker::new(), stopping, disconnects: Arc::default() };

        workers::start(&app, &server, outlet, network).await;
        remote_entries::open(&app, &server, options).await?;
        let router = routes::router(Arc::clone(&app));
        server.serve(private, router.clone().layer(Extension(ListenerKind::PrivateSocket)));
        let router = router.layer(Extension(ListenerKind::Port));
        server.serve(public, router.clone());
        if port.is_none() {
            server.spawn(ports::serve_configured_port(
                Arc::clone(&app),
                server.clone(),
                router,
                first_port,
            ));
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

    pub fn desktop(&self) -> &Desktop {
        &self.app.desktop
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
        let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, self.server.tasks.wait()).await;
        self.app.broker.close().await;
        tracing::info!("AgentNotify has stopped");
    }
}
