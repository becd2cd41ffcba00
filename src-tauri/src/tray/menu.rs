//! Builds the tray menu's entries as plain data, independent of any toolkit.
//!
//! An update is a notification that does not need the user. A jump brings an agent's terminal to
//! the front.

use agentnotify_model::agent::AgentState;
use agentnotify_model::api::Overview;
use agentnotify_model::text::{one_line, pluralize, shorten};
use agentnotify_model::{
    Notification, NotificationId, Pause, PauseReason, Question, QuestionId, Timestamp,
};
use agentnotifyd::glance_text;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::main_window::Page;

/// The most notifications that the menu lists.
pub const MAX_NOTIFICATIONS: usize = 10;
const MAX_LABEL_CHARS: usize = 56;
/// How much of a label the name of the agent, or else of the project, may take.
const MAX_SENDER_CHARS: usize = 27;

/// One row of a menu.
#[derive(Debug, Clone, PartialEq)]
pub enum MenuEntry {
    /// A clickable row: its label and its action.
    Item(String, MenuAction),
    /// A row with a tick: its label, whether it is ticked, and its action.
    Checkbox(String, bool, MenuAction),
    /// A greyed-out row that cannot be clicked.
    Text(String),
    /// A row that opens further rows.
    Submenu(String, Vec<MenuEntry>),
    /// A dividing line.
    Separator,
}

/// What a menu item does. The action is serialized whole into the item's id, so a click on a menu
/// that has since been replaced still does what its label said.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum MenuAction {
    /// Opens the popover.
    Open,
    /// Opens the popover with this notification selected.
    Review(NotificationId),
    /// Opens the main window at this page.
    MainWindow(Page),
    /// Jumps to this notification's terminal.
    Jump(NotificationId),
    /// Resolves this notification.
    Done(NotificationId),
    /// Answers this question with the choice that has this id.
    Answer(QuestionId, String),
    /// Pauses alerts for this many seconds or, with `None`, until resumed.
    Pause(Option<u64>),
    /// Ends a pause.
    Resume,
    /// Turns starting at login on or off.
    StartAtLogin(bool),
    /// Quits the tray app.
    Quit,
}

impl MenuAction {
    /// Encodes the action as the id of a native menu item.
    pub fn menu_id(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// Decodes a menu item's id, or returns `None` for an item that has no action.
    pub fn from_menu_id(id: &str) -> Option<Self> {
        serde_json::from_str(id).ok()
    }
}

/// Builds the whole menu: waiting notifications, updates, the `quota` entries, then the commands.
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

    let submenu = |notification: &Notification| {
        notification_submenu(
            notification,
            overview.questions.iter().find(|question| question.notification_id == notification.id),
            overview.out_of_reach_ids.contains(&notification.id),
            now,
            zone,
        )
    };
    let mut menu = Vec::new();
    // GNOME opens this menu on the left click that opens the popover elsewhere.
    #[cfg(target_os = "linux")]
    if agentnotify_native::linux::gnome::is_current_desktop() {
        menu.push(item("Open popover", MenuAction::Open));
    }
    if let Some(warning) = overview.summary.describe_out_of_reach() {
        menu.push(item(&fit_label(&format!("{warning}…")), MenuAction::MainWindow(Page::Machines)));
    }
    if let Some(heading) = heading(overview) {
        if !menu.is_empty() {
            menu.push(MenuEntry::Separator);
        }
        menu.push(MenuEntry::Text(heading));
    }
    let (silenced, counted): (Vec<_>, Vec<_>) = waiting.partition(|wait| wait.is_silenced());
    menu.extend(counted.into_iter().map(submenu));
    if let Some(count) = overview.summary.describe_silenced() {
        if !menu.is_empty() {
            menu.push(MenuEntry::Separator);
        }
        menu.push(MenuEntry::Text(count));
        menu.extend(silenced.into_iter().map(submenu));
    }
    if recent.len() > 0 {
        menu.extend([MenuEntry::Separator, MenuEntry::Text("Updates".to_owned())]);
        menu.extend(recent.map(submenu));
    }
    if unlisted > 0 {
        menu.push(item(&format!("{unlisted} more…"), MenuAction::Open));
    }
    if let Some(mutes) = overview.summary.describe_mutes() {
        menu.push(item(&fit_label(&format!("{mutes}…")), MenuAction::Open));
    }
    menu.extend(quota);
    menu.extend([MenuEntry::Separator, item("Open inbox", MenuAction::MainWindow(Page::Start))]);
    menu.push(pause_entry(overview.summary.pause, now, zone));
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

/// Returns the item that ends a requested pause, or else the submenu that starts one. Quiet hours
/// cannot be ended here, so they are only named in the submenu's label.
fn pause_entry(pause: Option<Pause>, now: Timestamp, zone: &TimeZone) -> MenuEntry {
    let label = match pause {
        Some(pause) if pause.reason == PauseReason::Requested => {
            return item(&format!("Resume ({})", pause.describe(now, zone)), MenuAction::Resume);
        }
        Some(quiet_hours) => format!("Pause ({})", quiet_hours.describe(now, zone)),
        None => "Pause".to_owned(),
    };
    let durations = vec![
        item("For 30 minutes", MenuAction::Pause(Some(30 * 60))),
        item("For 1 hour", MenuAction::Pause(Some(60 * 60))),
        item("Until resumed", MenuAction::Pause(None)),
    ];
    MenuEntry::Submenu(label, durations)
}

/// Returns the heading that says whether anyone waits, or `None` if that is unknown or every wait
/// is silenced. An agent still waits after its notification is marked done.
fn heading(overview: &Overview) -> Option<String> {
    let agents = overview.agents.iter().filter(|row| row.state == AgentState::Waiting).count();
    if overview.summary.waiting_cards() > 0 {
        Some("Needs you".to_owned())
    } else if overview.summary.silenced() > 0 && overview.summary.without_card == 0 {
        None
    } else if agents > 0 {
        Some(format!("{} waiting in a terminal", pluralize(agents as u64, "agent")))
    } else if overview.summary.is_in_doubt() {
        None
    } else {
        Some("Nobody is waiting".to_owned())
    }
}

/// Builds one notification's submenu: its time, origin and text, any answers, then its actions.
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
    if let Some(task) = &notification.task {
        entries.push(MenuEntry::Text(fit_label(&format!("Task: {task}"))));
    }
    // The prompt and each scope must fit one row, but a menu has room for any number of choices.
    let offer =
        question.map(|asked| asked.quick_choices(MAX_LABEL_CHARS, usize::MAX, MAX_LABEL_CHARS));
    let text = glance_text(notification, question, offer.as_ref());
    if question.is_some() || text != notification.title {
        entries.push(MenuEntry::Text(fit_label(&text)));
    }
    if is_out_of_reach {
        entries.push(MenuEntry::Text("Its machine is out of reach".to_owned()));
    }
    entries.push(MenuEntry::Separator);
    if let (Some(question), Some(offer)) = (question, offer) {
        entries.extend(offer.scope_labels.into_iter().map(MenuEntry::Text));
        if offer.needs_review {
            entries.push(item(question.review_label(), MenuAction::Review(notification.id)));
        }
        entries.extend(offer.choices.iter().map(|choice| {
            item(&fit_label(&choice.label), MenuAction::Answer(question.id, choice.id.clone()))
        }));
        entries.push(MenuEntry::Separator);
    }
    if notification.can_jump {
        entries.push(item("Jump", MenuAction::Jump(notification.id)));
    }
    let done = if question.is_some() { "Withdraw without an answer" } else { "Done" };
    entries.push(item(done, MenuAction::Done(notification.id)));
    let label = match notification.agent_name.as_deref().or(notification.project_or_folder()) {
        Some(sender) => format!("{}: {}", shorten(sender, MAX_SENDER_CHARS), notification.title),
        None => notification.title.clone(),
    };
    MenuEntry::Submenu(fit_label(&label), entries)
}

fn item(label: &str, action: MenuAction) -> MenuEntry {
    MenuEntry::Item(label.to_owned(), action)
}

/// Shortens text to one line that fits a menu row.
pub fn fit_label(text: &str) -> String {
    shorten(&one_line(text), MAX_LABEL_CHARS).into_owned()
}
