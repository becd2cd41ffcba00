use std::time::Duration;

use agentnotify_model::api::{ErrorBody, ErrorCode, JumpRequest, PauseRequest, Summary};
use agentnotify_model::location::Jump;
use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use serde_json::Value;

use super::App;
use crate::access::RequireOperator;
use crate::error::{ApiError, Result};
use crate::extract::{deserialize_body, parse_json, read_body};

/// Stop toasts for a while, or until resumed. Needs the operator.
#[utoipa::path(post, path = "/v1/pause", request_body = Option<PauseRequest>,
    responses((status = OK, description = "Paused", body = Summary)))]
pub async fn pause(
    State(app): State<App>,
    _: RequireOperator,
    body: Body,
) -> Result<Json<Summary>> {
    let body = read_body(body, app.broker.config().max_request_body_bytes).await?;
    let request = parse_optional_json(&body)?.as_ref().map(PauseRequest::from_json).transpose()?;
    app.broker
        .settings()
        .pause(request.and_then(|request| request.seconds).map(Duration::from_secs))
        .await?;
    Ok(Json(app.broker.summary().await?))
}

/// End a pause. Needs the operator.
#[utoipa::path(post, path = "/v1/resume",
    responses((status = OK, description = "Resumed, unless it is quiet hours", body = Summary)))]
pub async fn resume(State(app): State<App>, _: RequireOperator) -> Result<Json<Summary>> {
    app.broker.settings().resume().await?;
    Ok(Json(app.broker.summary().await?))
}

/// Say that the person has just used an inbox, and so is at the desk. Needs the operator.
#[utoipa::path(post, path = "/v1/presence",
    responses((status = NO_CONTENT, description = "It was noted")))]
pub async fn presence(State(app): State<App>, _: RequireOperator) -> StatusCode {
    app.desktop.record_input();
    StatusCode::NO_CONTENT
}

/// Take the person to a notification's terminal, an agent's, or that of the longest wait.
#[utoipa::path(post, path = "/v1/jump", request_body = Option<JumpRequest>,
    responses((status = OK, description = "How far it got", body = Jump)))]
pub async fn jump(State(app): State<App>, body: Body) -> Result<Json<Jump>> {
    let body = read_body(body, app.broker.config().max_request_body_bytes).await?;
    let request: JumpRequest =
        parse_optional_json(&body)?.map(deserialize_body).transpose()?.unwrap_or_default();
    // A popover may close, and hang up, as soon as the window is raised.
    let desk = app.desktop.clone();
    let jump = tokio::spawn(async move { desk.jump(request).await });
    Ok(Json(jump.await.map_err(|error| ApiError::new(ErrorCode::Internal, error))??))
}

/// Show the popover.
#[utoipa::path(post, path = "/v1/open",
    responses(
        (status = NO_CONTENT, description = "It is opening"),
        (status = CONFLICT, description = "The broker has no window", body = ErrorBody)))]
pub async fn open(State(app): State<App>) -> Result<StatusCode> {
    let headless = "agentnotifyd has no popover; start the tray app, agentnotify-desktop";
    app.opener.as_ref().ok_or_else(|| ApiError::new(ErrorCode::Conflict, headless))?(None);
    Ok(StatusCode::NO_CONTENT)
}

/// Ask the daemon to make way for the tray app. Needs the operator.
#[utoipa::path(post, path = "/v1/handover",
    responses((status = NO_CONTENT, description = "It is stopping")))]
pub async fn handover(State(app): State<App>, _: RequireOperator) -> Result<StatusCode> {
    if app.opener.is_some() {
        return Err(ApiError::new(ErrorCode::Conflict, "the tray app runs the broker already"));
    }
    app.handover.cancel();
    Ok(StatusCode::NO_CONTENT)
}

/// A client that is generated from the description may send `null` for no body.
fn parse_optional_json(body: &[u8]) -> Result<Option<Value>> {
    let json = if body.is_empty() { Value::Null } else { parse_json(body)? };
    Ok(Some(json).filter(|json| !json.is_null()))
}
