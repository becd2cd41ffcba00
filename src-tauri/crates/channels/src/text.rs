//! Lays out a notification as text for a channel's provider, so that it fits the provider's size
//! limit and triggers none of its markup. The *provider* is the channel's service, such as Slack.
//!
//! A [`Dialect`] describes one provider's rules, and its methods escape, cut and arrange the text.

mod dialect;

use agentnotify_model::channel::{Button, OutboundQuestion};
use agentnotify_model::outbox::{OutboundMessage, Payload};
use agentnotify_model::text::{
    estimated_width, mark_invisible, one_line, reveal_hidden_in_code, sha256_hex,
};
pub use dialect::{Dialect, LengthUnit, PLAIN};

/// The size limit under which no text is cut.
pub const NO_LIMIT: usize = usize::MAX;
/// The last line of every chat message.
pub const FOOTER: &str = "Sent by AgentNotify";

/// The room that a phone's app has for one question.
#[derive(Clone, Copy)]
pub struct QuestionLimits {
    /// The size of the message, in the dialect's unit.
    pub max_length: usize,
    /// The most buttons that a message can have.
    pub max_buttons: usize,
    /// The width of the longest label that a button is sure to show whole.
    pub max_label_width: usize,
    /// Whether the user can answer by replying to the message.
    pub accepts_text_replies: bool,
    /// Returns whether the app shows all of this text wherever it shows the buttons.
    pub is_fully_visible: fn(&str) -> bool,
}

/// A question laid out for a phone that can answer.
pub struct FormattedQuestion<'a> {
    /// The whole message, escaped and within the limit.
    pub text: String,
    /// The buttons that are safe to offer with this text.
    pub buttons: Vec<&'a Button>,
}

/// How much of a question the phone shows.
#[derive(PartialEq)]
enum Visibility {
    Whole,
    Partial,
}

/// The dialect without markup, measured in bytes.
pub const PLAIN_BYTES: Dialect = Dialect { unit: LengthUnit::Bytes, ..PLAIN };

impl Dialect {
    /// Joins the text into one line, and then escapes and cuts it as [`fit`](Self::fit) does.
    pub fn fit_line(self, text: &str, limit: usize) -> String {
        self.fit(&one_line(text), limit)
    }

    /// Lays out a chat message: the heading, the message, the facts (type, agent and project) and
    /// the footer. The message gets the room that the others leave.
    pub fn format_chat(self, payload: &Payload, limit: usize) -> String {
        let tail = format!("{}\n{FOOTER}", self.format_facts(payload, limit));
        self.fit_between(&self.format_heading(payload, limit), &message(payload), &tail, limit)
    }

    /// Lays out a [chat message](Self::format_chat) for a provider that has no escapes. Text that
    /// the provider could take for markup goes in a code block.
    pub fn format_fenced_chat(self, payload: &Payload, limit: usize) -> String {
        let fence_length = self.unit.measure("```\n\n```");
        let text = self.format_chat(payload, limit - fence_length);
        // Markup needs an opening and a closing mark, so a single one is harmless. `](` is the
        // middle of a Markdown link.
        let has_pair = |mark| text.matches(mark).nth(1).is_some();
        if !['*', '_', '~', '`'].into_iter().any(has_pair) && !text.contains("](") {
            return text;
        }
        // Three backticks would end the block.
        format!("```\n{}\n```", text.replace("```", "'''"))
    }

    /// Lays out the body of a push, whose title is sent separately: the message and the facts.
    pub fn format_push(self, payload: &Payload, limit: usize) -> String {
        self.fit_between("", &message(payload), &self.format_facts(payload, limit), limit)
    }

    /// Formats the priority tag and the title, which gets at most a quarter of `limit`.
    pub fn format_heading(self, payload: &Payload, limit: usize) -> String {
        format!("{} {}", priority_tag(payload), self.fit_line(&payload.title, limit / 4))
    }

    /// Lays out the message's question under `head`, and selects the buttons that may go with it.
    /// Returns `None` if the message has no question.
    pub fn format_question<'a>(
        self,
        outbound: &'a OutboundMessage,
        head: &str,
        limits: QuestionLimits,
    ) -> Option<FormattedQuestion<'a>> {
        let question = outbound.question.as_ref()?;
        let question_text = text_to_read(question, limits);
        let facts = self.format_facts(&outbound.payload, limits.max_length);
        let compose = |visibility| {
            let is_shown_whole = visibility == Visibility::Whole;
            let buttons = question.offered_buttons(is_shown_whole, limits.max_buttons);
            let advice = if !is_shown_whole && question.is_permission {
                "This is too long to approve here. Answer it at the computer.\n\n"
            } else if question.accepts_text && limits.accepts_text_replies {
                "Reply to this message to answer in words.\n\n"
            } else if buttons.iter().all(|button| button.is_refusal) {
                "Answer this at the computer.\n\n"
            } else {
                ""
            };
            let text = self.fit_between(
                head,
                &question_text,
                &format!("{advice}{facts}"),
                limits.max_length,
            );
            FormattedQuestion { text, buttons }
        };

        // Assume that the question is shown whole, and lay it out again if it is not.
        let formatted = compose(Visibility::Whole);
        if formatted.text.contains(&self.escape(&question_text))
            && (limits.is_fully_visible)(&question_text)
        {
            Some(formatted)
        } else {
            Some(compose(Visibility::Partial))
        }
    }

    /// Joins three paragraphs, leaving out empty ones. `head` and `tail` must already be escaped,
    /// and `middle` is escaped and cut to the room that they leave.
    pub fn fit_between(self, head: &str, middle: &str, tail: &str, limit: usize) -> String {
        let join = |middle: &str| {
            let parts: Vec<_> =
                [head, middle, tail].into_iter().filter(|part| !part.is_empty()).collect();
            parts.join("\n\n")
        };

        // A placeholder of one unit makes the separators count too.
        let taken = self.unit.measure(&join("-")) - 1;
        join(&self.fit(middle, limit.saturating_sub(taken)))
    }

    /// Formats the [`facts`] as lines of `Name: value`. Each value gets at most a tenth of `limit`.
    fn format_facts(self, payload: &Payload, limit: usize) -> String {
        let line = |(name, value)| format!("{name}: {}", self.fit_line(value, limit / 10));
        facts(payload).map(line).collect::<Vec<_>>().join("\n")
    }
}

/// Returns all that the user must read before a tap: the question, and each label that its button
/// may cut short.
fn text_to_read(question: &OutboundQuestion, limits: QuestionLimits) -> String {
    let mut lines = Vec::new();
    for Button { label, .. } in &question.buttons {
        let line = format!("• {label}");
        // The question's text may already list this label, with the choice's description.
        if estimated_width(label) > limits.max_label_width && !question.text.contains(&line) {
            lines.push(line);
        }
    }
    let text = if question.is_permission {
        reveal_hidden_in_code(&question.text)
    } else {
        question.text.clone()
    };
    if lines.is_empty() { text } else { format!("{text}\n\n{}", lines.join("\n")) }
}

/// Returns the message with its invisible characters spelt out. It is empty if the route withholds
/// the message.
pub fn message(payload: &Payload) -> String {
    payload.message.as_deref().map(mark_invisible).unwrap_or_default()
}

/// Returns the labelled facts shown under a message: the type, the agent and any project.
pub fn facts(payload: &Payload) -> impl Iterator<Item = (&'static str, &str)> {
    let mut facts = vec![("Type", payload.kind.as_str()), ("Agent", &payload.agent)];
    if let Some(project) = &payload.project {
        facts.push(("Project", project));
    }
    facts.into_iter()
}

/// Returns the priority as a tag, such as `[HIGH]`.
pub fn priority_tag(payload: &Payload) -> String {
    format!("[{}]", payload.priority.as_str().to_ascii_uppercase())
}

/// Picks the value for the payload's priority, from those for low, normal, high and critical.
pub fn by_priority<T: Copy>(payload: &Payload, values: [T; 4]) -> T {
    values[payload.priority as usize]
}

/// Returns hex digits that are the same on every attempt at a delivery, by which a provider drops a
/// repeat.
pub fn idempotency_key(outbound: &OutboundMessage, digits: usize) -> String {
    sha256_hex(outbound.id.to_string())[..digits].to_owned()
}
