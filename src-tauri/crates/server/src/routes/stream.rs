use std::sync::Arc;

use agentnotify_broker::CallerRole;
use agentnotify_model::api::Change;
use axum::Extension;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use futures_util::{StreamExt, stream};

use super::App;
use crate::access::Credential;

/// Follow the changes as server-sent events, for as long as the token is valid.
#[utoipa::path(get, path = "/v1/stream",
    params(("Last-Event-ID" = Option<String>, Header, description = "Resume after this event, or get `reset`")),
    responses((status = OK, description = "One event for each change", content_type = "text/event-stream", body = Change)))]
pub async fn changes(
    State(app): State<App>,
    Extension(caller): Extension<CallerRole>,
    Extension(credential): Extension<Credential>,
    headers: HeaderMap,
) -> impl IntoResponse {
    let feed = match headers.get("last-event-id").filter(|id| !id.is_empty()) {
        Some(id) => {
            app.broker.subscribe_after(id.to_str().ok().and_then(|id| id.parse().ok()).unwrap_or(0))
        }
        None => app.broker.subscribe(),
    };
    let greeting = stream::once(async { Ok(Event::default().comment("connected")) });
    let surface = (caller == CallerRole::Operator).then(|| app.broker.surfaces().connect());
    let state = (feed, surface, Arc::clone(&app), credential);
    let events = stream::unfold(state, |(mut feed, surface, app, credential)| async move {
        let event = feed.next().await;
        // Revoking a token is itself an event, so its streams end at once.
        credential.caller_role(&app)?;
        let encoded = Event::default()
            .id(event.id.to_string())
            .event(event.change.name())
            .json_data(&event.change);
        Some((encoded, (feed, surface, app, credential)))
    });
    Sse::new(greeting.chain(events).take_until(app.stopping.clone().cancelled_owned()))
}
