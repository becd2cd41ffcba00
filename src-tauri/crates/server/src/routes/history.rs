//! The routes that describe the history as a whole.

use agentnotify_model::api::{HistoryNames, OldHistoryCount};
use agentnotify_model::config::MAX_RETENTION_DAYS;
use agentnotify_model::{DAY, ValidationError};
use axum::Json;
use axum::extract::State;

use super::App;
use crate::access::RequireOperator;
use crate::error::Result;
use crate::extract::QueryParams;

/// List the places and agents by which the history can be filtered. Needs the operator.
#[utoipa::path(get, path = "/v1/history/names",
    responses((status = OK, description = "The latest 500 of each", body = HistoryNames)))]
pub async fn names(State(app): State<App>, _: RequireOperator) -> Result<Json<HistoryNames>> {
    Ok(Json(app.broker.history_names().await?))
}

/// Count what a `historyRetentionDays` would delete now. Needs the operator.
#[utoipa::path(get, path = "/v1/history/old",
    params(("days" = u32, Query, minimum = 1, maximum = 3650)),
    responses((status = OK, description = "The count", body = OldHistoryCount)))]
pub async fn old(
    State(app): State<App>,
    _: RequireOperator,
    params: QueryParams,
) -> Result<Json<OldHistoryCount>> {
    let Some(days @ 1..=MAX_RETENTION_DAYS) = params.get::<u32>("days") else {
        let reason = format!("days must be a whole number from 1 to {MAX_RETENTION_DAYS}");
        return Err(ValidationError::new(reason).into());
    };
    Ok(Json(OldHistoryCount { count: app.broker.count_history_older_than(DAY * days).await? }))
}
