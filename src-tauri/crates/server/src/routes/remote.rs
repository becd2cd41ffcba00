//! What remote senders are served. The paths are those of `/v1`, so the CLI need not tell them apart.

use std::sync::Arc;

use agentnotify_broker::{BrokerError, Caller};
use agentnotify_client::Queue;
use agentnotify_model::agent::{AgentList, AgentView, Registered, Snapshot};
use agentnotify_model::api::{ErrorCode, ReplayReport, StatusChange};
use agentnotify_model::hook::{Receipt, Report};
use agentnotify_model::question::QuestionDraft;
use agentnotify_model::remote::Remote;
use agentnotify_model::{Draft, Invalid, Notification, Question, Record, Source};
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
    Id, IdempotencyKey, JsonBody, Params, claimed_origin, parse_json, read_body, typed,
};
use crate::visitors::{self, Carrier, Known};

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
        .route("/inbox", post(inbox))
        .route("/v1/replay", post(replay));
    let sending = (records.clone())
        .route("/v1/hooks", post(report))
        .route("/v1/snapshots", post(snapshots))
        .route("/v1/notifications", post(notify).get(look_up))
        .route("/v1/notifications/{id}", get(notification).patch(change_status))
        .route("/v1/interactions/request", post(ask))
        .route("/v1/interactions/{id}", get(question))
        .route("/v1/interactions/{id}/wait", get(wait))
        .route("/v1/interactions/{id}/cancel", post(cancel));
    let with_agents = (sending.clone())
        .route("/v1/quota/readings", post(super::quota::take_reading))
        .route("/v1/agents", post(register).get(list_agents))
        .route("/v1/agents/current", get(current_agent))
        .route("/v1/agents/{id}", get(show_agent).delete(remove_agent))
        .merge(super::inboxes::routes())
        .merge(super::follow::routes());
    let finish = |routes: Router<App>, limit: &'static str| {
        routes
            .fallback(async move || ApiError::new(ErrorCode::Forbidden, limit))
            .method_not_allowed_fallback(super::method_not_allowed)
            .layer(middleware::from_fn_with_state(Arc::clone(app), visitors::guard))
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

async fn inbox(
    State(app): State<App>,
    Extension(remote): Extension<Remote>,
    JsonBody(body): JsonBody,
) -> Result<Json<Value>> {
    let (record, source) = Record::posted(body, app.broker.now(), random::bytes())?;
    let remote =
        if remote.is_anonymous() { Remote::anonymous(record.host.as_deref()) } else { remote };
    let id = record.id.clone();
    let source = if source == Some(Source::Fallback) { Source::Fallback } else { Source::Remote };
    app.broker.visitor(remote).submit(record, source).await?;
    Ok(Json(json!({"ok": true, "id": id})))
}

async fn replay(
    State(app): State<App>,
    Known(visitor): Known,
    params: Params,
    body: Body,
) -> Result<Json<ReplayReport>> {
    let records = notifications::records(body).await?;
    if records.len() > Queue::MAX_BATCH_RECORDS {
        return Err(Invalid::new(format!(
            "a batch must be at most {} records",
            Queue::MAX_BATCH_RECORDS
        ))
        .into());
    }
    visitors::charge(&app, visitor.remote(), (records.len() / RECORDS_PER_REQUEST) as u32)?;
    Ok(Json(visitor.replay(records, params.get("now")).await?))
}

async fn report(
    State(app): State<App>,
    Known(visitor): Known,
    carrier: Carrier,
    body: Body,
) -> Result<Json<Receipt>> {
    let report = typed(parse_json(&read_body(body, Report::MAX_BYTES).await?)?)?;
    let receipt = visitor.take_report(report).await?;
    if !receipt.wants_catch_up {
        carrier.note_report(&app, visitor.remote());
    }
    Ok(Json(receipt))
}

async fn snapshots(
    State(app): State<App>,
    Known(visitor): Known,
    carrier: Carrier,
    body: Body,
) -> Result<Json<Value>> {
    let snapshots = typed(parse_json(&read_body(body, Snapshot::MAX_BYTES).await?)?)?;
    visitor.take_snapshots(snapshots).await?;
    carrier.note_report(&app, visitor.remote());
    Ok(Json(json!({"ok": true})))
}

async fn notify(
    State(app): State<App>,
    Known(visitor): Known,
    IdempotencyKey(submission): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<(StatusCode, Json<Arc<Notification>>)> {
    let draft = Draft::from_json(&body, app.broker.config().max_metadata_bytes)?;
    Ok((StatusCode::CREATED, Json(visitor.notify(draft, submission, claimed_origin(&body)).await?)))
}

/// Not a list: the one of its own that has a key, or whose id starts so.
async fn look_up(Known(visitor): Known, params: Params) -> Result<Json<Vec<Notification>>> {
    let found = match (params.get("key"), params.get("idPrefix")) {
        (Some(key), _) => visitor.with_key(key).await?,
        (None, Some(prefix)) => visitor.notification(prefix).await.ok(),
        (None, None) => {
            return Err(BrokerError::Forbidden("a remote sender can list nothing").into());
        }
    };
    Ok(Json(found.into_iter().collect()))
}

async fn notification(Known(visitor): Known, Id(id): Id) -> Result<Json<Notification>> {
    Ok(Json(visitor.notification(id).await?))
}

async fn change_status(
    Known(visitor): Known,
    Id(id): Id,
    JsonBody(body): JsonBody,
) -> Result<Json<Arc<Notification>>> {
    Ok(Json(visitor.set_status(id, StatusChange::from_json(&body)?.status).await?))
}

async fn ask(
    Known(visitor): Known,
    IdempotencyKey(submission): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<(StatusCode, Json<Question>)> {
    let (question, is_new) =
        visitor.ask(QuestionDraft::from_json(&body)?, submission, claimed_origin(&body)).await?;
    Ok((questions::created_or_ok(is_new), Json(question.for_agents())))
}

async fn question(Known(visitor): Known, id: Id) -> Result<Json<Question>> {
    Ok(Json(visitor.question(questions::parse(id)?).await?))
}

async fn wait(
    State(app): State<App>,
    carrier: Carrier,
    Known(visitor): Known,
    id: Id,
    params: Params,
) -> Result<Json<Question>> {
    let id = visitor.question(questions::parse(id)?).await?.id;
    Ok(Json(questions::settled(&app, id, &params, carrier).await?.for_agents()))
}

async fn cancel(Known(visitor): Known, id: Id, params: Params) -> Result<Json<Question>> {
    Ok(Json(visitor.cancel(questions::parse(id)?, params.is_true("unlessHeld")).await?))
}

async fn register(Known(visitor): Known, JsonBody(body): JsonBody) -> Result<Json<Registered>> {
    Ok(Json(visitor.register(typed(body)?).await?))
}

async fn list_agents(Known(visitor): Known, params: Params) -> Result<Json<AgentList>> {
    Ok(Json(visitor.agents(agents::session(&params), params.limit()).await?))
}

async fn current_agent(Known(visitor): Known, params: Params) -> Result<Json<AgentView>> {
    agents::the_current(visitor.agents(agents::session(&params), 1).await?)
}

async fn show_agent(State(app): State<App>, Known(visitor): Known, id: Id) -> Result<Json<Value>> {
    agents::in_full(&app, visitor.agent(agents::parse(id)?).await?, Caller::Agent).await
}

async fn remove_agent(Known(visitor): Known, id: Id) -> Result<Json<Value>> {
    visitor.remove_agent(agents::parse(id)?).await?;
    Ok(Json(json!({"removed": true})))
}
