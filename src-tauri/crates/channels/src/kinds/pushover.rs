use agentnotify_model::outbox::{DeliveryResult, OutboundMessage};
use agentnotify_model::{Priority, ValidationError};
use agentnotify_net::{Reply, Request};

use crate::field::{Field, GATEWAY, PRIVATE_GATEWAY, Pattern, WORD, is_word};
use crate::text::{self, PLAIN};
use crate::{ChannelSetup, Kind, outcome};

pub static KIND: Kind = Kind::http(
    ["pushover", "Pushover", "Pushes, with alarms that repeat"],
    FIELDS,
    build_request,
    check_reply,
);

const KEY_PATTERN: Pattern = ("30 letters and digits", |text| is_word(text, 30..=30));
const FIELDS: &[Field] = &[
    Field::secret("application_token", "Application token")
        .help("Of an application that you register at pushover.net.")
        .pattern(KEY_PATTERN),
    Field::secret("user_key", "User key").pattern(KEY_PATTERN),
    Field::flag("criticalAsEmergency", "Repeat what is critical")
        .help("Until you acknowledge it on the phone."),
    Field::secret("device", "Device").help("All of them, unless one is named.").advanced(),
    Field::text("sound", "Sound", 64).pattern(WORD).advanced(),
    Field::number("emergencyRetrySeconds", "Seconds between repeats", 30..=10_800)
        .default("60")
        .advanced(),
    Field::number("emergencyExpireSeconds", "Seconds of repeating", 1..=10_800)
        .default("3600")
        .advanced(),
    GATEWAY,
    PRIVATE_GATEWAY,
];

fn build_request(
    setup: &ChannelSetup,
    parcel: &OutboundMessage,
) -> Result<Request, ValidationError> {
    let (payload, is_emergency) = (&parcel.payload, is_emergency(setup, parcel));
    let priority =
        if is_emergency { "2" } else { text::by_priority(payload, ["-1", "0", "1", "1"]) };
    let seconds = |name| setup.value(name).filter(|_| is_emergency).map(ToString::to_string);
    let url = setup.provider_url("https://api.pushover.net", &["1", "messages.json"])?;
    Ok(Request::form(
        url,
        &[
            ("token", Some(setup.secret("application_token")?)),
            ("user", Some(setup.secret("user_key")?)),
            ("title", Some(&PLAIN.fit_line(&payload.title, 250))),
            ("message", Some(&PLAIN.format_push(payload, 1024))),
            ("priority", Some(priority)),
            ("retry", seconds("emergencyRetrySeconds").as_deref()),
            ("expire", seconds("emergencyExpireSeconds").as_deref()),
            ("device", setup.secret("device").ok()),
            ("sound", setup.text("sound")),
        ],
    ))
}

fn check_reply(setup: &ChannelSetup, parcel: &OutboundMessage, reply: &Reply) -> DeliveryResult {
    let body = reply.json();
    let has_receipt = body["receipt"].is_string() || !is_emergency(setup, parcel);
    let is_queued = body["status"] == 1 && body["request"].is_string() && has_receipt;
    // Its 429 is the month's quota, and it blocks an address that repeats refused requests.
    outcome::check_confirmed(parcel, reply, is_queued).map_err(|setback| match reply.status {
        400..500 => setback.without_retry(),
        _ => setback,
    })
}

fn is_emergency(setup: &ChannelSetup, parcel: &OutboundMessage) -> bool {
    setup.flag("criticalAsEmergency") && parcel.payload.priority == Priority::Critical
}
