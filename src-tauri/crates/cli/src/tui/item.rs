//! The entries of the TUI's list. Each is an agent, or a card: a notification with its question.

use agentnotify_model::agent::{AgentId, AgentRow, AgentState};
use agentnotify_model::api::{JumpRequest, Overview};
use agentnotify_model::question::{DENY, DetailFormat, QuestionKind};
use agentnotify_model::reply::ReplyState;
use agentnotify_model::{
    Notification, NotificationId, NotificationType, Question, QuestionId, Scope, Timestamp,
};

/// The keys of a question's choices, of which there are at most twelve.
pub const CHOICE_KEYS: &str = "123456789abc";

/// The identity of an item, which stays the same when the list is read again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ItemId {
    Notification(NotificationId),
    Agent(AgentId),
}

/// The headings under which items are listed, in their order on the screen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    /// Notifications that need the user.
    Waiting,
    /// Notifications that need the user, but are snoozed or muted.
    Silenced,
    /// Notifications that only inform.
    Updates,
    /// The agents and their states.
    Agents,
}

/// How much an agent needs the user, which orders the agents' rows. The most urgent is first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    NeedsUser,
    OutOfReach,
    Finished,
    Working,
    Idle,
}

impl Urgency {
    fn for_agent(agent: &AgentRow) -> Self {
        let has_failed_reply = agent.replies.iter().any(|reply| reply.state == ReplyState::Failed);
        if has_failed_reply || agent.work.stalled_since.is_some() {
            return Self::NeedsUser;
        }
        match agent.state {
            AgentState::Waiting | AgentState::Failed => Self::NeedsUser,
            AgentState::Unknown => Self::OutOfReach,
            AgentState::Finished => Self::Finished,
            AgentState::Working => Self::Working,
            AgentState::Idle => Self::Idle,
        }
    }
}

/// One entry of the list.
pub enum Item {
    Card(Box<Card>),
    Agent(Box<AgentRow>),
}

/// A notification, with what the list needs in order to show it.
pub struct Card {
    /// The notification that the card shows.
    pub notification: Notification,
    /// The notification's pending question, if it has one.
    pub question: Option<Question>,
    /// The other questions that ask for the same permission.
    pub identical_requests: Vec<QuestionId>,
    /// The display name of the notification's type.
    pub type_label: String,
    /// Whether the machine that sent the notification cannot be reached now.
    pub is_out_of_reach: bool,
    is_waiting: bool,
}

impl Item {
    /// Converts the broker's overview into items, in their order on the screen.
    pub fn from_overview(overview: Overview) -> Vec<Self> {
        let Overview {
            waiting,
            recent,
            styles,
            mut questions,
            mut agents,
            out_of_reach_ids,
            identical_requests,
            ..
        } = overview;
        agents.sort_by_key(|agent| (Urgency::for_agent(agent), agent.since));
        let waiting = waiting.into_iter().map(|notification| (notification, true));
        let recent = recent.into_iter().map(|notification| (notification, false));
        let cards = waiting.chain(recent).map(|(notification, is_waiting)| {
            let question_index =
                questions.iter().position(|question| question.notification_id == notification.id);
            let type_label = match styles.get(&notification.kind) {
                Some(style) => style.label.clone(),
                None => notification.kind.to_string(),
            };
            let question = question_index.map(|index| questions.swap_remove(index));
            Self::Card(Box::new(Card {
                identical_requests: others_in_group(&identical_requests, question.as_ref()),
                question,
                type_label,
                is_out_of_reach: out_of_reach_ids.contains(&notification.id),
                notification,
                is_waiting,
            }))
        });
        cards.chain(agents.into_iter().map(Box::new).map(Self::Agent)).collect()
    }

    /// Returns the id by which the selection follows this item across refreshes.
    pub fn id(&self) -> ItemId {
        match self {
            Self::Card(card) => ItemId::Notification(card.notification.id),
            Self::Agent(agent) => ItemId::Agent(agent.agent_id.clone()),
        }
    }

    /// Returns the heading under which the item is listed.
    pub fn section(&self) -> Section {
        match self {
            Self::Card(card) if card.is_waiting && card.notification.is_silenced() => {
                Section::Silenced
            }
            Self::Card(card) if card.is_waiting => Section::Waiting,
            Self::Card(_) => Section::Updates,
            Self::Agent(_) => Section::Agents,
        }
    }

    /// Returns a card's notification, or `None` for an agent.
    pub fn notification(&self) -> Option<&Notification> {
        match self {
            Self::Card(card) => Some(&card.notification),
            Self::Agent(_) => None,
        }
    }

    /// Returns the id of the agent, or of the agent that a card comes from.
    pub fn agent_id(&self) -> Option<&AgentId> {
        match self {
            Self::Card(card) => card.notification.agent_id.as_ref(),
            Self::Agent(agent) => Some(&agent.agent_id),
        }
    }

    /// Returns the start of the user's last prompt to the item's agent.
    pub fn task(&self) -> Option<&str> {
        match self {
            Self::Card(card) => card.notification.task.as_deref(),
            Self::Agent(agent) => agent.work.task.as_deref(),
        }
    }

    /// Returns a card's pending question, if it has one.
    pub fn question(&self) -> Option<&Question> {
        match self {
            Self::Card(card) => card.question.as_ref(),
            Self::Agent(_) => None,
        }
    }

    /// Returns the id of [`Self::question`].
    pub fn question_id(&self) -> Option<QuestionId> {
        self.question().map(|question| question.id)
    }

    /// Returns the time from which the item's age is counted.
    pub fn since(&self) -> Timestamp {
        match self {
            Self::Card(card) if card.is_waiting => card.notification.created_at,
            Self::Card(card) => card.notification.updated_at,
            Self::Agent(agent) => agent.since,
        }
    }

    /// Returns the name, project, branch, agent and machine that the item comes from.
    pub fn origin(&self) -> Origin<'_> {
        match self {
            Self::Card(card) => Origin {
                name: card.notification.agent_name.as_deref(),
                project: card.notification.project_or_folder(),
                branch: card.notification.branch.as_deref(),
                agent: &card.notification.agent,
                host: card.notification.host.as_deref(),
            },
            Self::Agent(agent) => Origin {
                name: Some(&agent.name),
                project: agent.project_or_folder(),
                branch: agent.branch.as_deref(),
                agent: &agent.product,
                host: agent.host.as_deref(),
            },
        }
    }

    /// Returns a short description by name and subject, as in `shop: git push`.
    pub fn describe(&self) -> String {
        let Origin { name, project, agent, .. } = self.origin();
        let subject = match (self.question(), self.notification()) {
            (Some(question), _) => &question.content.prompt,
            (None, Some(notification)) => &notification.title,
            (None, None) => agent,
        };
        format!("{}: {subject}", name.or(project).unwrap_or(agent))
    }

    /// Returns whether the item's terminal is known.
    pub fn can_jump(&self) -> bool {
        match self {
            Self::Card(card) => card.notification.can_jump,
            Self::Agent(agent) => agent.can_jump,
        }
    }

    /// Returns the request that jumps to the item's terminal.
    pub fn jump_request(&self) -> JumpRequest {
        let (id, agent_id) = match self.id() {
            ItemId::Notification(id) => (Some(id.to_string()), None),
            ItemId::Agent(id) => (None, Some(id)),
        };
        JumpRequest { id, agent_id, next: false }
    }

    /// Returns whether every word of `filter`, which must be lower case, occurs in the item's
    /// texts.
    pub fn matches(&self, filter: &str) -> bool {
        let Origin { name, project, branch, agent, host } = self.origin();
        let mut texts: Vec<_> =
            [name, project, branch, Some(agent), host, self.task()].into_iter().flatten().collect();
        match self {
            Self::Card(card) => {
                let (body, _format) = card.body();
                texts.extend([&*card.notification.title, &card.type_label, body]);
            }
            Self::Agent(agent) => texts.push(agent.state.as_str()),
        }
        let occurs = |word| texts.iter().any(|text| text.to_lowercase().contains(word));
        filter.split_whitespace().all(occurs)
    }
}

/// Returns the other members of the group that a question is in, if it is in one.
fn others_in_group(groups: &[Vec<QuestionId>], question: Option<&Question>) -> Vec<QuestionId> {
    let Some(question) = question else { return Vec::new() };
    let group = groups.iter().find(|group| group.contains(&question.id));
    group.into_iter().flatten().copied().filter(|id| *id != question.id).collect()
}

/// Where an item comes from.
pub struct Origin<'a> {
    /// The short name of the agent's session, if the item comes from one.
    pub name: Option<&'a str>,
    /// The project's name, or else the name of the working folder.
    pub project: Option<&'a str>,
    /// The Git branch, if known.
    pub branch: Option<&'a str>,
    /// The agent's display name.
    pub agent: &'a str,
    /// The name of the agent's machine, if the broker gave one.
    pub host: Option<&'a str>,
}

impl Card {
    /// Returns whether the card stands for a prompt in an agent's terminal.
    pub fn is_agents_prompt(&self) -> bool {
        let Notification { scope, kind, turn, .. } = &self.notification;
        let prompts = [NotificationType::PERMISSION_REQUIRED, NotificationType::INPUT_REQUIRED];
        self.is_waiting && *scope == Scope::Hook && prompts.contains(kind) && turn.is_none()
    }

    /// Returns whether the card's text is an agent's last message or a plan.
    pub fn is_markdown(&self) -> bool {
        match &self.question {
            Some(question) => question.content.is_plan(),
            None => self.notification.turn.is_some(),
        }
    }

    /// Returns a note that an agent's prompt has to be answered in the agent's terminal. If it can
    /// be answered here only for a while, returns a countdown instead.
    pub fn hint(&self, now: Timestamp) -> Option<String> {
        let Some(question) = &self.question else {
            let is_prompt = self.is_agents_prompt();
            return if is_prompt { Some("Answer in its terminal".to_owned()) } else { None };
        };
        // `releases_at` is when the hook stops waiting here, and the agent shows its own prompt.
        let seconds = question.releases_at?.since(now).as_secs_f64().ceil() as u64;
        Some(format!("Moves to its terminal in {}:{:02}", seconds / 60, seconds % 60))
    }

    /// Returns the card's full text, and how to format it.
    ///
    /// If there is a question, this is the question's own text, which a sender cannot change later.
    pub fn body(&self) -> (&str, DetailFormat) {
        let Notification { title, message, scope, kind, .. } = &self.notification;
        match self.question.as_ref().map(|question| &question.content) {
            Some(content) => match &content.detail {
                Some(detail) => (&detail.text, detail.format),
                None => (&content.prompt, DetailFormat::Prose),
            },
            None if message == title => ("", DetailFormat::Prose),
            None if *scope == Scope::Hook && *kind == NotificationType::PERMISSION_REQUIRED => {
                (message, DetailFormat::Code)
            }
            None => (message, DetailFormat::Prose),
        }
    }
}

/// What the text that the user types for a question is sent as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextPurpose {
    /// The answer itself.
    Answer,
    /// The reason for denying a permission.
    Reason,
}

impl TextPurpose {
    /// Returns what typed text means for a question, or `None` if the question takes no text.
    pub fn for_question(question: &Question) -> Option<Self> {
        let content = &question.content;
        let can_deny = content.choices.iter().any(|choice| choice.id == DENY);
        match content.kind {
            QuestionKind::Permission if question.scope == Scope::Hook && can_deny => {
                Some(Self::Reason)
            }
            QuestionKind::SingleChoice if content.accepts_text => Some(Self::Answer),
            QuestionKind::Text => Some(Self::Answer),
            QuestionKind::Permission | QuestionKind::SingleChoice => None,
        }
    }
}
