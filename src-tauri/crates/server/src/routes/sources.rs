//! Hosts and their streams.

use agentnotify_broker::Requester;
use agentnotify_model::follow::{
    AppendSummary, EventDraft, Host, HostDraft, HostSchema, Stream, StreamDraft,
};
use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;
use crate::access::ExtractRequester;
use crate::error::Result;
use crate::extract::{JsonBody, PathId, QueryParams, deserialize_body};
use crate::page::Page;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(add_host, list_hosts))
        .routes(routes!(show_host, remove_host))
        .routes(routes!(host_schema))
        .routes(routes!(add_source, list_sources))
        .routes(routes!(show_source, update_source, remove_source))
        .routes(routes!(source_schema))
        .routes(routes!(poll_source))
        .routes(routes!(pause_source))
        .routes(routes!(resume_source))
        .routes(routes!(append_event))
}

/// Add a host, or change the one with this type and key.
#[utoipa::path(post, path = "/v1/hosts", operation_id = "add_host", request_body = HostDraft,
    responses((status = OK, description = "Done", body = Host)))]
pub async fn add_host(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    JsonBody(body): JsonBody,
) -> Result<Json<Host>> {
    // serde's own error could quote the token.
    let draft = deserialize_body(body).map_err(|_| {
        agentnotify_model::ValidationError::new(
            "a host needs hostType and hostKey; config and secrets are objects",
        )
    })?;
    Ok(Json(app.following.add_host(asker, draft).await?))
}

/// List hosts, oldest first.
#[utoipa::path(get, path = "/v1/hosts", operation_id = "list_hosts",
    params(("limit" = Option<u32>, Query, description = "1 to 500; 100 when absent")),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn list_hosts(State(app): State<App>, params: QueryParams) -> Result<Json<Value>> {
    Ok(Page::new(app.broker.hosts().await?, &params).into_object("hosts"))
}

/// Read a host.
#[utoipa::path(get, path = "/v1/hosts/{id}", operation_id = "show_host",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Host)))]
pub async fn show_host(State(app): State<App>, PathId(id): PathId) -> Result<Json<Host>> {
    Ok(Json(app.broker.host(id).await?))
}

/// Remove a host that has no sources, and its token. Needs the operator.
#[utoipa::path(delete, path = "/v1/hosts/{id}", operation_id = "remove_host",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn remove_host(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
) -> Result<Json<Value>> {
    app.broker.remove_host(asker, id).await?;
    Ok(Json(json!({"removed": true})))
}

/// Describe a host's module. A provider's name will do for the id.
#[utoipa::path(get, path = "/v1/hosts/{id}/schema", operation_id = "host_schema",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = HostSchema)))]
pub async fn host_schema(State(app): State<App>, PathId(id): PathId) -> Result<Json<Value>> {
    let catalog = app.following.catalog;
    let module = match catalog.module(&id) {
        Ok(module) => module,
        Err(_) => catalog.module(&app.broker.host(id).await?.host_type)?,
    };
    let mut schema = json!(module.schema());
    schema["followSchema"] = json!({"templates": schema["templates"]});
    Ok(Json(schema))
}

/// Add a stream, or find the one with this host, kind and key.
#[utoipa::path(post, path = "/v1/sources", operation_id = "add_source", request_body = StreamDraft,
    responses((status = OK, description = "Done", body = Stream)))]
pub async fn add_source(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    JsonBody(body): JsonBody,
) -> Result<Json<Stream>> {
    Ok(Json(redact_stream(
        app.following.add_stream(asker.clone(), deserialize_body(body)?).await?,
        &asker,
    )))
}

/// List streams, oldest first.
#[utoipa::path(get, path = "/v1/sources", operation_id = "list_sources",
    params(("limit" = Option<u32>, Query, description = "1 to 500; 100 when absent")),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn list_sources(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    params: QueryParams,
) -> Result<Json<Value>> {
    let streams =
        app.broker.streams().await?.into_iter().map(|stream| redact_stream(stream, &asker));
    Ok(Page::new(Vec::from_iter(streams), &params).into_object("sources"))
}

/// Read a stream.
#[utoipa::path(get, path = "/v1/sources/{id}", operation_id = "show_source",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Stream)))]
pub async fn show_source(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
) -> Result<Json<Stream>> {
    Ok(Json(redact_stream(app.broker.stream(id).await?, &asker)))
}

/// Change a stream's settings, from `config`. A null removes one.
#[utoipa::path(patch, path = "/v1/sources/{id}", operation_id = "update_source",
    request_body(content = Object, example = json!({"config": {}})),
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Stream)))]
pub async fn update_source(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
    JsonBody(body): JsonBody,
) -> Result<Json<Stream>> {
    let changes = body["config"].as_object().cloned();
    let changes = changes
        .ok_or_else(|| agentnotify_model::ValidationError::new("config must be a JSON object"))?;
    Ok(Json(redact_stream(app.following.configure_stream(&asker, id, changes).await?, &asker)))
}

/// Remove a stream and its events.
#[utoipa::path(delete, path = "/v1/sources/{id}", operation_id = "remove_source",
    params(("id" = String, Path), ("withSubscriptions" = Option<bool>, Query)),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn remove_source(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
    params: QueryParams,
) -> Result<Json<Value>> {
    app.broker.remove_stream(asker, id, params.is_true("withSubscriptions")).await?;
    Ok(Json(json!({"removed": true})))
}

/// Describe a stream's settings and events.
#[utoipa::path(get, path = "/v1/sources/{id}/schema", operation_id = "source_schema",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Object)))]
pub async fn source_schema(State(app): State<App>, PathId(id): PathId) -> Result<Json<Value>> {
    let stream = app.broker.stream(id).await?;
    let HostSchema { streams, templates, .. } = app.following.host_schema_for(&stream).await?;
    let mut schema = json!(streams.iter().find(|schema| schema.stream_kind == stream.stream_kind));
    schema["followSchema"] = json!({"templates": templates});
    Ok(Json(schema))
}

/// Poll a stream now, and wait for that.
#[utoipa::path(post, path = "/v1/sources/{id}/poll", operation_id = "poll_source",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = AppendSummary)))]
pub async fn poll_source(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
) -> Result<Json<AppendSummary>> {
    Ok(Json(app.following.poll(&asker, id).await?))
}

/// Pause a stream. It keeps its place.
#[utoipa::path(post, path = "/v1/sources/{id}/pause", operation_id = "pause_source",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Stream)))]
pub async fn pause_source(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
) -> Result<Json<Stream>> {
    Ok(Json(redact_stream(app.broker.set_stream_paused(id, true).await?, &asker)))
}

/// Resume a stream.
#[utoipa::path(post, path = "/v1/sources/{id}/resume", operation_id = "resume_source",
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = Stream)))]
pub async fn resume_source(
    State(app): State<App>,
    ExtractRequester(asker): ExtractRequester,
    PathId(id): PathId,
) -> Result<Json<Stream>> {
    Ok(Json(redact_stream(app.following.resume_stream(&asker, id).await?, &asker)))
}

/// Append an event to a local stream.
#[utoipa::path(post, path = "/v1/sources/{id}/events", operation_id = "append_event", request_body = EventDraft,
    params(("id" = String, Path)),
    responses((status = OK, description = "Done", body = AppendSummary)))]
pub async fn append_event(
    State(app): State<App>,
    PathId(id): PathId,
    JsonBody(body): JsonBody,
) -> Result<Json<AppendSummary>> {
    let event = deserialize_body::<EventDraft>(body)?.into_event(app.broker.now())?;
    Ok(Json(app.broker.append_event(id, event).await?))
}

/// Returns a stream as this asker may see it.
pub fn redact_stream(stream: Stream, asker: &Requester) -> Stream {
    if asker.is_operator() { stream } else { stream.redacted_for_agents() }
}
