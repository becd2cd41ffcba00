//! The TUI's state, and how the worker's events change it. It does no I/O and reads no clock.
//!
//! A card is a notification as the list shows it, with its question. The list changes while the
//! user is pressing keys, so most of the logic here keeps a key that was meant for one card from
//! acting on another.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use agentnotify_model::api::{Overview, Summary};
use agentnotify_model::decision::Explanation;
use agentnotify_model::location::JumpReach;
use agentnotify_model::{NotificationId, Question, QuestionId};
use jiff::tz::TimeZone;

use super::caveat::Caveat;
use super::field::TextField;
use super::item::{Item, ItemId, TextPurpose};
use super::repeat::LastKey;
use super::seen_rows::SeenRows;
use super::worker::{Task, WorkerEvent};
use crate::error::{CliError, Result};

/// How long a card ignores keys after it has appeared or moved, since those keys were probably
/// meant for the card that was there before.
pub const SETTLE_DELAY: Duration = Duration::from_millis(500);
const NOTICE_LIFETIME: Duration = Duration::from_secs(6);
const AGE_REDRAW_INTERVAL: Duration = Duration::from_secs(20);
const COUNTDOWN_REDRAW_INTERVAL: Duration = Duration::from_secs(1);
const MAX_FILTER_CHARS: usize = 200;

/// Everything that the TUI shows, and the tasks that it wants done.
pub struct State {
    /// Whether the list is up to date.
    pub feed: FeedStatus,
    /// The broker's counts, pause and unreachable machines.
    pub summary: Summary,
    /// The backend's own reason why the list may be incomplete. Other reasons come from `summary`.
    caveat: Option<Caveat>,
    /// Whether the broker reports a first run, in which case the empty list suggests `install`.
    pub is_first_run: bool,
    items: Vec<Item>,
    /// The positions in `items` of those that pass the filter.
    listed: Vec<usize>,
    /// The selected item. Only the user's own action moves the selection from one card to another.
    pub selected: Option<ItemId>,
    /// The position at which the next move starts while nothing is selected.
    pub resume_position: usize,
    /// Whether the first card may be selected when cards arrive. It is `false` after the selected
    /// card vanished.
    pub should_auto_select: bool,
    /// Whether letters and digits are ignored, because the user seems to be typing words.
    pub are_keys_suspended: bool,
    /// The time from which a selection that changed by itself may be acted on.
    pub selection_settled_at: Instant,
    /// The last key that was pressed, for detecting a held key.
    pub last_key: Option<LastKey>,
    /// The answer in progress for each pending question.
    pub drafts: HashMap<QuestionId, AnswerDraft>,
    /// The words that an item must contain to be listed.
    pub filter: TextField,
    /// The part of the screen that gets the keys.
    pub focus: InputFocus,
    /// The state of the expanded view, or `None` while the list is shown.
    pub details: Option<Details>,
    /// How many rows of the list are scrolled off the top.
    pub list_scroll: usize,
    /// What the last frame showed, which decides what keys may do.
    pub last_frame: FrameInfo,
    /// The message in the footer, until it expires.
    pub notice: Option<Notice>,
    /// The notifications that the user has marked done, hidden until the backend confirms that.
    pub closing: HashSet<NotificationId>,
    /// The notifications that `u` reopens, with their titles, latest last.
    pub undo_stack: Vec<(NotificationId, String)>,
    /// The item that `u` has reopened, to be selected when it is listed again.
    pub reopened: Option<ItemId>,
    /// The tasks that the event loop has yet to pass to the worker.
    pub tasks: Vec<Task>,
    /// A request that the event loop has yet to carry out.
    pub screen_request: Option<ScreenRequest>,
    /// The time of the event that is being handled.
    pub now: Instant,
    /// The time zone in which times are shown.
    pub zone: TimeZone,
    close_on_jump: bool,
}

/// Whether the list is up to date.
pub enum FeedStatus {
    /// The list has not been read yet.
    Loading,
    /// The list is current, and changes arrive.
    Live,
    /// The backend cannot be reached, and the worker keeps trying.
    Disconnected(CliError),
    /// The list could not be read.
    Failed(CliError),
}

/// The part of the screen that gets the keys.
pub enum InputFocus {
    /// The list, or the expanded item.
    Items,
    /// The filter's text field.
    Filter,
    /// The text field for a question. It stays open if the question closes, so that the rest of a
    /// sentence does not act as shortcuts.
    Reply(QuestionId, TextPurpose, TextField),
    /// The list of keys.
    Help { scroll: usize },
}

/// The state of an answer that the user has not finished giving.
#[derive(Clone)]
pub struct AnswerDraft {
    /// The position of the question's card in the unfiltered list.
    position: usize,
    /// The time from which the question accepts answers; see [`SETTLE_DELAY`].
    pub settled_at: Instant,
    /// The indices of the ticked choices, if several can be chosen.
    pub chosen: BTreeSet<usize>,
    /// The rows of the question that have been on the screen.
    pub seen_rows: SeenRows,
    /// The typed text, kept after Esc or after a failure to send it.
    pub saved_text: Option<TextField>,
    /// Whether an answer has been sent, and has not failed.
    pub is_sent: bool,
    /// Whether that answer was typed. More words may follow, so no other card is selected after it.
    pub was_typed: bool,
    /// Whether the broker has accepted the answer, so that the card's removal is expected.
    is_accepted: bool,
}

/// The state of the view that shows the selected item in full.
#[derive(Default)]
pub struct Details {
    /// How many rows are scrolled off the top.
    pub scroll: usize,
    /// The broker's explanation of the notification, or `None` until it has arrived.
    pub why: Option<Result<Explanation>>,
}

/// What the last frame showed.
#[derive(Default)]
pub struct FrameInfo {
    /// The question whose answers were on the screen, and which of those may be given.
    pub answerable: Option<(QuestionId, AllowedAnswers)>,
    /// How many rows of the expanded question have not been on the screen.
    pub unseen_rows: usize,
    /// Whether the selected item could be seen. The help and a tiny terminal hide it.
    pub shows_selection: bool,
    /// How far a page key goes, in items or in rows.
    pub page_size: usize,
}

/// The answers that a question accepts, given how much of it the user has seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AllowedAnswers {
    /// Any answer, because the whole question has been on the screen.
    All,
    /// Only a denial, because part of the question has not been on the screen.
    OnlyDeny,
}

/// A short-lived message in the footer.
pub struct Notice {
    /// The message, which may hold a sender's text and is sanitized when drawn.
    pub text: String,
    /// The kind of message, which decides its symbol.
    pub kind: NoticeKind,
    expires_at: Instant,
}

/// The kinds of footer message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoticeKind {
    Success,
    /// A success that `u` can undo.
    Undoable,
    Info,
    Error,
}

/// An action on the terminal, which the state cannot take itself.
#[derive(Debug, PartialEq, Eq)]
pub enum ScreenRequest {
    Quit,
    Suspend,
    Repaint,
}

impl State {
    /// Returns the state before the list has been read. With `close_on_jump`, a jump ends the TUI.
    pub fn new(close_on_jump: bool, zone: TimeZone, now: Instant) -> Self {
        Self {
            feed: FeedStatus::Loading,
            summary: Summary::default(),
            caveat: None,
            is_first_run: false,
            items: Vec::new(),
            listed: Vec::new(),
            selected: None,
            resume_position: 0,
            should_auto_select: true,
            are_keys_suspended: false,
            selection_settled_at: now,
            last_key: None,
            drafts: HashMap::new(),
            filter: TextField::new(MAX_FILTER_CHARS),
            focus: InputFocus::Items,
            details: None,
            list_scroll: 0,
            last_frame: FrameInfo::default(),
            notice: None,
            closing: HashSet::new(),
            undo_stack: Vec::new(),
            reopened: None,
            tasks: Vec::new(),
            screen_request: None,
            now,
            zone,
            close_on_jump,
        }
    }

    /// Returns whether the list is known to be current.
    pub fn is_live(&self) -> bool {
        matches!(self.feed, FeedStatus::Live)
    }

    /// Returns why an agent may be waiting that the list does not show, if there is a reason.
    pub fn caveat(&self) -> Option<Caveat> {
        Caveat::for_bypassed_broker(&self.summary)
            .or_else(|| Caveat::for_unreachable_machines(&self.summary))
            .or_else(|| self.caveat.clone())
    }

    /// Returns the items that pass the filter, in their order on the screen.
    pub fn listed(&self) -> impl ExactSizeIterator<Item = &Item> {
        self.listed.iter().map(|index| &self.items[*index])
    }

    /// Tells whether there is a list to show.
    pub fn has_items(&self) -> bool {
        self.is_live() && !self.listed.is_empty()
    }

    /// Returns the selected item's position among the listed items.
    pub fn selected_position(&self) -> Option<usize> {
        self.listed().position(|item| Some(item.id()) == self.selected)
    }

    /// Returns the selected item. It is `None` while the list is not live, so that no key acts on
    /// stale data.
    pub fn selected_item(&self) -> Option<&Item> {
        self.listed().nth(self.selected_position()?).filter(|_| self.is_live())
    }

    /// Returns whether the filter has any words.
    pub fn is_filtered(&self) -> bool {
        !self.filter.text().trim().is_empty()
    }

    /// Returns whether a question's card has settled, and no answer to it has been sent.
    pub fn can_answer(&self, question: &Question) -> bool {
        let is_ready = |draft: &AnswerDraft| !draft.is_sent && draft.settled_at <= self.now;
        self.drafts.get(&question.id).is_some_and(is_ready)
    }

    /// Sets the current time, and drops an expired notice.
    pub fn advance_to(&mut self, now: Instant) {
        self.now = now;
        self.notice.take_if(|notice| notice.expires_at <= now);
    }

    /// Returns how long the screen stays correct if no event arrives.
    pub fn time_until_redraw(&self) -> Duration {
        // The screen changes when a card starts to accept keys, a notice expires, or a key stops
        // counting as held.
        let moments = self.drafts.values().map(|draft| draft.settled_at);
        let moments = moments.chain(self.notice.as_ref().map(|notice| notice.expires_at));
        let moments = moments.chain(self.last_key.map(|key| key.held_until));
        let counts_down =
            self.listed().any(|item| item.question().is_some_and(|it| it.releases_at.is_some()));
        let tick = if counts_down { COUNTDOWN_REDRAW_INTERVAL } else { AGE_REDRAW_INTERVAL };
        moments.filter(|at| *at > self.now).map(|at| at - self.now).fold(tick, Duration::min)
    }

    /// Shows a message in the footer for a few seconds.
    pub fn show_notice(&mut self, kind: NoticeKind, text: impl Into<String>) {
        self.notice =
            Some(Notice { text: text.into(), kind, expires_at: self.now + NOTICE_LIFETIME });
    }

    /// Updates the state with the outcome of a task, or with a change of the connection.
    pub fn handle_worker_event(&mut self, event: WorkerEvent) {
        match event {
            WorkerEvent::Overview(Ok(overview)) => self.apply_overview(*overview),
            WorkerEvent::Overview(Err(failure)) => self.feed = FeedStatus::Failed(failure),
            WorkerEvent::Caveat(caveat) => self.caveat = caveat,
            WorkerEvent::Disconnected(failure) => self.feed = FeedStatus::Disconnected(failure),
            WorkerEvent::StatusSet(id, result) => {
                self.closing.remove(&id);
                if let Err(failure) = result {
                    self.undo_stack.retain(|(closed, _)| *closed != id);
                    self.reopened = None;
                    self.show_notice(NoticeKind::Error, failure.message);
                    self.tasks.push(Task::Refresh);
                }
            }
            WorkerEvent::Answered { question, agent, answer_text, result: Ok(()) } => {
                self.drafts.entry(question).and_modify(|draft| draft.is_accepted = true);
                let item = self.items.iter().find(|item| item.question_id() == Some(question));
                let question_id = item.map_or(agent, Item::describe);
                self.show_notice(
                    NoticeKind::Success,
                    format!("Answered “{answer_text}” to {question_id}"),
                );
            }
            WorkerEvent::Answered { question, result: Err(failure), .. } => {
                self.drafts.entry(question).and_modify(|draft| draft.is_sent = false);
                self.show_notice(NoticeKind::Error, failure.message);
            }
            WorkerEvent::Jumped(Ok(jump)) if jump.reached == JumpReach::Nothing => {
                self.show_notice(NoticeKind::Error, jump.detail);
            }
            WorkerEvent::Jumped(Ok(_)) if self.close_on_jump => {
                self.screen_request = Some(ScreenRequest::Quit)
            }
            WorkerEvent::Jumped(Ok(jump)) => self.show_notice(NoticeKind::Success, jump.detail),
            WorkerEvent::Jumped(Err(failure)) => {
                self.show_notice(NoticeKind::Error, failure.message)
            }
            WorkerEvent::Why(id, explanation) => {
                let is_selected = self.selected == Some(ItemId::Notification(id));
                if let Some(details) = self.details.as_mut().filter(|_| is_selected) {
                    details.why = Some(explanation);
                }
            }
        }
    }

    /// Replaces the items with a fresh list, and decides what is selected afterwards.
    fn apply_overview(&mut self, overview: Overview) {
        let selected_before = self.selected.clone();
        self.summary = overview.summary.clone();
        self.is_first_run = overview.first_run;
        let was_live = self.is_live();
        self.feed = FeedStatus::Live;
        // Remember the selection, before the items are replaced.
        let position = self.selected_position();
        let earlier = Vec::from_iter(self.listed().map(Item::id));
        let card =
            self.selected_item().filter(|item| item.notification().is_some()).map(Item::describe);
        let question_id = self.selected_item().and_then(Item::question_id);
        let answer =
            question_id.and_then(|id| self.drafts.get(&id)).filter(|it| it.is_accepted).cloned();
        self.items = Item::from_overview(overview);
        self.relist();

        // If the selected card is gone or asks something else, the selection moves on only if the
        // user's own answer caused that.
        let is_replaced = question_id.is_some()
            && self.selected_item().and_then(Item::question_id) != question_id;
        if let Some(position) = position
            && (self.selected_position().is_none() || (is_replaced && answer.is_none()))
        {
            self.deselect(position);
            match (answer, card) {
                (Some(answer), _) => {
                    self.should_auto_select = true;
                    // Move on only to an item that was listed before, not to one that has just
                    // arrived.
                    let next = self.item_near(position).filter(|id| earlier.contains(id));
                    self.selected = next.filter(|_| !answer.was_typed);
                }
                (None, Some(card)) => {
                    self.show_notice(NoticeKind::Info, format!("No longer open: {card}"))
                }
                (None, None) => self.should_auto_select = true,
            }
        }

        // Select a card that `u` has brought back, or else the first of a new set of cards.
        let reopened = self.reopened.take_if(|id| self.items.iter().any(|it| it.id() == *id));
        if let Some(id) = reopened.clone() {
            if self.is_browsing() && self.listed().any(|item| item.id() == id) {
                self.selected = Some(id);
            }
        } else if self.should_auto_select && self.is_browsing() {
            self.auto_select(&earlier);
        }

        // A newly selected card ignores keys for a moment.
        if !was_live || self.selected != selected_before {
            self.restart_settle_delay();
        }
        if was_live && self.selected != selected_before && self.selected != reopened {
            self.selection_settled_at = self.now + SETTLE_DELAY;
        }
        // The next of several questions is read from its start.
        if was_live
            && self.selected_item().and_then(Item::question_id) != question_id
            && let Some(details) = &mut self.details
        {
            details.scroll = 0;
        }
        self.request_why();
    }

    /// Selects the first item of a list that had no card before, or none of the `earlier` ones.
    fn auto_select(&mut self, earlier: &[ItemId]) {
        let cards = || self.listed().filter(|item| item.notification().is_some());
        let is_all_new = cards().all(|card| !earlier.contains(&card.id()));
        if is_all_new && (self.selected.is_none() || cards().next().is_some()) {
            self.selected = self.item_near(0);
        }
    }

    /// Clears the selection until the user selects again, starting from `position`.
    pub fn deselect(&mut self, position: usize) {
        self.selected = None;
        self.details = None;
        self.resume_position = position;
        self.should_auto_select = false;
    }

    /// Returns the item at `position`, or else the last one.
    pub fn item_near(&self, position: usize) -> Option<ItemId> {
        self.listed().nth(position.min(self.listed.len().saturating_sub(1))).map(Item::id)
    }

    /// Rebuilds the list after an action of the user's. If the selected item has left the list, the
    /// item that is now at `fallback` is selected.
    pub fn relist_and_reselect(&mut self, fallback: Option<usize>) {
        self.relist();
        if self.selected_position().is_none() {
            self.selected = self.item_near(fallback.unwrap_or(0));
            self.details = None;
            self.should_auto_select = true;
            self.are_keys_suspended = false;
            self.restart_settle_delay();
        }
    }

    /// Brings the list and the drafts in line with the items and the filter.
    fn relist(&mut self) {
        let is_closing =
            |item: &Item| item.notification().is_some_and(|n| self.closing.contains(&n.id));
        self.items.retain(|item| !is_closing(item));
        let filter = self.filter.text().to_lowercase();
        self.listed = (0..self.items.len()).filter(|at| self.items[*at].matches(&filter)).collect();

        let mut earlier = std::mem::take(&mut self.drafts);
        let settled_at = self.now + SETTLE_DELAY;
        for (position, item) in self.items.iter().enumerate() {
            let Some(id) = item.question_id() else { continue };
            // A card that is new or has moved ignores keys until `settled_at`.
            let draft = match earlier.remove(&id) {
                Some(draft) if draft.position == position => draft,
                Some(draft) => AnswerDraft { position, settled_at, ..draft },
                None => AnswerDraft {
                    position,
                    settled_at,
                    chosen: BTreeSet::new(),
                    seen_rows: SeenRows::default(),
                    saved_text: None,
                    is_sent: false,
                    was_typed: false,
                    is_accepted: false,
                },
            };
            self.drafts.insert(id, draft);
        }
    }

    /// Asks the worker for the explanation of the expanded notification, if one is expanded.
    pub fn request_why(&mut self) {
        let id =
            self.selected_item().and_then(Item::notification).map(|notification| notification.id);
        if self.details.is_some()
            && let Some(id) = id
        {
            self.tasks.push(Task::Why(id));
        }
    }

    /// Returns whether the user is neither reading an expanded item nor typing a reply.
    fn is_browsing(&self) -> bool {
        self.details.is_none() && !matches!(self.focus, InputFocus::Reply(..))
    }

    fn restart_settle_delay(&mut self) {
        if let Some(id) = self.selected_item().and_then(Item::question_id) {
            self.drafts.entry(id).and_modify(|draft| draft.settled_at = self.now + SETTLE_DELAY);
        }
    }
}
