//! Posts notifications to a Google Chat space through its webhook.

use std::time::Duration;

use agentnotify_model::ValidationError;
use agentnotify_model::outbox::OutboundMessage;
use agentnotify_net::Request;
use serde_json::json;

use crate::field::{Field, GATEWAY, PRIVATE_GATEWAY};
use crate::text::{Dialect, LengthUnit, PLAIN};
use crate::{ChannelSetup, Kind, outcome};

/// The `google_chat` kind of channel.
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

/// Google Chat's markup. Google documents no escape, so the `<` that begins a mention or a named
/// link is replaced.
const DIALECT: Dialect =
    Dialect { unit: LengthUnit::JsonBytes, replacements: &[('<', "‹")], ..PLAIN };
/// The size limit of the text. Google takes 32,000 bytes in all, and the rest is for the thread's
/// key.
const MAX_TEXT_BYTES: usize = 30_500;

fn build_request(
    setup: &ChannelSetup,
    outbound: &OutboundMessage,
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
    let text = DIALECT.format_fenced_chat(&outbound.payload, MAX_TEXT_BYTES);
    Ok(Request::json(url, json!({"text": text, "thread": thread})))
}
