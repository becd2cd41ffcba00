//! Turns errors into HTTP replies.

use agentnotify_broker::BrokerError;
use agentnotify_model::ValidationError;
use agentnotify_model::api::{ErrorBody, ErrorCode};
use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

/// An error reply: the JSON body `{"error", "code"}`, sent with the status that belongs to the
/// code.
#[derive(Debug)]
pub struct ApiError(pub ErrorBody);

/// The result of a handler or an extractor.
pub type Result<T> = std::result::Result<T, ApiError>;

impl ApiError {
    /// Creates an error whose `reason` is shown to the caller.
    pub fn new(code: ErrorCode, reason: impl ToString) -> Self {
        Self(ErrorBody { error: reason.to_string(), code })
    }
}

impl From<ValidationError> for ApiError {
    fn from(reason: ValidationError) -> Self {
        Self::new(ErrorCode::Invalid, reason)
    }
}

impl From<BrokerError> for ApiError {
    fn from(error: BrokerError) -> Self {
        if error.code() == ErrorCode::Internal {
            tracing::error!("{error}");
        }
        Self::new(error.code(), error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let code = self.0.code;
        let status =
            StatusCode::from_u16(code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, Json(self.0)).into_response();
        let extra_header = match code {
            ErrorCode::RateLimited => Some((header::RETRY_AFTER, "1")),
            ErrorCode::Unauthorized => Some((header::WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        if let Some((name, value)) = extra_header {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        response
    }
}
