//! The OpenAPI document: the routes' annotations, and what holds for all of them.

use axum::Json;
use utoipa::openapi::path::Operation;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Info, OpenApi, Ref, ResponseBuilder};

/// This document.
#[utoipa::path(get, path = "/v1/openapi.json", responses((status = OK, description = "OpenAPI 3.1", body = Object)))]
pub async fn openapi() -> Json<OpenApi> {
    let mut document = super::api_router().into_openapi();
    document.info = Info::new("AgentNotify", agentnotify_model::VERSION);
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    document.security = Some(vec![SecurityRequirement::new("token", [""; 0])]);
    for path in document.paths.paths.values_mut() {
        let operations = [&mut path.get, &mut path.post, &mut path.patch, &mut path.delete];
        operations.into_iter().flatten().for_each(add_error_responses);
    }
    Json(document)
}

/// Any request can be refused before it reaches its route, and most can meet a full disk.
fn add_error_responses(operation: &mut Operation) {
    for (status, meaning) in [("4XX", "Refused"), ("500", "It failed; the log has the cause")] {
        let body = Content::new(Some(Ref::from_schema_name("ErrorBody")));
        let response =
            ResponseBuilder::new().description(meaning).content("application/json", body);
        operation.responses.responses.entry(status.to_owned()).or_insert(response.into());
    }
}
