//! The registry of the kinds of channel, and the constructors that their modules use. A channel is
//! an outside service that notifications can be sent to.
//!
//! Each module exports one `KIND`, except `twilio` and `whatsapp`, which hold shared code.

mod apprise;
mod discord;
mod google_chat;
mod gotify;
mod matrix;
mod mattermost;
mod mqtt;
mod ntfy;
mod pushbullet;
mod pushover;
mod slack;
mod smtp;
mod teams;
mod telegram;
mod twilio;
mod twilio_sms;
mod twilio_whatsapp;
mod webhook;
mod whatsapp;
mod whatsapp_cloud;
mod zoho_cliq;

use std::time::Duration;

use agentnotify_model::ValidationError;
use agentnotify_model::outbox::OutboundMessage;
use agentnotify_net::Request;

use crate::field::Field;
use crate::{ChannelSetup, CheckReply, Kind, Transport};

/// Every kind of channel, in the order in which the user is offered them.
pub static KINDS: [&Kind; 19] = [
    &ntfy::KIND,
    &telegram::KIND,
    &pushover::KIND,
    &pushbullet::KIND,
    &gotify::KIND,
    &slack::KIND,
    &discord::KIND,
    &teams::KIND,
    &google_chat::KIND,
    &mattermost::KIND,
    &matrix::KIND,
    &zoho_cliq::KIND,
    &smtp::KIND,
    &webhook::KIND,
    &mqtt::KIND,
    &apprise::KIND,
    &twilio_sms::KIND,
    &twilio_whatsapp::KIND,
    &whatsapp_cloud::KIND,
];

impl Kind {
    /// Declares a kind that is free, has no rate limit and carries no answers.
    const fn new(
        [id, name, summary]: [&'static str; 3],
        fields: &'static [Field],
        transport: Transport,
    ) -> Self {
        Self {
            id,
            name,
            summary,
            fields,
            transport,
            is_billed: false,
            min_send_interval: Duration::ZERO,
            retry_once_status: None,
            answer_support: None,
        }
    }

    /// Declares a kind that sends one HTTP request. `names` holds its id, its name and its summary.
    const fn http(
        names: [&'static str; 3],
        fields: &'static [Field],
        build_request: fn(&ChannelSetup, &OutboundMessage) -> Result<Request, ValidationError>,
        check_reply: CheckReply,
    ) -> Self {
        Self::new(names, fields, Transport::Http { build_request, check_reply })
    }
}
