//! Serves the routes that control the desktop: pausing toasts, jumping to a terminal, opening the
//! popover, and handing the broker over to the tray app.
//!
//! A jump brings an agent's terminal to the front, and a wait is a notification that needs the
//! user. The operator is the user, as opposed to an agent.

use std::time::Duration;

use agentnotify_model::api::{ErrorBody, ErrorCode, JumpRequest, PauseRequest, Summary};
use agentnotify_model::location::Jump;
use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;
use crate::access::{ExtractRequester, RequireOperator};
use crate::error::{ApiError, Result};
use crate::extract::{deserialize_body, parse_optional_json, read_body};

/// Returns the routes of this module.
pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(pause))
        .routes(routes!(resume))
        .routes(routes!(record_presence))
        .routes(routes!(jump))
        .routes(routes!(open_popover))
        .routes(routes!(hand_over))
}

/// Pause toasts for a number of seconds, or until they are resumed. Needs the operator.
#[utoipa::path(
    post,
    path = "/v1/pause",
    request_body = Option<PauseRequest>,
    responses((status = OK, description = "The summary, with the new pause", body = Summary))
)]
async fn pause(State(app): State<App>, _: RequireOperator, body: Body) -> Result<Json<Summary>> {
    let body = read_body(body, app.broker.config().max_request_body_bytes).await?;
    let seconds = match parse_optional_json(&body)? {
        Some(json) => PauseRequest::from_json(&json)?.seconds,
        None => None,
    };
    app.broker.settings().pause(seconds.map(Duration::from_secs)).await?;
    Ok(Json(app.broker.summary().await?))
}

/// End a pause. Needs the operator.
#[utoipa::path(
    post,
    path = "/v1/resume",
    responses(
        (
            status = OK,
            description = "The summary. Quiet hours may still pause toasts",
            body = Summary
        )
    )
)]
async fn resume(State(app): State<App>, _: RequireOperator) -> Result<Json<Summary>> {
    app.broker.settings().resume().await?;
    Ok(Json(app.broker.summary().await?))
}

/// Report that the user has just used the list, and so is not away. Needs the operator.
#[utoipa::path(
    post,
    path = "/v1/presence",
    operation_id = "presence",
    responses((status = NO_CONTENT, description = "The input was recorded"))
)]
async fn record_presence(State(app): State<App>, _: RequireOperator) -> StatusCode {
    app.desktop.record_input();
    StatusCode::NO_CONTENT
}

/// Bring a terminal to the front: a notification's, an agent's, or else that of a wait.
#[utoipa::path(
    post,
    path = "/v1/jump",
    request_body = Option<JumpRequest>,
    responses((status = OK, description = "How close the jump got to the terminal", body = Jump))
)]
async fn jump(
    State(app): State<App>,
    ExtractRequester(requester): ExtractRequester,
    body: Body,
) -> Result<Json<Jump>> {
    let body = read_body(body, app.broker.config().max_request_body_bytes).await?;
    let request = match parse_optional_json(&body)? {
        Some(json) => deserialize_body(json)?,
        None => JumpRequest::default(),
    };
    // The popover may close and disconnect as soon as the terminal is raised, which would cancel
    // this handler. A task of its own lets the jump finish.
    let desktop = app.desktop.clone();
    let task = tokio::spawn(async move { desktop.jump(request, requester.role).await });
    let jump = task.await.map_err(|panic| ApiError::new(ErrorCode::Internal, panic))?;
    Ok(Json(jump?))
}

/// Show the popover.
#[utoipa::path(
    post,
    path = "/v1/open",
    operation_id = "open",
    responses(
        (status = NO_CONTENT, description = "The popover is opening"),
        (status = CONFLICT, description = "The broker has no window", body = ErrorBody)
    )
)]
async fn open_popover(State(app): State<App>) -> Result<StatusCode> {
    let no_window = "agentnotifyd has no popover; start the tray app, agentnotify-desktop";
    let Some(open) = &app.popover_opener else {
        return Err(ApiError::new(ErrorCode::Conflict, no_window));
    };
    // `None` opens the popover on no particular notification.
    open(None);
    Ok(StatusCode::NO_CONTENT)
}

/// Ask the daemon to stop its broker, so that the tray app can run one. Needs the operator.
#[utoipa::path(
    post,
    path = "/v1/handover",
    operation_id = "handover",
    responses((status = NO_CONTENT, description = "The daemon's broker is stopping"))
)]
async fn hand_over(State(app): State<App>, _: RequireOperator) -> Result<StatusCode> {
    // Only the tray app has a popover to open.
    if app.popover_opener.is_some() {
        return Err(ApiError::new(ErrorCode::Conflict, "the tray app runs the broker already"));
    }
    // The token is a signal to the daemon's main loop, which then stops this broker.
    app.handover.cancel();
    Ok(StatusCode::NO_CONTENT)
}
