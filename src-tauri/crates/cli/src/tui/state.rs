//! What the TUI knows, and how news changes it. It does no I/O and reads no clock.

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

/// A key that was meant for what was here before must not answer this.
pub const SETTLE_DELAY: Duration = Duration::from_millis(500);
const NOTICE_LIFETIME: Duration = Duration::from_secs(6);
const AGE_REDRAW_INTERVAL: Duration = Duration::from_secs(20);
const COUNTDOWN_REDRAW_INTERVAL: Duration = Duration::from_secs(1);
const MAX_FILTER_CHARS: usize = 200;

pub struct State {
    pub feed: FeedStatus,
    pub summary: Summary,
    /// What the inbox says of itself. Machines that are out of reach are in `summary`.
    caveat: Option<Caveat>,
    pub is_first_run: bool,
    items: Vec<Item>,
    /// The positions in `items` of those that pass the filter.
    listed: Vec<usize>,
    /// Only the person's own act moves it from one card to another.
    pub selected: Option<ItemId>,
    /// The position at which the next move starts while nothing is selected.
    pub resume_position: usize,
    /// The first card of a list that had none may be selected, unless a selection was lost.
    pub should_auto_select: bool,
    /// The person seems to be typing words, so no letter or digit does anything.
    pub are_keys_suspended: bool,
    /// When a selection that changed by itself may be acted on.
    pub selection_settled_at: Instant,
    pub last_key: Option<LastKey>,
    pub drafts: HashMap<QuestionId, AnswerDraft>,
    pub filter: TextField,
    pub focus: InputFocus,
    pub details: Option<Details>,
    pub list_scroll: usize,
    pub last_frame: FrameInfo,
    pub notice: Option<Notice>,
    /// Marked done here, and kept out of the list until the inbox has caught up.
    pub closing: HashSet<NotificationId>,
    /// What `u` reopens, with the titles, latest last.
    pub undo_stack: Vec<(NotificationId, String)>,
    /// To be selected when it is back.
    pub reopened: Option<ItemId>,
    pub tasks: Vec<Task>,
    pub screen_request: Option<ScreenRequest>,
    pub now: Instant,
    pub zone: TimeZone,
    close_on_jump: bool,
}

/// Whether what is listed can be believed.
pub enum FeedStatus {
    Loading,
    Live,
    Disconnected(CliError),
    /// The list could not be read.
    Failed(CliError),
}

/// Where keys go.
pub enum InputFocus {
    Items,
    Filter,
    /// It outlives its question, so that the rest of a sentence is never taken for keys.
    Reply(QuestionId, TextPurpose, TextField),
    Help {
        scroll: usize,
    },
}

/// An answer in the making.
#[derive(Clone)]
pub struct AnswerDraft {
    /// Its card's position in the whole list.
    position: usize,
    pub settled_at: Instant,
    pub chosen: BTreeSet<usize>,
    pub seen_rows: SeenRows,
    /// Kept after Esc, or a failure to send it.
    pub saved_text: Option<TextField>,
    pub is_sent: bool,
    /// What was sent was typed. More words may follow, and must find no other card selected.
    pub was_typed: bool,
    /// The broker has accepted it, so the question leaves by the person's own act.
    is_accepted: bool,
}

/// The selected item, expanded.
#[derive(Default)]
pub struct Details {
    pub scroll: usize,
    pub why: Option<Result<Explanation>>,
}

/// What the last frame held.
#[derive(Default)]
pub struct FrameInfo {
    pub answerable: Option<(QuestionId, AllowedAnswers)>,
    /// How many rows of the expanded question have not been on the screen.
    pub unseen_rows: usize,
    pub shows_selection: bool,
    /// How far a page key goes, in items or in rows.
    pub page_size: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AllowedAnswers {
    All,
    /// Some of what is asked has not been on the screen.
    OnlyDeny,
}

pub struct Notice {
    pub text: String,
    pub tone: NoticeKind,
    expires_at: Instant,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoticeKind {
    Success,
    Undoable,
    Info,
    Error,
}

/// What only the owner of the terminal can do.
#[derive(Debug, PartialEq, Eq)]
pub enum ScreenRequest {
    Quit,
    Suspend,
    Repaint,
}

impl State {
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

    pub fn is_live(&self) -> bool {
        matches!(self.feed, FeedStatus::Live)
    }

    /// Tells why someone may be waiting whom the list does not show.
    pub fn caveat(&self) -> Option<Caveat> {
        Caveat::for_bypassed_broker(&self.summary)
            .or_else(|| Caveat::of_reach(&self.summary))
            .or_else(|| self.caveat.clone())
    }

    pub fn listed(&self) -> impl ExactSizeIterator<Item = &Item> {
        self.listed.iter().map(|index| &self.items[*index])
    }

    /// Tells whether there is a list to show.
    pub fn has_items(&self) -> bool {
        self.is_live() && !self.listed.is_empty()
    }

    pub fn selected_position(&self) -> Option<usize> {
        self.listed().position(|item| Some(item.id()) == self.selected)
    }

    /// Nothing while the list is not known to be true.
    pub fn selected_item(&self) -> Option<&Item> {
        self.listed().nth(self.selected_position()?).filter(|_| self.is_live())
    }

    pub fn is_filtered(&self) -> bool {
        !self.filter.text().trim().is_empty()
    }

    pub fn can_answer(&self, question: &Question) -> bool {
        let is_ready = |draft: &AnswerDraft| !draft.is_sent && draft.settled_at <= self.now;
        self.drafts.get(&question.id).is_some_and(is_ready)
    }

    pub fn advance_to(&mut self, now: Instant) {
        self.now = now;
        self.notice.take_if(|notice| notice.expires_at <= now);
    }

    /// How long the screen stays right if nothing happens.
    pub fn time_until_redraw(&self) -> Duration {
        let moments = self.drafts.values().map(|draft| draft.settled_at);
        let moments = moments.chain(self.notice.as_ref().map(|notice| notice.expires_at));
        let moments = moments.chain(self.last_key.map(|key| key.held_until));
        let counts_down =
            self.listed().any(|item| item.question().is_some_and(|it| it.releases_at.is_some()));
        let tick = if counts_down { COUNTDOWN_REDRAW_INTERVAL } else { AGE_REDRAW_INTERVAL };
        moments.filter(|at| *at > self.now).map(|at| at - self.now).fold(tick, Duration::min)
    }

    pub fn show_notice(&mut self, tone: NoticeKind, text: impl Into<String>) {
        self.notice =
            Some(Notice { text: text.into(), tone, expires_at: self.now + NOTICE_LIFETIME });
    }

    pub fn handle_worker_event(&mut self, news: WorkerEvent) {
        match news {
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
            WorkerEvent::Answered { question, agent, answer_text: words, result: Ok(()) } => {
                self.drafts.entry(question).and_modify(|draft| draft.is_accepted = true);
                let item = self.items.iter().find(|item| item.question_id() == Some(question));
                let asked = item.map_or(agent, Item::describe);
                self.show_notice(NoticeKind::Success, format!("Answered “{words}” to {asked}"));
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

    fn apply_overview(&mut self, overview: Overview) {
        let before = self.selected.clone();
        (self.summary, self.is_first_run) = (overview.summary.clone(), overview.first_run);
        let was_live = self.is_live();
        self.feed = FeedStatus::Live;
        let (position, earlier) =
            (self.selected_position(), Vec::from_iter(self.listed().map(Item::id)));
        let card =
            self.selected_item().filter(|item| item.notification().is_some()).map(Item::describe);
        let asked = self.selected_item().and_then(Item::question_id);
        let answer = asked.and_then(|id| self.drafts.get(&id)).filter(|it| it.is_accepted).cloned();
        self.items = Item::from_overview(overview);
        self.relist();

        let is_replaced =
            asked.is_some() && self.selected_item().and_then(Item::question_id) != asked;
        if let Some(position) = position
            && (self.selected_position().is_none() || (is_replaced && answer.is_none()))
        {
            self.deselect(position);
            match (answer, card) {
                (Some(answer), _) => {
                    self.should_auto_select = true;
                    let next = self.item_near(position).filter(|id| earlier.contains(id));
                    self.selected = next.filter(|_| !answer.was_typed);
                }
                (None, Some(card)) => {
                    self.show_notice(NoticeKind::Info, format!("No longer open: {card}"))
                }
                (None, None) => self.should_auto_select = true,
            }
        }
        let reopened = self.reopened.take_if(|id| self.items.iter().any(|it| it.id() == *id));
        if let Some(id) = reopened.clone() {
            if self.is_browsing() && self.listed().any(|item| item.id() == id) {
                self.selected = Some(id);
            }
        } else if self.should_auto_select && self.is_browsing() {
            self.auto_select(&earlier);
        }
        if !was_live || self.selected != before {
            self.restart_settle_delay();
        }
        if was_live && self.selected != before && self.selected != reopened {
            self.selection_settled_at = self.now + SETTLE_DELAY;
        }
        // The next of several questions is read from its start.
        if was_live && self.selected_item().and_then(Item::question_id) != asked {
            self.details.iter_mut().for_each(|details| details.scroll = 0);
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

    /// Selects nothing until the person selects again, which they then do from `position`.
    pub fn deselect(&mut self, position: usize) {
        (self.selected, self.details) = (None, None);
        (self.resume_position, self.should_auto_select) = (position, false);
    }

    /// Returns the item at `position`, or else the last one.
    pub fn item_near(&self, position: usize) -> Option<ItemId> {
        self.listed().nth(position.min(self.listed.len().saturating_sub(1))).map(Item::id)
    }

    /// Lists the items anew after an act of the person's. If the selected item has left the list,
    /// the one that is now at `fallback` takes over.
    pub fn relist_and_reselect(&mut self, fallback: Option<usize>) {
        self.relist();
        if self.selected_position().is_none() {
            (self.selected, self.details) = (self.item_near(fallback.unwrap_or(0)), None);
            (self.should_auto_select, self.are_keys_suspended) = (true, false);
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

    pub fn request_why(&mut self) {
        let id =
            self.selected_item().and_then(Item::notification).map(|notification| notification.id);
        self.tasks.extend(id.filter(|_| self.details.is_some()).map(Task::Why));
    }

    fn is_browsing(&self) -> bool {
        self.details.is_none() && !matches!(self.focus, InputFocus::Reply(..))
    }

    fn restart_settle_delay(&mut self) {
        if let Some(id) = self.selected_item().and_then(Item::question_id) {
            self.drafts.entry(id).and_modify(|draft| draft.settled_at = self.now + SETTLE_DELAY);
        }
    }
}
