//! What the providers' HTTP APIs have in common.

use std::str::FromStr;
use std::time::Duration;

use agentnotify_model::follow::{Object, PollError};
use agentnotify_model::secret::Secret;
use agentnotify_model::text::{one_line, shorten};
use agentnotify_model::{HOUR, Timestamp, ValidationError};
use agentnotify_net::{AddressPolicy, NetError, Reply, Request, Url, parse_url};
use http::Method;
use serde_json::Value;

const MAX_REPLY_BYTES: usize = 16 << 20;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_BASE_URL_CHARS: usize = 2048;

/// Where a host's requests go.
#[derive(Debug, Clone)]
pub struct BaseUrl {
    base: Url,
    pub reach: AddressPolicy,
}

impl BaseUrl {
    pub const SETTING: &str = "baseUrl";

    /// Only the operator can set `baseUrl`, so it may be private.
    pub fn from_config(config: &Object, default: &str) -> Result<Self, ValidationError> {
        let (text, reach) = match config.get(Self::SETTING).and_then(Value::as_str) {
            Some(text) => (text, AddressPolicy::AllowPrivate),
            None => (default, AddressPolicy::PublicOnly),
        };
        let base = parse_url(Self::SETTING, text, reach)?;
        if base.query().is_some() || text.len() > MAX_BASE_URL_CHARS {
            return Err(ValidationError::new(format!(
                "baseUrl must have no ?query, and at most {MAX_BASE_URL_CHARS} characters"
            )));
        }
        Ok(Self { base, reach })
    }

    pub fn url(&self, path: &str, query: &[(&str, &str)]) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}{path}", self.base.path().trim_end_matches('/')));
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    /// Whether the host's token may go there.
    pub fn shares_origin(&self, url: &Url) -> bool {
        url.origin() == self.base.origin()
    }
}

pub fn get_request(url: Url) -> Request {
    Request {
        timeout: REQUEST_TIMEOUT,
        max_reply_bytes: MAX_REPLY_BYTES,
        ..Request::new(Method::GET, url)
    }
}

pub fn authorize(request: Request, token: &Secret) -> Result<Request, ProviderError> {
    let broken =
        |_| ProviderError::permanent("the host's token is not one line of text; store it again");
    request.bearer_auth(token.expose().trim()).map_err(broken)
}

pub fn header<T: FromStr>(reply: &Reply, name: &str) -> Option<T> {
    reply.headers.get(name)?.to_str().ok()?.trim().parse().ok()
}

/// How long a refusal asks us to wait. The limit's headers start with `prefix`.
pub fn rate_limit_delay(reply: &Reply, prefix: &str, now: Timestamp) -> Option<Duration> {
    reply.retry_after(now).or_else(|| {
        header::<u64>(reply, &format!("{prefix}-remaining")).filter(|left| *left == 0)?;
        let reset = Duration::from_secs(header(reply, &format!("{prefix}-reset"))?);
        Some((Timestamp::from_micros(0) + reset).since(now))
    })
}

/// `2026-05-26T16:50:01Z`, the only form that both providers take.
pub fn format_time(time: Timestamp) -> String {
    format!("{:.19}Z", time.to_string())
}

/// A provider's own words, fit for a problem.
pub fn sanitize_message(words: &str, token: Option<&Secret>) -> String {
    let words = token.map_or(words.into(), |token| words.replace(token.expose().trim(), "…"));
    shorten(&one_line(&words), 200).into_owned()
}

/// Why a request, and so a poll, failed.
#[derive(Debug, Clone)]
pub struct ProviderError {
    pub cause: PollError,
    /// The provider wants no request from this host for so long.
    pub retry_after: Option<Duration>,
}

impl ProviderError {
    pub fn transient(problem: impl Into<String>) -> Self {
        PollError { problem: problem.into(), is_permanent: false }.into()
    }

    pub fn permanent(problem: impl Into<String>) -> Self {
        PollError { problem: problem.into(), is_permanent: true }.into()
    }

    /// No limit's window is longer than an hour, so a longer wait is a wrong clock.
    pub fn rate_limited(problem: impl Into<String>, wait: Duration) -> Self {
        Self { retry_after: Some(wait.min(HOUR)), ..Self::transient(problem) }
    }

    pub fn from_network(provider: &str, error: NetError) -> Self {
        match error {
            NetError::ReservedAddress | NetError::Unencrypted => Self::permanent(format!(
                "could not ask {provider}: {error}; check the host's baseUrl"
            )),
            _ => Self::transient(format!("could not ask {provider}: {error}")),
        }
    }
}

impl From<PollError> for ProviderError {
    fn from(trouble: PollError) -> Self {
        Self { cause: trouble, retry_after: None }
    }
}

impl From<ValidationError> for ProviderError {
    fn from(invalid: ValidationError) -> Self {
        Self::permanent(invalid.to_string())
    }
}
