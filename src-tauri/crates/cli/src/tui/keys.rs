//! Handles the TUI's keys and pasted text.
//!
//! A card is a notification as the list shows it, with its question.
//!
//! A stray key must never approve anything. So an answer is sent only if the last frame showed the
//! question, its card has stopped moving, the key is not being held, and the user does not seem to
//! be typing words. A denial is the only choice that works before the whole question has been seen.

mod replies;
mod together;
mod triage;

use agentnotify_model::question::{AnswerContent, DENY, QuestionContent, QuestionKind};
use agentnotify_model::{Question, QuestionId, Status};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::field::TextField;
use super::item::{CHOICE_KEYS, Item, ItemId, TextPurpose};
use super::repeat::LastKey;
use super::state::{
    AllowedAnswers, AnswerMethod, Details, InputFocus, NoticeKind, ScreenRequest, State,
};
use super::worker::Task;

impl State {
    /// Handles a key according to what has the focus.
    pub fn handle_key(&mut self, key: KeyEvent) {
        self.last_key = Some(LastKey::from_press(self.last_key, key.code, self.now));
        self.last_key_at = Some(self.now);
        let was_warned = std::mem::take(&mut self.is_quit_pending);
        let is_control = key.modifiers == KeyModifiers::CONTROL;
        if matches!(key.code, KeyCode::Char(_)) && !is_control && self.delayed_task.take().is_some()
        {
            return self.suspend_keys();
        }
        match (key.code, &mut self.focus) {
            (KeyCode::Char('c'), _) if is_control => self.request_quit(was_warned),
            (KeyCode::Char('q'), InputFocus::Items)
                if key.modifiers.is_empty() && !self.are_keys_suspended =>
            {
                self.request_quit(was_warned);
            }
            (KeyCode::Char('z'), _) if is_control => {
                self.screen_request = Some(ScreenRequest::Suspend)
            }
            (KeyCode::Char('l'), _) if is_control => {
                self.tasks.push(Task::Refresh);
                self.screen_request = Some(ScreenRequest::Repaint);
            }
            (_, InputFocus::Items) => self.handle_list_key(key),
            (_, InputFocus::Filter) => self.handle_filter_key(key),
            (KeyCode::Esc, InputFocus::Answer(..)) => self.close_answer_field(),
            (KeyCode::Enter, InputFocus::Answer(id, purpose, field)) => {
                let (id, purpose, text) = (*id, *purpose, field.text());
                self.send_text(id, purpose, text.trim());
            }
            (_, InputFocus::Answer(_, _, field)) => field.handle_key(key),
            (_, InputFocus::Reply(recipient)) => {
                let recipient = recipient.clone();
                self.handle_reply_key(recipient, key);
            }
            (_, InputFocus::Help { scroll }) => {
                match movement_for_key(key, self.last_frame.page_size) {
                    Some(step) => *scroll = scroll.saturating_add_signed(step),
                    None => self.focus = InputFocus::Items,
                }
            }
        }
        self.request_last_message();
    }

    /// Inserts pasted text into the field that has the focus. Outside a field, it does nothing.
    pub fn handle_paste(&mut self, text: &str) {
        match &mut self.focus {
            InputFocus::Answer(_, _, field) => field.insert(text),
            InputFocus::Reply(recipient) => {
                let recipient = recipient.clone();
                self.reply_draft(&recipient).field.insert(text);
            }
            InputFocus::Filter => {
                self.filter.insert(text);
                self.relist_and_reselect(None);
            }
            InputFocus::Items | InputFocus::Help { .. } => {}
        }
    }

    fn handle_list_key(&mut self, key: KeyEvent) {
        let is_plain = (key.modifiers - KeyModifiers::SHIFT).is_empty();
        if self.are_keys_suspended && is_plain && matches!(key.code, KeyCode::Char(_)) {
            return self.suspend_keys();
        }
        if let Some(step) = movement_for_key(key, self.last_frame.page_size) {
            return self.move_by(step);
        }
        if !is_plain {
            return;
        }
        let is_expanded = self.details.is_some();
        match key.code {
            KeyCode::Esc | KeyCode::Left | KeyCode::Char('h' | 'w') if is_expanded => {
                self.details = None;
                self.notice = None;
            }
            KeyCode::Right | KeyCode::Char('l' | 'w') if !is_expanded => {
                if self.selected_item().is_some() {
                    self.details = Some(Details::default());
                }
                self.notice = None;
                self.request_why();
            }
            KeyCode::Esc => self.clear_filter(),
            KeyCode::Char('?') => self.focus = InputFocus::Help { scroll: 0 },
            KeyCode::Char('/') => {
                self.focus = InputFocus::Filter;
                self.details = None;
            }
            KeyCode::Enter | KeyCode::Char('o') => self.jump(),
            KeyCode::Char('d') => self.mark_done(),
            KeyCode::Char('u') => self.undo(),
            KeyCode::Char('r' | 't') => self.open_field(),
            KeyCode::Char('e') => self.edit_reply(),
            KeyCode::Char('x') => self.withdraw_reply(),
            KeyCode::Char('s') => self.send_chosen(),
            KeyCode::Char('z') => self.toggle_snooze(),
            KeyCode::Char('n') => self.jump_to_next_wait(),
            KeyCode::Char('m') => self.toggle_mute(),
            KeyCode::Char('i') if !self.last_frame.identical_requests.is_empty() => {
                self.toggle_identical_requests();
            }
            // These collapse and expand, and so do not count as typing when they have no effect.
            KeyCode::Char('h' | 'l') => {}
            KeyCode::Char(key) => {
                let question = self.selected_item().and_then(Item::question);
                let choice_count = question.map_or(0, |question| question.content.choices.len());
                if let Some(index) = CHOICE_KEYS.find(key)
                    && index < choice_count
                {
                    self.choose(index);
                } else if key.is_alphabetic() {
                    self.suspend_keys();
                } else if let Some(index) = CHOICE_KEYS.find(key) {
                    self.choose_quick_reply(index);
                }
            }
            _ => {}
        }
    }

    /// Ignores letters and digits until the user selects again.
    ///
    /// A letter that is no shortcut suggests that the user is typing words meant for a field.
    fn suspend_keys(&mut self) {
        self.deselect(self.selected_position().unwrap_or(self.resume_position));
        self.are_keys_suspended = true;
        self.show_notice(
            NoticeKind::Info,
            "That looked like typing, so the keys are off. ↓ turns them on",
        );
    }

    fn handle_filter_key(&mut self, key: KeyEvent) {
        match key.code {
            KeyCode::Enter => self.focus = InputFocus::Items,
            KeyCode::Esc => self.clear_filter(),
            KeyCode::Backspace if self.filter.text().is_empty() => self.clear_filter(),
            KeyCode::Down => self.move_by(1),
            KeyCode::Up => self.move_by(-1),
            _ => {
                self.filter.handle_key(key);
                self.relist_and_reselect(None);
            }
        }
    }

    fn clear_filter(&mut self) {
        self.focus = InputFocus::Items;
        self.notice = None;
        self.filter.clear();
        self.relist_and_reselect(None);
    }

    /// Moves the selection by `step` items, or scrolls the expanded item by `step` rows.
    fn move_by(&mut self, step: isize) {
        self.notice = None;
        if let Some(details) = &mut self.details {
            details.scroll = details.scroll.saturating_add_signed(step);
        } else {
            let position = match self.selected_position() {
                Some(position) => position.saturating_add_signed(step),
                // With nothing selected, the first step selects the item where the selection last
                // was.
                None if step.unsigned_abs() == 1 => self.resume_position,
                None => self.resume_position.saturating_add_signed(step),
            };
            self.selected = self.item_near(position);
            self.should_auto_select = !matches!(self.selected, Some(ItemId::Agent(_)));
            self.are_keys_suspended = false;
            self.selection_settled_at = self.now;
        }
    }

    /// Returns whether the last key may just be held down, and if so shows a notice that it is
    /// ignored.
    fn reject_if_repeat(&mut self) -> bool {
        let is_repeat = self.last_key.is_some_and(|key| key.is_repeat);
        if is_repeat {
            self.show_notice(
                NoticeKind::Info,
                "A held key acts once. Wait a second, then press it again",
            );
        }
        is_repeat
    }

    /// Returns whether the last key can have been meant for the selected item.
    fn can_act_on_selection(&mut self) -> bool {
        self.last_frame.shows_selection
            && self.selection_settled_at <= self.now
            && !self.reject_if_repeat()
    }

    fn jump(&mut self) {
        let Some(request) = self.selected_item().map(Item::jump_request) else { return };
        // Enter also sends typed text, and a second Enter must not leave for another terminal.
        if self.can_act_on_selection() {
            self.tasks.push(Task::Jump(request));
        }
    }

    fn mark_done(&mut self) {
        let Some(item) = self.selected_item() else { return };
        let Some(notification) = item.notification() else { return };
        // The question would be withdrawn, and undoing does not bring a question back.
        if item.question().is_some() {
            return self.show_notice(NoticeKind::Info, "A question is closed by its answer");
        }
        let id = notification.id;
        let title = notification.title.clone();
        if !self.can_act_on_selection() {
            return;
        }
        self.show_notice(NoticeKind::Undoable, format!("Done: {title}"));
        self.tasks.push(Task::SetStatus(id, Status::Resolved));
        self.closing.insert(id);
        self.undo_stack.push((id, title));
        self.relist_and_reselect(self.selected_position());
    }

    fn undo(&mut self) {
        if !self.is_live() {
            return;
        }
        let Some((id, title)) = self.undo_stack.pop() else {
            return self.show_notice(NoticeKind::Info, "Nothing to undo");
        };
        self.show_notice(NoticeKind::Success, format!("Reopened: {title}"));
        self.tasks.push(Task::SetStatus(id, Status::Active));
        self.reopened = Some(ItemId::Notification(id));
    }

    /// Returns the selected question, if the last frame showed it and it accepts answers now.
    fn answerable_question(&self) -> Option<(Question, AllowedAnswers)> {
        let question = self.selected_item()?.question()?;
        let (id, allowed) = self.last_frame.answerable?;
        if id != question.id || !self.can_answer(question) {
            return None;
        }
        Some((question.clone(), allowed))
    }

    /// Sends the choice at `index`, or toggles it if several can be chosen.
    ///
    /// If part of the question has not been on the screen, any choice but Deny shows that part
    /// instead.
    fn choose(&mut self, index: usize) {
        let Some((question, allowed)) = self.answerable_question() else { return };
        let QuestionContent { kind, choices, multiple, .. } = &question.content;
        let Some(choice) = choices.get(index) else { return };
        let is_refusal = *kind == QuestionKind::Permission && choice.id == DENY;
        if allowed == AllowedAnswers::OnlyDeny && !is_refusal {
            self.show_unseen(question.id);
        } else if *multiple {
            if let Some(draft) = self.drafts.get_mut(&question.id) {
                draft.toggle_choice(index);
            }
        } else if !self.reject_if_repeat() {
            let reply = AnswerContent::choice(&choice.id);
            self.send_answer(&question, reply, choice.label.clone(), AnswerMethod::Chosen);
        }
    }

    /// Expands the question at the first row that has not been on the screen.
    fn show_unseen(&mut self, id: QuestionId) {
        let scroll = self.drafts.get(&id).and_then(|draft| draft.seen_rows.first_unseen());
        let is_expanded = self.details.is_some();
        // A key that is still down from the last card must not page through this one.
        if !is_expanded && self.reject_if_repeat() {
            return;
        }
        self.details.get_or_insert_default().scroll = scroll.unwrap_or(0);
        self.notice = None;
        if !is_expanded {
            self.request_why();
        }
    }

    /// Sends the ticked choices of a question that allows several.
    fn send_chosen(&mut self) {
        let selected = self.selected_item().and_then(Item::question);
        if !selected.is_some_and(|question| question.content.multiple) {
            return self.suspend_keys();
        }
        let Some((question, AllowedAnswers::All)) = self.answerable_question() else { return };
        if let Some((reply, answer_text)) = self.chosen_answer(&question)
            && !self.reject_if_repeat()
        {
            self.send_answer(&question, reply, answer_text, AnswerMethod::Chosen);
        }
    }

    /// Returns the ticked choices as an answer and in words, if there are any.
    fn chosen_answer(&self, question: &Question) -> Option<(AnswerContent, String)> {
        let draft = self.drafts.get(&question.id)?;
        let (ids, labels): (Vec<_>, Vec<_>) = draft
            .chosen
            .iter()
            .filter_map(|index| question.content.choices.get(*index))
            .map(|choice| (&*choice.id, &*choice.label))
            .unzip();
        if ids.is_empty() {
            return None;
        }
        Some((AnswerContent::choice(&ids.join(",")), labels.join(", ")))
    }

    /// Opens the reply box for the selected item, or the text field for its question.
    ///
    /// This works even before the card accepts answers, or the words that follow would act as
    /// shortcuts.
    fn open_field(&mut self) {
        // The words may be meant for the item that the selection has just left by itself.
        if self.now < self.selection_settled_at {
            return self.suspend_keys();
        }
        if let Some(recipient) = self.selected_item().and_then(|item| self.recipient(item)) {
            return self.open_reply_box(recipient);
        }
        let Some(question) = self.selected_item().and_then(Item::question) else {
            return self.suspend_keys();
        };
        let Some(purpose) = TextPurpose::for_question(question) else { return self.suspend_keys() };
        let saved = self.drafts.get(&question.id).and_then(|draft| draft.saved_text.clone());
        let field = saved.unwrap_or_else(|| TextField::new(question.content.text_max_length));
        self.focus = InputFocus::Answer(question.id, purpose, field);
        self.notice = None;
    }

    /// Closes the text field, and keeps its text for the next time it is opened.
    fn close_answer_field(&mut self) {
        let old_focus = std::mem::replace(&mut self.focus, InputFocus::Items);
        if let InputFocus::Answer(id, _, field) = old_focus
            && let Some(draft) = self.drafts.get_mut(&id)
        {
            draft.saved_text = Some(field);
        }
    }

    /// Sends typed text as the answer, as a note on the ticked choices, or as the reason for a
    /// denial.
    fn send_text(&mut self, id: QuestionId, purpose: TextPurpose, text: &str) {
        let Some((question, _)) = self.answerable_question() else { return };
        if question.id != id {
            return;
        }
        let given = if text.is_empty() { None } else { Some(text.to_owned()) };
        let (reply, answer_text) = match (purpose, self.chosen_answer(&question)) {
            (TextPurpose::Reason, _) => {
                (AnswerContent { reason: given, ..AnswerContent::choice(DENY) }, "Deny".into())
            }
            (TextPurpose::Answer, None) if given.is_none() => return,
            (TextPurpose::Answer, None) => {
                (AnswerContent { text: given, ..AnswerContent::default() }, text.to_owned())
            }
            (TextPurpose::Answer, Some(chosen)) if given.is_none() => chosen,
            (TextPurpose::Answer, Some((reply, labels))) => {
                (AnswerContent { reason: given, ..reply }, format!("{labels}, {text}"))
            }
        };
        self.close_answer_field();
        self.send_answer(&question, reply, answer_text, AnswerMethod::Typed);
    }

    fn send_answer(
        &mut self,
        question: &Question,
        reply: AnswerContent,
        answer_text: String,
        method: AnswerMethod,
    ) {
        let Some(others) = self.requests_answered_with(question, &reply) else { return };
        for question in others.into_iter().chain([question.clone()]) {
            if let Some(draft) = self.drafts.get_mut(&question.id) {
                draft.is_sent = true;
                draft.method = method;
            }
            let (reply, answer_text) = (reply.clone(), answer_text.clone());
            self.tasks.push(Task::Answer { question: Box::new(question), reply, answer_text });
        }
    }
}

/// Returns how far down a key moves (negative for up), or `None` if it is not a movement key.
fn movement_for_key(key: KeyEvent, page: usize) -> Option<isize> {
    let page = page.max(1).cast_signed();
    Some(match (key.code, key.modifiers == KeyModifiers::CONTROL) {
        (KeyCode::Down | KeyCode::Char('j'), false) | (KeyCode::Char('n'), true) => 1,
        (KeyCode::Up | KeyCode::Char('k'), false) | (KeyCode::Char('p'), true) => -1,
        (KeyCode::PageDown | KeyCode::Char(' '), false) | (KeyCode::Char('f' | 'd'), true) => page,
        (KeyCode::PageUp, false) | (KeyCode::Char('b' | 'u'), true) => -page,
        (KeyCode::End | KeyCode::Char('G'), false) => isize::MAX,
        (KeyCode::Home | KeyCode::Char('g'), false) => isize::MIN,
        _ => return None,
    })
}
