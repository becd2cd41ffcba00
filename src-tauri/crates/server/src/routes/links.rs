use agentnotify_broker::BrokerError;
use agentnotify_model::link::{Link, LinkName, LinkView};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;

use super::App;
use crate::access::RequireOperator;
use crate::error::Result;
use crate::extract::{JsonBody, PathId, deserialize_body};

/// List the links, and how each stands. Needs the operator.
#[utoipa::path(get, path = "/v1/links", operation_id = "list_links",
    responses((status = OK, description = "By name", body = Vec<LinkView>)))]
pub async fn list(State(app): State<App>, _: RequireOperator) -> Result<Json<Vec<LinkView>>> {
    Ok(Json(app.broker.links().await?))
}

/// Add a link, and start it. Needs the operator.
#[utoipa::path(post, path = "/v1/links", operation_id = "add_link", request_body = Link,
    responses((status = CREATED, description = "It is connecting", body = LinkView)))]
pub async fn add(
    State(app): State<App>,
    _: RequireOperator,
    JsonBody(body): JsonBody,
) -> Result<(StatusCode, Json<LinkView>)> {
    Ok((StatusCode::CREATED, Json(app.broker.add_link(deserialize_body(body)?).await?)))
}

/// Stop a link, and forget it and its agents. Needs the operator.
#[utoipa::path(delete, path = "/v1/links/{id}", operation_id = "remove_link", params(("id" = String, Path, description = "Its name")),
    responses((status = NO_CONTENT, description = "It is gone")))]
pub async fn remove(State(app): State<App>, _: RequireOperator, id: PathId) -> Result<StatusCode> {
    app.broker.remove_link(parse_name(id)?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Have a link that is down try again now. Needs the operator.
#[utoipa::path(post, path = "/v1/links/{id}/retry", operation_id = "retry_link", params(("id" = String, Path, description = "Its name")),
    responses((status = OK, description = "The link", body = LinkView)))]
pub async fn retry(
    State(app): State<App>,
    _: RequireOperator,
    id: PathId,
) -> Result<Json<LinkView>> {
    let LinkView { link, status, .. } = app.broker.link(parse_name(id)?).await?;
    if status.problem.is_some() {
        app.links.retry(&app.broker, &link.name);
    }
    Ok(Json(app.broker.link(link.name).await?))
}

fn parse_name(PathId(name): PathId) -> Result<LinkName> {
    Ok(name.parse().map_err(|_| BrokerError::NotFound("link"))?)
}
