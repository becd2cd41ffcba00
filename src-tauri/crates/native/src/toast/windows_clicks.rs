//! Encodes what a click on a Windows toast means, and decodes it again.
//!
//! Windows reports a click with nothing but the arguments of what was clicked, and may report it to
//! a later run of the program. So the arguments say everything: `SERIAL/KEY/ACTION`. The serial
//! tells one showing of a toast from any other.

use std::collections::VecDeque;

use super::Event;

/// The id of the text field, which is also the action of the button that sends its text.
pub const REPLY_ID: &str = "reply";
/// How many clicks are remembered, to recognise the second report of each.
const MAX_REMEMBERED: usize = 64;

/// Returns the start of the arguments for one showing of a toast, to which an action is appended.
/// The key must have no slash.
pub fn argument_prefix(serial: i64, key: &str) -> String {
    format!("{serial}/{key}/")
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
#[derive(Default)]
pub struct ClickDecoder {
    clicked_serials: VecDeque<i64>,
}

impl ClickDecoder {
    /// Returns the click that `arguments` describe, unless it is known already or is not ours.
    /// `reply` is the content of the toast's text field, if the report carries it.
    pub fn decode(&mut self, arguments: &str, reply: Option<String>) -> Option<Click> {
        let (serial, rest) = arguments.split_once('/')?;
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

    #[test]
    fn each_showing_of_a_toast_is_clicked_once() {
        let mut decoder = ClickDecoder::default();
        let mut decode = |serial, action: &str, reply: Option<&str>| {
            let arguments = argument_prefix(serial, "a") + action;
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
    fn other_arguments_are_ignored() {
        for arguments in ["", "default", "1/a", "x/a/done", "//"] {
            assert_eq!(ClickDecoder::default().decode(arguments, None), None, "{arguments}");
        }
    }
}
