mod answers;
mod phone_limits;
mod topic;

use agentnotify_model::ValidationError;
use agentnotify_model::outbox::{DeliveryReceipt, DeliveryResult, OutboundMessage};
use agentnotify_net::{Reply, Request, Url};
use serde_json::{Value, json};

use crate::field::{ANSWERS, Field, PRIVATE_NETWORK, WORD};
use crate::text::{self, Dialect, LengthUnit, PLAIN, PLAIN_BYTES, QuestionLimits};
use crate::{ChannelSetup, Kind, outcome};

pub static KIND: Kind = Kind {
    // ntfy keeps one user for each client address, so of two requests at once, such as a question
    // and the subscription to its answer, one can be taken for a stranger's.
    retry_once_status: Some(403),
    answer_support: Some(&answers::Ntfy),
    ..Kind::http(
        ["ntfy", "ntfy", "Pushes, with no account needed"],
        FIELDS,
        build_request,
        check_reply,
    )
};

const FIELDS: &[Field] = &[
    ANSWERS.help("It needs a topic that cannot be guessed, or one that is closed to others."),
    Field::url("serverBaseUrl", "Server").default("https://ntfy.sh"),
    Field::secret("topic", "Topic")
        .help("Pairing makes one that cannot be guessed.")
        .pattern(WORD)
        .set_by_pairing(),
    Field::secret("access_token", "Access token")
        .help("For a server that needs a sign-in.")
        .advanced(),
    PRIVATE_NETWORK,
];

/// ntfy limits the message and the whole request. Counted this way, both hold.
const DIALECT: Dialect = Dialect { unit: LengthUnit::JsonBytes, ..PLAIN };
/// At 4096 bytes a message becomes an attachment.
const MAX_MESSAGE_BYTES: usize = 4095;
const QUESTION_LIMITS: QuestionLimits = QuestionLimits {
    max_length: MAX_MESSAGE_BYTES,
    max_buttons: 3,
    max_label_width: 12,
    accepts_text_replies: false,
    is_fully_visible: phone_limits::fits_notification,
};

fn build_request(
    setup: &ChannelSetup,
    parcel: &OutboundMessage,
) -> Result<Request, ValidationError> {
    // A server cuts what is too large for a push, with no sign of it, so we cut first. Few servers
    // but ntfy.sh push, yet a question's buttons must never rest on that.
    let must_fit_push = parcel.question.is_some() || url(setup, &[])?.domain() == Some("ntfy.sh");
    let mut limit = MAX_MESSAGE_BYTES;
    loop {
        let body = build_message(setup, parcel, limit)?;
        let excess = phone_limits::excess_push_bytes(&body, setup.secret("topic")?);
        if !must_fit_push || excess == 0 || limit == 0 {
            return publish_request(setup, body);
        }
        // One byte of the message can take twelve in the push.
        limit = limit.saturating_sub(excess.div_ceil(12).max(16));
    }
}

/// Builds the parcel's message, with at most `limit` bytes of text.
fn build_message(
    setup: &ChannelSetup,
    parcel: &OutboundMessage,
    limit: usize,
) -> Result<Value, ValidationError> {
    let payload = &parcel.payload;
    let urgency = [Some("information_source"), None, Some("warning"), Some("rotating_light")];
    let tags: Vec<_> = text::by_priority(payload, urgency).into_iter().chain(["robot"]).collect();
    let mut body = json!({
        "title": PLAIN_BYTES.fit_line(&payload.title, 256.min(limit / 3)),
        "message": DIALECT.format_push(payload, limit),
        "priority": text::by_priority(payload, [2, 3, 4, 5]),
        "tags": tags,
        "sequence_id": sequence_id(parcel),
    });
    if let Some(posed) =
        DIALECT.format_question(parcel, "", QuestionLimits { max_length: limit, ..QUESTION_LIMITS })
    {
        let url = url(setup, &[&answers::reply_topic(setup)?])?;
        // No token goes with them, since every reader of the topic would see it.
        let actions = posed.buttons.iter().map(|button| {
            json!({
                "action": "http",
                "label": PLAIN.fit(&button.label, 40),
                "url": url.as_str(),
                "method": "POST",
                "body": button.ticket,
                "clear": true,
            })
        });
        (body["actions"], body["message"]) = (actions.collect(), posed.text.into());
    }
    Ok(body)
}

fn check_reply(_: &ChannelSetup, parcel: &OutboundMessage, reply: &Reply) -> DeliveryResult {
    let body = reply.json();
    let is_published = body["id"].is_string() && body.get("event").is_none_or(|it| it == "message");
    let acceptance = outcome::check_confirmed(parcel, reply, is_published)?;
    // A server before 2.16 drops the id, and would show a change as a new message.
    Ok(DeliveryReceipt {
        message_id: body["sequence_id"].as_str().map(str::to_owned),
        ..acceptance
    })
}

fn sequence_id(parcel: &OutboundMessage) -> String {
    format!("an-{}", text::idempotency_key(parcel, 24))
}

fn publish_request(setup: &ChannelSetup, mut body: Value) -> Result<Request, ValidationError> {
    (body["topic"], body["markdown"]) = (setup.secret("topic")?.into(), false.into());
    with_access_token(setup, Request::json(url(setup, &[])?, body))
}

fn url(setup: &ChannelSetup, path: &[&str]) -> Result<Url, ValidationError> {
    setup.server_url("serverBaseUrl", path)
}

fn with_access_token(setup: &ChannelSetup, request: Request) -> Result<Request, ValidationError> {
    match setup.secret("access_token") {
        Ok(token) => request.bearer_auth(token),
        Err(_) => Ok(request),
    }
}
