use agentnotify_model::ValidationError;
use agentnotify_model::outbox::{DeliveryErrorCode, DeliveryResult, OutboundMessage};
use agentnotify_net::{Reply, Request};
use serde_json::json;

use crate::field::{Field, PRIVATE_NETWORK, is_word};
use crate::text::{self, PLAIN};
use crate::{ChannelSetup, Kind, outcome};

pub static KIND: Kind = Kind::http(
    ["apprise", "Apprise", "Your gateway to other services"],
    FIELDS,
    build_request,
    check_reply,
);

const FIELDS: &[Field] = &[
    Field::url("serverBaseUrl", "Server").required(),
    Field::secret("config_key", "Configuration key")
        .help("Of a configuration that the server keeps.")
        .pattern(("up to 128 letters, digits, _ or -", |key| is_word(key, 1..=128)))
        .optional(),
    Field::secret("urls", "Apprise URLs")
        .help("In place of a key; with commas between.")
        .optional(),
    Field::text("tag", "Tag", 200).help("Only the configuration's services that have it."),
    PRIVATE_NETWORK,
];

fn build_request(
    setup: &ChannelSetup,
    OutboundMessage { payload, .. }: &OutboundMessage,
) -> Result<Request, ValidationError> {
    let (key, urls) = (setup.secret("config_key").ok(), setup.secret("urls").ok());
    if key.is_some() == urls.is_some() {
        return Err(ValidationError::new(
            "exactly one of the secrets config_key and urls is required",
        ));
    }
    let kind = match payload.kind.as_str() {
        "success" | "completed" => "success",
        "error" => "failure",
        "warning" => "warning",
        _ => text::by_priority(payload, ["info", "info", "warning", "failure"]),
    };
    let body = json!({
        "title": PLAIN.fit_line(&payload.title, usize::MAX),
        "body": PLAIN.format_push(payload, usize::MAX),
        "type": kind,
        "format": "text",
        "tag": setup.text("tag"),
        "urls": urls,
    });
    let path: Vec<_> = ["notify"].into_iter().chain(key).collect();
    Ok(Request::json(setup.server_url("serverBaseUrl", &path)?, body))
}

/// Its 424 stays final like any 4xx: some targets may have had the message.
fn check_reply(_: &ChannelSetup, parcel: &OutboundMessage, reply: &Reply) -> DeliveryResult {
    match reply.status {
        // Nothing is configured under that key or tag.
        204 => Err(DeliveryErrorCode::NotFound.permanent().with_status(204)),
        status => outcome::check_confirmed(parcel, reply, status == 200),
    }
}
