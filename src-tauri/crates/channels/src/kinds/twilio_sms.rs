//! Sends notifications as text messages through Twilio, each cut to one billed segment.

use agentnotify_model::outbox::{DeliveryResult, OutboundMessage, Payload};
use agentnotify_model::text::one_line;
use agentnotify_model::{Priority, ValidationError};
use agentnotify_net::{Reply, Request};

use super::twilio::{
    self, ACCOUNT_SID, CREDENTIAL_MODE, CREDENTIAL_SECRET, CREDENTIAL_SID, RECIPIENT,
    VALIDITY_PERIOD, is_sid,
};
use crate::field::{
    Field, GATEWAY, MINIMUM_PRIORITY, PAID_SEND_CONSENT, PHONE, PRIVATE_GATEWAY, is_phone,
};
use crate::text::{self, PLAIN};
use crate::{ChannelSetup, Kind, outcome};

/// The `twilio_sms` kind of channel.
pub static KIND: Kind = Kind {
    is_billed: true,
    ..Kind::http(
        ["twilio_sms", "SMS", "One text message, through Twilio"],
        FIELDS,
        build_request,
        check_reply,
    )
};

const FIELDS: &[Field] = &[
    ACCOUNT_SID,
    CREDENTIAL_MODE,
    CREDENTIAL_SID,
    CREDENTIAL_SECRET,
    RECIPIENT,
    Field::choice("senderType", "Send from", &["messaging_service", "phone"]),
    Field::secret("sender", "Sender").help("The messaging service's SID, or the Twilio number."),
    MINIMUM_PRIORITY,
    PAID_SEND_CONSENT,
    VALIDITY_PERIOD,
    GATEWAY,
    PRIVATE_GATEWAY,
];

/// GSM 03.38's alphabet, beside the letters and digits of ASCII.
const GSM: &str = " !\"#$%&'()*+,-./:;<=>?@_¡£¤¥§¿ÄÅÆÇÉÑÖØÜßàäåæèéìñòöøùüΓΔΘΛΞΠΣΦΨΩ";
/// The characters of GSM 03.38's extension table, which take two places each.
const GSM_EXTENSION: &str = "[\\]^{|}~€";

fn build_request(
    setup: &ChannelSetup,
    outbound: &OutboundMessage,
) -> Result<Request, ValidationError> {
    let sender = setup.secret("sender")?;
    let (key, is_valid, wanted) = match setup.text("senderType") {
        // `PHONE.0` is the pattern's description, for the error.
        Some("phone") => ("From", is_phone(sender), PHONE.0),
        _ => (
            "MessagingServiceSid",
            is_sid(sender, "MG"),
            "MG and 32 hex digits, or senderType phone",
        ),
    };
    if !is_valid {
        return Err(ValidationError::new(format!("sender must be {wanted}")));
    }
    twilio::build_request(
        setup,
        &[
            ("To", Some(setup.secret(RECIPIENT.name)?)),
            (key, Some(sender)),
            ("Body", Some(&fit_one_segment(&format_text(&outbound.payload)))),
            ("SmartEncoded", Some("true")),
        ],
    )
}

/// Accepts what Twilio accepted, unless the message took more than one segment.
fn check_reply(setup: &ChannelSetup, outbound: &OutboundMessage, reply: &Reply) -> DeliveryResult {
    twilio::check_reply(setup, outbound, reply)?;
    // The count is 0 until a messaging service has chosen a sender.
    let segments = reply.json()["num_segments"].as_str().and_then(|count| count.parse().ok());
    outcome::check_confirmed(outbound, reply, segments.unwrap_or(0) <= 1)
}

/// Formats the title and the message as one line, with a tag for high and critical priority.
fn format_text(payload: &Payload) -> String {
    let tag = if payload.priority >= Priority::High {
        text::priority_tag(payload)
    } else {
        String::new()
    };
    let message = payload.message.as_ref().map(|message| format!(": {message}"));
    one_line(&format!("{} {}{}", tag, payload.title, message.unwrap_or_default()))
}

/// Cuts the text to one SMS segment, since each segment is billed. A segment holds 160 places of
/// the GSM alphabet, or 70 of UCS-2.
fn fit_one_segment(text: &str) -> String {
    let places = |c: char| match c {
        _ if c.is_ascii_alphanumeric() || GSM.contains(c) => Some(1),
        _ => GSM_EXTENSION.contains(c).then_some(2),
    };
    // Returns the longest start of the text that fits, or `None` if a character outside the GSM
    // alphabet comes first.
    let start = |max_places: usize| {
        let mut taken = 0;
        for (at, c) in text.char_indices() {
            taken += places(c)?;
            if taken > max_places {
                return Some(&text[..at]);
            }
        }
        Some(text)
    };
    // 157 places leave room for three dots. GSM has no ellipsis character.
    match (start(160), start(157)) {
        (Some(whole), _) if whole == text => whole.to_owned(),
        (_, Some(start)) => format!("{start}..."),
        // Text outside the GSM alphabet goes as UCS-2. The limit is 68, not 70, because Twilio's
        // smart encoding turns the ellipsis into three dots.
        _ if text::LengthUnit::Utf16.measure(text) > 70 => PLAIN.fit(text, 68),
        _ => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_cut_to_one_segment_of_its_alphabet() {
        assert_eq!(fit_one_segment(&"é".repeat(160)), "é".repeat(160));
        assert_eq!(fit_one_segment(&"é".repeat(161)), "é".repeat(157) + "...");
        assert_eq!(fit_one_segment(&"€".repeat(80)), "€".repeat(80));
        assert_eq!(fit_one_segment(&"€".repeat(81)), "€".repeat(78) + "...");
        assert_eq!(fit_one_segment(&"я".repeat(70)), "я".repeat(70));
        assert_eq!(fit_one_segment(&"😀".repeat(36)), "😀".repeat(33) + "…");
        assert_eq!(fit_one_segment(&("a".repeat(200) + "😀")), "a".repeat(157) + "...");
    }
}
