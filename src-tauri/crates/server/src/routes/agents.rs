use agentnotify_broker::{BrokerError, CallerRole};
use agentnotify_model::agent::{
    Agent, AgentId, AgentList, AgentView, Identity, Registration, RegistrationResult,
};
use agentnotify_model::api::{ErrorBody, ErrorCode};
use agentnotify_model::hook::{Event, Receipt, Report};
use axum::body::Body;
use axum::extract::State;
use axum::{Extension, Json};
use serde_json::{Value, json};

use super::App;
use crate::access::ListenerKind;
use crate::error::{ApiError, Result};
use crate::extract::{
    JsonBody, PathId, QueryParams, deserialize_body, parse_json, parse_session, read_body,
};

/// Register an agent. Doing so again changes nothing.
#[utoipa::path(post, path = "/v1/agents", request_body = Registration,
    responses((status = OK, description = "The agent", body = RegistrationResult)))]
pub async fn register(
    State(app): State<App>,
    Extension(caller): Extension<CallerRole>,
    JsonBody(body): JsonBody,
) -> Result<Json<RegistrationResult>> {
    let registration: Registration = deserialize_body(body)?;
    registration.check()?;
    registration
        .webhook_url
        .as_deref()
        .map(agentnotify_workers::wake_ups::parse_webhook_url)
        .transpose()?;
    Ok(Json(app.broker.register(registration, caller).await?))
}

/// List agents, oldest first.
#[utoipa::path(get, path = "/v1/agents", operation_id = "list_agents",
    params(
        ("caller" = Option<String>, Query, description = "The calling session's identity, as JSON"),
        ("limit" = Option<u32>, Query, description = "1 to 500; 100 when absent")),
    responses((status = OK, description = "The agents", body = AgentList)))]
pub async fn list(State(app): State<App>, params: QueryParams) -> Result<Json<AgentList>> {
    Ok(Json(app.broker.agents(caller_session(&params), params.limit()).await?))
}

/// Find the agent that a session belongs to.
#[utoipa::path(get, path = "/v1/agents/current",
    params(("caller" = String, Query, description = "The calling session's identity, as JSON")),
    responses(
        (status = OK, description = "The agent", body = AgentView),
        (status = CONFLICT, description = "None is registered", body = ErrorBody)))]
pub async fn current(State(app): State<App>, params: QueryParams) -> Result<Json<AgentView>> {
    find_current(app.broker.agents(caller_session(&params), 1).await?)
}

pub fn find_current(list: AgentList) -> Result<Json<AgentView>> {
    const NOT_REGISTERED: &str =
        "no agent is registered for this session. Register one with: agentnotify agent register";
    let found = list.agents.into_iter().find(|agent| agent.is_current);
    found.map(Json).ok_or_else(|| ApiError::new(ErrorCode::Conflict, NOT_REGISTERED))
}

/// Read an agent, and all that it owns.
#[utoipa::path(get, path = "/v1/agents/{id}", params(("id" = String, Path)),
    responses(
        (status = OK, description = "The agent", body = Object),
        (status = NOT_FOUND, description = "No such id", body = ErrorBody)))]
pub async fn show(
    State(app): State<App>,
    Extension(caller): Extension<CallerRole>,
    id: PathId,
) -> Result<Json<Value>> {
    agent_details(&app, app.broker.agent(parse_id(id)?).await?, caller).await
}

pub async fn agent_details(
    app: &App,
    (agent, view): (Agent, AgentView),
    caller: CallerRole,
) -> Result<Json<Value>> {
    let (subscriptions, state) = app.broker.subscriptions_and_wake_state(agent.id.clone()).await?;
    Ok(Json(json!({
        "agent": view,
        "inbox": agent.inbox(),
        "subscriptions": subscriptions,
        "activationTargets": agent.targets(caller == CallerRole::Operator),
        "activationDispatchStates": Vec::from_iter(Some(state).filter(|state| *state != Default::default())),
        "itemCounts": view.item_counts,
    })))
}

/// Forget what is old now, instead of within the hour.
#[utoipa::path(post, path = "/v1/agents/gc", responses((status = OK, description = "Done", body = Object)))]
pub async fn gc(State(app): State<App>) -> Result<Json<Value>> {
    app.broker.run_housekeeping().await?;
    Ok(Json(json!({"ok": true})))
}

/// Delete an agent, and withdraw what it waits on.
#[utoipa::path(delete, path = "/v1/agents/{id}", params(("id" = String, Path)),
    responses(
        (status = OK, description = "It is gone", body = Object, example = json!({"removed": true})),
        (status = NOT_FOUND, description = "No such id", body = ErrorBody)))]
pub async fn remove(State(app): State<App>, id: PathId) -> Result<Json<Value>> {
    app.broker.remove_agent(parse_id(id)?).await?;
    Ok(Json(json!({"removed": true})))
}

/// Take a report from `agentnotify hook`, of up to 1 MiB.
#[utoipa::path(post, path = "/v1/hooks", request_body = Object,
    responses((status = OK, description = "What became of it", body = Receipt)))]
pub async fn report(
    State(app): State<App>,
    Extension(door): Extension<ListenerKind>,
    body: Body,
) -> Result<Json<Receipt>> {
    let mut report: Report =
        deserialize_body(parse_json(&read_body(body, Report::MAX_BYTES).await?)?)?;
    report.location = report.location.and_then(|seat| door.sanitize_location(seat));
    // A folder's settings can name programs, so a token alone must not add one.
    if door == ListenerKind::PrivateSocket && report.check().is_ok() {
        app.quota.record_hook_activity(&report);
    }
    // Its checkout gives an agent rights, so a token alone must not name one.
    let may_name_checkout = door == ListenerKind::PrivateSocket
        && matches!(report.event, Event::Started | Event::Prompted);
    let cwd = report.project_info.cwd.clone();
    let receipt = app.broker.handle_report(report).await?;
    if may_name_checkout && let Some(agent) = receipt.agent_id.clone() {
        app.following.record_checkout(agent, cwd).await?;
    }
    Ok(Json(receipt))
}

pub fn caller_session(params: &QueryParams) -> Option<Identity> {
    parse_session(&params.get("caller")?)
}

pub fn parse_id(PathId(id): PathId) -> Result<AgentId> {
    Ok(id.parse().map_err(|_| BrokerError::NotFound("agent"))?)
}
