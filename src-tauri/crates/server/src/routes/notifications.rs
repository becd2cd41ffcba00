use std::sync::Arc;

use agentnotify_broker::BrokerError;
use agentnotify_client::Queue;
use agentnotify_model::api::{NotificationFilter, ReplayReport, StatusChange};
use agentnotify_model::decision::Explanation;
use agentnotify_model::{Draft, Notification, NotificationId, Record, Status, ValidationError};
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};

use super::App;
use crate::access::{ListenerKind, RequireOperator};
use crate::error::{ApiError, Result};
use crate::extract::{
    IdempotencyKey, JsonBody, PathId, QueryParams, parse_json, read_body, sanitized_origin,
};
use crate::page::Page;

/// Store a notification, or overwrite the active one with its key.
#[utoipa::path(post, path = "/v1/notifications", request_body = Draft,
    params(("Idempotency-Key" = Option<String>, Header, description = "Makes a repeat harmless")),
    responses((status = CREATED, description = "It is on the disk", body = Notification)))]
pub async fn create(
    State(app): State<App>,
    Extension(door): Extension<ListenerKind>,
    IdempotencyKey(submission): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<impl IntoResponse> {
    let draft = Draft::from_json(&body, app.broker.config().max_metadata_bytes)?;
    let notification = app.broker.notify(draft, submission, sanitized_origin(&body, door)).await?;
    Ok((StatusCode::CREATED, Json(notification)))
}

/// List notifications, newest first.
#[utoipa::path(get, path = "/v1/notifications",
    params(
        ("unresolved" = Option<bool>, Query, description = "Only active ones; overrides `status`"),
        ("type" = Option<String>, Query),
        ("status" = Option<Status>, Query),
        ("project" = Option<String>, Query),
        ("agent" = Option<String>, Query),
        ("place" = Option<String>, Query, description = "The project, or else the folder's name, in any letter case"),
        ("agentName" = Option<String>, Query, description = "The agent, in any letter case"),
        ("key" = Option<String>, Query),
        ("idPrefix" = Option<String>, Query),
        ("q" = Option<String>, Query, description = "Words that must all occur"),
        ("before" = Option<String>, Query, description = "The last id of the previous page"),
        ("limit" = Option<u32>, Query, description = "1 to 500; 100 when absent")),
    responses((status = OK, description = "The matches", body = Vec<Notification>)))]
pub async fn list(State(app): State<App>, params: QueryParams) -> Result<Page<Notification>> {
    let filter = NotificationFilter {
        status: params.is_true("unresolved").then_some(Status::Active).or(params.get("status")),
        kind: params.get("type"),
        project: params.get("project"),
        agent: params.get("agent"),
        place: params.get("place"),
        agent_name: params.get("agentName"),
        key: params.get("key"),
        ids: params
            .get::<String>("idPrefix")
            .and_then(|prefix| NotificationId::starting_with(&prefix)),
        search: params.get("q"),
        before: params.get("before"),
        limit: params.limit() + 1,
        ..NotificationFilter::default()
    };
    Ok(Page::new(app.broker.notifications(filter).await?, &params))
}

/// Read one notification.
#[utoipa::path(get, path = "/v1/notifications/{id}", params(("id" = String, Path)),
    responses(
        (status = OK, description = "The notification", body = Notification),
        (status = NOT_FOUND, description = "No such id")))]
pub async fn get(State(app): State<App>, PathId(id): PathId) -> Response {
    match app.broker.notification(id).await {
        Ok(notification) => Json(notification).into_response(),
        Err(BrokerError::NotFound(_)) => StatusCode::NOT_FOUND.into_response(),
        Err(error) => ApiError::from(error).into_response(),
    }
}

/// Tell what each surface did with a notification, and why.
#[utoipa::path(get, path = "/v1/notifications/{id}/why", params(("id" = String, Path, description = "Its start will do")),
    responses((status = OK, description = "The decisions", body = Explanation)))]
pub async fn why(State(app): State<App>, PathId(id): PathId) -> Result<Json<Explanation>> {
    Ok(Json(app.broker.explain(id).await?))
}

/// Resolve, dismiss or reopen a notification.
#[utoipa::path(patch, path = "/v1/notifications/{id}", params(("id" = String, Path)), request_body = StatusChange,
    responses((status = OK, description = "The notification", body = Notification)))]
pub async fn change_status(
    State(app): State<App>,
    PathId(id): PathId,
    JsonBody(body): JsonBody,
) -> Result<Json<Arc<Notification>>> {
    let StatusChange { status } = StatusChange::from_json(&body)?;
    Ok(Json(app.broker.set_status(id, status).await?))
}

/// Delete a notification and its questions. Needs the operator.
#[utoipa::path(delete, path = "/v1/notifications/{id}", params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "It is gone")))]
pub async fn delete(
    State(app): State<App>,
    _: RequireOperator,
    PathId(id): PathId,
) -> Result<StatusCode> {
    app.broker.delete_notification(id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Dismiss a notification.
#[utoipa::path(post, path = "/v1/notifications/{id}/dismiss", params(("id" = String, Path)),
    responses((status = OK, description = "The notification", body = Notification)))]
pub async fn dismiss(
    State(app): State<App>,
    PathId(id): PathId,
) -> Result<Json<Arc<Notification>>> {
    Ok(Json(app.broker.set_status(id, Status::Dismissed).await?))
}

/// Take in records of the offline queue, up to 4 MiB at a time.
#[utoipa::path(post, path = "/v1/replay", request_body = Vec<Object>,
    responses((status = OK, description = "What became of them", body = ReplayReport)))]
pub async fn replay(
    State(app): State<App>,
    Extension(door): Extension<ListenerKind>,
    body: Body,
) -> Result<Json<ReplayReport>> {
    let mut records = read_records(body).await?;
    for record in &mut records {
        record.location = record.location.take().and_then(|seat| door.sanitize_location(seat));
    }
    Ok(Json(app.broker.replay(records).await?))
}

pub async fn read_records(body: Body) -> Result<Vec<Record>> {
    let body = parse_json(&read_body(body, Queue::MAX_BATCH_BYTES).await?)?;
    let lines =
        body.as_array().ok_or_else(|| ValidationError::new("the body must be a JSON array"))?;
    Ok(lines.iter().map(Record::from_json).collect::<std::result::Result<_, _>>()?)
}
