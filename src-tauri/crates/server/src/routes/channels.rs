use agentnotify_model::api::{Check, ErrorBody};
use agentnotify_model::channel::{Channel, ChannelEdit, ChannelKind, ChannelView, Pairing};
use agentnotify_model::outbox::TestResult;
use agentnotify_workers::channels::KINDS;
use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;

use super::App;
use crate::access::RequireOperator;
use crate::error::Result;
use crate::extract::{PathId, parse_json, read_body};

/// List the kinds of channel, and the fields of each. Needs the operator.
#[utoipa::path(get, path = "/v1/channel-kinds", responses((status = OK, description = "The kinds", body = Vec<ChannelKind>)))]
pub async fn kinds(_: RequireOperator) -> Json<Vec<ChannelKind>> {
    Json(KINDS.iter().map(|kind| kind.describe()).collect())
}

/// List the channels, with their routes and health. Needs the operator.
#[utoipa::path(get, path = "/v1/channels", operation_id = "list_channels",
    responses((status = OK, description = "Oldest first", body = Vec<ChannelView>)))]
pub async fn list(State(app): State<App>, _: RequireOperator) -> Result<Json<Vec<ChannelView>>> {
    Ok(Json(app.channels.views().await?))
}

/// Add a channel from `name`, `kind`, `enabled`, `config`, `secrets` and a first `route`. Needs the operator.
#[utoipa::path(post, path = "/v1/channels", operation_id = "add_channel", request_body = Object,
    responses((status = CREATED, description = "The channel", body = ChannelView)))]
pub async fn add(
    State(app): State<App>,
    _: RequireOperator,
    body: Body,
) -> Result<(StatusCode, Json<ChannelView>)> {
    let channel = app.channels.add(read_edit(body).await?).await?;
    Ok((StatusCode::CREATED, Json(app.channels.view(channel).await?)))
}

/// Read a channel, by its name or id. Needs the operator.
#[utoipa::path(get, path = "/v1/channels/{id}", operation_id = "get_channel", params(("id" = String, Path)),
    responses(
        (status = OK, description = "The channel", body = ChannelView),
        (status = NOT_FOUND, description = "There is none", body = ErrorBody)))]
pub async fn get(
    State(app): State<App>,
    _: RequireOperator,
    PathId(id): PathId,
) -> Result<Json<ChannelView>> {
    Ok(Json(app.channels.view(app.broker.channel(&id).await?).await?))
}

/// Change a channel. Null removes a setting or a secret; a blank secret stays. Needs the operator.
#[utoipa::path(patch, path = "/v1/channels/{id}", operation_id = "change_channel", params(("id" = String, Path)),
    request_body = Object,
    responses((status = OK, description = "The channel", body = ChannelView)))]
pub async fn change(
    State(app): State<App>,
    _: RequireOperator,
    PathId(id): PathId,
    body: Body,
) -> Result<Json<ChannelView>> {
    let channel = app.channels.change(&id, read_edit(body).await?).await?;
    Ok(Json(app.channels.view(channel).await?))
}

/// Remove a channel, with its secrets, routes and deliveries. Needs the operator.
#[utoipa::path(delete, path = "/v1/channels/{id}", operation_id = "remove_channel", params(("id" = String, Path)),
    responses(
        (status = OK, description = "What it was", body = Channel),
        (status = NOT_FOUND, description = "There is none", body = ErrorBody)))]
pub async fn remove(
    State(app): State<App>,
    _: RequireOperator,
    PathId(id): PathId,
) -> Result<Json<Channel>> {
    Ok(Json(app.channels.remove(&id).await?))
}

/// Send a test message, even if the channel is off. Needs the operator.
#[utoipa::path(post, path = "/v1/channels/{id}/test", params(("id" = String, Path)),
    responses(
        (status = OK, description = "How it went", body = TestResult),
        (status = "4XX", description = "It could not be tried", body = ErrorBody)))]
pub async fn test(
    State(app): State<App>,
    _: RequireOperator,
    PathId(id): PathId,
) -> Result<Json<TestResult>> {
    Ok(Json(app.channels.send_test(&id).await?))
}

/// Begin pairing a phone. The channel's `pairedAt` changes once that is done. Needs the operator.
#[utoipa::path(post, path = "/v1/channels/{id}/pair", params(("id" = String, Path)),
    responses((status = OK, description = "What to do on the phone", body = Pairing)))]
pub async fn pair(
    State(app): State<App>,
    _: RequireOperator,
    PathId(id): PathId,
) -> Result<Json<Pairing>> {
    Ok(Json(app.channels.pair(&id).await?))
}

/// Say how well secrets are protected. Needs the operator.
#[utoipa::path(get, path = "/v1/secrets", responses((status = OK, description = "As `doctor` says it", body = Check)))]
pub async fn protection(State(app): State<App>, _: RequireOperator) -> Result<Json<Check>> {
    Ok(Json(app.vault.health_check().await?))
}

/// It has a limit of its own, since certificates alone can pass `maxRequestBodyBytes`.
async fn read_edit(body: Body) -> Result<ChannelEdit> {
    Ok(ChannelEdit::from_json(&parse_json(&read_body(body, ChannelEdit::MAX_BYTES).await?)?)?)
}
