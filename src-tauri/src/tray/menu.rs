//! What the tray menu says, apart from any toolkit.

use agentnotify_model::agent::AgentState;
use agentnotify_model::api::Overview;
use agentnotify_model::text::{counted, one_line, shorten};
use agentnotify_model::{
    Notification, NotificationId, PauseReason, Question, QuestionId, Timestamp,
};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::main_window::Page;

pub const MAX_NOTIFICATIONS: usize = 10;
const LABEL_CHARS: usize = 56;

#[derive(Debug, Clone, PartialEq)]
pub enum Entry {
    Item(String, Action),
    Checkbox(String, bool, Action),
    Note(String),
    Submenu(String, Vec<Entry>),
    Separator,
}

/// An item carries its whole meaning in its id, so a click on a menu that has since been replaced
/// still does what it said.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Open,
    /// Opens the popover with this notification selected.
    Review(NotificationId),
    MainWindow(Page),
    Jump(NotificationId),
    Done(NotificationId),
    Answer(QuestionId, String),
    /// For this many seconds, or until resumed.
    Pause(Option<u64>),
    Resume,
    StartAtLogin(bool),
    Quit,
}

impl Action {
    pub fn menu_id(&self) -> String {
        serde_json::json!(self).to_string()
    }

    pub fn from_menu_id(id: &str) -> Option<Self> {
        serde_json::from_str(id).ok()
    }
}

pub fn entries(
    overview: &Overview,
    quota: Vec<Entry>,
    starts_at_login: bool,
    now: Timestamp,
    zone: &TimeZone,
) -> Vec<Entry> {
    let waiting = overview.waiting.iter().take(MAX_NOTIFICATIONS);
    let recent = overview.recent.iter().take(MAX_NOTIFICATIONS - waiting.len());
    let unlisted = overview.summary.active.saturating_sub((waiting.len() + recent.len()) as u64);

    let card = |notification: &Notification| {
        submenu(
            notification,
            overview.questions.iter().find(|question| question.notification_id == notification.id),
            overview.out_of_reach_ids.contains(&notification.id),
            now,
            zone,
        )
    };
    let mut menu = Vec::new();
    if let Some(reach) = overview.summary.describe_reach() {
        menu.push(item(&label(&format!("{reach}…")), Action::MainWindow(Page::Machines)));
    }
    if let Some(heading) = heading(overview) {
        menu.extend((!menu.is_empty()).then_some(Entry::Separator));
        menu.push(Entry::Note(heading));
    }
    menu.extend(waiting.map(card));
    if recent.len() > 0 {
        menu.extend([Entry::Separator, Entry::Note("Updates".to_owned())]);
        menu.extend(recent.map(card));
    }
    menu.extend((unlisted > 0).then(|| item(&format!("{unlisted} more…"), Action::Open)));
    menu.extend(quota);
    menu.extend([Entry::Separator, item("Open inbox", Action::MainWindow(Page::Start))]);

    let pause = overview.summary.pause;
    menu.push(match pause.filter(|pause| pause.reason == PauseReason::Requested) {
        Some(pause) => item(&format!("Resume ({})", pause.describe(now, zone)), Action::Resume),
        None => Entry::Submenu(
            pause.map_or("Pause".to_owned(), |quiet| {
                format!("Pause ({})", quiet.describe(now, zone))
            }),
            vec![
                item("For 30 minutes", Action::Pause(Some(30 * 60))),
                item("For 1 hour", Action::Pause(Some(60 * 60))),
                item("Until resumed", Action::Pause(None)),
            ],
        ),
    });
    menu.extend([
        item("Settings", Action::MainWindow(Page::Settings)),
        Entry::Checkbox(
            "Start at login".to_owned(),
            starts_at_login,
            Action::StartAtLogin(!starts_at_login),
        ),
        Entry::Separator,
        item("Quit", Action::Quit),
    ]);
    menu
}

/// Says whether anyone waits, if that is known. An agent still does after its card is marked done.
fn heading(overview: &Overview) -> Option<String> {
    let agents = overview.agents.iter().filter(|row| row.state == AgentState::Waiting).count();
    if !overview.waiting.is_empty() {
        Some("Needs you".to_owned())
    } else if agents > 0 {
        Some(format!("{} waiting in a terminal", counted(agents as u64, "agent")))
    } else {
        (!overview.summary.is_in_doubt()).then(|| "Nobody is waiting".to_owned())
    }
}

fn submenu(
    notification: &Notification,
    question: Option<&Question>,
    is_out_of_reach: bool,
    now: Timestamp,
    zone: &TimeZone,
) -> Entry {
    // A time of day, since an age would go stale: no system tells us when the menu opens.
    let time = notification.created_at.on_wall_clock(now, zone);
    let mut entries = vec![Entry::Note(label(&format!("{time} · {}", notification.origin())))];
    let text = question.map_or(&notification.message, |question| &question.content.prompt);
    entries.extend(
        (question.is_some() || *text != notification.title).then(|| Entry::Note(label(text))),
    );
    if is_out_of_reach {
        entries.push(Entry::Note("Its machine is out of reach".to_owned()));
    }
    entries.push(Entry::Separator);
    if let Some(question) = question {
        let offer = question.offer(LABEL_CHARS, usize::MAX, LABEL_CHARS);
        entries.extend(offer.scopes.into_iter().map(Entry::Note));
        entries.extend(
            offer
                .needs_review
                .then(|| item(question.review_label(), Action::Review(notification.id))),
        );
        entries.extend(offer.choices.iter().map(|choice| {
            item(&label(&choice.label), Action::Answer(question.id, choice.id.clone()))
        }));
        entries.push(Entry::Separator);
    }
    entries.extend(notification.can_jump.then(|| item("Jump", Action::Jump(notification.id))));
    let done = if question.is_some() { "Withdraw without an answer" } else { "Done" };
    entries.push(item(done, Action::Done(notification.id)));
    let place =
        notification.place().map(|place| format!("{}: ", shorten(place, 20))).unwrap_or_default();
    Entry::Submenu(label(&format!("{place}{}", notification.title)), entries)
}

fn item(label: &str, action: Action) -> Entry {
    Entry::Item(label.to_owned(), action)
}

pub fn label(text: &str) -> String {
    shorten(&one_line(text), LABEL_CHARS).into_owned()
}
