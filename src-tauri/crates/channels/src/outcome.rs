//! The judgements that most providers share.

use std::time::Duration;

use agentnotify_model::outbox::{
    DeliveryError, DeliveryErrorCode, DeliveryReceipt, DeliveryResult, OutboundMessage, Retry,
};
use agentnotify_net::{NetError, Reply};

use crate::ChannelSetup;

/// For a provider whose status says it all.
pub fn check_status(_: &ChannelSetup, parcel: &OutboundMessage, reply: &Reply) -> DeliveryResult {
    check_confirmed(parcel, reply, true)
}

/// For one that answers `ok`, as Slack does and those that copy it.
pub fn check_ok_body(_: &ChannelSetup, parcel: &OutboundMessage, reply: &Reply) -> DeliveryResult {
    check_confirmed(parcel, reply, reply.status == 204 || reply.body.trim_ascii() == b"ok")
}

/// A 2xx can hide a failure, so the body must confirm it too.
pub fn check_confirmed(
    parcel: &OutboundMessage,
    reply: &Reply,
    is_confirmed: bool,
) -> DeliveryResult {
    if !reply.is_success() {
        return Err(with_retry_after(
            status_error(reply.status),
            reply.retry_after(parcel.sent_at),
        ));
    }
    if !is_confirmed {
        return Err(DeliveryErrorCode::BadAcknowledgement.transient().with_status(reply.status));
    }
    Ok(DeliveryReceipt { status: Some(reply.status), message_id: None })
}

pub fn status_error(status: u16) -> DeliveryError {
    let setback = match status {
        200..=299 => DeliveryErrorCode::BadAcknowledgement.transient(),
        300..=399 => DeliveryErrorCode::Redirected.permanent(),
        401 | 403 => DeliveryErrorCode::Unauthorized.permanent(),
        404 | 410 => DeliveryErrorCode::NotFound.permanent(),
        408 => DeliveryErrorCode::Timeout.transient(),
        429 => DeliveryErrorCode::RateLimited.transient(),
        425 | 500.. => DeliveryErrorCode::ProviderError.transient(),
        _ => DeliveryErrorCode::Rejected.permanent(),
    };
    setback.with_status(status)
}

/// With the wait that the provider asked for, if it is to be tried again at all.
pub fn with_retry_after(setback: DeliveryError, wait: Option<Duration>) -> DeliveryError {
    /// So that a provider which always says 0 is not flooded.
    const MIN_RETRY_DELAY: Duration = Duration::from_secs(1);
    match wait.filter(|_| setback.retry != Retry::Never) {
        Some(wait) => DeliveryError { retry: Retry::After(wait.max(MIN_RETRY_DELAY)), ..setback },
        None => setback,
    }
}

/// With `at_most_once`, what may have arrived is not tried again. What never left always is.
pub fn network_error(error: NetError, at_most_once: bool) -> DeliveryError {
    let setback = match error {
        NetError::ReservedAddress | NetError::Unencrypted => {
            DeliveryErrorCode::AddressRefused.permanent()
        }
        NetError::PrivateAddress => DeliveryErrorCode::PrivateAddress.permanent(),
        NetError::Unreachable | NetError::ConnectionLost => {
            DeliveryErrorCode::NetworkError.transient()
        }
        NetError::Proxy => DeliveryErrorCode::ProxyError.transient(),
        // A hotel's sign-in page looks like this, and passes.
        NetError::Tls => DeliveryErrorCode::TlsError.transient(),
        NetError::Timeout => DeliveryErrorCode::Timeout.transient(),
    };
    if at_most_once && error.may_have_arrived() { setback.without_retry() } else { setback }
}
