//! Who a remote sender is, and its share of the broker's time.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use agentnotify_broker::RemoteSender;
use agentnotify_model::agent::ProcessId;
use agentnotify_model::api::ErrorCode;
use agentnotify_model::link::LinkName;
use agentnotify_model::remote::RemoteId;
use agentnotify_workers::forwarding;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{Method, header};
use axum::middleware::Next;
use axum::response::Response;
use tokio_util::sync::CancellationToken;

use crate::access::{bearer_token, check_origin};
use crate::error::{ApiError, Result};
use crate::listen::Peer;
use crate::routes::App;

/// Anyone at the socket or the port can make up new secrets, so together they get this many shares.
const UNLINKED_LIMIT_MULTIPLIER: u32 = 4;

/// The way that a remote sender came in.
#[derive(Clone)]
pub enum RemoteEntry {
    Link {
        name: LinkName,
        link_closed: CancellationToken,
    },
    #[cfg_attr(windows, expect(dead_code, reason = "Windows has no inbox socket"))]
    Socket,
    Port,
}

/// A remote sender that can own things. In a handler's arguments, this keeps anonymous ones out.
pub struct IdentifiedSender(pub RemoteSender);

impl FromRequestParts<App> for IdentifiedSender {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let remote = parts.extensions.get::<RemoteId>().filter(|remote| !remote.is_anonymous());
        let anonymous = || {
            ApiError::new(
                ErrorCode::Forbidden,
                "without a token, a remote sender can only POST /inbox",
            )
        };
        Ok(Self(app.broker.remote_sender(remote.cloned().ok_or_else(anonymous)?)))
    }
}

/// The carrier is what brings a remote sender's connection here, and can end under it.
pub enum Carrier {
    /// A link, with the token that is cancelled when it ends.
    Link(CancellationToken),
    /// The ssh of a session that forwards the inbox socket.
    Ssh(ProcessId),
    None,
}

impl FromRequestParts<App> for Carrier {
    type Rejection = Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        _: &App,
    ) -> std::result::Result<Self, Infallible> {
        Ok(match (parts.extensions.get(), parts.extensions.get()) {
            (Some(RemoteEntry::Link { link_closed: cut, .. }), _) => Self::Link(cut.clone()),
            (Some(RemoteEntry::Socket), Some(&Peer(Some(pid)))) => {
                forwarding::carrier(pid).await.map_or(Self::None, Self::Ssh)
            }
            _ => Self::None,
        })
    }
}

impl Carrier {
    /// Notes that a sender's state has arrived, which holds for as long as this carrier lasts.
    pub fn note_report(&self, app: &App, sender: &RemoteId) {
        let ssh = match self {
            Self::Link(_) => return,
            Self::Ssh(process) => Some(*process),
            Self::None => None,
        };
        if app.broker.hear_from(sender, ssh)
            && let Some(ssh) = ssh
        {
            let following = forwarding::follow(app.broker.clone(), sender.clone(), ssh);
            tokio::spawn(app.stopping.clone().run_until_cancelled_owned(following));
        }
    }

    /// Tells whether a connection that has just closed was cut, and not ended by its sender.
    pub async fn has_ended(&self) -> bool {
        match self {
            Self::Link(cut) => cut.is_cancelled(),
            Self::Ssh(process) => forwarding::has_ended(*process).await,
            Self::None => false,
        }
    }
}

pub async fn guard(State(app): State<App>, mut request: Request, next: Next) -> Result<Response> {
    let headers = request.headers();
    let claimed = || {
        bearer_token(headers).map_or_else(|| RemoteId::anonymous(None), RemoteId::from_bearer_token)
    };
    let remote = match request.extensions().get() {
        Some(RemoteEntry::Link { name, .. }) => RemoteId::Link(name.clone()),
        Some(RemoteEntry::Socket) => claimed(),
        _ if headers.contains_key(header::ORIGIN) || headers.contains_key("sec-fetch-site") => {
            return Err(ApiError::new(
                ErrorCode::Forbidden,
                "the inbox takes nothing from a browser",
            ));
        }
        _ => check_origin(headers).map(|()| claimed())?,
    };
    if request.method() == Method::POST {
        check_rate_limit(&app, &remote, 1)?;
    }
    request.extensions_mut().insert(remote);
    Ok(next.run(request).await)
}

/// Each remote sender has `rateLimitPerSecond` to itself, so that a flood starves no other.
pub fn check_rate_limit(app: &App, remote: &RemoteId, cost: u32) -> Result<()> {
    let limit = app.broker.config().rate_limit_per_second;
    match limit == 0
        || app.access.remote_rate_limit.try_acquire(remote, cost, limit, Instant::now())
    {
        true => Ok(()),
        false => Err(ApiError::new(ErrorCode::RateLimited, "rate limit exceeded")),
    }
}

/// What remote senders have used in this second.
#[derive(Default)]
pub struct RemoteRateLimit(Mutex<Option<(Instant, RequestCounts)>>);

#[derive(Default)]
struct RequestCounts {
    per_sender: HashMap<RemoteId, u32>,
    unlinked_total: u32,
}

impl RemoteRateLimit {
    fn try_acquire(&self, remote: &RemoteId, cost: u32, limit: u32, now: Instant) -> bool {
        let mut window = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        window.take_if(|(start, _)| now - *start >= Duration::from_secs(1));
        let (_, used) = window.get_or_insert_with(|| (now, RequestCounts::default()));
        let has_link = remote.link().is_some();
        if used.per_sender.get(remote).is_some_and(|own| *own >= limit)
            || (!has_link && used.unlinked_total >= limit.saturating_mul(UNLINKED_LIMIT_MULTIPLIER))
        {
            return false;
        }
        *used.per_sender.entry(remote.clone()).or_default() += cost;
        used.unlinked_total += if has_link { 0 } else { cost };
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_uses_up_only_its_own_share() {
        let (shares, now) = (RemoteRateLimit::default(), Instant::now());
        let admitted = |remote: &RemoteId, now| {
            (0..100).filter(|_| shares.try_acquire(remote, 1, 10, now)).count()
        };
        let by_secret = [1, 2, 3, 4, 5]
            .map(|secret| admitted(&RemoteId::from_bearer_token(&format!("{secret} box")), now));
        assert_eq!(by_secret, [10, 10, 10, 10, 0]);
        assert_eq!(admitted(&"link/box".parse().unwrap(), now), 10);
        assert_eq!(
            admitted(&RemoteId::from_bearer_token("5 box"), now + Duration::from_secs(1)),
            10
        );
    }
}
