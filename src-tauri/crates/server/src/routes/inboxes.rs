//! Agents' inboxes, the ways in which they are woken, and their timers.

use std::time::Duration;

use agentnotify_model::agent::ActivationTarget;
use agentnotify_model::api::Change;
use agentnotify_model::inbox::{
    AckRequest, AckResponse, Addressee, MessageRequest, MessageResponse, ReadRequest, ReadResponse,
};
use agentnotify_model::timer::{Timer, TimerDraft};
use agentnotify_workers::wake_ups::parse_webhook_url;
use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;
use super::agents::parse_id;
use crate::access::ExtractRequester;
use crate::error::Result;
use crate::extract::{IdempotencyKey, JsonBody, PathId, QueryParams, deserialize_body};
use crate::page::Page;

const MAX_WAIT: Duration = Duration::from_secs(300);

/// A linked machine has these too, for its own agents.
pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(read_inbox))
        .routes(routes!(ack_entries))
        .routes(routes!(send_message))
        .routes(routes!(list_targets, add_webhook, remove_targets))
        .routes(routes!(resume_targets))
        .routes(routes!(add_timer, list_timers))
        .routes(routes!(remove_timer))
        .routes(routes!(pause_timer))
        .routes(routes!(resume_timer))
}

/// Read an inbox, oldest first. This acks nothing.
#[utoipa::path(post, path = "/v1/agents/inbox/read", operation_id = "read_inbox", request_body = ReadRequest,
    responses((status = OK, description = "Done", body = ReadResponse)))]
pub async fn read_inbox(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    JsonBody(body): JsonBody,
) -> Result<Json<ReadResponse>> {
    let (reading, mut feed): (ReadRequest, _) = (deserialize_body(body)?, app.broker.subscribe());
    let first = app.broker.read_inbox(asker.clone(), reading.clone()).await?;
    if !first.entries.is_empty() || reading.wait_ms == 0 {
        return Ok(Json(first));
    }
    let (agent_id, patience) =
        (first.chosen.agent_id.clone(), Duration::from_millis(reading.wait_ms).min(MAX_WAIT));
    let addressee = Addressee { agent_id: agent_id.clone(), ..reading.addressee };
    let reading = ReadRequest { addressee, ..reading };
    let arrival = async {
        loop {
            match feed.next().await.change {
                Change::Inbox { agent_id: id } | Change::Agent { agent_id: id }
                    if Some(&id) == agent_id.as_ref() => {}
                Change::Reset => {}
                _ => continue,
            }
            match app.broker.read_inbox(asker.clone(), reading.clone()).await {
                Ok(read) if read.entries.is_empty() => {}
                outcome => return outcome,
            }
        }
    };
    match app.stopping.run_until_cancelled(tokio::time::timeout(patience, arrival)).await {
        Some(Ok(read)) => Ok(Json(ReadResponse { chosen: first.chosen, ..read? })),
        _ => Ok(Json(first)),
    }
}

/// Mark entries as dealt with.
#[utoipa::path(post, path = "/v1/agents/inbox/ack", operation_id = "ack_entries", request_body = AckRequest,
    responses((status = OK, description = "Done", body = AckResponse)))]
pub async fn ack_entries(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    JsonBody(body): JsonBody,
) -> Result<Json<AckResponse>> {
    Ok(Json(app.broker.ack_entries(asker, deserialize_body(body)?).await?))
}

/// Put a message in an agent's inbox.
#[utoipa::path(post, path = "/v1/agents/{id}/messages", operation_id = "send_message", request_body = MessageRequest,
    params(("id" = String, Path), ("Idempotency-Key" = Option<String>, Header, description = "Makes a repeat harmless")),
    responses((status = OK, description = "Done", body = MessageResponse)))]
pub async fn send_message(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    id: PathId,
    IdempotencyKey(key): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<Json<MessageResponse>> {
    Ok(Json(app.broker.send_message(asker, parse_id(id)?, deserialize_body(body)?, key).await?))
}

/// List the ways in which an agent is woken.
#[utoipa::path(get, path = "/v1/agents/{id}/targets", operation_id = "list_targets",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn list_targets(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    id: PathId,
) -> Result<Json<Value>> {
    let agent = app.broker.known_agent(asker.clone(), parse_id(id)?).await?;
    Ok(Json(json!({"targets": agent.targets(asker.is_operator())})))
}

/// Give an agent a webhook, from `url` and `mode`. Needs the operator.
#[utoipa::path(post, path = "/v1/agents/{id}/targets", operation_id = "add_webhook", request_body = Object,
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = ActivationTarget)))]
pub async fn add_webhook(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    id: PathId,
    JsonBody(body): JsonBody,
) -> Result<Json<Option<ActivationTarget>>> {
    let url = parse_webhook_url(body["url"].as_str().unwrap_or_default())?.into();
    let agent = app
        .broker
        .add_webhook(asker, parse_id(id)?, url, deserialize_body(body["mode"].clone())?)
        .await?;
    Ok(Json(agent.active_target()))
}

/// Remove one of an agent's targets, or all.
#[utoipa::path(delete, path = "/v1/agents/{id}/targets", operation_id = "remove_targets",
    params(("id" = String, Path), ("targetId" = Option<String>, Query)),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn remove_targets(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    id: PathId,
    params: QueryParams,
) -> Result<Json<Value>> {
    app.broker.remove_target(asker, parse_id(id)?, params.get("targetId")).await?;
    Ok(Json(json!({"removed": true})))
}

/// Try an agent's offline targets again. From the operator, this also ends a pause of its wake-ups.
#[utoipa::path(post, path = "/v1/agents/{id}/resume", operation_id = "resume_targets",
    params(("id" = String, Path), ("targetId" = Option<String>, Query)),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn resume_targets(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    id: PathId,
    params: QueryParams,
) -> Result<Json<Value>> {
    let agent =
        app.broker.resume_target(asker.clone(), parse_id(id)?, params.get("targetId")).await?;
    Ok(Json(json!({"agentId": agent.id, "targets": agent.targets(asker.is_operator())})))
}

/// Set a timer.
#[utoipa::path(post, path = "/v1/timers", operation_id = "add_timer", request_body = TimerDraft,
    params(("Idempotency-Key" = Option<String>, Header, description = "Makes a repeat harmless")),
    responses((status = OK, description = "Done", body = Timer)))]
pub async fn add_timer(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    IdempotencyKey(key): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<Json<Value>> {
    let (timer, chosen) = app.broker.add_timer(asker, deserialize_body(body)?, key).await?;
    Ok(Json(chosen.merged_with(&timer)))
}

/// List timers, oldest first.
#[utoipa::path(get, path = "/v1/timers", operation_id = "list_timers",
    params(("agentId" = Option<String>, Query), ("limit" = Option<u32>, Query, description = "1 to 500; 100 when absent")),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn list_timers(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    params: QueryParams,
) -> Result<Json<Value>> {
    let timers = app.broker.timers(asker, params.agent_id()?).await?;
    Ok(Page::new(timers, &params).into_object("timers"))
}

/// Remove a timer.
#[utoipa::path(delete, path = "/v1/timers/{id}", operation_id = "remove_timer",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn remove_timer(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
) -> Result<Json<Value>> {
    app.broker.remove_timer(asker, id).await?;
    Ok(Json(json!({"removed": true})))
}

/// Pause a timer.
#[utoipa::path(post, path = "/v1/timers/{id}/pause", operation_id = "pause_timer",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Timer)))]
pub async fn pause_timer(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
) -> Result<Json<Timer>> {
    Ok(Json(app.broker.set_timer_paused(asker, id, true).await?))
}

/// Resume a timer.
#[utoipa::path(post, path = "/v1/timers/{id}/resume", operation_id = "resume_timer",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Timer)))]
pub async fn resume_timer(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
) -> Result<Json<Timer>> {
    Ok(Json(app.broker.set_timer_paused(asker, id, false).await?))
}
