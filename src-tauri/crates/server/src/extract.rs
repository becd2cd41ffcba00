//! Reading requests leniently where that is safe, and within limits.

use std::convert::Infallible;
use std::str::FromStr;

use agentnotify_broker::Origin;
use agentnotify_model::SubmissionId;
use agentnotify_model::agent::{AgentId, Identity};
use agentnotify_model::api::ErrorCode;
use agentnotify_model::location::TerminalLocation;
use agentnotify_model::text::format_byte_size;
use axum::body::Body;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::request::Parts;
use http_body_util::BodyExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::access::ListenerKind;
use crate::drain::BODY_TIMEOUT;
use crate::error::{ApiError, Result};
use crate::routes::App;

/// A JSON body within `maxRequestBodyBytes`, whatever `Content-Type` says.
pub struct JsonBody(pub Value);

impl FromRequest<App> for JsonBody {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let limit = app.broker.config().max_request_body_bytes;
        parse_json(&read_body(request.into_body(), limit).await?).map(Self)
    }
}

pub fn deserialize_body<T: DeserializeOwned>(body: Value) -> Result<T> {
    serde_json::from_value(body).map_err(|error| ApiError::new(ErrorCode::Invalid, error))
}

pub fn parse_json(bytes: &[u8]) -> Result<Value> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    agentnotify_model::json::from_slice(bytes)
        .map_err(|_| ApiError::new(ErrorCode::Invalid, "invalid JSON body"))
}

pub async fn read_body(mut body: Body, limit: usize) -> Result<Vec<u8>> {
    let read = async {
        let mut bytes = Vec::new();
        while let Some(frame) = body.frame().await {
            let frame =
                frame.map_err(|_| ApiError::new(ErrorCode::Invalid, "the body was cut off"))?;
            let data = frame.into_data().unwrap_or_default();
            if bytes.len() + data.len() > limit {
                let reason = format!("the body must be at most {}", format_byte_size(limit as u64));
                return Err(ApiError::new(ErrorCode::TooLarge, reason));
            }
            bytes.extend_from_slice(&data);
        }
        Ok(bytes)
    };
    tokio::time::timeout(BODY_TIMEOUT, read)
        .await
        .map_err(|_| ApiError::new(ErrorCode::Timeout, "the body did not arrive within 10 s"))?
}

/// The `{id}` of a route. One that is not text is empty, and so is not found.
pub struct PathId(pub String);

impl<S: Send + Sync> FromRequestParts<S> for PathId {
    type Rejection = Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        state: &S,
    ) -> std::result::Result<Self, Infallible> {
        Ok(Self(
            Path::from_request_parts(parts, state).await.map(|Path(id)| id).unwrap_or_default(),
        ))
    }
}

/// The `Idempotency-Key` header.
pub struct IdempotencyKey(pub Option<SubmissionId>);

impl<S: Sync> FromRequestParts<S> for IdempotencyKey {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let key = parts.headers.get("idempotency-key").filter(|key| !key.is_empty());
        let parsed = key.map(|key| String::from_utf8_lossy(key.as_bytes()).parse()).transpose();
        parsed
            .map(Self)
            .map_err(|why| ApiError::new(ErrorCode::Invalid, format!("Idempotency-Key: {why}")))
    }
}

pub fn sanitized_origin(body: &Value, door: ListenerKind) -> Origin {
    let origin = claimed_origin(body);
    Origin { location: origin.location.and_then(|seat| door.sanitize_location(seat)), ..origin }
}

pub fn claimed_origin(body: &Value) -> Origin {
    let seat = body["seat"].as_object().and_then(|seat| TerminalLocation::deserialize(seat).ok());
    let seat = seat.filter(|seat| seat.check().is_ok());
    Origin { session: parse_session(&body["caller"]), location: seat, remote: None }
}

/// The session that the CLI says it runs in. One that cannot be read is absent.
pub fn parse_session(caller: &Value) -> Option<Identity> {
    Identity::deserialize(caller.as_object()?).ok().filter(|session| session.check().is_ok())
}

/// The query string. Names ignore case, and a value that is blank or cannot be read is absent.
pub struct QueryParams(Vec<(String, String)>);

impl<S: Sync> FromRequestParts<S> for QueryParams {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> std::result::Result<Self, Infallible> {
        Ok(Self(Query::try_from_uri(&parts.uri).map(|Query(pairs)| pairs).unwrap_or_default()))
    }
}

impl QueryParams {
    pub fn get<T: FromStr>(&self, name: &str) -> Option<T> {
        let (_, value) = self.0.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(value.trim()).filter(|value| !value.is_empty())?.parse().ok()
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.get::<String>(name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Unlike another filter, one that names no agent must not widen a list.
    pub fn agent_id(&self) -> Result<Option<AgentId>> {
        Ok(self.get::<String>("agentId").map(|id| id.parse()).transpose()?)
    }

    pub fn limit(&self) -> usize {
        self.get::<i128>("limit").map_or(100, |limit| limit.clamp(1, 500) as usize)
    }
}
