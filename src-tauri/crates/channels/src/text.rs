//! Laying a notification out, within a provider's limit and past its markup.

use agentnotify_model::channel::{Button, OutboundQuestion};
use agentnotify_model::outbox::{OutboundMessage, Payload};
use agentnotify_model::text::{
    estimated_width, one_line, reveal_hidden, reveal_hidden_in_code, sha256_hex,
};
use unicode_segmentation::UnicodeSegmentation;

const ELLIPSIS: &str = "…";
pub const FOOTER: &str = "Sent by AgentNotify";

/// How a provider counts, and what it would take for markup.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub unit: LengthUnit,
    /// These get a backslash.
    pub escaped_chars: &'static str,
    pub replacements: &'static [(char, &'static str)],
    /// The provider makes a link of a web address, and would keep a backslash in it.
    pub autolinks_urls: bool,
}

#[derive(Clone, Copy)]
pub enum LengthUnit {
    /// UTF-16 units. Where a provider says characters, it counts these or fewer.
    Utf16,
    Bytes,
    /// As a JSON string's content.
    JsonBytes,
}

/// What a phone's app has room for in one question.
#[derive(Clone, Copy)]
pub struct QuestionLimits {
    /// The size of the message, in the dialect's unit.
    pub max_length: usize,
    pub max_buttons: usize,
    /// The width of the longest label that a button is sure to show whole.
    pub max_label_width: usize,
    pub accepts_text_replies: bool,
    /// Tells whether the app shows all of this text wherever it shows the buttons.
    pub is_fully_visible: fn(&str) -> bool,
}

/// A message for a phone that can answer.
pub struct FormattedQuestion<'a> {
    pub text: String,
    pub buttons: Vec<&'a Button>,
}

pub const PLAIN: Dialect = Dialect {
    unit: LengthUnit::Utf16,
    escaped_chars: "",
    replacements: &[],
    autolinks_urls: false,
};
pub const PLAIN_BYTES: Dialect = Dialect { unit: LengthUnit::Bytes, ..PLAIN };

impl LengthUnit {
    pub fn measure(self, text: &str) -> usize {
        match self {
            Self::Utf16 => text.encode_utf16().count(),
            Self::Bytes => text.len(),
            Self::JsonBytes => serde_json::Value::from(text).to_string().len() - 2,
        }
    }
}

impl Dialect {
    /// Escaped, and cut to the limit. A cut splits neither an escape nor an emoji.
    pub fn fit(self, text: &str, limit: usize) -> String {
        let whole = self.escape(text);
        if self.unit.measure(&whole) <= limit {
            return whole;
        }
        let Some(mut room) = limit.checked_sub(self.unit.measure(ELLIPSIS)) else {
            return String::new();
        };
        let kept = self.escaped_graphemes(text).map_while(|piece| {
            room = room.checked_sub(self.unit.measure(&piece))?;
            Some(piece)
        });
        kept.collect::<String>() + ELLIPSIS
    }

    pub fn fit_line(self, text: &str, limit: usize) -> String {
        self.fit(&one_line(text), limit)
    }

    /// For a chat, where one text holds it all. Only the message gives way to the limit.
    pub fn format_chat(self, payload: &Payload, limit: usize) -> String {
        let tail = format!("{}\n{FOOTER}", self.format_facts(payload, limit));
        self.fit_between(&self.format_heading(payload, limit), &message(payload), &tail, limit)
    }

    /// Lays out a [`chat`](Self::chat) message for a provider that has no escapes. Text that it
    /// could take for markup goes in a code block.
    pub fn format_fenced_chat(self, payload: &Payload, limit: usize) -> String {
        let frame = self.unit.measure("```\n\n```");
        let text = self.format_chat(payload, limit - frame);
        let has_pair = |mark| text.matches(mark).nth(1).is_some();
        if !['*', '_', '~', '`'].into_iter().any(has_pair) && !text.contains("](") {
            return text;
        }
        // Three backticks would end the block.
        format!("```\n{}\n```", text.replace("```", "'''"))
    }

    /// For a push, whose title travels apart.
    pub fn format_push(self, payload: &Payload, limit: usize) -> String {
        self.fit_between("", &message(payload), &self.format_facts(payload, limit), limit)
    }

    pub fn format_heading(self, payload: &Payload, limit: usize) -> String {
        format!("{} {}", priority_tag(payload), self.fit_line(&payload.title, limit / 4))
    }

    /// The parcel's question in place of its message, with the buttons that may go with it.
    pub fn format_question<'a>(
        self,
        parcel: &'a OutboundMessage,
        head: &str,
        room: QuestionLimits,
    ) -> Option<FormattedQuestion<'a>> {
        let ask = parcel.question.as_ref()?;
        let (subject, facts) =
            (question_text(ask, room), self.format_facts(&parcel.payload, room.max_length));
        let compose = |is_whole| {
            let buttons = ask.offered_buttons(is_whole, room.max_buttons);
            let advice = if !is_whole && ask.is_permission {
                "This is too long to approve here. Answer it at the computer.\n\n"
            } else if ask.accepts_text && room.accepts_text_replies {
                "Reply to this message to answer in words.\n\n"
            } else if buttons.iter().all(|button| button.is_refusal) {
                "Answer this at the computer.\n\n"
            } else {
                ""
            };
            let text =
                self.fit_between(head, &subject, &format!("{advice}{facts}"), room.max_length);
            FormattedQuestion { text, buttons }
        };
        let posed = compose(true);
        if posed.text.contains(&self.escape(&subject)) && (room.is_fully_visible)(&subject) {
            Some(posed)
        } else {
            Some(compose(false))
        }
    }

    /// `head` and `tail` are ready as they are. The middle gets the room that they leave.
    pub fn fit_between(self, head: &str, middle: &str, tail: &str, limit: usize) -> String {
        let join = |middle: &str| {
            let parts: Vec<_> =
                [head, middle, tail].into_iter().filter(|it| !it.is_empty()).collect();
            parts.join("\n\n")
        };
        let taken = self.unit.measure(&join("-")) - 1;
        join(&self.fit(middle, limit.saturating_sub(taken)))
    }

    fn format_facts(self, payload: &Payload, limit: usize) -> String {
        let line = |(name, value)| format!("{name}: {}", self.fit_line(value, limit / 10));
        facts(payload).map(line).collect::<Vec<_>>().join("\n")
    }

    fn escape(self, text: &str) -> String {
        self.escaped_graphemes(text).collect()
    }

    /// Splits text into its graphemes, and escapes each.
    fn escaped_graphemes(self, text: &str) -> impl Iterator<Item = String> {
        let mut is_in_address = false;
        text.grapheme_indices(true).map(move |(index, grapheme)| {
            is_in_address |= self.autolinks_urls && is_url_start(text, index);
            let mut piece = String::new();
            for c in grapheme.chars() {
                is_in_address &= c.is_ascii_alphanumeric() || "-._~:/?#!$&'()*+,;=%@".contains(c);
                match self.replacements.iter().find(|(markup, _)| *markup == c) {
                    Some((_, harmless)) => piece.push_str(harmless),
                    None if self.escaped_chars.contains(c) && !is_in_address => {
                        piece.extend(['\\', c])
                    }
                    None => piece.push(c),
                }
            }
            piece
        })
    }
}

/// Tells whether a web address begins at this byte, and is no end of a longer word.
fn is_url_start(text: &str, index: usize) -> bool {
    let (before, rest) = text.split_at(index);
    (rest.starts_with("https://") || rest.starts_with("http://"))
        && !before.ends_with(char::is_alphanumeric)
}

/// Returns all that the person must read before a tap: the question, and each label that its button
/// may cut short.
fn question_text(ask: &OutboundQuestion, room: QuestionLimits) -> String {
    let mut lines = Vec::new();
    for Button { label, .. } in &ask.buttons {
        let line = format!("• {label}");
        if estimated_width(label) > room.max_label_width && !ask.text.contains(&line) {
            lines.push(line);
        }
    }
    let text = if ask.is_permission { reveal_hidden_in_code(&ask.text) } else { ask.text.clone() };
    if lines.is_empty() { text } else { format!("{text}\n\n{}", lines.join("\n")) }
}

/// Empty if the route withholds it.
pub fn message(payload: &Payload) -> String {
    payload.message.as_deref().map(reveal_hidden).unwrap_or_default()
}

pub fn facts(payload: &Payload) -> impl Iterator<Item = (&'static str, &str)> {
    let project = payload.project.as_deref().map(|project| ("Project", project));
    [("Type", payload.kind.as_str()), ("Agent", &payload.agent)].into_iter().chain(project)
}

/// `[HIGH]`.
pub fn priority_tag(payload: &Payload) -> String {
    format!("[{}]", payload.priority.as_str().to_ascii_uppercase())
}

/// The one of low, normal, high and critical that the payload has.
pub fn by_priority<T: Copy>(payload: &Payload, values: [T; 4]) -> T {
    values[payload.priority as usize]
}

/// Hex digits that are the same on every attempt, by which a provider drops a repeat.
pub fn idempotency_key(parcel: &OutboundMessage, digits: usize) -> String {
    sha256_hex(parcel.id.to_string())[..digits].to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_cut_fits_and_falls_between_whole_pieces(
            pieces in prop::collection::vec(prop::sample::select(&["a", "*", "<", "\"", "é", "👩‍💻", "🇵🇹"][..]), 0..30),
            limit in 0usize..80,
            unit in prop::sample::select(&[0, 1, 2][..]),
        ) {
            let unit = [LengthUnit::Utf16, LengthUnit::Bytes, LengthUnit::JsonBytes][unit];
            let dialect = Dialect { unit, escaped_chars: "*", replacements: &[('<', "&lt;")], ..PLAIN };
            let fitted = dialect.fit(&pieces.concat(), limit);
            prop_assert!(unit.measure(&fitted) <= limit);
            let start = |count: usize| dialect.escape(&pieces[..count].concat());
            let is_cut = (0..pieces.len()).any(|count| start(count) + ELLIPSIS == fitted);
            prop_assert!(is_cut || fitted == start(pieces.len()) || limit < 3);
        }
    }
}
