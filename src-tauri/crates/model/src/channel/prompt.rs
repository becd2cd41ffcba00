//! A question on a phone: what it shows, and what a tap must prove.

use serde::{Deserialize, Serialize};

use super::ChannelId;
use crate::masking::{could_hide_code, mask};
use crate::outbox::DeliveryId;
use crate::question::{ALWAYS, Choice, DENY, QuestionContent, QuestionKind, QuestionStatus, Reply};
use crate::text::{one_line, reveal_hidden, sha256_hex};
use crate::{Question, QuestionId, Timestamp};

hex_id!(PromptId);

/// The record of a question that went out on a channel. It lasts until its buttons are gone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub id: PromptId,
    pub channel_id: ChannelId,
    pub delivery_id: DeliveryId,
    pub question_id: QuestionId,
    /// Each button's proof derives from it. It never leaves the broker.
    pub seed: String,
    pub title: String,
    /// The provider's name for the message, once it has taken it.
    pub message: Option<String>,
}

/// What a channel needs to put a question.
#[derive(Debug, Clone, PartialEq)]
pub struct OutboundQuestion {
    /// All that the person must see before they approve.
    pub text: String,
    pub is_permission: bool,
    pub accepts_text: bool,
    pub buttons: Vec<Button>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Button {
    pub label: String,
    /// What a tap sends back: 64 hex digits, as many as Telegram carries.
    pub ticket: String,
    pub is_refusal: bool,
}

/// What the person did on the phone.
#[derive(Debug, Clone, PartialEq)]
pub enum PhoneInput {
    Tap { ticket: String },
    Text { reply_to: String, text: String },
}

/// What takes a settled question's place.
#[derive(Debug, Clone, PartialEq)]
pub struct Retraction {
    pub prompt_id: PromptId,
    pub message_id: String,
    pub title: String,
    pub resolution: String,
    pub text: String,
    pub settled_at: Timestamp,
}

impl Prompt {
    const TICKET_HALF_LEN: usize = 32;

    /// Words a question for a channel, with its secrets masked. Where a mask could hide code, the
    /// question can only be refused there.
    pub fn outbound_question(&self, question: &Question) -> OutboundQuestion {
        let QuestionContent { kind, choices, multiple, accepts_text, .. } = &question.content;
        let is_permission = *kind == QuestionKind::Permission;
        // One tap cannot say which others were meant too.
        let tappable = choices.iter().filter(|_| !multiple);
        // Always can quote the command in a rule, which says nothing against Allow.
        let buttons =
            tappable.filter(|it| it.id != ALWAYS || !choice_could_hide_code(it)).map(|choice| {
                Button {
                    label: one_line(&mask(&choice.label)),
                    ticket: self.ticket(&choice.id),
                    is_refusal: is_permission && choice.id == DENY,
                }
            });
        let mut ask = OutboundQuestion {
            text: format_question_text(&question.content.clone().masked()),
            is_permission,
            accepts_text: *kind == QuestionKind::Text || *accepts_text,
            buttons: buttons.collect(),
        };
        if masks_could_hide_code(&question.content) {
            ask.buttons.retain(|button| button.is_refusal);
            ask.accepts_text = false;
            ask.text.push_str("\n\nWhat is masked here could be code. Review it at the computer.");
        }
        ask
    }

    /// The prompt that a ticket claims to be from.
    pub fn id_from_ticket(ticket: &str) -> Option<PromptId> {
        ticket.get(..Self::TICKET_HALF_LEN)?.parse().ok()
    }

    /// `None` for a ticket that was on none of its buttons.
    pub fn verify_reply(&self, question: &Question, utterance: PhoneInput) -> Option<Reply> {
        match utterance {
            PhoneInput::Text { text, .. } => Some(Reply { text: Some(text), ..Reply::default() }),
            PhoneInput::Tap { ticket } => {
                // Digests are compared, so that the time taken says nothing of the ticket.
                let offered = sha256_hex(ticket);
                let mut choices = question.content.choices.iter();
                let chosen =
                    choices.find(|choice| sha256_hex(self.ticket(&choice.id)) == offered)?;
                Some(Reply::choice(&chosen.id))
            }
        }
    }

    /// `None` if no message is known to have arrived.
    pub fn retraction(&self, question: &Question) -> Option<Retraction> {
        let question = question.clone().masked();
        let ending = match (&question.response, question.status) {
            (Some(response), _) if response.choice_id.is_some() => {
                let words = question.answer_labels().unwrap_or_default().join(", ");
                format!("Answered through {}: {}", response.source, one_line(&words))
            }
            (Some(response), _) => format!("Answered through {}", response.source),
            (None, QuestionStatus::Expired) => "No longer waiting for an answer here".to_owned(),
            (None, QuestionStatus::Superseded) => "Replaced by a newer question".to_owned(),
            (None, _) => "Settled at the computer, or withdrawn".to_owned(),
        };
        Some(Retraction {
            prompt_id: self.id,
            message_id: self.message.clone()?,
            title: self.title.clone(),
            resolution: ending,
            text: reveal_hidden(&question.content.prompt),
            settled_at: question.updated_at,
        })
    }

    fn ticket(&self, choice: &str) -> String {
        let proof = sha256_hex(format!("{} {choice}", self.seed));
        format!("{}{}", self.id, &proof[..Self::TICKET_HALF_LEN])
    }
}

impl OutboundQuestion {
    /// The buttons for a message that has room for `most`. Nobody is offered the approval of
    /// something that they cannot see whole.
    pub fn offered_buttons(&self, is_whole: bool, most: usize) -> Vec<&Button> {
        let offers_all = self.buttons.len() <= most && (is_whole || !self.is_permission);
        self.buttons.iter().filter(|button| offers_all || button.is_refusal).collect()
    }
}

fn masks_could_hide_code(content: &QuestionContent) -> bool {
    let mut choices = content.choices.iter().filter(|choice| choice.id != ALWAYS);
    could_hide_code(&content.prompt)
        || content.detail.as_ref().is_some_and(|detail| could_hide_code(&detail.text))
        || choices.any(choice_could_hide_code)
}

fn choice_could_hide_code(choice: &Choice) -> bool {
    could_hide_code(&choice.label) || choice.detail.as_deref().is_some_and(could_hide_code)
}

fn format_question_text(
    QuestionContent { prompt, detail, choices, multiple, .. }: &QuestionContent,
) -> String {
    let mut paragraphs = match detail {
        Some(detail) if detail.text.starts_with(prompt.trim_end_matches('…')) => {
            vec![detail.text.clone()]
        }
        Some(detail) => vec![prompt.clone(), detail.text.clone()],
        None => vec![prompt.clone()],
    };
    let legend = choices.iter().filter_map(|choice| match &choice.detail {
        Some(detail) => Some(format!("• {}: {}", one_line(&choice.label), one_line(detail))),
        None => multiple.then(|| format!("• {}", one_line(&choice.label))),
    });
    paragraphs.push(legend.collect::<Vec<_>>().join("\n"));
    reveal_hidden(paragraphs.join("\n\n").trim_end())
}
