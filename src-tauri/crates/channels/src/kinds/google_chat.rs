use std::time::Duration;

use agentnotify_model::ValidationError;
use agentnotify_model::outbox::OutboundMessage;
use agentnotify_net::Request;
use serde_json::json;

use crate::field::{Field, GATEWAY, PRIVATE_GATEWAY};
use crate::text::{Dialect, LengthUnit, PLAIN};
use crate::{ChannelSetup, Kind, outcome};

pub static KIND: Kind = Kind {
    min_send_interval: Duration::from_secs(1),
    ..Kind::http(
        ["google_chat", "Google Chat", "A space's webhook"],
        FIELDS,
        build_request,
        outcome::check_status,
    )
};

const FIELDS: &[Field] = &[
    Field::secret_url("webhook_url", "Webhook address")
        .help("From the space's Apps & integrations."),
    Field::text("threadKey", "Thread key", 200).help("Messages with the same key share a thread."),
    Field::choice("threadReplyPolicy", "If the thread fails", &["fallback", "fail"]).advanced(),
    GATEWAY,
    PRIVATE_GATEWAY,
];

/// Google documents no escape. Mentions and named links begin with `<`.
const DIALECT: Dialect =
    Dialect { unit: LengthUnit::JsonBytes, replacements: &[('<', "‹")], ..PLAIN };
/// Google takes 32,000 bytes in all. This leaves room for the thread's key.
const MAX_TEXT_BYTES: usize = 30_500;

fn build_request(
    setup: &ChannelSetup,
    parcel: &OutboundMessage,
) -> Result<Request, ValidationError> {
    let example = "https://chat.googleapis.com/v1/spaces/SPACE/messages?key=…&token=…";
    let mut url = setup.provider_webhook_url(example, &["key", "token"], |host, path| {
        matches!((host, path), ("chat.googleapis.com", ["v1", "spaces", _, "messages"]))
    })?;
    let thread = setup.text("threadKey").map(|key| json!({"threadKey": key}));
    if thread.is_some() {
        let option = match setup.text("threadReplyPolicy") {
            Some("fail") => "REPLY_MESSAGE_OR_FAIL",
            _ => "REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD",
        };
        url.query_pairs_mut().append_pair("messageReplyOption", option);
    }
    Ok(Request::json(
        url,
        json!({"text": DIALECT.format_fenced_chat(&parcel.payload, MAX_TEXT_BYTES), "thread": thread}),
    ))
}
