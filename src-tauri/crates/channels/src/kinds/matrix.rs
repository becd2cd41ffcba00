use agentnotify_model::ValidationError;
use agentnotify_model::outbox::{DeliveryResult, OutboundMessage};
use agentnotify_net::{Reply, Request};
use http::Method;
use serde_json::json;

use crate::field::{Field, PRIVATE_NETWORK};
use crate::text::{self, Dialect, LengthUnit, PLAIN};
use crate::{ChannelSetup, Kind, outcome};

pub static KIND: Kind = Kind::http(
    ["matrix", "Matrix", "A room without encryption"],
    FIELDS,
    build_request,
    check_reply,
);

const FIELDS: &[Field] = &[
    Field::url("homeserverBaseUrl", "Homeserver").help("Such as https://matrix.org.").required(),
    Field::secret("access_token", "Access token")
        .help(
            "That of a second account, which has joined the room. Your own posts never alert you.",
        )
        .pattern((
            "one that lasts, from a password login; one copied from Element soon expires",
            // The Matrix Authentication Service gives its short-lived tokens this start.
            |token| !token.starts_with("mat_"),
        )),
    Field::secret("room_id", "Room id")
        .help("From the room's advanced settings.")
        .pattern(("an id that starts with !, not an alias", |id| {
            id.starts_with('!') && id.len() <= 255
        })),
    PRIVATE_NETWORK,
];

/// Older clients find mentions in the text, whatever `m.mentions` says.
const DIALECT: Dialect =
    Dialect { unit: LengthUnit::JsonBytes, replacements: &[('@', "＠")], ..PLAIN };

fn build_request(
    setup: &ChannelSetup,
    parcel: &OutboundMessage,
) -> Result<Request, ValidationError> {
    let (room, transaction) = (setup.secret("room_id")?, text::idempotency_key(parcel, 32));
    let path = ["_matrix", "client", "v3", "rooms", room, "send", "m.room.message", &transaction];
    let body = json!({
        "msgtype": "m.text",
        "body": DIALECT.format_chat(&parcel.payload, 48_000),
        "m.mentions": {},
        // An empty list asks clients to have no address visited for a preview (MSC4095).
        "com.beeper.linkpreviews": [],
    });
    let request = Request::json(setup.server_url("homeserverBaseUrl", &path)?, body);
    Request { method: Method::PUT, ..request }.bearer_auth(setup.secret("access_token")?)
}

fn check_reply(_: &ChannelSetup, parcel: &OutboundMessage, reply: &Reply) -> DeliveryResult {
    let is_stored = reply.json()["event_id"].as_str().is_some_and(|id| id.starts_with('$'));
    outcome::check_confirmed(parcel, reply, is_stored)
}
