//! Keeping a reader from being shown a list that is known to be out of date.

use axum::extract::{Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;

use crate::routes::App;

/// Holds a read of the list until the start's catch-up is over. Before an answer that could say
/// that nobody waits, it also looks whether this machine's agents still report here.
pub async fn guard(State(app): State<App>, request: Request, next: Next) -> Response {
    match (request.method(), request.uri().path()) {
        (&Method::GET, "/v1/overview" | "/v1/status" | "/v1/agents")
        | (&Method::POST, "/v1/jump") => {
            app.caught_up.cancelled().await;
            app.bypass.look().await;
        }
        (&Method::GET, "/v1/notifications" | "/v1/interactions" | "/v1/records") => {
            app.caught_up.cancelled().await;
        }
        _ => {}
    }
    next.run(request).await
}
