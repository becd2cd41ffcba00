use std::sync::Arc;
use std::time::Duration;

use agentnotify_broker::{BrokerError, CallerRole};
use agentnotify_model::api::{ArcEventResult, ErrorBody};
use agentnotify_model::arc::ArcEvent;
use agentnotify_model::question::{Answer, QuestionDraft, QuestionFilter, QuestionStatus};
use agentnotify_model::{Question, QuestionId};
use agentnotify_workers::retry::retry_until_saved;
use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};

use super::App;
use crate::access::ListenerKind;
use crate::error::Result;
use crate::extract::{IdempotencyKey, JsonBody, PathId, QueryParams, sanitized_origin};
use crate::page::Page;
use crate::remote_senders::Carrier;

/// Open a question, or find the pending one with the same key and text.
#[utoipa::path(post, path = "/v1/interactions/request", request_body = QuestionDraft,
    params(("Idempotency-Key" = Option<String>, Header, description = "Makes a repeat harmless")),
    responses(
        (status = CREATED, description = "A new question", body = Question),
        (status = OK, description = "The pending one", body = Question)))]
pub async fn request(
    State(app): State<App>,
    Extension(door): Extension<ListenerKind>,
    IdempotencyKey(submission): IdempotencyKey,
    JsonBody(body): JsonBody,
) -> Result<(StatusCode, Json<Question>)> {
    let (question, is_new) = app
        .broker
        .ask(QuestionDraft::from_json(&body)?, submission, sanitized_origin(&body, door))
        .await?;
    // A repeated Idempotency-Key could name what a hook made.
    Ok((created_or_ok(is_new), Json(question.for_agents())))
}

/// List questions, newest first.
#[utoipa::path(get, path = "/v1/interactions", operation_id = "list_interactions",
    params(
        ("pending" = Option<bool>, Query, description = "Overrides `status`"),
        ("status" = Option<QuestionStatus>, Query),
        ("agent" = Option<String>, Query),
        ("project" = Option<String>, Query),
        ("session" = Option<String>, Query),
        ("idPrefix" = Option<String>, Query, description = "Of its own id or its notification's"),
        ("limit" = Option<u32>, Query, description = "1 to 500; 100 when absent")),
    responses((status = OK, description = "The matches", body = Vec<Question>)))]
pub async fn list(
    State(app): State<App>,
    Extension(caller): Extension<CallerRole>,
    params: QueryParams,
) -> Result<Page<Question>> {
    let filter = QuestionFilter {
        status: params
            .is_true("pending")
            .then_some(QuestionStatus::Pending)
            .or(params.get("status")),
        agent: params.get("agent"),
        project: params.get("project"),
        session: params.get("session"),
        id_prefix: params.get::<String>("idPrefix").map(|prefix| prefix.to_ascii_lowercase()),
        limit: params.limit() + 1,
    };
    let questions = app.broker.questions(filter).await?;
    let questions =
        questions.into_iter().map(|question| redact_for_role(question, caller)).collect();
    Ok(Page::new(questions, &params))
}

/// Read one question.
#[utoipa::path(get, path = "/v1/interactions/{id}", operation_id = "get_interaction", params(("id" = String, Path)),
    responses(
        (status = OK, description = "The question", body = Question),
        (status = NOT_FOUND, description = "No such id", body = ErrorBody)))]
pub async fn get(
    State(app): State<App>,
    Extension(caller): Extension<CallerRole>,
    id: PathId,
) -> Result<Json<Question>> {
    Ok(Json(redact_for_role(app.broker.question(parse_id(id)?).await?, caller)))
}

/// Wait until a question is settled.
#[utoipa::path(get, path = "/v1/interactions/{id}/wait",
    params(
        ("id" = String, Path),
        ("timeout" = Option<u32>, Query, description = "Seconds, 1 to 300, or to 3600 with `hold`; 60 when absent"),
        ("hold" = Option<bool>, Query, description = "Withdraw the question if this connection closes first")),
    responses(
        (status = OK, description = "Settled, or still pending after the timeout", body = Question),
        (status = NOT_FOUND, description = "No such id", body = ErrorBody)))]
pub async fn wait(
    State(app): State<App>,
    Extension(caller): Extension<CallerRole>,
    id: PathId,
    params: QueryParams,
) -> Result<Json<Question>> {
    Ok(Json(redact_for_role(
        wait_until_settled(&app, parse_id(id)?, &params, Carrier::None).await?,
        caller,
    )))
}

/// Waits for a question to be settled, for a request that came through this carrier.
pub async fn wait_until_settled(
    app: &App,
    id: QuestionId,
    params: &QueryParams,
    carrier: Carrier,
) -> Result<Question> {
    let holds = params.is_true("hold");
    let seconds = params
        .get::<i128>("timeout")
        .map_or(60, |seconds| seconds.clamp(1, if holds { 3600 } else { 300 }));
    // Declared first, so that it is dropped after the waiter has left.
    let mut hang_up = WithdrawOnDrop(holds.then(|| (Arc::clone(app), id, carrier)));
    let mut waiter = app.broker.register_waiter(id, holds);
    let outcome = async {
        let question = app.broker.question(id).await?;
        if !question.is_pending() {
            if holds {
                app.broker.mark_answer_collected(&question).await?;
            }
            return Ok(question);
        }
        let settled =
            tokio::time::timeout(Duration::from_secs(seconds as u64), waiter.wait_until_settled());
        match app.stopping.run_until_cancelled(settled).await {
            Some(Ok(Some(question))) => Ok(Question::clone(&question)),
            _ => app.broker.question(id).await,
        }
    };
    let question = outcome.await;
    hang_up.0 = None;
    Ok(question?)
}

/// Withdraws a question when it is dropped, as a handler is when its client hangs up.
struct WithdrawOnDrop(Option<(App, QuestionId, Carrier)>);

impl Drop for WithdrawOnDrop {
    fn drop(&mut self) {
        /// Time for a link or an SSH session to come back, and the holder with it.
        const RECONNECT_TIMEOUT: Duration = Duration::from_secs(8);

        let Some((app, id, carrier)) =
            self.0.take().filter(|(app, ..)| !app.stopping.is_cancelled())
        else {
            return;
        };
        let (broker, stopping) = (app.broker.clone(), app.stopping.clone());
        tokio::spawn(stopping.run_until_cancelled_owned(async move {
            let outcome = if carrier.has_ended().await {
                tokio::time::sleep(RECONNECT_TIMEOUT).await;
                retry_until_saved(|| broker.handle_holder_link_loss(id)).await
            } else {
                retry_until_saved(|| broker.handle_holder_exit(id)).await
            };
            outcome.inspect_err(|error| tracing::warn!("could not withdraw a question: {error}"))
        }));
    }
}

/// Answer a question. One that a hook raised needs the operator.
#[utoipa::path(post, path = "/v1/interactions/{id}/respond", params(("id" = String, Path)), request_body = Answer,
    responses((status = OK, description = "Answered", body = Question)))]
pub async fn respond(
    State(app): State<App>,
    Extension(caller): Extension<CallerRole>,
    id: PathId,
    JsonBody(body): JsonBody,
) -> Result<Json<Question>> {
    let answer = Answer::from_json(&body)?;
    Ok(Json(app.broker.respond(parse_id(id)?, answer, caller).await?))
}

/// Withdraw a question.
#[utoipa::path(post, path = "/v1/interactions/{id}/cancel", params(("id" = String, Path),
    ("unlessHeld" = Option<bool>, Query, description = "Leave it to another caller that holds it")),
    responses(
        (status = OK, description = "Cancelled, or settled already", body = Question),
        (status = NOT_FOUND, description = "No such id", body = ErrorBody)))]
pub async fn cancel(
    State(app): State<App>,
    Extension(caller): Extension<CallerRole>,
    id: PathId,
    params: QueryParams,
) -> Result<Json<Question>> {
    Ok(Json(redact_for_role(
        app.broker.cancel_question(parse_id(id)?, params.is_true("unlessHeld")).await?,
        caller,
    )))
}

/// Take an ARC 0.2 event.
#[utoipa::path(post, path = "/v1/events",
    request_body(content = Object, example = json!({
        "arc_version": "0.2", "event_id": "e1", "event_type": "request.created",
        "occurred_at": "2026-05-26T12:00:00Z", "sender": {"id": "deploy-bot"},
        "request": {"key": "release", "kind": "completion", "message": "2.4 is live"}})),
    responses(
        (status = CREATED, description = "It made a notification", body = ArcEventResult),
        (status = OK, description = "It concerned an earlier one", body = ArcEventResult)))]
pub async fn event(
    State(app): State<App>,
    JsonBody(body): JsonBody,
) -> Result<(StatusCode, Json<ArcEventResult>)> {
    let (result, is_new) =
        app.broker.apply_arc_event(ArcEvent::from_json(&body, app.broker.now())?).await?;
    Ok((created_or_ok(is_new), Json(result)))
}

pub fn redact_for_role(question: Question, caller: CallerRole) -> Question {
    if caller == CallerRole::Operator { question } else { question.for_agents() }
}

pub fn parse_id(PathId(id): PathId) -> Result<QuestionId> {
    Ok(id.parse().map_err(|_| BrokerError::NotFound("interaction"))?)
}

pub fn created_or_ok(is_new: bool) -> StatusCode {
    if is_new { StatusCode::CREATED } else { StatusCode::OK }
}
