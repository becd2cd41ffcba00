//! Who may call: the checks that every request passes before it reaches a route.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use agentnotify_broker::{CallerRole, Requester};
use agentnotify_model::api::ErrorCode;
use agentnotify_model::config::Token;
use agentnotify_model::location::TerminalLocation;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use crate::error::{ApiError, Result};
use crate::remote_senders::RemoteRateLimit;
use crate::routes::App;
use crate::sessions::BrowserSessions;

/// `ipc:` and `ipc.localhost` are how a Tauri window reaches its own shell.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' data:; media-src blob:; connect-src 'self' ipc: http://ipc.localhost; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

pub struct AccessControl {
    /// From `AGENTNOTIFY_TOKEN`, in place of the one in `config.json`.
    pub agent_token: Option<Token>,
    pub operator_key: Token,
    /// Made for this run and given only to the tray app's own windows.
    pub window_token: Token,
    pub sessions: BrowserSessions,
    pub agent_rate_limit: AgentRateLimit,
    pub remote_rate_limit: RemoteRateLimit,
}

/// The token that a request offered. A long reply asks again who that proves, since it can be
/// revoked at any time.
#[derive(Clone)]
pub struct Credential(Arc<str>);

impl Credential {
    /// Returns who this token proves to be calling, as of now.
    pub fn caller_role(&self, app: &App) -> Option<CallerRole> {
        let AccessControl { agent_token, operator_key, window_token, sessions, .. } = &app.access;
        let config = app.broker.config();
        let is = |token: &Token| bool::from(token.expose().as_bytes().ct_eq(self.0.as_bytes()));
        if is(operator_key) || is(window_token) {
            Some(CallerRole::Operator)
        } else if agent_token.as_ref().or(config.auth_token.as_ref()).is_some_and(is) {
            Some(CallerRole::Agent)
        } else if sessions.is_valid_token(&self.0, app.broker.now()) {
            Some(CallerRole::Operator)
        } else {
            None
        }
    }
}

/// The listener that a request came in by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListenerKind {
    PrivateSocket,
    Port,
}

impl ListenerKind {
    /// A seat names programs for the broker to run. Whoever reaches the private socket could read
    /// the operator's key anyway; a token alone, which may have left the machine, is not enough.
    pub fn sanitize_location(self, mut seat: TerminalLocation) -> Option<TerminalLocation> {
        seat.tools.retain(|name, path| {
            self == Self::PrivateSocket
                && Path::new(path).file_stem().is_some_and(|stem| stem == &**name)
        });
        seat.check().is_ok().then_some(seat)
    }
}

/// In a handler's arguments, this keeps everyone but the operator out.
pub struct RequireOperator;

impl<S: Sync> FromRequestParts<S> for RequireOperator {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        match parts.extensions.get() {
            Some(CallerRole::Operator) => Ok(Self),
            _ => Err(ApiError::new(
                ErrorCode::Forbidden,
                "this needs the operator's key, not the agents' token",
            )),
        }
    }
}

/// The caller, on this machine or behind a link.
pub struct ExtractRequester(pub Requester);

impl<S: Sync> FromRequestParts<S> for ExtractRequester {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let caller = parts.extensions.get().copied().unwrap_or(CallerRole::Agent);
        let is_on_private_socket = parts.extensions.get() == Some(&ListenerKind::PrivateSocket);
        Ok(Self(Requester {
            role: caller,
            remote: parts.extensions.get().cloned(),
            is_on_private_socket,
        }))
    }
}

pub async fn guard(State(app): State<App>, mut request: Request, next: Next) -> Response {
    let mut response = match authorize(&app, &mut request) {
        Ok(()) => run_and_reauthenticate(&app, request, next).await,
        Err(refusal) => refusal.into_response(),
    };
    let headers = response.headers_mut();
    for (name, value) in [
        (
            header::CONTENT_SECURITY_POLICY,
            const { HeaderValue::from_static(CONTENT_SECURITY_POLICY) },
        ),
        (header::X_CONTENT_TYPE_OPTIONS, const { HeaderValue::from_static("nosniff") }),
        (header::CACHE_CONTROL, const { HeaderValue::from_static("no-store") }),
    ] {
        headers.insert(name, value);
    }
    response
}

/// Runs the route. A read that waits, such as an inbox's, gets nothing if its token was revoked
/// meanwhile. Only a question's holder is spared, so that rotating the token strands no agent.
async fn run_and_reauthenticate(app: &App, request: Request, next: Next) -> Response {
    let holds_question = request.uri().path().starts_with("/v1/interactions/")
        && request.uri().query().is_some_and(|query| query.split('&').any(|it| it == "hold=true"));
    let is_checked_again = request.method() == Method::GET && !holds_question;
    let credential = request.extensions().get::<Credential>().filter(|_| is_checked_again).cloned();
    let response = next.run(request).await;
    match credential {
        Some(credential) if credential.caller_role(app).is_none() => unauthorized().into_response(),
        _ => response,
    }
}

fn unauthorized() -> ApiError {
    ApiError::new(ErrorCode::Unauthorized, "unauthorized")
}

fn authorize(app: &App, request: &mut Request) -> Result<()> {
    check_origin(request.headers())?;
    let path = request.uri().path();
    if path != "/v1" && !path.starts_with("/v1/") {
        return Ok(());
    }
    let credential = Credential(bearer_token(request.headers()).unwrap_or_default().into());
    let caller = credential.caller_role(app).ok_or_else(unauthorized)?;
    // The operator is exempt, so that a flooding agent cannot keep the person from pausing it.
    let counts = caller == CallerRole::Agent && request.method() == Method::POST;
    if counts
        && !app
            .access
            .agent_rate_limit
            .try_acquire(app.broker.config().rate_limit_per_second, Instant::now())
    {
        return Err(ApiError::new(ErrorCode::RateLimited, "rate limit exceeded"));
    }
    request.extensions_mut().insert(caller);
    request.extensions_mut().insert(credential);
    Ok(())
}

pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// A web page can make a browser call loopback, under its own name if it controls its DNS.
pub fn check_origin(headers: &HeaderMap) -> Result<()> {
    let all = |name, is_ours: fn(&str) -> bool| {
        headers.get_all(name).iter().all(|v| v.to_str().is_ok_and(is_ours))
    };
    let refuse = |name| {
        Err(ApiError::new(
            ErrorCode::Forbidden,
            format!("the {name} header must name 127.0.0.1 or localhost"),
        ))
    };
    if !all(header::HOST, is_loopback) {
        return refuse("Host");
    }
    if !all(header::ORIGIN, |origin| origin.strip_prefix("http://").is_some_and(is_loopback)) {
        return refuse("Origin");
    }
    Ok(())
}

/// Any port will do, since `ssh -L` changes it.
fn is_loopback(authority: &str) -> bool {
    let host = authority
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(authority, |(host, _)| host);
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|name| host.eq_ignore_ascii_case(name))
}

/// Counts requests in windows of one second.
#[derive(Default)]
pub struct AgentRateLimit(Mutex<Option<(Instant, u32)>>);

impl AgentRateLimit {
    fn try_acquire(&self, limit: u32, now: Instant) -> bool {
        let mut window = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        window.take_if(|(start, _)| now - *start >= Duration::from_secs(1));
        let (_, count) = window.get_or_insert((now, 0));
        *count = count.saturating_add(1);
        limit == 0 || *count <= limit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_names_pass() {
        for name in ["127.0.0.1", "LOCALHOST:9", "[::1]", "[::1]:47821"] {
            assert!(is_loopback(name), "{name}");
        }
        for name in
            ["", "example.com", "127.0.0.1.example.com", "localhost:1@example.com", "localhost:x"]
        {
            assert!(!is_loopback(name), "{name}");
        }
    }

    #[test]
    fn a_seat_names_a_program_only_through_the_private_socket_and_under_its_own_name() {
        let tools = [("tmux", "/opt/tmux"), ("zellij", "/usr/bin/python3")];
        let seat = TerminalLocation {
            tools: tools.map(|(name, path)| (name.into(), path.into())).into(),
            ..TerminalLocation::default()
        };
        let kept = |door: ListenerKind| {
            Vec::from_iter(door.sanitize_location(seat.clone()).unwrap().tools.into_keys())
        };
        assert_eq!(
            (kept(ListenerKind::PrivateSocket), kept(ListenerKind::Port)),
            (vec!["tmux".to_owned()], vec![])
        );
    }

    #[test]
    fn the_window_starts_over_after_a_second() {
        let (window, start) = (AgentRateLimit::default(), Instant::now());
        let admitted =
            [0, 1, 999, 1000].map(|ms| window.try_acquire(2, start + Duration::from_millis(ms)));
        assert_eq!(admitted, [true, true, false, true]);
    }
}
