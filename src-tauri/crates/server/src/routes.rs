//! The routes, and the OpenAPI document that is generated from them.

mod agents;
mod channels;
mod control;
mod follow;
mod history;
mod inboxes;
mod links;
mod notifications;
mod openapi;
mod outbox;
mod questions;
mod quota;
mod records;
pub mod remote;
mod settings;
mod setup;
mod sign_in;
mod sources;
mod status;
mod stream;
mod usage;

use std::sync::Arc;
use std::time::Instant;

use agentnotify_broker::{Broker, Vault};
use agentnotify_model::api::{Check, ErrorCode};
use agentnotify_workers::alerts::PopoverOpener;
use agentnotify_workers::bypass::Bypass;
use agentnotify_workers::channels::Channels;
use agentnotify_workers::desktop::Desktop;
use agentnotify_workers::following::FollowService;
use agentnotify_workers::links::Links;
use agentnotify_workers::quota::QuotaTracker;
use agentnotify_workers::usage::UsageTracker;
use axum::response::Redirect;
use axum::routing::get;
use axum::{Router, middleware};
use tokio_util::sync::CancellationToken;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::{self, AccessControl};
use crate::error::ApiError;
use crate::{freshness, ui};

pub type App = Arc<AppState>;

/// What the handlers share.
pub struct AppState {
    pub broker: Broker,
    pub desktop: Desktop,
    pub links: Links,
    pub bypass: Bypass,
    /// Cancelled once the list is in line with this machine's agents, after the start.
    pub caught_up: CancellationToken,
    pub following: FollowService,
    pub vault: Arc<Vault>,
    pub channels: Channels,
    pub quota: QuotaTracker,
    pub usage: UsageTracker,
    pub access: AccessControl,
    pub started_at: Instant,
    /// The usual port, or another if that is taken.
    pub browser_port: u16,
    /// `None` in the daemon.
    pub opener: Option<PopoverOpener>,
    pub handover: CancellationToken,
    pub stopping: CancellationToken,
}

impl AppState {
    /// What the broker knows of its own parts.
    async fn health_checks(&self) -> Vec<Check> {
        let channels = self.channels.health_checks().await.unwrap_or_else(|error| {
            vec![Check::failed("channel", error.to_string(), "Look at agentnotify logs.")]
        });
        let (links, streams) = (self.broker.link_checks().await, self.broker.stream_checks().await);
        let (quota, desk) =
            (self.broker.quota().doctor_checks(), self.desktop.checks().await.into());
        let pause = Vec::from_iter(self.broker.settings().pause_check());
        [self.broker.checks().all(), pause, links, desk, channels, quota, streams].concat()
    }
}

pub fn router(app: App) -> Router {
    Router::from(api_router())
        .route("/", get(async || Redirect::temporary("/ui/")))
        .route("/ui", get(async || Redirect::temporary("/ui/")))
        .route("/ui/", get(ui::index))
        .route("/ui/{id}", get(ui::file))
        .fallback(async || ApiError::new(ErrorCode::NotFound, "no such route"))
        .method_not_allowed_fallback(method_not_allowed)
        .layer(middleware::from_fn_with_state(Arc::clone(&app), freshness::guard))
        .layer(middleware::from_fn_with_state(Arc::clone(&app), access::guard))
        .with_state(app)
}

async fn method_not_allowed() -> ApiError {
    ApiError::new(ErrorCode::MethodNotAllowed, "method not allowed")
}

fn api_router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(notifications::create, notifications::list))
        .routes(routes!(notifications::get, notifications::change_status, notifications::delete))
        .routes(routes!(notifications::dismiss))
        .routes(routes!(notifications::why))
        .routes(routes!(notifications::replay))
        .routes(routes!(history::names))
        .routes(routes!(history::old))
        .routes(routes!(records::list, records::clear))
        .routes(routes!(records::get))
        .routes(routes!(questions::request))
        .routes(routes!(questions::list))
        .routes(routes!(questions::get))
        .routes(routes!(questions::wait))
        .routes(routes!(questions::respond))
        .routes(routes!(questions::cancel))
        .routes(routes!(questions::event))
        .routes(routes!(agents::register, agents::list))
        .routes(routes!(agents::current))
        .routes(routes!(agents::show, agents::remove))
        .routes(routes!(agents::report))
        .routes(routes!(agents::gc))
        .merge(inboxes::routes())
        .merge(follow::routes())
        .merge(follow::local_routes())
        .merge(sources::routes())
        .routes(routes!(links::list, links::add))
        .routes(routes!(links::remove))
        .routes(routes!(links::retry))
        .routes(routes!(quota::read))
        .routes(routes!(quota::refresh))
        .routes(routes!(quota::take_reading))
        .routes(routes!(usage::report))
        .routes(routes!(usage::progress))
        .routes(routes!(stream::changes))
        .routes(routes!(status::liveness))
        .routes(routes!(status::health))
        .routes(routes!(status::summary))
        .routes(routes!(status::overview))
        .routes(routes!(status::diagnostics))
        .routes(routes!(control::pause))
        .routes(routes!(control::resume))
        .routes(routes!(control::presence))
        .routes(routes!(control::jump))
        .routes(routes!(control::open))
        .routes(routes!(control::handover))
        .routes(routes!(settings::read, settings::change))
        .routes(routes!(settings::rotate_token))
        .routes(routes!(settings::sounds, settings::import_sound))
        .routes(routes!(settings::sound))
        .routes(routes!(settings::play_sound))
        .routes(routes!(channels::kinds))
        .routes(routes!(channels::list, channels::add))
        .routes(routes!(channels::get, channels::change, channels::remove))
        .routes(routes!(channels::test))
        .routes(routes!(channels::pair))
        .routes(routes!(channels::protection))
        .routes(routes!(outbox::list_routes, outbox::add_route))
        .routes(routes!(outbox::change_route, outbox::remove_route))
        .routes(routes!(outbox::deliveries))
        .routes(routes!(outbox::retry))
        .routes(routes!(setup::connections))
        .routes(routes!(setup::connect, setup::disconnect))
        .routes(routes!(setup::doctor))
        .routes(routes!(setup::logs))
        .routes(routes!(sign_in::link))
        .routes(routes!(sign_in::redeem))
        .routes(routes!(sign_in::close_all))
        .routes(routes!(openapi::openapi))
}

/// For work that reads files or runs programs.
async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ApiError> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| ApiError::new(ErrorCode::Internal, "an internal error"))
}
