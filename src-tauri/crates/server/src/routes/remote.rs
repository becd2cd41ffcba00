//! Serves remote senders: programs on other machines, which reach the broker through the inbox
//! port, the inbox socket or a link.
//!
//! The paths are the same as those of the local API, so the CLI works alike on every machine. But
//! each handler goes through [`agentnotify_broker::RemoteSender`], which reaches only what that
//! sender created.
//!
//! A link is a connection that the broker keeps open to another machine. A record is one
//! notification in the format of the offline queue. A `Carrier` is the link or the ssh process that
//! brought a request here.

use std::sync::Arc;

use agentnotify_broker::{BrokerError, CallerRole};
use agentnotify_client::Queue;
use agentnotify_model::agent::{AgentList, AgentView, RegistrationResult};
use agentnotify_model::api::{ErrorCode, ReplayReport, StatusChange};
use agentnotify_model::hook::{Receipt, Report, SessionUsageReport, Snapshot};
use agentnotify_model::question::QuestionDraft;
use agentnotify_model::remote::RemoteId;
use agentnotify_model::{Draft, Notification, Question, Record, Source, ValidationError};
use agentnotify_platform::random;
use agentnotify_workers::replies::hold_only_if_away;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Extension, Json, Router, middleware};
use serde_json::{Value, json};

use super::{App, agents, notifications, questions, status};
use crate::error::{ApiError, Result};
use crate::extract::{
    IdempotencyKey, JsonBody, PathId, QueryParams, claimed_origin, deserialize_body,
    read_typed_body,
};
use crate::remote_senders::{self, Carrier, IdentifiedSender};

/// How many replayed records count as one request toward the rate limit.
const RECORDS_PER_REQUEST: usize = 5;

/// One router for each way in which a remote sender can connect. Each has all the routes of the one
/// before it.
pub struct Routers {
    /// For the inbox port, which accepts only records.
    pub port: Router,
    /// For the inbox socket, which adds notifications, questions and hooks' reports.
    #[cfg_attr(windows, expect(dead_code, reason = "Windows has no inbox socket"))]
    pub socket: Router,
    /// For links, which add agents with their replies, inboxes, timers and subscriptions.
    pub link: Router,
}

/// Builds the routers. Any other path is refused with a message that says what is allowed.
pub fn routers(app: &App) -> Routers {
    let port_routes = Router::new()
        .route("/health", get(status::liveness))
        .route("/inbox", post(submit_record))
        .route("/v1/replay", post(replay));
    let socket_routes = port_routes
        .clone()
        .route("/v1/hooks", post(handle_report))
        .route("/v1/snapshots", post(handle_snapshots))
        .route("/v1/notifications", post(notify).get(find_notification))
        .route("/v1/notifications/lookup", post(look_up_notifications))
        .route("/v1/arrivals", post(record_arrival))
        .route("/v1/notifications/{id}", get(get_notification).patch(change_status))
        .route("/v1/interactions/request", post(ask))
        .route("/v1/interactions/{id}", get(get_question))
        .route("/v1/interactions/{id}/wait", get(wait_for_question))
        .route("/v1/interactions/{id}/cancel", post(cancel_question));
    let link_routes = socket_routes
        .clone()
        .route("/v1/hooks/usage", post(handle_usage_report))
        .route("/v1/quota/readings", post(super::quota::record_reading))
        .route("/v1/agents", post(register_agent).get(list_agents))
        .route("/v1/agents/current", get(current_agent))
        .route("/v1/agents/{id}", get(show_agent).delete(remove_agent))
        .merge(super::replies::taker_routes())
        .merge(super::inboxes::routes())
        .merge(super::follow::routes());
    let finish = |routes: Router<App>, refusal: &'static str| {
        routes
            .fallback(async move || ApiError::new(ErrorCode::Forbidden, refusal))
            .method_not_allowed_fallback(super::method_not_allowed)
            .layer(middleware::from_fn_with_state(Arc::clone(app), remote_senders::guard))
            .with_state(Arc::clone(app))
    };
    Routers {
        port: finish(port_routes, "the inbox port carries only records; the rest takes a link"),
        socket: finish(
            socket_routes,
            "a remote sender can only notify, ask, and wait for or withdraw its own",
        ),
        link: finish(
            link_routes,
            "a linked machine can only notify, ask, and manage what is its own",
        ),
    }
}

/// Stores one record. This is the only route that a sender without a token may use.
async fn submit_record(
    State(app): State<App>,
    Extension(remote): Extension<RemoteId>,
    JsonBody(body): JsonBody,
) -> Result<Json<Value>> {
    let (record, source) = Record::from_post_body(body, app.broker.now(), random::bytes())?;
    // A sender without a token is known only by the host name that its record claims.
    let remote =
        if remote.is_anonymous() { RemoteId::anonymous(record.host.as_deref()) } else { remote };
    let id = record.id.clone();
    // The sender may say that the record was queued. Any other source that it claims is replaced.
    let source = if source == Some(Source::Fallback) { Source::Fallback } else { Source::Remote };
    app.broker.remote_sender(remote).submit_record(record, source).await?;
    Ok(Json(json!({"ok": true, "id": id})))
}

/// Stores a batch from the sender's offline queue. The parameter `now` is the time by the sender's
/// clock.
async fn replay(
    State(app): State<App>,
    IdentifiedSender(sender): IdentifiedSender,
    params: QueryParams,
    body: Body,
) -> Result<Json<ReplayReport>> {
    let records = notifications::read_records(body).await?;
    if records.len() > Queue::MAX_BATCH_RECORDS {
        return Err(ValidationError::new(format!(
            "a batch must be at most {} records",
            Queue::MAX_BATCH_RECORDS
        ))
        .into());
    }
    // The request itself has been counted already. This adds a cost for its records.
    let cost = (records.len() / RECORDS_PER_REQUEST) as u32;
    remote_senders::check_rate_limit(&app, sender.remote(), cost)?;
    Ok(Json(sender.replay(records, params.get("now")).await?))
}

/// Applies a report from one of the sender's hooks.
async fn handle_report(
    State(app): State<App>,
    IdentifiedSender(sender): IdentifiedSender,
    carrier: Carrier,
    body: Body,
) -> Result<Json<Receipt>> {
    let report = read_typed_body(body, Report::MAX_BYTES).await?;
    let mut receipt = sender.handle_report(report).await?;
    hold_only_if_away(&app.broker, &app.desktop, &mut receipt).await;
    // An ignored report, or one that follows lost reports, leaves the agents' state unknown.
    if !receipt.wants_catch_up && receipt.ignored_at.is_none() {
        carrier.note_report(&app, sender.remote());
    }
    Ok(Json(receipt))
}

/// Records the model, context and cost of one of the sender's sessions.
async fn handle_usage_report(
    IdentifiedSender(sender): IdentifiedSender,
    body: Body,
) -> Result<StatusCode> {
    sender.handle_usage_report(read_typed_body(body, SessionUsageReport::MAX_BYTES).await?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Applies the full state of the sender's agent sessions, which it sends after reports were lost.
async fn handle_snapshots(
    State(app): State<App>,
    IdentifiedSender(sender): IdentifiedSender,
    carrier: Carrier,
    body: Body,
) -> Result<Json<Value>> {
    let snapshots = read_typed_body(body, Snapshot::MAX_BYTES).await?;
    sender.handle_snapshots(snapshots).await?;
    carrier.note_report(&app, sender.remote());
    Ok(Json(json!({"ok": true})))
}

async fn notify(
    State(app): State<App>,
    IdentifiedSender(sender): IdentifiedSender,
    IdempotencyKey(submission_id): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<(StatusCode, Json<Arc<Notification>>)> {
    let draft = Draft::from_json(&body, app.broker.config().max_metadata_bytes)?;
    let notification = sender.notify(draft, submission_id, claimed_origin(&body)).await?;
    Ok((StatusCode::CREATED, Json(notification)))
}

/// Finds the sender's own notification by `key` or `idPrefix`. The reply is an array, like that of
/// the local route, but a remote sender cannot list notifications.
async fn find_notification(
    IdentifiedSender(sender): IdentifiedSender,
    params: QueryParams,
) -> Result<Json<Vec<Notification>>> {
    let found = match (params.get("key"), params.get("idPrefix")) {
        (Some(key), _) => sender.notification_with_key(key).await?,
        (None, Some(prefix)) => sender.notification(prefix).await.ok(),
        (None, None) => {
            return Err(BrokerError::Forbidden("a remote sender can list nothing").into());
        }
    };
    Ok(Json(found.into_iter().collect()))
}

/// Returns for each id in the body the sender's active notification, or null.
async fn look_up_notifications(
    IdentifiedSender(sender): IdentifiedSender,
    JsonBody(body): JsonBody,
) -> Result<Json<Vec<Option<Notification>>>> {
    Ok(Json(sender.active_notifications(deserialize_body(body)?).await?))
}

/// Records that the user has jumped to the terminal of one of the sender's sessions.
async fn record_arrival(
    IdentifiedSender(sender): IdentifiedSender,
    JsonBody(body): JsonBody,
) -> Result<StatusCode> {
    sender.record_arrival(deserialize_body(body)?).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn get_notification(
    IdentifiedSender(sender): IdentifiedSender,
    PathId(id): PathId,
) -> Result<Json<Notification>> {
    Ok(Json(sender.notification(id).await?))
}

async fn change_status(
    IdentifiedSender(sender): IdentifiedSender,
    PathId(id): PathId,
    JsonBody(body): JsonBody,
) -> Result<Json<Arc<Notification>>> {
    Ok(Json(sender.set_status(id, StatusChange::from_json(&body)?.status).await?))
}

async fn ask(
    IdentifiedSender(sender): IdentifiedSender,
    IdempotencyKey(submission_id): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<(StatusCode, Json<Question>)> {
    let (question, is_new) =
        sender.ask(QuestionDraft::from_json(&body)?, submission_id, claimed_origin(&body)).await?;
    Ok((questions::created_or_ok(is_new), Json(question.for_agents())))
}

async fn get_question(
    IdentifiedSender(sender): IdentifiedSender,
    id: PathId,
) -> Result<Json<Question>> {
    Ok(Json(sender.question(questions::parse_id(id)?).await?))
}

async fn wait_for_question(
    State(app): State<App>,
    carrier: Carrier,
    IdentifiedSender(sender): IdentifiedSender,
    id: PathId,
    params: QueryParams,
) -> Result<Json<Question>> {
    // Looking the question up as this sender proves that it is the sender's own.
    let id = sender.question(questions::parse_id(id)?).await?.id;
    let question = questions::wait_until_settled(&app, id, &params, carrier).await?;
    Ok(Json(question.for_agents()))
}

async fn cancel_question(
    IdentifiedSender(sender): IdentifiedSender,
    id: PathId,
    params: QueryParams,
) -> Result<Json<Question>> {
    Ok(Json(sender.cancel_question(questions::parse_id(id)?, params.is_true("unlessHeld")).await?))
}

async fn register_agent(
    IdentifiedSender(sender): IdentifiedSender,
    JsonBody(body): JsonBody,
) -> Result<Json<RegistrationResult>> {
    Ok(Json(sender.register(deserialize_body(body)?).await?))
}

async fn list_agents(
    IdentifiedSender(sender): IdentifiedSender,
    params: QueryParams,
) -> Result<Json<AgentList>> {
    Ok(Json(sender.agents(agents::caller_session(&params), params.limit()).await?))
}

async fn current_agent(
    IdentifiedSender(sender): IdentifiedSender,
    params: QueryParams,
) -> Result<Json<AgentView>> {
    // The caller's own agent is the last to be cut from a list, so a limit of 1 is enough.
    agents::find_current(sender.agents(agents::caller_session(&params), 1).await?)
}

async fn show_agent(
    State(app): State<App>,
    IdentifiedSender(sender): IdentifiedSender,
    id: PathId,
) -> Result<Json<Value>> {
    let agent_and_view = sender.agent(agents::parse_id(id)?).await?;
    agents::agent_details(&app, agent_and_view, CallerRole::Agent).await
}

async fn remove_agent(
    IdentifiedSender(sender): IdentifiedSender,
    id: PathId,
) -> Result<Json<Value>> {
    sender.remove_agent(agents::parse_id(id)?).await?;
    Ok(Json(json!({"removed": true})))
}
