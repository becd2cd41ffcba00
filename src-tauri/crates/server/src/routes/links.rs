//! Serves the routes that manage links. A link is a lasting connection, through ssh, Docker, WSL or
//! a command, to another machine whose agents then join this broker's list.

use agentnotify_broker::BrokerError;
use agentnotify_model::link::{Link, LinkName, LinkView};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;
use crate::access::RequireOperator;
use crate::error::Result;
use crate::extract::{JsonBody, PathId, deserialize_body};

/// Returns the routes of this module.
pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list, add)).routes(routes!(remove)).routes(routes!(retry))
}

/// List the links, each with its state. Needs the operator.
#[utoipa::path(
    get,
    path = "/v1/links",
    operation_id = "list_links",
    responses((status = OK, description = "The links, sorted by name", body = Vec<LinkView>))
)]
async fn list(State(app): State<App>, _: RequireOperator) -> Result<Json<Vec<LinkView>>> {
    Ok(Json(app.broker.links().await?))
}

/// Add a link, and start it. Needs the operator.
#[utoipa::path(
    post,
    path = "/v1/links",
    operation_id = "add_link",
    request_body = Link,
    responses(
        (status = CREATED, description = "The link, which is now connecting", body = LinkView)
    )
)]
async fn add(
    State(app): State<App>,
    _: RequireOperator,
    JsonBody(body): JsonBody,
) -> Result<(StatusCode, Json<LinkView>)> {
    Ok((StatusCode::CREATED, Json(app.broker.add_link(deserialize_body(body)?).await?)))
}

/// Stop a link, and remove it and its agents. Needs the operator.
#[utoipa::path(
    delete,
    path = "/v1/links/{id}",
    operation_id = "remove_link",
    params(("id" = String, Path, description = "The link's name")),
    responses((status = NO_CONTENT, description = "The link was removed"))
)]
async fn remove(State(app): State<App>, _: RequireOperator, id: PathId) -> Result<StatusCode> {
    app.broker.remove_link(parse_name(id)?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a link that is down try to connect now. Needs the operator.
#[utoipa::path(
    post,
    path = "/v1/links/{id}/retry",
    operation_id = "retry_link",
    params(("id" = String, Path, description = "The link's name")),
    responses((status = OK, description = "The link", body = LinkView))
)]
async fn retry(State(app): State<App>, _: RequireOperator, id: PathId) -> Result<Json<LinkView>> {
    let LinkView { link, status, .. } = app.broker.link(parse_name(id)?).await?;
    if status.problem.is_some() {
        app.links.retry(&app.broker, &link.name);
    }
    Ok(Json(app.broker.link(link.name).await?))
}

/// Parses a link's name from the path. A malformed name is reported as not found.
fn parse_name(PathId(name): PathId) -> Result<LinkName> {
    Ok(name.parse().map_err(|_| BrokerError::NotFound("link"))?)
}
