//! Notifications as the person's `inbox` commands see them.

use std::time::Duration;

use agentnotify_model::api::NotificationFilter;
use agentnotify_model::record::{ChangedCount, RecordStatus, RecordView};
use agentnotify_model::{Notification, Status};
use agentnotify_platform::host_name;
use agentnotify_platform::tool::DeadlineRunner;
use agentnotify_terminal::programs::tmux::PaneNameCache;
use axum::Json;
use axum::extract::State;

use super::{App, run_blocking};
use crate::access::RequireOperator;
use crate::error::Result;
use crate::extract::{PathId, QueryParams};
use crate::page::Page;

/// List records, newest first.
#[utoipa::path(get, path = "/v1/records", operation_id = "list_records",
    params(
        ("status" = Option<RecordStatus>, Query),
        ("before" = Option<String>, Query, description = "The last `notificationId` of the previous page"),
        ("limit" = Option<u32>, Query, description = "1 to 500; 100 when absent")),
    responses((status = OK, description = "The matches", body = Vec<RecordView>)))]
pub async fn list(State(app): State<App>, params: QueryParams) -> Result<Page<RecordView>> {
    let status = params.get("status");
    let filter = NotificationFilter {
        status: (status == Some(RecordStatus::Pending)).then_some(Status::Active),
        closed_only: status == Some(RecordStatus::Done),
        before: params.get("before"),
        limit: params.limit() + 1,
        ..NotificationFilter::default()
    };
    let notifications = app.broker.notifications(filter).await?;
    let mut names = PaneNameCache::default();
    let views = move || {
        let tools = DeadlineRunner::with_timeout(TMUX_TIMEOUT);
        notifications
            .iter()
            .map(|notification| record_view(notification, &mut names, &tools))
            .collect()
    };
    Ok(Page::new(run_blocking(views).await?, &params))
}

/// Read one record.
#[utoipa::path(get, path = "/v1/records/{id}", operation_id = "get_record",
    params(("id" = String, Path, description = "Its own or its notification's; the start will do")),
    responses((status = OK, description = "The record", body = RecordView)))]
pub async fn get(State(app): State<App>, PathId(id): PathId) -> Result<Json<RecordView>> {
    let notification = app.broker.notification_by_prefix(id).await?;
    let tools = DeadlineRunner::with_timeout(TMUX_TIMEOUT);
    Ok(Json(
        run_blocking(move || record_view(&notification, &mut PaneNameCache::default(), &tools))
            .await?,
    ))
}

/// Delete every notification, or those that are done. Needs the operator.
#[utoipa::path(delete, path = "/v1/records",
    params(("which" = String, Query, pattern = "^(all|done)$", description = "`all` or `done`")),
    responses((status = OK, description = "How many are gone", body = ChangedCount)))]
pub async fn clear(
    State(app): State<App>,
    _: RequireOperator,
    params: QueryParams,
) -> Result<Json<ChangedCount>> {
    let only_closed = match params.get::<String>("which").as_deref() {
        Some("done") => true,
        Some("all") => false,
        _ => {
            return Err(agentnotify_model::ValidationError::new("which must be all or done").into());
        }
    };
    Ok(Json(ChangedCount { count: app.broker.clear_notifications(only_closed).await? }))
}

const TMUX_TIMEOUT: Duration = Duration::from_millis(250);

/// Only tmux knows a session's name, and no sender is made to wait for it.
fn record_view(
    notification: &Notification,
    names: &mut PaneNameCache,
    tools: &DeadlineRunner,
) -> RecordView {
    let view = RecordView::from_notification(notification, &host_name());
    let seat = notification.location.as_deref().filter(|_| notification.host.is_none());
    match seat.and_then(|seat| names.look_up(seat, tools)) {
        Some(tmux) => RecordView { tmux, ..view },
        None => view,
    }
}
