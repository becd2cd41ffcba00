//! Handles the keys for working through many agents: `n` jumps to the next wait, `z` snoozes, and
//! `m` mutes. A wait is a notification that needs the user.
//!
//! These letters also begin "no", "zero" and "maybe". After a jump, the rest of such a sentence
//! would be typed at an agent's prompt. So each key acts only if no character follows it at once.

use std::time::Duration;

use agentnotify_model::api::JumpRequest;

use crate::tui::item::{Item, ItemId, Section};
use crate::tui::silence::SilenceChange;
use crate::tui::state::{NoticeKind, State};
use crate::tui::worker::Task;

/// The longest gap between the first two letters of a typed word.
const TYPING_GAP: Duration = Duration::from_millis(350);

impl State {
    /// Handles `n`.
    pub(super) fn jump_to_next_wait(&mut self) {
        if self.is_live() && !self.reject_if_repeat() {
            self.delay(Task::Jump(JumpRequest { next: true, ..JumpRequest::default() }));
        }
    }

    /// Handles `z`.
    pub(super) fn toggle_snooze(&mut self) {
        let Some(item) = self.selected_item() else { return };
        let change = match item.notification().filter(|card| card.kind.needs_attention()) {
            Some(wait) if wait.snoozed_until.is_some() => SilenceChange::EndSnooze(wait.id),
            Some(wait) => SilenceChange::Snooze(wait.id),
            None => return self.show_notice(NoticeKind::Info, "Only a wait can be snoozed"),
        };
        if self.can_act_on_selection() {
            self.delay(Task::ChangeSilence(change));
        }
    }

    /// Handles `m`, on an agent's row or on one of its cards.
    pub(super) fn toggle_mute(&mut self) {
        let Some(agent) = self.selected_item().and_then(|item| self.agent(item.agent_id()?)) else {
            return self.suspend_keys();
        };
        let change = match &agent.mute {
            Some(mute) => SilenceChange::Unmute(mute.clone()),
            None => SilenceChange::Mute(agent.agent_id.clone()),
        };
        if self.can_act_on_selection() {
            self.delay(Task::ChangeSilence(change));
        }
    }

    /// Starts the delayed task, if no character has followed its key in time.
    pub fn start_delayed_task(&mut self) {
        let Some((task, _)) = self.delayed_task.take_if(|(_, due)| *due <= self.now) else {
            return;
        };
        if let Task::ChangeSilence(SilenceChange::Snooze(id)) = &task
            && self.selected == Some(ItemId::Notification(*id))
        {
            self.select_following_wait();
        }
        self.tasks.push(task);
    }

    fn delay(&mut self, task: Task) {
        self.delayed_task = Some((task, self.now + TYPING_GAP));
    }

    /// Moves the selection to the wait below it, if there is one, since the selected card is about
    /// to leave its section.
    fn select_following_wait(&mut self) {
        let following = self.selected_position().and_then(|at| self.listed().nth(at + 1));
        let following = following.filter(|item| item.section() == Section::Waiting).map(Item::id);
        if following.is_some() {
            self.selected = following;
            self.details = None;
            self.restart_settle_delay();
        }
    }
}
