//! What Twilio's SMS and WhatsApp share.

use agentnotify_model::ValidationError;
use agentnotify_model::outbox::{DeliveryErrorCode, DeliveryResult, OutboundMessage};
use agentnotify_net::{Reply, Request};

use crate::field::{Field, PHONE};
use crate::{ChannelSetup, outcome};

pub const ACCOUNT_SID: Field = Field::secret("account_sid", "Account SID")
    .pattern(("AC and 32 hex digits", |id| is_sid(id, "AC")));
pub const CREDENTIAL_MODE: Field =
    Field::choice("credentialMode", "Sign in with", &["api_key", "auth_token"]);
pub const CREDENTIAL_SID: Field = Field::secret("credential_sid", "API key SID")
    .help("Not needed with the auth token.")
    .pattern(("SK and 32 hex digits", |id| is_sid(id, "SK") || is_sid(id, "AC")))
    .optional();
pub const CREDENTIAL_SECRET: Field =
    Field::secret("credential_secret", "API key secret or auth token");
pub const RECIPIENT: Field = Field::secret("recipient", "Your number").pattern(PHONE);
pub const VALIDITY_PERIOD: Field =
    Field::number("validityPeriodSeconds", "Seconds to keep trying", 6..=36_000)
        .default("300")
        .advanced();

pub fn is_sid(text: &str, prefix: &str) -> bool {
    let is_hex = |digits: &str| digits.len() == 32 && digits.bytes().all(|b| b.is_ascii_hexdigit());
    text.strip_prefix(prefix).is_some_and(is_hex)
}

pub fn build_request(
    setup: &ChannelSetup,
    fields: &[(&str, Option<&str>)],
) -> Result<Request, ValidationError> {
    let account = setup.secret(ACCOUNT_SID.name)?;
    let user = match setup.text(CREDENTIAL_MODE.name) {
        Some("auth_token") => account,
        _ => setup.secret(CREDENTIAL_SID.name)?,
    };
    let path = ["2010-04-01", "Accounts", account, "Messages.json"];
    let validity = setup.value(VALIDITY_PERIOD.name).map(ToString::to_string);
    let shared = [
        ("ValidityPeriod", validity.as_deref()),
        ("ContentRetention", Some("discard")),
        ("AddressRetention", Some("obfuscate")),
    ];
    Request::form(setup.provider_url("https://api.twilio.com", &path)?, &[fields, &shared].concat())
        .basic_auth(user, setup.secret(CREDENTIAL_SECRET.name)?)
}

pub fn check_reply(_: &ChannelSetup, parcel: &OutboundMessage, reply: &Reply) -> DeliveryResult {
    let message = reply.json();
    let sid = message["sid"].as_str().unwrap_or_default();
    let is_taken = match message["status"].as_str().unwrap_or_default() {
        "failed" | "undelivered" | "canceled" if reply.is_success() => {
            return Err(DeliveryErrorCode::Rejected.permanent().with_status(reply.status));
        }
        state => ["accepted", "queued", "sending", "sent", "delivered", "read"].contains(&state),
    };
    outcome::check_confirmed(parcel, reply, is_taken && (is_sid(sid, "SM") || is_sid(sid, "MM")))
}
