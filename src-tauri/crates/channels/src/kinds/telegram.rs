mod answers;

use std::time::Duration;

use agentnotify_model::ValidationError;
use agentnotify_model::outbox::{
    DeliveryError, DeliveryErrorCode, DeliveryReceipt, DeliveryResult, OutboundMessage,
};
use agentnotify_net::{Reply, Request};
use serde_json::{Value, json};

use crate::field::{ANSWERS, DIGITS, Field, GATEWAY, PRIVATE_GATEWAY, is_digits, is_word};
use crate::text::{PLAIN, QuestionLimits};
use crate::{ChannelSetup, Kind, outcome};

pub static KIND: Kind = Kind {
    min_send_interval: Duration::from_secs(1),
    answer_support: Some(&answers::Telegram),
    ..Kind::http(
        ["telegram", "Telegram", "Messages from a bot of your own"],
        FIELDS,
        build_request,
        check_reply,
    )
};

const FIELDS: &[Field] = &[
    ANSWERS.help("Only the paired person can, in the paired chat."),
    Field::secret("bot_token", "Bot token")
        .help("Send /newbot to @BotFather to get one.")
        .pattern(("digits, a colon and a code, as @BotFather gave it", is_token)),
    Field::secret("chat_id", "Chat id")
        .help("Pairing finds it.")
        .pattern(("a number, or a channel's @name", is_chat_id))
        .set_by_pairing(),
    Field::secret("user_id", "User id")
        .help("Who may answer in a group.")
        .pattern(DIGITS)
        .advanced(),
    Field::number("messageThreadId", "Topic id", 1..=i32::MAX as i64).advanced(),
    Field::flag("disableNotification", "Deliver silently").advanced(),
    Field::flag("protectContent", "Forbid forwarding").default("true").advanced(),
    GATEWAY,
    PRIVATE_GATEWAY,
];

const MAX_CHARS: usize = 4096;
/// Buttons appear only in the chat, under the whole message.
const QUESTION_LIMITS: QuestionLimits = QuestionLimits {
    max_length: MAX_CHARS,
    max_buttons: 20,
    max_label_width: 30,
    accepts_text_replies: true,
    is_fully_visible: |_| true,
};

fn is_token(text: &str) -> bool {
    text.split_once(':').is_some_and(|(bot, code)| is_digits(bot) && is_word(code, 1..=200))
}

fn is_chat_id(text: &str) -> bool {
    is_digits(text.trim_start_matches('-'))
        || text.strip_prefix('@').is_some_and(|name| is_word(name, 1..=64))
}

/// Without a `parse_mode`, Telegram obeys no markup.
fn build_request(
    setup: &ChannelSetup,
    parcel: &OutboundMessage,
) -> Result<Request, ValidationError> {
    let chat = setup.secret("chat_id")?;
    if setup.flag(ANSWERS.name) && !is_digits(chat) && setup.secret("user_id").is_err() {
        return Err(ValidationError::new(
            "answers in a group need the secret user_id, which says who may",
        ));
    }
    let mut body = json!({
        "chat_id": chat,
        "text": PLAIN.format_chat(&parcel.payload, MAX_CHARS),
        "message_thread_id": setup.value("messageThreadId"),
        "disable_notification": setup.flag("disableNotification"),
        "protect_content": setup.flag("protectContent"),
        "link_preview_options": {"is_disabled": true},
    });
    let heading = PLAIN.format_heading(&parcel.payload, MAX_CHARS);
    if let Some(posed) = PLAIN.format_question(parcel, &heading, QUESTION_LIMITS) {
        let are_short =
            posed.buttons.len() <= 3 && posed.buttons.iter().all(|it| it.label.len() <= 12);
        let keys: Vec<_> = (posed.buttons.iter())
            .map(|it| json!({"text": PLAIN.fit(&it.label, 64), "callback_data": it.ticket}))
            .collect();
        if !keys.is_empty() {
            let rows: Vec<_> = keys.chunks(if are_short { 3 } else { 1 }).collect();
            body["reply_markup"] = json!({"inline_keyboard": rows});
        }
        body["text"] = posed.text.into();
    }
    method_request(setup, "sendMessage", body)
}

fn check_reply(_: &ChannelSetup, parcel: &OutboundMessage, reply: &Reply) -> DeliveryResult {
    let result = parse_result(reply);
    let result = result
        .map_err(|setback| outcome::with_retry_after(setback, reply.retry_after(parcel.sent_at)))?;
    let message = result["message_id"].as_i64().map(|id| id.to_string());
    Ok(DeliveryReceipt { status: Some(reply.status), message_id: message })
}

fn method_request(
    setup: &ChannelSetup,
    name: &str,
    body: Value,
) -> Result<Request, ValidationError> {
    let bot = format!("bot{}", setup.secret("bot_token")?);
    Ok(Request::json(setup.provider_url("https://api.telegram.org", &[&bot, name])?, body))
}

fn parse_result(reply: &Reply) -> Result<Value, DeliveryError> {
    let mut body = reply.json();
    match reply.status {
        200..300 if body["ok"] == true => Ok(body["result"].take()),
        409 => Err(DeliveryErrorCode::ReceiverConflict.transient().with_status(409)),
        status => {
            let wait = body["parameters"]["retry_after"].as_u64().map(Duration::from_secs);
            Err(outcome::with_retry_after(outcome::status_error(status), wait))
        }
    }
}
