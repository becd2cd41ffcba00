//! Lists this machine's own agents, and jumps to them, where they report to another machine.
//!
//! The other machine's broker lets its senders list nothing. So the list is made from the files in
//! which the hooks keep each session's state, from the offline queue, and from the ids of what
//! `send` and `ask` have delivered. It has no questions, since only the broker can take an answer.
//!
//! A card is a notification as the list shows it, and a wait is one that needs the user.

mod desktop;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use agentnotify_client::Queue;
use agentnotify_hooks::session_files::SessionFiles;
use agentnotify_model::agent::{Agent, AgentRow, AgentState, NameSource};
use agentnotify_model::api::{JumpRequest, Overview};
use agentnotify_model::hook::{Event, HookState, OpenPrompt, SessionState, outcome_key};
use agentnotify_model::location::{Jump, JumpReach, TerminalLocation};
use agentnotify_model::record::records_to_notifications;
use agentnotify_model::text::sha256_hex;
use agentnotify_model::{
    Config, JumpRound, Notification, NotificationId, Priority, Scope, Status, Timestamp,
};
use agentnotify_platform::tool::DeadlineRunner;
use agentnotify_platform::windowing::NoWindowManager;
use agentnotify_platform::{DataDir, host_name, private};

use crate::connection::{ConnectionArgs, queue_if_no_broker};
use crate::error::{CliError, ExitKind, Result};
use crate::remote_broker::RemoteBroker;

const JUMP_TIMEOUT: Duration = Duration::from_secs(1);
/// The file that remembers where the latest jumps led.
const ROUND_FILE: &str = "jump-round.json";
const MAX_ROUND_BYTES: u64 = 64 << 10;

/// The agents of a machine that runs no broker, and reports to another machine's.
pub struct OwnAgents {
    dir: DataDir,
    /// Whether the latest listing lacks what `send` and `ask` have delivered.
    is_incomplete: AtomicBool,
}

/// One running session, and the row that shows it.
struct Session {
    state: SessionState,
    row: AgentRow,
}

impl OwnAgents {
    /// Returns `None` if a broker runs here or a port is named, or if this machine is not linked.
    pub fn open(connection_args: &ConnectionArgs) -> Result<Option<Self>> {
        if queue_if_no_broker(connection_args)?.is_none() || RemoteBroker::detect().is_none() {
            return Ok(None);
        }
        Ok(Some(Self { dir: DataDir::locate(None)?, is_incomplete: AtomicBool::new(false) }))
    }

    /// Returns how the agents reach their broker, as far as the latest listing has shown.
    pub fn remote(&self) -> RemoteBroker {
        match RemoteBroker::detect() {
            None | Some(RemoteBroker::LinkDown) => RemoteBroker::LinkDown,
            Some(_) if self.is_incomplete.load(Ordering::Relaxed) => RemoteBroker::NotAnswering,
            Some(remote) => remote,
        }
    }

    /// Returns the offline queue, whose notifications the list includes.
    pub fn queue(&self) -> Queue {
        Queue::new(&self.dir)
    }

    /// Returns the sessions' cards and the queued and delivered notifications, oldest first.
    pub fn notifications(&self) -> Result<Vec<Notification>> {
        self.notifications_with(&self.sessions())
    }

    /// Returns the list, as a broker would.
    pub fn overview(&self) -> Result<Overview> {
        let sessions = self.sessions();
        let notifications = self.notifications_with(&sessions)?;
        let agents = sessions.into_iter().map(|session| session.row).collect();
        Ok(Overview { agents, ..Overview::from_notifications(notifications, &Config::default()) })
    }

    /// Selects the pane of a card, an agent or a wait. No window can be raised from here.
    pub fn jump(&self, request: &JumpRequest) -> Result<Jump> {
        let sessions = self.sessions();
        let mut cards = self.notifications_with(&sessions)?;
        let reference = match (&request.agent_id, &request.id) {
            (Some(agent_id), _) => Some(agent_id.as_str()),
            (None, Some(id)) if sessions.iter().any(|session| session.is_named(id)) => {
                Some(id.as_str())
            }
            _ => None,
        };
        if let Some(reference) = reference {
            let named = sessions.iter().filter(|session| session.is_named(reference));
            let session = find_only(named, reference)?;
            return self.jump_to_session(session);
        }

        let chosen = if let Some(id) = &request.id {
            Some(find_card(&cards, id)?)
        } else {
            cards.retain(|card| card.is_active() && card.kind.needs_attention());
            if cards.iter().any(|card| card.can_jump) {
                cards.retain(|card| card.can_jump);
            }
            if request.next { self.read_round().next(&cards) } else { cards.first() }
        };
        let Some(chosen) = chosen else {
            return Ok(Jump::failed("no agent is known to be waiting on this machine"));
        };
        let is_its_session =
            |session: &&Session| chosen.agent_id.as_ref() == Some(&session.row.agent_id);
        if let Some(session) = sessions.iter().find(is_its_session) {
            return self.jump_to_session(session);
        }
        self.record_visit(&[chosen.id])?;
        Ok(jump_to(chosen.location.as_deref()))
    }

    /// Selects a session's pane, and has the desktop release any hook that holds its agent up.
    fn jump_to_session(&self, session: &Session) -> Result<Jump> {
        let mut jump = jump_to(session.state.activity.location.as_ref());
        let has_arrived = jump.reached != JumpReach::Nothing;
        let mut cards = session.cards();
        // A finished turn that was not reached is not done.
        cards.retain(|card| has_arrived || card.kind.needs_attention());
        self.record_visit(&cards.iter().map(|card| card.id).collect::<Vec<_>>())?;
        if has_arrived
            && !desktop::report_arrival(&self.dir, &session.state.caller)
            && session.has_withheld_prompt()
        {
            jump.detail += " Your desktop does not answer, so the prompt may take a while to show.";
        }
        Ok(jump)
    }

    /// Returns where the latest jumps led. A round that cannot be read starts again.
    fn read_round(&self) -> JumpRound {
        let stored = private::read(&self.dir.state_file(ROUND_FILE), MAX_ROUND_BYTES);
        serde_json::from_slice(&stored.ok().flatten().unwrap_or_default()).unwrap_or_default()
    }

    fn record_visit(&self, cards: &[NotificationId]) -> Result {
        let mut round = self.read_round();
        round.record_visit(cards);
        let content = serde_json::json!(round).to_string();
        Ok(private::replace(&self.dir.state_file(ROUND_FILE), content.as_bytes())?)
    }

    fn sessions(&self) -> Vec<Session> {
        let states = SessionFiles::for_data_dir(&self.dir).read_live_states();
        let mut sessions: Vec<_> = states.into_iter().filter_map(Session::from_state).collect();
        sessions.sort_by_key(|Session { row, .. }| (row.state, row.since));
        sessions
    }

    fn notifications_with(&self, sessions: &[Session]) -> Result<Vec<Notification>> {
        let mut notifications = records_to_notifications(&self.queue().read()?.records);
        for session in sessions {
            // What a running session's hooks have queued may be out of date, unlike its file.
            let key = Some(outcome_key(&session.state.caller));
            notifications.retain(|queued| queued.scope != Scope::Hook || queued.key != key);
        }
        let round = self.read_round();
        for mut card in sessions.iter().flat_map(Session::cards) {
            // A jump to a finished turn marks it done.
            if !card.kind.needs_attention() && round.has_visited(card.id) {
                card.status = Status::Resolved;
            }
            notifications.push(card);
        }
        let delivered = desktop::read_delivered(&self.dir);
        self.is_incomplete.store(delivered.is_none(), Ordering::Relaxed);
        notifications.extend(delivered.unwrap_or_default());
        notifications.sort_by_key(|notification| notification.created_at);
        Ok(notifications)
    }
}

impl Session {
    fn from_state(state: SessionState) -> Option<Self> {
        let id = state.revision.origin.to_string().parse().ok()?;
        // The broker's numbered names are not known here, and other numbers would mislead.
        let project = state.activity.project_info.project.as_deref();
        let name = match NameSource::automatic(state.activity.title.as_deref(), project) {
            NameSource::Title(stem) | NameSource::Project(stem) => Some(stem),
            NameSource::User => None,
        };
        let agent = Agent {
            name,
            activity: Some(state.activity.clone()),
            ..Agent::new(id, Some(state.caller.clone()), state.activity.since)
        };
        let mut row = agent.row(None)?;
        let limitation = "Reply from your desktop, or jump to its terminal.";
        row.reply_availability.limitation = Some(limitation.to_owned());
        Some(Self { state, row })
    }

    /// Returns whether `reference` is the agent's id, or its name in any letter case.
    fn is_named(&self, reference: &str) -> bool {
        self.row.agent_id.as_str() == reference || self.row.name.eq_ignore_ascii_case(reference)
    }

    /// Returns whether a hook is keeping the agent from showing a prompt.
    fn has_withheld_prompt(&self) -> bool {
        let is_withheld =
            |prompt: &OpenPrompt| prompt.wait.withholds_prompt && prompt.hook != HookState::Gone;
        self.state.prompts.iter().any(is_withheld)
    }

    /// Returns a card for each open prompt or, without any, one for the end of the last turn.
    fn cards(&self) -> Vec<Notification> {
        let mut events: Vec<_> = (self.state.prompts.iter())
            .map(|prompt| (Event::Waiting(Box::new(prompt.wait.clone())), prompt.since))
            .collect();
        // The file does not keep the turn's last message, so the task stands in for it.
        let task = self.row.work.task.clone();
        match self.row.state {
            AgentState::Finished => {
                events.push((Event::TurnEnded { message: task, subagents: None }, self.row.since));
            }
            AgentState::Failed => {
                events.push((Event::Failed { reason: task.unwrap_or_default() }, self.row.since));
            }
            _ => {}
        }
        events.iter().filter_map(|(event, since)| self.card(event, *since)).collect()
    }

    fn card(&self, event: &Event, since: Timestamp) -> Option<Notification> {
        let SessionState { caller, activity, revision, .. } = &self.state;
        let draft = event.draft(caller, &activity.project_info)?;
        // The id must be the same in each command that reads the file.
        let digest = sha256_hex(format!("{} {since} {}", revision.origin, draft.message));
        let mut card = Notification {
            scope: Scope::Hook,
            agent_id: Some(self.row.agent_id.clone()),
            agent_name: Some(self.row.name.clone()),
            task: self.row.work.task.clone().filter(|task| *task != draft.message),
            branch: self.row.branch.clone(),
            ..Notification::new(digest[..32].parse().ok()?, draft, Priority::Normal, since)
        };
        card.set_location(activity.location.clone().map(Into::into));
        Some(card)
    }
}

/// Returns the one card whose id, or whose queued record's id, starts with `id`.
pub fn find_card<'a>(cards: &'a [Notification], id: &str) -> Result<&'a Notification> {
    let has_id = |card: &&Notification| {
        let is_record = card.provenance.as_ref().is_some_and(|record| record.id.starts_with(id));
        !id.is_empty() && (is_record || card.id.to_string().starts_with(id))
    };
    find_only(cards.iter().filter(has_id), id)
}

/// Returns the only one of `matches`, which are what the user's `reference` may mean.
fn find_only<T>(mut matches: impl Iterator<Item = T>, reference: &str) -> Result<T> {
    const HINT: &str = "`agentnotify inbox list` shows the ids that work on this machine.";
    match (matches.next(), matches.next()) {
        (Some(only), None) => Ok(only),
        (Some(_), Some(_)) => {
            Err(CliError::from_reason(format!("{reference:?} has several matches")).with_hint(HINT))
        }
        (None, _) => Err(CliError::from_reason(format!("nothing here matches {reference:?}"))
            .with_hint(HINT)
            .with_exit(ExitKind::NotFound)),
    }
}

/// Selects the pane at a location on this machine, without a broker.
pub fn jump_to(location: Option<&TerminalLocation>) -> Jump {
    match location {
        Some(location) if location.machine == host_name() => {
            let manager = NoWindowManager("no broker runs here");
            agentnotify_terminal::jump(
                location,
                &manager,
                &DeadlineRunner::with_timeout(JUMP_TIMEOUT),
            )
        }
        _ => Jump::failed("its sender's terminal is not known"),
    }
}
