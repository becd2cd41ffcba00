//! The judgements that most providers share.

use std::time::Duration;

use agentnotify_model::outbox::{Acceptance, Fault, Parcel, Retry, Sent, Setback};
use agentnotify_net::{NetError, Reply};

use crate::Setup;

/// For a provider whose status says it all.
pub fn by_status(_: &Setup, parcel: &Parcel, reply: &Reply) -> Sent {
    confirmed(parcel, reply, true)
}

/// For one that answers `ok`, as Slack does and those that copy it.
pub fn by_ok(_: &Setup, parcel: &Parcel, reply: &Reply) -> Sent {
    confirmed(parcel, reply, reply.status == 204 || reply.body.trim_ascii() == b"ok")
}

/// A 2xx can hide a failure, so the body must confirm it too.
pub fn confirmed(parcel: &Parcel, reply: &Reply, is_confirmed: bool) -> Sent {
    if !reply.is_success() {
        return Err(obeying(of_status(reply.status), reply.retry_after(parcel.sent_at)));
    }
    if !is_confirmed {
        return Err(Fault::BadAcknowledgement.passing().with_status(reply.status));
    }
    Ok(Acceptance { status: Some(reply.status), message: None })
}

pub fn of_status(status: u16) -> Setback {
    let setback = match status {
        200..=299 => Fault::BadAcknowledgement.passing(),
        300..=399 => Fault::Redirected.lasting(),
        401 | 403 => Fault::Unauthorized.lasting(),
        404 | 410 => Fault::NotFound.lasting(),
        408 => Fault::Timeout.passing(),
        429 => Fault::RateLimited.passing(),
        425 | 500.. => Fault::ProviderError.passing(),
        _ => Fault::Rejected.lasting(),
    };
    setback.with_status(status)
}

/// With the wait that the provider asked for, if it is to be tried again at all.
pub fn obeying(setback: Setback, wait: Option<Duration>) -> Setback {
    /// So that a provider which always says 0 is not flooded.
    const LEAST: Duration = Duration::from_secs(1);
    match wait.filter(|_| setback.retry != Retry::Never) {
        Some(wait) => Setback { retry: Retry::After(wait.max(LEAST)), ..setback },
        None => setback,
    }
}

/// With `at_most_once`, what may have arrived is not tried again. What never left always is.
pub fn of_network(error: NetError, at_most_once: bool) -> Setback {
    let setback = match error {
        NetError::Reserved | NetError::Unencrypted => Fault::AddressRefused.lasting(),
        NetError::Private => Fault::PrivateAddress.lasting(),
        NetError::Unreachable | NetError::Broken => Fault::NetworkError.passing(),
        NetError::Proxy => Fault::ProxyError.passing(),
        // A hotel's sign-in page looks like this, and passes.
        NetError::Tls => Fault::TlsError.passing(),
        NetError::Timeout => Fault::Timeout.passing(),
    };
    if at_most_once && error.may_have_arrived() { setback.for_good() } else { setback }
}
