//! Tests of marking cards done, undoing that, jumping and refreshing.

use agentnotify_model::Status;
use agentnotify_model::location::{Jump, JumpReach};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::{Tui, id, notification_card, permission};
use crate::error::CliError;
use crate::tui::state::ScreenRequest;
use crate::tui::worker::{Task, WorkerEvent};

#[test]
fn the_done_key_ignores_questions_and_cards_that_are_not_drawn() {
    let mut tui = Tui::with_cards(&[permission(1, "ls")]);
    assert_eq!(tui.press("d").tasks(), []);
    tui.assert_shows("closed by its answer");

    let mut tui = Tui::with_cards(&[notification_card(1, "One")]);
    tui.size = (10, 3);
    assert_eq!(tui.draw().press("d").tasks(), []);
}

#[test]
fn done_can_be_repeated_and_undone() {
    let cards =
        [notification_card(1, "One"), notification_card(2, "Two"), notification_card(3, "Three")];
    let set = |number, status| Task::SetStatus(id(number), status);
    let mut tui = Tui::with_cards(&cards);
    // A refresh that began before the first card was marked done still lists that card, which must
    // stay hidden.
    tui.press("d").load(&cards).release_key().press("du");
    assert_eq!(
        tui.tasks(),
        [set(1, Status::Resolved), set(2, Status::Resolved), set(2, Status::Active)]
    );
    tui.handle_worker_event(WorkerEvent::StatusSet(id(2), Ok(())))
        .load(&cards[1..])
        .assert_shows("▌ • Two");
}

#[test]
fn nothing_is_done_to_a_list_that_may_be_stale() {
    let mut tui = Tui::with_cards(&[permission(1, "ls")]);
    tui.handle_worker_event(WorkerEvent::Disconnected(CliError::new("Gone")))
        .assert_shows("Not connected");
    assert_eq!(tui.press("1do\n").tasks(), []);
    tui.handle_worker_event(WorkerEvent::Overview(Err(CliError::new("Broken"))))
        .assert_shows("could not be read");
    tui.assert_shows("ctrl-l retry");
    tui.state.handle_key(KeyEvent::new(KeyCode::Char('l'), KeyModifiers::CONTROL));
    assert_eq!(tui.tasks(), [Task::Refresh]);
}

#[test]
fn a_popup_closes_only_after_a_jump_that_got_somewhere() {
    let mut tui = Tui::with_cards(&[]);
    tui.handle_worker_event(WorkerEvent::Jumped(Ok(Jump::failed("its pane is gone"))))
        .assert_shows("Its pane is gone.");
    assert_eq!(tui.state.screen_request, None);
    tui.handle_worker_event(WorkerEvent::Jumped(Ok(Jump {
        raised: false,
        reached: JumpReach::Pane,
        detail: String::new(),
    })));
    assert_eq!(tui.state.screen_request, Some(ScreenRequest::Quit));
}
