//! `follow`, and the subscriptions that it makes.

use agentnotify_model::follow::{
    FollowRequest, FollowResponse, StartPosition, Subscription, SubscriptionDraft,
};
use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;
use super::sources::redact_stream;
use crate::access::ExtractRequester;
use crate::error::Result;
use crate::extract::{JsonBody, PathId, QueryParams, deserialize_body};
use crate::page::Page;

/// A linked machine has these too, for its own agents.
pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(follow, list_templates))
        .routes(routes!(preview_follow))
        .routes(routes!(unfollow))
        .routes(routes!(list_subscriptions))
        .routes(routes!(show_subscription, remove_subscription))
}

/// These reach any stream, so only this machine has them.
pub fn local_routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(subscribe))
        .routes(routes!(subscription_lag))
        .routes(routes!(reset_subscription))
}

/// Make sure of what a template calls for. Doing so again changes nothing.
#[utoipa::path(post, path = "/v1/follow", operation_id = "follow", request_body = FollowRequest,
    responses((status = OK, description = "Done", body = FollowResponse)))]
pub async fn follow(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    JsonBody(body): JsonBody,
) -> Result<Json<FollowResponse>> {
    Ok(Json(app.following.follow(asker, deserialize_body(body)?).await?))
}

/// List what can be followed.
#[utoipa::path(get, path = "/v1/follow", operation_id = "list_templates",
    params(("limit" = Option<u32>, Query, description = "1 to 500; 100 when absent")),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn list_templates(State(app): State<App>, params: QueryParams) -> Result<Json<Value>> {
    let templates = app.following.catalog.schemas().flat_map(|schema| schema.templates).collect();
    Ok(Page::new(templates, &params).into_object("templates"))
}

/// Tell what following would create, and create nothing.
#[utoipa::path(post, path = "/v1/follow/preview", operation_id = "preview_follow", request_body = FollowRequest,
    responses((status = OK, description = "Done", body = FollowResponse)))]
pub async fn preview_follow(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    JsonBody(body): JsonBody,
) -> Result<Json<FollowResponse>> {
    Ok(Json(app.following.preview(asker, deserialize_body(body)?).await?))
}

/// Remove the subscriptions that the same request would make.
#[utoipa::path(post, path = "/v1/follow/remove", operation_id = "unfollow", request_body = FollowRequest,
    responses((status = OK, description = "Done", body = Object)))]
pub async fn unfollow(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    JsonBody(body): JsonBody,
) -> Result<Json<Value>> {
    let (removed, chosen) = app.following.unfollow(asker, deserialize_body(body)?).await?;
    Ok(Json(chosen.merged_with(&json!({"removed": removed}))))
}

/// Subscribe an agent to a stream. With a shortcut, the reply has `subscriptions`.
#[utoipa::path(post, path = "/v1/subscriptions", operation_id = "subscribe", request_body = SubscriptionDraft,
    responses((status = OK, description = "Done", body = SubscribeResponse)))]
pub async fn subscribe(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    JsonBody(body): JsonBody,
) -> Result<Json<Value>> {
    let draft: SubscriptionDraft = deserialize_body(body)?;
    let is_one = draft.shortcut.is_none();
    let (made, chosen) = app.following.subscribe(asker, draft).await?;
    Ok(Json(chosen.merged_with(&match made.first() {
        Some(one) if is_one => SubscribeResponse::One(Box::new(one.clone())),
        _ => SubscribeResponse::Several { subscriptions: made },
    })))
}

#[derive(serde::Serialize, utoipa::ToSchema)]
#[serde(untagged)]
enum SubscribeResponse {
    One(Box<Subscription>),
    Several { subscriptions: Vec<Subscription> },
}

/// List subscriptions, oldest first.
#[utoipa::path(get, path = "/v1/subscriptions", operation_id = "list_subscriptions",
    params(("agentId" = Option<String>, Query), ("sourceId" = Option<String>, Query), ("limit" = Option<u32>, Query, description = "1 to 500; 100 when absent")),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn list_subscriptions(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    params: QueryParams,
) -> Result<Json<Value>> {
    let found = app.broker.subscriptions(asker, params.agent_id()?, params.get("sourceId")).await?;
    Ok(Page::new(found, &params).into_object("subscriptions"))
}

/// Read a subscription.
#[utoipa::path(get, path = "/v1/subscriptions/{id}", operation_id = "show_subscription",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Subscription)))]
pub async fn show_subscription(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
) -> Result<Json<Subscription>> {
    Ok(Json(app.broker.subscription(asker, id).await?))
}

/// Remove a subscription. What it has delivered stays.
#[utoipa::path(delete, path = "/v1/subscriptions/{id}", operation_id = "remove_subscription",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn remove_subscription(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
) -> Result<Json<Value>> {
    app.broker.remove_subscription(asker, id).await?;
    Ok(Json(json!({"removed": true})))
}

/// Tell how far a subscription has come. It is never behind, since an event is delivered as it is stored.
#[utoipa::path(get, path = "/v1/subscriptions/{id}/lag", operation_id = "subscription_lag",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn subscription_lag(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
) -> Result<Json<Value>> {
    let Subscription { subscription_id, source_id, start, .. } =
        app.broker.subscription(asker.clone(), id).await?;
    let last = redact_stream(app.broker.stream(source_id.clone()).await?, &asker).last_offset;
    let next = start.start_offset.unwrap_or(0).max(last + 1);
    Ok(Json(
        json!({"subscriptionId": subscription_id, "sourceId": source_id, "lastOffset": last, "nextOffset": next, "lag": (last + 1).saturating_sub(next)}),
    ))
}

/// Deliver again from another start.
#[utoipa::path(post, path = "/v1/subscriptions/{id}/reset", operation_id = "reset_subscription", request_body = StartPosition,
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Subscription)))]
pub async fn reset_subscription(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
    JsonBody(body): JsonBody,
) -> Result<Json<Subscription>> {
    Ok(Json(app.broker.reset_subscription(asker, id, deserialize_body(body)?).await?))
}
