use agentnotify_model::quota::{Quota, StatusLineReading};
use agentnotify_model::remote::RemoteId;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};

use super::App;
use crate::error::Result;
use crate::extract::{QueryParams, deserialize_body, parse_json, read_body};

/// Tell how much of each account's allowance is left, as last read.
#[utoipa::path(get, path = "/v1/quota", operation_id = "read_quota",
    responses((status = OK, description = "The accounts", body = Quota)))]
pub async fn read(State(app): State<App>) -> Json<Quota> {
    Json(app.broker.quota())
}

/// Look at the agents' folders, and ask those of their CLIs that are due. Each may take 20 s.
#[utoipa::path(post, path = "/v1/quota/refresh",
    params(("now" = Option<bool>, Query, description = "Ask all but those that are backing off or were asked within a minute")),
    responses((status = OK, description = "The accounts", body = Quota)))]
pub async fn refresh(State(app): State<App>, params: QueryParams) -> Result<Json<Quota>> {
    let (quota, is_urged) = (app.quota.clone(), params.is_true("now"));
    // A caller that hangs up must not keep a poll from being counted.
    tokio::spawn(async move { quota.refresh(is_urged).await }).await.unwrap_or(Ok(None))?;
    Ok(Json(app.broker.quota()))
}

/// Take a reading from `agentnotify hook claude statusline`, of up to 16 KiB.
#[utoipa::path(post, path = "/v1/quota/readings", request_body = Object,
    responses((status = NO_CONTENT, description = "It was taken")))]
pub async fn take_reading(
    State(app): State<App>,
    link: Option<Extension<RemoteId>>,
    body: Body,
) -> Result<StatusCode> {
    let reading =
        deserialize_body(parse_json(&read_body(body, StatusLineReading::MAX_BYTES).await?)?)?;
    let machine = link.map(|Extension(link)| link.host().to_owned());
    app.broker.record_status_line_reading(reading, machine).await?;
    Ok(StatusCode::NO_CONTENT)
}
