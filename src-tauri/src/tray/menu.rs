//! What the tray menu says, apart from any toolkit.

use agentnotify_model::agent::AgentState;
use agentnotify_model::api::Overview;
use agentnotify_model::text::{one_line, pluralize, shorten};
use agentnotify_model::{
    Notification, NotificationId, PauseReason, Question, QuestionId, Timestamp,
};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::main_window::Page;

pub const MAX_NOTIFICATIONS: usize = 10;
const MAX_LABEL_CHARS: usize = 56;

#[derive(Debug, Clone, PartialEq)]
pub enum MenuEntry {
    Item(String, MenuAction),
    Checkbox(String, bool, MenuAction),
    Text(String),
    Submenu(String, Vec<MenuEntry>),
    Separator,
}

/// An item carries its whole meaning in its id, so a click on a menu that has since been replaced
/// still does what it said.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum MenuAction {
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

impl MenuAction {
    pub fn menu_id(&self) -> String {
        serde_json::json!(self).to_string()
    }

    pub fn from_menu_id(id: &str) -> Option<Self> {
        serde_json::from_str(id).ok()
    }
}

pub fn entries(
    overview: &Overview,
    quota: Vec<MenuEntry>,
    starts_at_login: bool,
    now: Timestamp,
    zone: &TimeZone,
) -> Vec<MenuEntry> {
    let waiting = overview.waiting.iter().take(MAX_NOTIFICATIONS);
    let recent = overview.recent.iter().take(MAX_NOTIFICATIONS - waiting.len());
    let unlisted = overview.summary.active.saturating_sub((waiting.len() + recent.len()) as u64);

    let card = |notification: &Notification| {
        notification_submenu(
            notification,
            overview.questions.iter().find(|question| question.notification_id == notification.id),
            overview.out_of_reach_ids.contains(&notification.id),
            now,
            zone,
        )
    };
    let mut menu = Vec::new();
    if let Some(reach) = overview.summary.describe_out_of_reach() {
        menu.push(item(&fit_label(&format!("{reach}…")), MenuAction::MainWindow(Page::Machines)));
    }
    if let Some(heading) = heading(overview) {
        menu.extend((!menu.is_empty()).then_some(MenuEntry::Separator));
        menu.push(MenuEntry::Text(heading));
    }
    menu.extend(waiting.map(card));
    if recent.len() > 0 {
        menu.extend([MenuEntry::Separator, MenuEntry::Text("Updates".to_owned())]);
        menu.extend(recent.map(card));
    }
    menu.extend((unlisted > 0).then(|| item(&format!("{unlisted} more…"), MenuAction::Open)));
    menu.extend(quota);
    menu.extend([MenuEntry::Separator, item("Open inbox", MenuAction::MainWindow(Page::Start))]);

    let pause = overview.summary.pause;
    menu.push(match pause.filter(|pause| pause.reason == PauseReason::Requested) {
        Some(pause) => item(&format!("Resume ({})", pause.describe(now, zone)), MenuAction::Resume),
        None => MenuEntry::Submenu(
            pause.map_or("Pause".to_owned(), |quiet| {
                format!("Pause ({})", quiet.describe(now, zone))
            }),
            vec![
                item("For 30 minutes", MenuAction::Pause(Some(30 * 60))),
                item("For 1 hour", MenuAction::Pause(Some(60 * 60))),
                item("Until resumed", MenuAction::Pause(None)),
            ],
        ),
    });
    menu.extend([
        item("Settings", MenuAction::MainWindow(Page::Settings)),
        MenuEntry::Checkbox(
            "Start at login".to_owned(),
            starts_at_login,
            MenuAction::StartAtLogin(!starts_at_login),
        ),
        MenuEntry::Separator,
        item("Quit", MenuAction::Quit),
    ]);
    menu
}

/// Says whether anyone waits, if that is known. An agent still does after its card is marked done.
fn heading(overview: &Overview) -> Option<String> {
    let agents = overview.agents.iter().filter(|row| row.state == AgentState::Waiting).count();
    if !overview.waiting.is_empty() {
        Some("Needs you".to_owned())
    } else if agents > 0 {
        Some(format!("{} waiting in a terminal", pluralize(agents as u64, "agent")))
    } else {
        (!overview.summary.is_in_doubt()).then(|| "Nobody is waiting".to_owned())
    }
}

fn notification_submenu(
    notification: &Notification,
    question: Option<&Question>,
    is_out_of_reach: bool,
    now: Timestamp,
    zone: &TimeZone,
) -> MenuEntry {
    // A time of day, since an age would go stale: no system tells us when the menu opens.
    let time = notification.created_at.format_local(now, zone);
    let mut entries =
        vec![MenuEntry::Text(fit_label(&format!("{time} · {}", notification.origin_label())))];
    let text = question.map_or(&notification.message, |question| &question.content.prompt);
    entries.extend(
        (question.is_some() || *text != notification.title)
            .then(|| MenuEntry::Text(fit_label(text))),
    );
    if is_out_of_reach {
        entries.push(MenuEntry::Text("Its machine is out of reach".to_owned()));
    }
    entries.push(MenuEntry::Separator);
    if let Some(question) = question {
        let offer = question.quick_choices(MAX_LABEL_CHARS, usize::MAX, MAX_LABEL_CHARS);
        entries.extend(offer.scope_labels.into_iter().map(MenuEntry::Text));
        entries.extend(
            offer
                .needs_review
                .then(|| item(question.review_label(), MenuAction::Review(notification.id))),
        );
        entries.extend(offer.choices.iter().map(|choice| {
            item(&fit_label(&choice.label), MenuAction::Answer(question.id, choice.id.clone()))
        }));
        entries.push(MenuEntry::Separator);
    }
    entries.extend(notification.can_jump.then(|| item("Jump", MenuAction::Jump(notification.id))));
    let done = if question.is_some() { "Withdraw without an answer" } else { "Done" };
    entries.push(item(done, MenuAction::Done(notification.id)));
    let place = notification
        .project_or_folder()
        .map(|place| format!("{}: ", shorten(place, 20)))
        .unwrap_or_default();
    MenuEntry::Submenu(fit_label(&format!("{place}{}", notification.title)), entries)
}

fn item(label: &str, action: MenuAction) -> MenuEntry {
    MenuEntry::Item(label.to_owned(), action)
}

pub fn fit_label(text: &str) -> String {
    shorten(&one_line(text), MAX_LABEL_CHARS).into_owned()
}
