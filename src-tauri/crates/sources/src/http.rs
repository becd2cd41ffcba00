//! What the providers' HTTP APIs have in common.

use std::str::FromStr;
use std::time::Duration;

use agentnotify_model::follow::{Object, PollTrouble};
use agentnotify_model::secret::Secret;
use agentnotify_model::text::{one_line, shorten};
use agentnotify_model::{HOUR, Invalid, Timestamp};
use agentnotify_net::{NetError, Reach, Reply, Request, Url, parse_url};
use http::Method;
use serde_json::Value;

const MAX_REPLY_BYTES: usize = 16 << 20;
const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_BASE_URL_CHARS: usize = 2048;

/// Where a host's requests go.
#[derive(Debug, Clone)]
pub struct Api {
    base: Url,
    pub reach: Reach,
}

impl Api {
    pub const SETTING: &str = "baseUrl";

    /// Only the operator can set `baseUrl`, so it may be private.
    pub fn of(config: &Object, default: &str) -> Result<Self, Invalid> {
        let (text, reach) = match config.get(Self::SETTING).and_then(Value::as_str) {
            Some(text) => (text, Reach::AlsoPrivate),
            None => (default, Reach::Public),
        };
        let base = parse_url(Self::SETTING, text, reach)?;
        if base.query().is_some() || text.len() > MAX_BASE_URL_CHARS {
            return Err(Invalid::new(format!(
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

pub fn get(url: Url) -> Request {
    Request { timeout: TIMEOUT, max_reply_bytes: MAX_REPLY_BYTES, ..Request::new(Method::GET, url) }
}

pub fn authorize(request: Request, token: &Secret) -> Result<Request, Failure> {
    let broken = |_| Failure::lasting("the host's token is not one line of text; store it again");
    request.bearer(token.expose().trim()).map_err(broken)
}

pub fn header<T: FromStr>(reply: &Reply, name: &str) -> Option<T> {
    reply.headers.get(name)?.to_str().ok()?.trim().parse().ok()
}

/// How long a refusal asks us to wait. The limit's headers start with `prefix`.
pub fn asked_wait(reply: &Reply, prefix: &str, now: Timestamp) -> Option<Duration> {
    reply.retry_after(now).or_else(|| {
        header::<u64>(reply, &format!("{prefix}-remaining")).filter(|left| *left == 0)?;
        let reset = Duration::from_secs(header(reply, &format!("{prefix}-reset"))?);
        Some((Timestamp::from_micros(0) + reset).since(now))
    })
}

/// `2026-05-26T16:50:01Z`, the only form that both providers take.
pub fn time_parameter(time: Timestamp) -> String {
    format!("{:.19}Z", time.to_string())
}

/// A provider's own words, fit for a problem.
pub fn quote(words: &str, token: Option<&Secret>) -> String {
    let words = token.map_or(words.into(), |token| words.replace(token.expose().trim(), "…"));
    shorten(&one_line(&words), 200).into_owned()
}

/// Why a request, and so a poll, failed.
#[derive(Debug, Clone)]
pub struct Failure {
    pub trouble: PollTrouble,
    /// The provider wants no request from this host for so long.
    pub wait: Option<Duration>,
}

impl Failure {
    pub fn passing(problem: impl Into<String>) -> Self {
        PollTrouble { problem: problem.into(), is_lasting: false }.into()
    }

    pub fn lasting(problem: impl Into<String>) -> Self {
        PollTrouble { problem: problem.into(), is_lasting: true }.into()
    }

    /// No limit's window is longer than an hour, so a longer wait is a wrong clock.
    pub fn limited(problem: impl Into<String>, wait: Duration) -> Self {
        Self { wait: Some(wait.min(HOUR)), ..Self::passing(problem) }
    }

    pub fn network(provider: &str, error: NetError) -> Self {
        match error {
            NetError::Reserved | NetError::Unencrypted => Self::lasting(format!(
                "could not ask {provider}: {error}; check the host's baseUrl"
            )),
            _ => Self::passing(format!("could not ask {provider}: {error}")),
        }
    }
}

impl From<PollTrouble> for Failure {
    fn from(trouble: PollTrouble) -> Self {
        Self { trouble, wait: None }
    }
}

impl From<Invalid> for Failure {
    fn from(invalid: Invalid) -> Self {
        Self::lasting(invalid.to_string())
    }
}
