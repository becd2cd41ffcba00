//! Serves the routes that describe the history of notifications as a whole.

use agentnotify_model::api::{HistoryNames, OldHistoryCount};
use agentnotify_model::config::MAX_RETENTION_DAYS;
use agentnotify_model::{DAY, ValidationError};
use axum::Json;
use axum::extract::State;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;
use crate::access::RequireOperator;
use crate::error::Result;
use crate::extract::QueryParams;

/// Returns the routes of this module.
pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_names)).routes(routes!(count_old))
}

/// List the projects and agents by which the history can be filtered. Needs the operator.
#[utoipa::path(
    get,
    path = "/v1/history/names",
    operation_id = "names",
    responses(
        (
            status = OK,
            description = "The 500 latest projects and the 500 latest agents",
            body = HistoryNames
        )
    )
)]
async fn list_names(State(app): State<App>, _: RequireOperator) -> Result<Json<HistoryNames>> {
    Ok(Json(app.broker.history_names().await?))
}

/// Count the notifications that would be deleted now if `historyRetentionDays` were `days`. Needs
/// the operator.
#[utoipa::path(
    get,
    path = "/v1/history/old",
    operation_id = "old",
    params(("days" = u32, Query, minimum = 1, maximum = 3650)),
    responses((status = OK, description = "The count", body = OldHistoryCount))
)]
async fn count_old(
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
