//! Routes to channels, and the deliveries on them.

use agentnotify_model::api::ErrorBody;
use agentnotify_model::channel::Route;
use agentnotify_model::outbox::{Delivery, DeliveryFilter, DeliveryState};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;

use super::App;
use crate::access::RequireOperator;
use crate::error::Result;
use crate::extract::{JsonBody, PathId, QueryParams};
use crate::page::Page;

/// List the routes. Needs the operator.
#[utoipa::path(get, path = "/v1/routes", responses((status = OK, description = "Oldest first", body = Vec<Route>)))]
pub async fn list_routes(State(app): State<App>, _: RequireOperator) -> Result<Json<Vec<Route>>> {
    Ok(Json(app.broker.routes().await?))
}

/// Add a route to the channel that `providerId` names. Needs the operator.
#[utoipa::path(post, path = "/v1/routes",
    request_body(content = Object, example = json!({"providerId": "phone", "minimumPriority": "high"})),
    responses((status = CREATED, description = "The route", body = Route)))]
pub async fn add_route(
    State(app): State<App>,
    _: RequireOperator,
    JsonBody(body): JsonBody,
) -> Result<(StatusCode, Json<Route>)> {
    Ok((StatusCode::CREATED, Json(app.broker.add_route(body).await?)))
}

/// Change a route. Null takes a filter out. Needs the operator.
#[utoipa::path(patch, path = "/v1/routes/{id}", params(("id" = String, Path)),
    request_body(content = Object, example = json!({"onlyWhenAway": true, "project": null})),
    responses((status = OK, description = "The route", body = Route)))]
pub async fn change_route(
    State(app): State<App>,
    _: RequireOperator,
    PathId(id): PathId,
    JsonBody(body): JsonBody,
) -> Result<Json<Route>> {
    Ok(Json(app.broker.change_route(id, body).await?))
}

/// Remove a route, with its deliveries. Needs the operator.
#[utoipa::path(delete, path = "/v1/routes/{id}", params(("id" = String, Path)),
    responses(
        (status = OK, description = "What it was", body = Route),
        (status = NOT_FOUND, description = "There is none", body = ErrorBody)))]
pub async fn remove_route(
    State(app): State<App>,
    _: RequireOperator,
    PathId(id): PathId,
) -> Result<Json<Route>> {
    Ok(Json(app.broker.remove_route(id).await?))
}

/// List deliveries, with their attempts. Needs the operator.
#[utoipa::path(get, path = "/v1/outbox",
    params(
        ("state" = Option<DeliveryState>, Query),
        ("channel" = Option<String>, Query, description = "Its name or id"),
        ("limit" = Option<u32>, Query, description = "1 to 500; 100 when absent")),
    responses((status = OK, description = "Newest first", body = Vec<Delivery>)))]
pub async fn deliveries(
    State(app): State<App>,
    _: RequireOperator,
    params: QueryParams,
) -> Result<Page<Delivery>> {
    let channel = match params.get::<String>("channel") {
        Some(name) => Some(app.broker.channel(&name).await?.id),
        None => None,
    };
    let state =
        params.get::<String>("state").map(|state| state.parse::<DeliveryState>()).transpose()?;
    let filter = DeliveryFilter { state, channel, id_prefix: None, limit: params.limit() + 1 };
    Ok(Page::new(app.broker.deliveries(filter).await?, &params))
}

/// Send a dead letter again, or a waiting delivery now. Needs the operator.
#[utoipa::path(post, path = "/v1/outbox/{id}/retry", params(("id" = String, Path)),
    responses((status = OK, description = "It is pending", body = Delivery)))]
pub async fn retry(
    State(app): State<App>,
    _: RequireOperator,
    PathId(id): PathId,
) -> Result<Json<Delivery>> {
    Ok(Json(app.broker.retry_delivery(id).await?))
}
