//! Delays reads of the user's list of notifications and agents while that list is known to be out
//! of date.

use axum::extract::{Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;

use crate::state::App;

/// The middleware that makes a read of the list wait until the broker has caught up with what
/// happened while it was not running.
///
/// Before a reply that could say that nobody is waiting, it also checks whether this machine's
/// agents still report to this broker.
pub async fn guard(State(app): State<App>, request: Request, next: Next) -> Response {
    // `caught_up` is used as a latch: being cancelled means that the catch-up is complete.
    match (request.method(), request.uri().path()) {
        (&Method::GET, "/v1/overview" | "/v1/status" | "/v1/agents")
        | (&Method::POST, "/v1/jump") => {
            app.caught_up.cancelled().await;
            app.bypass.check().await;
        }
        (&Method::GET, "/v1/notifications" | "/v1/interactions" | "/v1/records") => {
            app.caught_up.cancelled().await;
        }
        _ => {}
    }
    next.run(request).await
}
