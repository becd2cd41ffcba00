//! Builds the text and buttons of each kind of toast, and parses the buttons' actions.
//!
//! A jump brings an agent's terminal to the front, and the popover is the tray app's list. A sticky
//! toast stays until it is dealt with.

use std::time::Duration;

use agentnotify_model::api::Card;
use agentnotify_model::location::Jump;
use agentnotify_model::question::{DENY, QuickChoices};
use agentnotify_model::reply::MAX_TEXT_CHARS;
use agentnotify_model::text::{
    estimated_width, mark_invisible, one_line, pluralize, shorten, to_sentence,
};
use agentnotify_model::{Notification, Question, QuestionId, Scope};
use agentnotify_native::toast::{Button, CLICK_ACTION, Toast};

use super::glance_text;

/// The longest body, which is about what the most generous systems show.
const MAX_BODY_CHARS: usize = 280;
const MAX_BODY_LINES: usize = 5;
/// The length of body that every system shows whole.
const ALWAYS_VISIBLE_CHARS: usize = 80;
/// The most buttons on a toast. GNOME draws no more.
const MAX_BUTTONS: usize = 3;
const MAX_TASK_CHARS: usize = 60;
const MAX_SUMMARY_TITLE_CHARS: usize = 60;
const MAX_BUTTON_LABEL_CHARS: usize = 30;
const FAILED_JUMP_DURATION: Duration = Duration::from_secs(8);

/// What a click on a toast or one of its buttons asks for.
#[derive(Debug, PartialEq, Eq)]
pub enum ToastAction {
    /// A click on the toast itself, which jumps if possible and otherwise opens the popover.
    Click,
    /// Opens the popover on this notification.
    Open,
    /// Jumps to the sender's terminal.
    Jump,
    /// Resolves the notification.
    Done,
    /// Answers this question with the choice that has this id.
    Answer(QuestionId, String),
}

impl ToastAction {
    /// Parses the action string that the system reports, or returns `None` if it is not ours.
    pub fn parse(text: &str) -> Option<Self> {
        match text {
            CLICK_ACTION => Some(Self::Click),
            "open" => Some(Self::Open),
            "jump" => Some(Self::Jump),
            "done" => Some(Self::Done),
            _ => {
                let (question, choice) = text.split_once(':')?;
                Some(Self::Answer(question.parse().ok()?, choice.to_owned()))
            }
        }
    }

    fn to_button(&self, label: &str) -> Button {
        let action = match self {
            Self::Click => CLICK_ACTION.to_owned(),
            Self::Open => "open".to_owned(),
            Self::Jump => "jump".to_owned(),
            Self::Done => "done".to_owned(),
            Self::Answer(question, choice) => format!("{question}:{choice}"),
        };
        let label = shorten(&one_line(label), MAX_BUTTON_LABEL_CHARS).into_owned();
        Button { action, label, is_answer: matches!(self, Self::Answer(..)) }
    }
}

/// Builds a notification's toast. A `duration` of `None` makes it sticky.
pub fn for_notification(card: &Card, duration: Option<Duration>, has_popover: bool) -> Toast {
    let Card { notification, question, .. } = card;
    let offer = question.as_deref().map(offered_choices);
    let text = glance_text(notification, question.as_deref(), offer.as_ref());
    let mut body = String::new();
    if question.is_some() || text != notification.title {
        body = excerpt(&text);
    }
    let mut buttons = Vec::new();
    if let Some(question) = question {
        for scope in offered_choices(question).scope_labels {
            body = format!("{body}\n{scope}");
        }
        buttons = answer_buttons(question, has_popover);
    } else {
        for caution in &notification.cautions {
            body = format!("{body}\n{}", caution.to_line());
        }
        if notification.can_jump {
            buttons.push(ToastAction::Jump.to_button("Jump"));
        }
        buttons.push(ToastAction::Done.to_button("Done"));
    }
    // Two sessions in one project can ask for the same command.
    if let Some(task) = &notification.task {
        let task = format!("Task: {}", shorten(&one_line(task), MAX_TASK_CHARS));
        body = if body.is_empty() { task } else { format!("{body}\n{task}") };
    }

    let click_label = if notification.can_jump {
        Some("Jump")
    } else if has_popover {
        Some("Open")
    } else {
        None
    };
    Toast {
        title: title(notification),
        body,
        origin: origin(notification),
        priority: notification.priority,
        duration,
        is_timed_by_caller: false,
        click_label,
        buttons,
        reply_placeholder: None,
    }
}

/// Returns a notification's title, after its agent's name if it has one. The title is the only line
/// that every system shows.
pub fn title(notification: &Notification) -> String {
    match &notification.agent_name {
        Some(name) if !notification.title.contains(&format!(" to {name} ")) => {
            one_line(&format!("{name}: {}", notification.title))
        }
        // A title such as "Your reply to shop-2 failed" has the name already.
        _ => one_line(&notification.title),
    }
}

/// Returns where a notification came from, without what its toast's title says already.
fn origin(notification: &Notification) -> String {
    // A hook's title begins with the coding agent, as in "Codex finished".
    let is_product_in_title = notification.scope == Scope::Hook;
    let product = if is_product_in_title { None } else { Some(&*notification.agent) };
    let project = notification.project_unless_named();
    // A branch needs no label after its project.
    let label = if project.is_some() { "" } else { "Branch: " };
    let branch = notification.branch.as_ref().map(|branch| format!("{label}{branch}"));
    let parts = [project, branch.as_deref(), product, notification.host.as_deref()];
    one_line(&parts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
}

/// Builds the sticky toast that repeats a reply which could be neither sent nor stored.
pub fn for_lost_reply(reason: &str, text: &str) -> Toast {
    Toast {
        title: "Your reply was not sent".to_owned(),
        body: format!(
            "{}\n{}",
            to_sentence(reason),
            mark_invisible(&shorten(text, MAX_TEXT_CHARS))
        ),
        ..Toast::default()
    }
}

/// Builds the toast that explains a jump that did not bring the terminal into view.
pub fn for_failed_jump(jump: &Jump) -> Toast {
    Toast {
        title: "Could not take you there".to_owned(),
        body: excerpt(&jump.detail),
        duration: Some(FAILED_JUMP_DURATION),
        ..Toast::default()
    }
}

/// Returns the choices that a toast offers. A choice such as Always has a scope, a line that says
/// what it grants, and those lines get the room that the prompt leaves.
fn offered_choices(question: &Question) -> QuickChoices<'_> {
    let scope_room = ALWAYS_VISIBLE_CHARS.saturating_sub(estimated_width(&question.content.prompt));
    question.quick_choices(ALWAYS_VISIBLE_CHARS, MAX_BUTTONS, scope_room)
}

fn answer_buttons(question: &Question, has_popover: bool) -> Vec<Button> {
    let QuickChoices { choices, needs_review, .. } = offered_choices(question);
    let mut buttons: Vec<_> = choices
        .iter()
        .map(|choice| ToastAction::Answer(question.id, choice.id.clone()).to_button(&choice.label))
        .collect();
    if needs_review && has_popover {
        // Review replaces the choices that were left out, so Allow and Deny keep their places.
        let index = choices.iter().position(|choice| choice.id == DENY).unwrap_or(choices.len());
        buttons.insert(index, ToastAction::Open.to_button(question.review_label()));
    }
    buttons
}

/// Builds the summary toast for `count` notifications, of which `titles` are the latest.
/// `has_uncounted` means that there are more than `count`.
pub fn for_summary<'a>(
    count: usize,
    has_uncounted: bool,
    is_beside_others: bool,
    titles: impl Iterator<Item = &'a str>,
) -> Toast {
    let noun = if is_beside_others { "more notification" } else { "notification" };
    let lines: Vec<_> = titles
        .map(|title| shorten(&one_line(title), MAX_SUMMARY_TITLE_CHARS).into_owned())
        .collect();
    let over = if has_uncounted { "Over " } else { "" };
    let title = format!("{over}{}", pluralize(count as u64, noun));
    Toast { title, body: lines.join("\n"), ..Toast::default() }
}

/// Shortens a message to fit a toast, marking any cut with an ellipsis.
fn excerpt(message: &str) -> String {
    let shown = mark_invisible(message);
    let mut lines = shown.lines();
    let start = lines.by_ref().take(MAX_BODY_LINES).collect::<Vec<_>>().join("\n");
    let ending = if lines.next().is_some() { " …" } else { "" };
    shorten(&format!("{start}{ending}"), MAX_BODY_CHARS).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortened_message_ends_in_an_ellipsis() {
        assert_eq!(excerpt("- [ ] plan\n<b>"), "- [ ] plan\n<b>");
        assert_eq!(excerpt("1\n2\n3\n4\n5\n6"), "1\n2\n3\n4\n5 …");
        assert!(excerpt(&"x".repeat(999)).ends_with("x…"));
    }
}
