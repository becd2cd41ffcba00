//! Calling X's API, and judging its refusals.

use agentnotify_model::MINUTE;
use agentnotify_model::secret::Secret;
use agentnotify_net::{LineStream, Request};
use serde_json::Value;
use tokio::sync::Mutex;

use super::DEFAULT_URL;
use crate::SourceContext;
use crate::event::JsonExt;
use crate::http::{self, BaseUrl, ProviderError};

const MAX_LINE_BYTES: usize = 1 << 20;

type Query<'a> = &'a [(&'a str, &'a str)];

pub struct Client<'a> {
    pub context: &'a dyn SourceContext,
    /// Held for each request, so that they go one at a time.
    request_lock: Mutex<()>,
}

#[derive(Debug, Clone)]
pub struct RequestError {
    /// None if there was no reply.
    pub status: Option<u16>,
    pub error: ProviderError,
}

impl<T: Into<ProviderError>> From<T> for RequestError {
    fn from(failure: T) -> Self {
        Self { status: None, error: failure.into() }
    }
}

impl<'a> Client<'a> {
    pub fn new(station: &'a dyn SourceContext) -> Self {
        Self { context: station, request_lock: Mutex::new(()) }
    }

    pub async fn get(&self, path: &str, query: Query<'_>) -> Result<Value, RequestError> {
        self.send(http::get_request(self.base_url()?.url(path, query))).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Result<Value, RequestError> {
        self.send(Request::json(self.base_url()?.url(path, &[]), body)).await
    }

    pub async fn open_stream(
        &self,
        path: &str,
        query: Query<'_>,
    ) -> Result<LineStream, RequestError> {
        let api = self.base_url()?;
        let request =
            Request { max_reply_bytes: MAX_LINE_BYTES, ..http::get_request(api.url(path, query)) };
        let request = http::authorize(request, &self.token().await?)?;
        let _turn = self.request_lock.lock().await;
        let lines = self.context.network().stream_lines(request, api.reach).await;
        match lines.map_err(|error| ProviderError::from_network("X", error))? {
            lines if lines.status == 200 => Ok(lines),
            LineStream { status, .. } => Err(error_for_status(status, "")),
        }
    }

    fn base_url(&self) -> Result<BaseUrl, ProviderError> {
        Ok(BaseUrl::from_config(&self.context.host().config, DEFAULT_URL)?)
    }

    async fn token(&self) -> Result<Secret, ProviderError> {
        self.context.token().await?.ok_or_else(|| {
            ProviderError::permanent(
                "X wants an app's bearer token; store one with `host add --secret token`",
            )
        })
    }

    async fn send(&self, request: Request) -> Result<Value, RequestError> {
        let (reach, token) = (self.base_url()?.reach, self.token().await?);
        let request = http::authorize(request, &token)?;
        let _turn = self.request_lock.lock().await;
        let reply = self.context.network().send(request, reach).await;
        let reply = reply.map_err(|error| ProviderError::from_network("X", error))?;
        let json = reply.json();
        if reply.is_success() {
            let unreadable = || ProviderError::transient("X's reply could not be read").into();
            return Some(json).filter(Value::is_object).ok_or_else(unreadable);
        }
        let words = json["errors"][0]["message"].as_str().unwrap_or(json["detail"].text());
        let mut refusal =
            error_for_status(reply.status, &http::sanitize_message(words, Some(&token)));
        if reply.status == 429 {
            let asked = http::rate_limit_delay(&reply, "x-rate-limit", self.context.now());
            refusal.error =
                ProviderError::rate_limited(refusal.error.cause.problem, asked.unwrap_or(MINUTE));
        }
        Err(refusal)
    }
}

fn error_for_status(status: u16, words: &str) -> RequestError {
    let words = if words.is_empty() { String::new() } else { format!(" ({words})") };
    let failure = match status {
        400 => {
            ProviderError::permanent(format!("X refused the query{words}; follow a corrected one"))
        }
        401 => ProviderError::permanent(
            "X refused the token, which may be revoked; store a valid one with `host add --secret \
             token`",
        ),
        402 | 403 => ProviderError::permanent(format!(
            "X denied access{words}; check the app's access and credits in X's developer console"
        )),
        429 => ProviderError::transient(format!(
            "X's limit on requests or connections is reached{words}"
        )),
        _ => ProviderError::transient(format!("X answered with status {status}")),
    };
    RequestError { status: Some(status), error: failure }
}
