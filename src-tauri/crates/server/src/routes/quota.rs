//! Serves quota: how much of each Claude or Codex account's allowance remains. A reading is one
//! measurement of that.

use agentnotify_model::quota::{Quota, StatusLineReading};
use agentnotify_model::remote::RemoteId;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;
use crate::error::Result;
use crate::extract::{QueryParams, deserialize_body, parse_json, read_body};

/// Returns the routes of this module.
pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(read))
        .routes(routes!(refresh))
        .routes(routes!(record_reading))
}

/// Read how much of each account's quota is left, as of the last reading.
#[utoipa::path(
    get,
    path = "/v1/quota",
    operation_id = "read_quota",
    responses((status = OK, description = "The accounts", body = Quota))
)]
async fn read(State(app): State<App>) -> Json<Quota> {
    Json(app.quota.view())
}

/// Refresh quota: read the agents' folders, and ask each agent's CLI whose reading is due. Each CLI
/// may take 20 s.
#[utoipa::path(
    post,
    path = "/v1/quota/refresh",
    params(
        (
            "now" = Option<bool>,
            Query,
            description = "Also ask the CLIs that are not due, unless they are backing off or \
                were asked in the last minute"
        )
    ),
    responses((status = OK, description = "The accounts", body = Quota))
)]
async fn refresh(State(app): State<App>, params: QueryParams) -> Result<Json<Quota>> {
    let quota = app.quota.clone();
    let is_forced = params.is_true("now");
    // A task of its own, so that a poll is still counted if the caller disconnects.
    // A panic in that task is ignored, and the reply then has the earlier readings.
    tokio::spawn(async move { quota.refresh(is_forced).await }).await.unwrap_or(Ok(None))?;
    Ok(Json(app.quota.view()))
}

/// Receive a quota reading from `agentnotify hook claude statusline`, of up to 16 KiB. Only that
/// command needs to know the body's format.
#[utoipa::path(
    post,
    path = "/v1/quota/readings",
    operation_id = "take_reading",
    request_body = Object,
    responses((status = NO_CONTENT, description = "The reading was recorded"))
)]
pub async fn record_reading(
    State(app): State<App>,
    link: Option<Extension<RemoteId>>,
    body: Body,
) -> Result<StatusCode> {
    let reading =
        deserialize_body(parse_json(&read_body(body, StatusLineReading::MAX_BYTES).await?)?)?;
    let machine = link.map(|Extension(link)| link.host().to_owned());
    app.quota.record_status_line_reading(reading, machine).await?;
    Ok(StatusCode::NO_CONTENT)
}
