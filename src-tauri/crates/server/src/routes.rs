//! Puts the HTTP routes together. Each submodule serves one area of the API, and lists its handlers
//! in its own `routes()`.
//!
//! A handler's doc comment and its `#[utoipa::path]` attribute become the OpenAPI document, from
//! which the UI's types are generated. They are therefore written for the API's users. "Needs the
//! operator" in them means that the route takes the user's own credential and refuses the agents'
//! token.

mod agents;
mod channels;
// Pausing toasts, jumping to a terminal, opening the popover, and the handover to the tray app.
mod control;
mod follow;
mod gnome_extension;
mod history;
// Agents' own inboxes, their timers, and the ways to wake them.
mod inboxes;
mod links;
mod notifications;
mod openapi;
// The rules for what goes to a channel, and the deliveries that result.
mod outbox;
mod questions;
mod quota;
// Notifications in the format of the `agentnotify inbox` commands.
mod records;
pub mod remote;
mod replies;
mod schemas;
// What the first run and `doctor --interactive` try out.
mod self_test;
mod settings;
// `install`, `doctor` and `logs` for the UI.
mod setup;
mod sign_in;
// Snoozes and mutes.
mod silence;
// Accounts at event providers such as GitHub, and their feeds of events.
mod sources;
mod status;
// The broker's changes, as server-sent events.
mod stream;
mod usage;
mod waits;

use std::sync::Arc;

use agentnotify_model::api::ErrorCode;
use axum::response::Redirect;
use axum::routing::get;
use axum::{Router, middleware};
use utoipa_axum::router::OpenApiRouter;

use crate::error::ApiError;
use crate::state::App;
use crate::{access, freshness, ui};

/// Builds the router for callers on this machine: the API and the UI's files, behind the access
/// checks. Remote senders get the smaller routers of [`remote`].
pub fn router(app: App) -> Router {
    Router::from(api_router())
        .route("/", get(async || Redirect::temporary("/ui/")))
        .route("/ui", get(async || Redirect::temporary("/ui/")))
        .route("/ui/", get(ui::index))
        .route("/ui/{id}", get(ui::file))
        .fallback(async || ApiError::new(ErrorCode::NotFound, "no such route"))
        .method_not_allowed_fallback(method_not_allowed)
        // The layer that is added last runs first, so access is checked before a read is delayed.
        .layer(middleware::from_fn_with_state(Arc::clone(&app), freshness::guard))
        .layer(middleware::from_fn_with_state(Arc::clone(&app), access::guard))
        .with_state(app)
}

async fn method_not_allowed() -> ApiError {
    ApiError::new(ErrorCode::MethodNotAllowed, "method not allowed")
}

/// Collects every route that the OpenAPI document describes.
fn api_router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .merge(notifications::routes())
        .merge(history::routes())
        .merge(records::routes())
        .merge(questions::routes())
        .merge(agents::routes())
        .merge(replies::routes())
        .merge(replies::taker_routes())
        .merge(inboxes::routes())
        .merge(follow::routes())
        .merge(follow::local_routes())
        .merge(sources::routes())
        .merge(links::routes())
        .merge(quota::routes())
        .merge(usage::routes())
        .merge(waits::routes())
        .merge(stream::routes())
        .merge(status::routes())
        .merge(control::routes())
        .merge(silence::routes())
        .merge(settings::routes())
        .merge(channels::routes())
        .merge(outbox::routes())
        .merge(setup::routes())
        .merge(gnome_extension::routes())
        .merge(self_test::routes())
        .merge(sign_in::routes())
        .merge(openapi::routes())
}

/// Runs work that reads files or runs programs on a thread of its own, so that it does not stall
/// the runtime's only thread. A panic in the work becomes an internal error.
async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ApiError> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| ApiError::new(ErrorCode::Internal, "an internal error"))
}
