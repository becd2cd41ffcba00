use agentnotify_model::api::{ErrorBody, ErrorCode};
use agentnotify_model::usage::{Grouping, ScanProgress, UsageQuery, UsageReport};
use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use super::App;
use crate::error::{ApiError, Result};
use crate::extract::QueryParams;

/// Sum the tokens in the agents' logs. It first reads what is new in them.
#[utoipa::path(get, path = "/v1/usage", operation_id = "report_usage",
    params(
        ("by" = Option<Grouping>, Query, description = "`day` when absent"),
        ("since" = Option<String>, Query, description = "The first day: `2026-05-26`, or `7d` for the last seven"),
        ("until" = Option<String>, Query, description = "The last day"),
        ("timezone" = Option<String>, Query, description = "An IANA name; the system's when absent"),
        ("csv" = Option<bool>, Query, description = "Reply with CSV")),
    responses(
        (status = OK, description = "The sums", content((UsageReport = "application/json"), (String = "text/csv"))),
        (status = BAD_REQUEST, description = "Refused", body = ErrorBody)))]
pub async fn report(State(app): State<App>, params: QueryParams) -> Result<Response> {
    let [by, since, until, zone] = ["by", "since", "until", "timezone"].map(|it| params.get(it));
    let query = UsageQuery::parse(by, [since, until], zone, app.broker.now())?;
    let report = app.usage.report(query).await;
    let report = report.map_err(|error| ApiError::new(ErrorCode::Internal, error))?;
    Ok(if params.is_true("csv") {
        ([(header::CONTENT_TYPE, "text/csv; charset=utf-8")], report.to_csv()).into_response()
    } else {
        Json(report).into_response()
    })
}

/// Tell how far a scan of the logs has got.
#[utoipa::path(get, path = "/v1/usage/progress",
    responses((status = OK, description = "The bytes", body = ScanProgress)))]
pub async fn progress(State(app): State<App>) -> Json<ScanProgress> {
    Json(app.usage.progress())
}
