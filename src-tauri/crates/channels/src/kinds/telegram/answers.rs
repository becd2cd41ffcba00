//! Taps, replies and pairing all arrive through `getUpdates`.

use std::time::Duration;

use agentnotify_model::channel::{PhoneInput, Retraction};
use agentnotify_model::outbox::{DeliveryError, DeliveryErrorCode};
use agentnotify_model::secret::Secret;
use agentnotify_net::{Network, Request};
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{MAX_CHARS, method_request, parse_result};
use crate::answer_support::{ProviderFuture, random_token};
use crate::field::is_word;
use crate::text::PLAIN;
use crate::{
    AnswerSupport, ChannelSetup, InboundMessage, InboundReceiver, PairingInvitation, config_error,
};

const LONG_POLL_TIMEOUT: Duration = Duration::from_secs(50);
/// A gateway that cuts long polls short must not be asked without pause.
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(500);

pub struct Telegram;

#[derive(Default)]
struct UpdatePoller {
    /// Asking from here on tells Telegram that the earlier ones have arrived.
    offset: Option<i64>,
}

impl AnswerSupport for Telegram {
    fn begin_pairing<'a>(
        &self,
        network: &'a Network,
        setup: &'a ChannelSetup,
    ) -> ProviderFuture<'a, PairingInvitation> {
        Box::pin(async move {
            let bot = call_method(network, setup, "getMe", json!({})).await?;
            let name = bot["username"].as_str().filter(|name| is_word(name, 1..=64));
            let (name, code) =
                (name.ok_or(DeliveryErrorCode::BadAcknowledgement.transient())?, random_token());
            Ok(PairingInvitation {
                link: format!("https://t.me/{name}?start={code}"),
                steps: vec![
                    "Scan the code with your phone, or open the link.".to_owned(),
                    format!("Tap Start in the chat with @{name}."),
                ],
                secrets: Default::default(),
                code: Some(code),
            })
        })
    }

    fn new_receiver(&self) -> Box<dyn InboundReceiver> {
        Box::<UpdatePoller>::default()
    }

    fn acknowledge<'a>(
        &self,
        network: &'a Network,
        setup: &'a ChannelSetup,
        heard: &'a InboundMessage,
        words: &'a str,
    ) -> BoxFuture<'a, ()> {
        let say = |chat: Option<&str>| ("sendMessage", json!({"chat_id": chat, "text": words}));
        let (name, body) = match heard {
            InboundMessage::Answer { input: PhoneInput::Tap { .. }, callback_id: handle } => (
                "answerCallbackQuery",
                json!({"callback_query_id": handle, "text": PLAIN.fit(words, 200)}),
            ),
            InboundMessage::Answer { .. } => say(setup.secret("chat_id").ok()),
            InboundMessage::PairingRequest { secrets, .. } => {
                say(secrets.get("chat_id").map(Secret::expose))
            }
        };
        Box::pin(async move { drop(call_method(network, setup, name, body).await) })
    }

    /// An edit that names no buttons removes them.
    fn retract<'a>(
        &self,
        network: &'a Network,
        setup: &'a ChannelSetup,
        retraction: &'a Retraction,
    ) -> ProviderFuture<'a, ()> {
        Box::pin(async move {
            let Retraction { message_id: message, title, resolution: ending, text, .. } =
                retraction;
            let body = json!({
                "chat_id": setup.secret("chat_id").map_err(config_error)?,
                "message_id": message.parse::<i64>().ok(),
                "text": PLAIN.fit_between(&PLAIN.fit_line(title, 500), text, &PLAIN.fit(ending, 500), MAX_CHARS),
                "link_preview_options": {"is_disabled": true},
            });
            call_method(network, setup, "editMessageText", body).await.map(drop)
        })
    }

    fn exclusive_secret(&self) -> Option<&'static str> {
        Some("bot_token")
    }
}

impl InboundReceiver for UpdatePoller {
    fn receive<'a>(
        &'a mut self,
        network: &'a Network,
        setup: &'a ChannelSetup,
    ) -> ProviderFuture<'a, Vec<InboundMessage>> {
        Box::pin(async move {
            let body = json!({
                "offset": self.offset,
                "limit": 10,
                "timeout": LONG_POLL_TIMEOUT.as_secs(),
                "allowed_updates": ["message", "callback_query"],
            });
            let request = Request {
                timeout: LONG_POLL_TIMEOUT + Request::TIMEOUT,
                // Each update may quote two whole messages.
                max_reply_bytes: 4 << 20,
                ..method_request(setup, "getUpdates", body).map_err(config_error)?
            };
            let began = Instant::now();
            let result = parse_result(&setup.call_provider(network, request).await?)?;
            let updates = result.as_array().map_or(&[][..], Vec::as_slice);
            match updates.iter().filter_map(|update| update["update_id"].as_i64()).max() {
                Some(last) => self.offset = Some(last.saturating_add(1)),
                None => tokio::time::sleep_until(began + MIN_POLL_INTERVAL).await,
            }
            Ok(updates.iter().filter_map(|update| parse_update(setup, update)).collect())
        })
    }
}

fn parse_update(setup: &ChannelSetup, update: &Value) -> Option<InboundMessage> {
    let id = |of: &Value| of["id"].as_i64().map(|id| id.to_string());
    let is_paired = |chat: &Value, from: &Value| {
        // A private chat has its person's id.
        let (own_chat, person) = (setup.secret("chat_id").ok(), setup.secret("user_id").ok());
        let is_own_chat = match own_chat.and_then(|own| own.strip_prefix('@')) {
            Some(name) => chat["username"].as_str().is_some_and(|it| it.eq_ignore_ascii_case(name)),
            None => own_chat.is_some() && id(chat).as_deref() == own_chat,
        };
        is_own_chat && id(from).as_deref() == person.or(own_chat)
    };
    if let Some(tap) = update.get("callback_query") {
        let utterance = PhoneInput::Tap { ticket: tap["data"].as_str()?.to_owned() };
        let heard = InboundMessage::Answer {
            input: utterance,
            callback_id: tap["id"].as_str()?.to_owned(),
        };
        return is_paired(&tap["message"]["chat"], &tap["from"]).then_some(heard);
    }
    let message = &update["message"];
    let (chat, from, text) = (&message["chat"], &message["from"], message["text"].as_str()?);
    // In a group the command carries the bot's name, as `/start@name`.
    if let Some((_, code)) =
        text.split_once(' ').filter(|(command, _)| command.split('@').next() == Some("/start"))
    {
        let secrets = [("chat_id", id(chat)?), ("user_id", id(from)?)];
        let secrets = secrets.map(|(name, id)| (name.to_owned(), Secret::new(id))).into();
        return Some(InboundMessage::PairingRequest { code: code.trim().to_owned(), secrets });
    }
    let quoted = message["reply_to_message"]["message_id"].as_i64()?.to_string();
    let utterance = PhoneInput::Text { reply_to: quoted, text: text.trim().to_owned() };
    is_paired(chat, from)
        .then_some(InboundMessage::Answer { input: utterance, callback_id: String::new() })
}

async fn call_method(
    network: &Network,
    setup: &ChannelSetup,
    name: &str,
    body: Value,
) -> Result<Value, DeliveryError> {
    parse_result(
        &setup
            .call_provider(network, method_request(setup, name, body).map_err(config_error)?)
            .await?,
    )
}
