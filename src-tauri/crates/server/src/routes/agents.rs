//! Serves the routes that register, list and remove agents, and the route to which hooks report.
//!
//! An agent is one session of a coding agent, such as one running Claude Code.
//!
//! The `caller` parameter identifies the session in which the CLI runs. A `CallerRole` is something
//! else: whether the request's token belongs to the agents or to the operator, who is the user.

use agentnotify_broker::{BrokerError, CallerRole};
use agentnotify_model::agent::{
    Agent, AgentId, AgentList, AgentView, Identity, Registration, RegistrationResult, RenameRequest,
};
use agentnotify_model::api::{ErrorBody, ErrorCode};
use agentnotify_model::hook::{Event, Receipt, Report, SessionUsageReport};
use agentnotify_workers::replies::hold_only_if_away;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde_json::{Value, json};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;
use super::schemas::{AgentDetails, OkResponse, RemovedResponse};
use crate::access::{ListenerKind, RequireOperator};
use crate::error::{ApiError, Result};
use crate::extract::{
    JsonBody, PathId, QueryParams, deserialize_body, parse_session, read_typed_body,
};

/// Returns the routes of this module.
pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(register, list))
        .routes(routes!(current))
        .routes(routes!(show, remove))
        .routes(routes!(rename))
        .routes(routes!(handle_report))
        .routes(routes!(handle_usage_report))
        .routes(routes!(run_housekeeping))
}

/// Register an agent. Registering the same agent again changes nothing.
#[utoipa::path(
    post,
    path = "/v1/agents",
    request_body = Registration,
    responses((status = OK, description = "The agent", body = RegistrationResult))
)]
async fn register(
    State(app): State<App>,
    Extension(role): Extension<CallerRole>,
    JsonBody(body): JsonBody,
) -> Result<Json<RegistrationResult>> {
    let registration: Registration = deserialize_body(body)?;
    registration.check()?;
    if let Some(url) = &registration.webhook_url {
        agentnotify_workers::wake_ups::parse_webhook_url(url)?;
    }
    Ok(Json(app.broker.register(registration, role).await?))
}

/// List agents, oldest first.
#[utoipa::path(
    get,
    path = "/v1/agents",
    operation_id = "list_agents",
    params(
        ("caller" = Option<String>, Query, description = "The calling session's identity, as JSON"),
        ("limit" = Option<u32>, Query, description = "Page size, 1 to 500; 100 when absent")
    ),
    responses((status = OK, description = "The agents", body = AgentList))
)]
async fn list(State(app): State<App>, params: QueryParams) -> Result<Json<AgentList>> {
    Ok(Json(app.broker.agents(caller_session(&params), params.limit()).await?))
}

/// Find the agent that the calling session is registered as.
#[utoipa::path(
    get,
    path = "/v1/agents/current",
    params(("caller" = String, Query, description = "The calling session's identity, as JSON")),
    responses(
        (status = OK, description = "The agent", body = AgentView),
        (
            status = CONFLICT,
            description = "No agent is registered for this session",
            body = ErrorBody
        )
    )
)]
async fn current(State(app): State<App>, params: QueryParams) -> Result<Json<AgentView>> {
    // The caller's own agent is the last to be cut from a list, so a limit of 1 is enough.
    find_current(app.broker.agents(caller_session(&params), 1).await?)
}

/// Returns the listed agent that is marked as the caller's own, or a conflict if none is.
pub fn find_current(list: AgentList) -> Result<Json<AgentView>> {
    const NOT_REGISTERED: &str =
        "no agent is registered for this session. Register one with: agentnotify agent register";
    let found = list.agents.into_iter().find(|agent| agent.is_current);
    found.map(Json).ok_or_else(|| ApiError::new(ErrorCode::Conflict, NOT_REGISTERED))
}

/// Read an agent, with its inbox, its subscriptions and the ways to wake it.
#[utoipa::path(
    get,
    path = "/v1/agents/{id}",
    params(("id" = String, Path)),
    responses(
        (status = OK, description = "The agent", body = AgentDetails),
        (status = NOT_FOUND, description = "Nothing has this id", body = ErrorBody)
    )
)]
async fn show(
    State(app): State<App>,
    Extension(role): Extension<CallerRole>,
    id: PathId,
) -> Result<Json<Value>> {
    let agent_and_view = app.broker.agent(parse_id(id)?).await?;
    agent_details(&app, agent_and_view, role).await
}

/// Builds the reply that [`AgentDetails`] describes. Only the operator sees a webhook's whole URL.
pub async fn agent_details(
    app: &App,
    (agent, view): (Agent, AgentView),
    role: CallerRole,
) -> Result<Json<Value>> {
    let (subscriptions, wake_state) =
        app.broker.subscriptions_and_wake_state(agent.id.clone()).await?;
    // The reply has a list here, which holds the one state or is empty if there is nothing to
    // report.
    let mut wake_states = Vec::new();
    if wake_state != Default::default() {
        wake_states.push(wake_state);
    }
    Ok(Json(json!({
        "agent": view,
        "inbox": agent.inbox(),
        "subscriptions": subscriptions,
        "activationTargets": agent.targets(role == CallerRole::Operator),
        "activationDispatchStates": wake_states,
        "itemCounts": view.item_counts,
    })))
}

/// Give an agent a name, which is then accepted in place of its id. Needs the operator.
#[utoipa::path(
    post,
    path = "/v1/agents/{id}/rename",
    operation_id = "rename_agent",
    params(("id" = String, Path)),
    request_body = RenameRequest,
    responses(
        (status = OK, description = "The agent", body = AgentView),
        (status = CONFLICT, description = "The name is taken, or it has ended", body = ErrorBody)
    )
)]
async fn rename(
    State(app): State<App>,
    _: RequireOperator,
    id: PathId,
    JsonBody(body): JsonBody,
) -> Result<Json<AgentView>> {
    let RenameRequest { name } = deserialize_body(body)?;
    Ok(Json(app.broker.rename_agent(parse_id(id)?, name).await?))
}

/// Delete expired agents and history now. The broker otherwise does this once an hour.
#[utoipa::path(
    post,
    path = "/v1/agents/gc",
    operation_id = "gc",
    responses((status = OK, description = "The clean-up has finished", body = OkResponse))
)]
async fn run_housekeeping(State(app): State<App>) -> Result<Json<Value>> {
    app.broker.run_housekeeping().await?;
    Ok(Json(json!({"ok": true})))
}

/// Delete an agent, and withdraw the questions that it waits on.
#[utoipa::path(
    delete,
    path = "/v1/agents/{id}",
    params(("id" = String, Path)),
    responses(
        (
            status = OK,
            description = "The agent was deleted",
            body = RemovedResponse,
            example = json!({"removed": true})
        ),
        (status = NOT_FOUND, description = "Nothing has this id", body = ErrorBody)
    )
)]
async fn remove(
    State(app): State<App>,
    Extension(role): Extension<CallerRole>,
    id: PathId,
) -> Result<Json<Value>> {
    app.broker.remove_agent(parse_id(id)?, role).await?;
    Ok(Json(json!({"removed": true})))
}

/// Receive a report from `agentnotify hook`, of up to 1 MiB. Only that command needs to know the
/// body's format.
#[utoipa::path(
    post,
    path = "/v1/hooks",
    operation_id = "report",
    request_body = Report,
    responses((status = OK, description = "What the broker did with the report", body = Receipt))
)]
async fn handle_report(
    State(app): State<App>,
    Extension(listener): Extension<ListenerKind>,
    body: Body,
) -> Result<Json<Receipt>> {
    let mut report: Report = read_typed_body(body, Report::MAX_BYTES).await?;
    report.location = report.location.and_then(|location| listener.sanitize_location(location));
    // A caller that has only the token could pose as any session, and must not get its reply.
    report.can_take_reply &= listener == ListenerKind::PrivateSocket;
    // Quota tracking adds the agent's settings folder, and those settings can name programs to
    // run. A caller that has only the token must therefore not be able to add a folder.
    if listener == ListenerKind::PrivateSocket && report.check().is_ok() {
        app.quota.record_hook_activity(&report);
    }
    // An agent may read the private repository that it has checked out, so a caller that has only
    // the token must not be able to name the checkout.
    let may_name_checkout = listener == ListenerKind::PrivateSocket
        && matches!(report.event, Event::Started | Event::Prompted);
    let cwd = report.project_info.cwd.clone();
    let mut receipt = app.broker.handle_report(report).await?;
    hold_only_if_away(&app.broker, &app.desktop, &mut receipt).await;
    if may_name_checkout && let Some(agent) = receipt.agent_id.clone() {
        app.following.record_checkout(agent, cwd).await?;
    }
    Ok(Json(receipt))
}

/// Receive a session's model, context and cost from `agentnotify hook claude statusline`, of up to
/// 16 KiB. Only that command needs to know the body's format.
#[utoipa::path(
    post,
    path = "/v1/hooks/usage",
    operation_id = "report_session_usage",
    request_body = SessionUsageReport,
    responses((status = NO_CONTENT, description = "The figures were recorded"))
)]
async fn handle_usage_report(State(app): State<App>, body: Body) -> Result<StatusCode> {
    let report = read_typed_body(body, SessionUsageReport::MAX_BYTES).await?;
    app.broker.handle_usage_report(report).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Reads the `caller` parameter, which names the session that the CLI runs in. Returns `None` if
/// the parameter is absent or invalid.
pub fn caller_session(params: &QueryParams) -> Option<Identity> {
    parse_session(&params.get("caller")?)
}

/// Parses an agent's id or name from the path. A malformed id is reported as not found.
pub fn parse_id(PathId(id): PathId) -> Result<AgentId> {
    Ok(id.parse().map_err(|_| BrokerError::NotFound("agent"))?)
}
