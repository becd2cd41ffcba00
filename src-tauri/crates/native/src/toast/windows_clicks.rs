//! Encodes what a click on a Windows toast means, and decodes it again.
//!
//! Windows reports a click with nothing but the arguments of what was clicked, and may report it to
//! a later run of the program. So the arguments say everything: `TAG/SERIAL/KEY/ACTION`. The
//! serial tells one showing of a toast from any other. The tag is an HMAC of the rest, since any
//! program can call the activator as Windows does, and a click acts as the operator.

use std::collections::VecDeque;

use agentnotify_model::config::Token;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::Event;

/// The id of the text field, which is also the action of the button that sends its text.
pub const REPLY_ID: &str = "reply";
/// How many clicks are remembered, to recognise the second report of each.
const MAX_REMEMBERED: usize = 64;
/// The prefix of every signed text, which keeps a tag from being valid for any other use of the
/// secret.
const TAG_PURPOSE: &str = "toast click/";

/// Returns the arguments for one action on one showing of a toast. The key must have no slash.
pub fn encode(secret: &Token, serial: i64, key: &str, action: &str) -> String {
    let click = format!("{serial}/{key}/{action}");
    format!("{}/{click}", hex::encode(hmac_of(secret, &click).finalize().into_bytes()))
}

fn hmac_of(secret: &Token, click: &str) -> Hmac<Sha256> {
    Hmac::<Sha256>::new_from_slice(secret.expose().as_bytes())
        .expect("HMAC takes a key of any length")
        .chain_update(TAG_PURPOSE)
        .chain_update(click)
}

/// A click on a toast.
#[derive(Debug, PartialEq, Eq)]
pub struct Click {
    /// The key of the clicked toast.
    pub key: String,
    /// What the click means.
    pub event: Event,
}

/// Decodes clicks, and lets each through once. Windows may report one click twice: to the toast's
/// own handler and to the activator.
pub struct ClickDecoder {
    secret: Token,
    clicked_serials: VecDeque<i64>,
}

impl ClickDecoder {
    /// Creates a decoder that accepts only what was encoded with this secret.
    pub fn new(secret: Token) -> Self {
        Self { secret, clicked_serials: VecDeque::new() }
    }

    /// Returns the click that `arguments` describe, unless it is known already or is not ours.
    /// `reply` is the content of the toast's text field, if the report carries it.
    pub fn decode(&mut self, arguments: &str, reply: Option<String>) -> Option<Click> {
        let (tag, click) = arguments.split_once('/')?;
        hmac_of(&self.secret, click).verify_slice(&hex::decode(tag).ok()?).ok()?;
        let (serial, rest) = click.split_once('/')?;
        let (key, action) = rest.split_once('/')?;
        let serial = serial.parse().ok()?;
        if self.clicked_serials.contains(&serial) {
            return None;
        }
        let event = if action == REPLY_ID {
            // A report without the text does not count, so that one with it still can.
            Event::Replied { key: key.to_owned(), text: reply? }
        } else {
            Event::Activated { key: key.to_owned(), action: action.to_owned() }
        };
        if self.clicked_serials.len() == MAX_REMEMBERED {
            self.clicked_serials.pop_front();
        }
        self.clicked_serials.push_back(serial);
        Some(Click { key: key.to_owned(), event })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secret() -> Token {
        "the operator's key".parse().unwrap()
    }

    #[test]
    fn each_showing_of_a_toast_is_clicked_once() {
        let mut decoder = ClickDecoder::new(secret());
        let mut decode = |serial, action: &str, reply: Option<&str>| {
            let arguments = encode(&secret(), serial, "a", action);
            decoder.decode(&arguments, reply.map(str::to_owned)).map(|click| click.event)
        };
        let answer = Event::Activated { key: "a".into(), action: "q:yes/no".into() };
        assert_eq!(decode(1, "q:yes/no", Some("unsent")), Some(answer.clone()));
        assert_eq!(decode(1, "q:yes/no", None), None);
        assert_eq!(decode(2, "q:yes/no", None), Some(answer));

        let reply = Event::Replied { key: "a".into(), text: "Go on".into() };
        assert_eq!(decode(3, REPLY_ID, None), None);
        assert_eq!(decode(3, REPLY_ID, Some("Go on")), Some(reply));
        assert_eq!(decode(3, REPLY_ID, Some("Go on")), None);
    }

    #[test]
    fn made_up_arguments_are_ignored_and_use_up_no_serial() {
        let real = encode(&secret(), 1, "a", "q:deny");
        let (tag, _) = real.split_once('/').unwrap();
        let mut decoder = ClickDecoder::new(secret());
        for arguments in [
            "",
            "default",
            "1/a/q:allow",
            "/1/a/q:allow",
            &format!("{tag}/2/a/q:deny"),
            &format!("{tag}/1/b/q:deny"),
            &format!("{tag}/1/a/q:allow"),
            &format!("{tag}/1/a/{REPLY_ID}"),
            &format!("{}/1/a/q:deny", &tag[..2]),
            &encode(&"the agents' token".parse().unwrap(), 1, "a", "q:allow"),
        ] {
            assert_eq!(decoder.decode(arguments, Some("Go on".into())), None, "{arguments}");
        }
        let deny = Event::Activated { key: "a".into(), action: "q:deny".into() };
        assert_eq!(decoder.decode(&real, None), Some(Click { key: "a".into(), event: deny }));
    }
}
