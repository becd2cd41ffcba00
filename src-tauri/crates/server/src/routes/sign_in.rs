use agentnotify_broker::BrokerError;
use agentnotify_model::api::{ErrorBody, ErrorCode};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{App, run_blocking};
use crate::access::RequireOperator;
use crate::error::{ApiError, Result};
use crate::extract::JsonBody;

/// Make a link that signs one browser in, within five minutes. Needs the operator.
#[utoipa::path(post, path = "/v1/sessions/link", responses((status = OK, description = "`url`", body = Object)))]
pub async fn link(State(app): State<App>, _: RequireOperator) -> Json<Value> {
    // A browser sends the part after `#` to no server, and so to no log.
    let code = app.access.sessions.issue_code(app.broker.now());
    Json(json!({"url": format!("http://127.0.0.1:{}/ui/#signin={code}", app.browser_port)}))
}

/// Trade a link's `code` for a session's `token`. This needs no token.
#[utoipa::path(post, path = "/ui/session", security(()), request_body = Object,
    responses(
        (status = OK, description = "`token`, which acts as the operator for 30 days", body = Object),
        (status = UNAUTHORIZED, description = "The link was used, or is too old", body = ErrorBody)))]
pub async fn redeem(State(app): State<App>, JsonBody(body): JsonBody) -> Result<Json<Value>> {
    let code = body["code"].as_str().unwrap_or_default().to_owned();
    let redeemed =
        run_blocking(move || app.access.sessions.redeem(&code, app.broker.now())).await?;
    let token = redeemed.map_err(BrokerError::from)?;
    let spent = || {
        ApiError::new(
            ErrorCode::Unauthorized,
            "this link has been used, was signed out, or is over five minutes old",
        )
    };
    Ok(Json(json!({"token": token.ok_or_else(spent)?})))
}

/// Sign every browser out, and void the links that are not yet used. Needs the operator.
#[utoipa::path(delete, path = "/v1/sessions", responses((status = NO_CONTENT, description = "They are")))]
pub async fn close_all(State(app): State<App>, _: RequireOperator) -> Result<StatusCode> {
    let saved = run_blocking(move || {
        let saved = app.access.sessions.revoke_all();
        // At this event the sessions' streams find that they are over.
        app.broker.settings().announce();
        saved
    });
    saved.await?.map_err(BrokerError::from)?;
    Ok(StatusCode::NO_CONTENT)
}
