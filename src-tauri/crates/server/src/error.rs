use agentnotify_broker::BrokerError;
use agentnotify_model::ValidationError;
use agentnotify_model::api::{ErrorBody, ErrorCode};
use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

/// A refusal, as `{"error", "code"}` with the code's status.
#[derive(Debug)]
pub struct ApiError(pub ErrorBody);

pub type Result<T> = std::result::Result<T, ApiError>;

impl ApiError {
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
        let extra = match code {
            ErrorCode::RateLimited => Some((header::RETRY_AFTER, "1")),
            ErrorCode::Unauthorized => Some((header::WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        response
            .headers_mut()
            .extend(extra.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
