//! Lets the user give one answer to the selected request and to those that are identical to it.
//!
//! An answer goes only to the requests that the user has ticked, and that the last frame showed. A
//! request that arrives later is listed without a tick.

use agentnotify_model::Question;
use agentnotify_model::question::AnswerContent;

use crate::tui::state::{NoticeKind, State};

impl State {
    /// Ticks the identical requests that are on the screen, or unticks them if all are ticked.
    pub(super) fn toggle_identical_requests(&mut self) {
        let Some((question, _)) = self.answerable_question() else { return };
        let shown = self.shown_identical_requests().filter(|other| self.can_answer(other));
        let shown: Vec<_> = shown.map(|other| other.id).collect();
        let Some(draft) = self.drafts.get_mut(&question.id) else { return };
        let are_all_ticked = shown.iter().all(|id| draft.together_with.contains(id));
        draft.together_with = if are_all_ticked { Vec::new() } else { shown };
    }

    /// Returns the other requests that get this answer to `question`. Returns `None`, and says why,
    /// if the answer would mean something else for one of them.
    pub(super) fn requests_answered_with(
        &mut self,
        question: &Question,
        answer: &AnswerContent,
    ) -> Option<Vec<Question>> {
        let ticked = &self.drafts.get(&question.id)?.together_with;
        let others = self.shown_identical_requests().filter(|other| ticked.contains(&other.id));
        let others: Vec<_> = others.cloned().collect();
        let chosen = |question: &Question| {
            let mut choices = question.content.choices.iter();
            choices.find(|choice| Some(&choice.id) == answer.choice_id.as_ref()).cloned()
        };
        if others.iter().all(|other| chosen(other) == chosen(question)) {
            return Some(others);
        }
        self.show_notice(NoticeKind::Info, "Not all of them offer that. Press i to untick them");
        None
    }

    fn shown_identical_requests(&self) -> impl Iterator<Item = &Question> {
        let questions = self.listed().filter_map(|item| item.question());
        questions.filter(|question| self.last_frame.identical_requests.contains(&question.id))
    }
}
