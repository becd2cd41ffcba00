//! What remote senders are served. The paths are those of `/v1`, so the CLI need not tell them apart.

use std::sync::Arc;

use agentnotify_broker::{BrokerError, CallerRole};
use agentnotify_client::Queue;
use agentnotify_model::agent::{AgentList, AgentView, RegistrationResult, Snapshot};
use agentnotify_model::api::{ErrorCode, ReplayReport, StatusChange};
use agentnotify_model::hook::{Receipt, Report};
use agentnotify_model::question::QuestionDraft;
use agentnotify_model::remote::RemoteId;
use agentnotify_model::{Draft, Notification, Question, Record, Source, ValidationError};
use agentnotify_platform::random;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Extension, Json, Router, middleware};
use serde_json::{Value, json};

use super::{App, agents, notifications, questions, status};
use crate::error::{ApiError, Result};
use crate::extract::{
    IdempotencyKey, JsonBody, PathId, QueryParams, claimed_origin, deserialize_body, parse_json,
    read_body,
};
use crate::remote_senders::{self, Carrier, IdentifiedSender};

/// So many records of a replay count as one request.
const RECORDS_PER_REQUEST: usize = 5;

/// Each kind of gate has what the one before it has.
pub struct Routers {
    pub port: Router,
    #[cfg_attr(windows, expect(dead_code, reason = "Windows has no inbox socket"))]
    pub socket: Router,
    pub link: Router,
}

pub fn routers(app: &App) -> Routers {
    let records = Router::new()
        .route("/health", get(status::liveness))
        .route("/inbox", post(submit_record))
        .route("/v1/replay", post(replay));
    let sending = (records.clone())
        .route("/v1/hooks", post(handle_report))
        .route("/v1/snapshots", post(handle_snapshots))
        .route("/v1/notifications", post(notify).get(find_notification))
        .route("/v1/notifications/{id}", get(get_notification).patch(change_status))
        .route("/v1/interactions/request", post(ask))
        .route("/v1/interactions/{id}", get(get_question))
        .route("/v1/interactions/{id}/wait", get(wait_for_question))
        .route("/v1/interactions/{id}/cancel", post(cancel_question));
    let with_agents = (sending.clone())
        .route("/v1/quota/readings", post(super::quota::take_reading))
        .route("/v1/agents", post(register_agent).get(list_agents))
        .route("/v1/agents/current", get(current_agent))
        .route("/v1/agents/{id}", get(show_agent).delete(remove_agent))
        .merge(super::inboxes::routes())
        .merge(super::follow::routes());
    let finish = |routes: Router<App>, limit: &'static str| {
        routes
            .fallback(async move || ApiError::new(ErrorCode::Forbidden, limit))
            .method_not_allowed_fallback(super::method_not_allowed)
            .layer(middleware::from_fn_with_state(Arc::clone(app), remote_senders::guard))
            .with_state(Arc::clone(app))
    };
    Routers {
        port: finish(records, "the inbox port carries only records; the rest takes a link"),
        socket: finish(
            sending,
            "a remote sender can only notify, ask, and wait for or withdraw its own",
        ),
        link: finish(
            with_agents,
            "a linked machine can only notify, ask, and manage what is its own",
        ),
    }
}

async fn submit_record(
    State(app): State<App>,
    Extension(remote): Extension<RemoteId>,
    JsonBody(body): JsonBody,
) -> Result<Json<Value>> {
    let (record, source) = Record::from_post_body(body, app.broker.now(), random::bytes())?;
    let remote =
        if remote.is_anonymous() { RemoteId::anonymous(record.host.as_deref()) } else { remote };
    let id = record.id.clone();
    let source = if source == Some(Source::Fallback) { Source::Fallback } else { Source::Remote };
    app.broker.remote_sender(remote).submit_record(record, source).await?;
    Ok(Json(json!({"ok": true, "id": id})))
}

async fn replay(
    State(app): State<App>,
    IdentifiedSender(visitor): IdentifiedSender,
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
    remote_senders::check_rate_limit(
        &app,
        visitor.remote(),
        (records.len() / RECORDS_PER_REQUEST) as u32,
    )?;
    Ok(Json(visitor.replay(records, params.get("now")).await?))
}

async fn handle_report(
    State(app): State<App>,
    IdentifiedSender(visitor): IdentifiedSender,
    carrier: Carrier,
    body: Body,
) -> Result<Json<Receipt>> {
    let report = deserialize_body(parse_json(&read_body(body, Report::MAX_BYTES).await?)?)?;
    let receipt = visitor.handle_report(report).await?;
    if !receipt.wants_catch_up {
        carrier.note_report(&app, visitor.remote());
    }
    Ok(Json(receipt))
}

async fn handle_snapshots(
    State(app): State<App>,
    IdentifiedSender(visitor): IdentifiedSender,
    carrier: Carrier,
    body: Body,
) -> Result<Json<Value>> {
    let snapshots = deserialize_body(parse_json(&read_body(body, Snapshot::MAX_BYTES).await?)?)?;
    visitor.handle_snapshots(snapshots).await?;
    carrier.note_report(&app, visitor.remote());
    Ok(Json(json!({"ok": true})))
}

async fn notify(
    State(app): State<App>,
    IdentifiedSender(visitor): IdentifiedSender,
    IdempotencyKey(submission): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<(StatusCode, Json<Arc<Notification>>)> {
    let draft = Draft::from_json(&body, app.broker.config().max_metadata_bytes)?;
    Ok((StatusCode::CREATED, Json(visitor.notify(draft, submission, claimed_origin(&body)).await?)))
}

/// Not a list: the one of its own that has a key, or whose id starts so.
async fn find_notification(
    IdentifiedSender(visitor): IdentifiedSender,
    params: QueryParams,
) -> Result<Json<Vec<Notification>>> {
    let found = match (params.get("key"), params.get("idPrefix")) {
        (Some(key), _) => visitor.notification_with_key(key).await?,
        (None, Some(prefix)) => visitor.notification(prefix).await.ok(),
        (None, None) => {
            return Err(BrokerError::Forbidden("a remote sender can list nothing").into());
        }
    };
    Ok(Json(found.into_iter().collect()))
}

async fn get_notification(
    IdentifiedSender(visitor): IdentifiedSender,
    PathId(id): PathId,
) -> Result<Json<Notification>> {
    Ok(Json(visitor.notification(id).await?))
}

async fn change_status(
    IdentifiedSender(visitor): IdentifiedSender,
    PathId(id): PathId,
    JsonBody(body): JsonBody,
) -> Result<Json<Arc<Notification>>> {
    Ok(Json(visitor.set_status(id, StatusChange::from_json(&body)?.status).await?))
}

async fn ask(
    IdentifiedSender(visitor): IdentifiedSender,
    IdempotencyKey(submission): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<(StatusCode, Json<Question>)> {
    let (question, is_new) =
        visitor.ask(QuestionDraft::from_json(&body)?, submission, claimed_origin(&body)).await?;
    Ok((questions::created_or_ok(is_new), Json(question.for_agents())))
}

async fn get_question(
    IdentifiedSender(visitor): IdentifiedSender,
    id: PathId,
) -> Result<Json<Question>> {
    Ok(Json(visitor.question(questions::parse_id(id)?).await?))
}

async fn wait_for_question(
    State(app): State<App>,
    carrier: Carrier,
    IdentifiedSender(visitor): IdentifiedSender,
    id: PathId,
    params: QueryParams,
) -> Result<Json<Question>> {
    let id = visitor.question(questions::parse_id(id)?).await?.id;
    Ok(Json(questions::wait_until_settled(&app, id, &params, carrier).await?.for_agents()))
}

async fn cancel_question(
    IdentifiedSender(visitor): IdentifiedSender,
    id: PathId,
    params: QueryParams,
) -> Result<Json<Question>> {
    Ok(Json(visitor.cancel_question(questions::parse_id(id)?, params.is_true("unlessHeld")).await?))
}

async fn register_agent(
    IdentifiedSender(visitor): IdentifiedSender,
    JsonBody(body): JsonBody,
) -> Result<Json<RegistrationResult>> {
    Ok(Json(visitor.register(deserialize_body(body)?).await?))
}

async fn list_agents(
    IdentifiedSender(visitor): IdentifiedSender,
    params: QueryParams,
) -> Result<Json<AgentList>> {
    Ok(Json(visitor.agents(agents::caller_session(&params), params.limit()).await?))
}

async fn current_agent(
    IdentifiedSender(visitor): IdentifiedSender,
    params: QueryParams,
) -> Result<Json<AgentView>> {
    agents::find_current(visitor.agents(agents::caller_session(&params), 1).await?)
}

async fn show_agent(
    State(app): State<App>,
    IdentifiedSender(visitor): IdentifiedSender,
    id: PathId,
) -> Result<Json<Value>> {
    agents::agent_details(&app, visitor.agent(agents::parse_id(id)?).await?, CallerRole::Agent)
        .await
}

async fn remove_agent(
    IdentifiedSender(visitor): IdentifiedSender,
    id: PathId,
) -> Result<Json<Value>> {
    visitor.remove_agent(agents::parse_id(id)?).await?;
    Ok(Json(json!({"removed": true})))
}
