//! Tests of the TUI's keys and frames. They drive the state and the view directly, with a fake
//! clock and no threads.

use std::time::{Duration, Instant};

use agentnotify_model::api::{Overview, Summary};
use agentnotify_model::location::{Jump, JumpReach};
use agentnotify_model::question::{
    Choice, Detail, DetailFormat, QuestionContent, QuestionDraft, QuestionKind, Reply,
};
use agentnotify_model::{
    Draft, Notification, NotificationId, Priority, Question, QuestionId, Scope, Status, Timestamp,
};
use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use serde_json::json;

use super::field::TextField;
use super::state::{SETTLE_DELAY, ScreenRequest, State};
use super::worker::{Task, WorkerEvent};
use super::{text, view};
use crate::error::CliError;

/// A notification, and its pending question if it has one.
type Card = (Notification, Option<Question>);

fn id(number: u8) -> NotificationId {
    NotificationId::from_bytes([number; 16])
}

fn now() -> Timestamp {
    Timestamp::from_micros(0)
}

fn notification_card(number: u8, title: &str) -> Card {
    let text = || Some(title.to_owned());
    let draft = Draft {
        title: title.to_owned(),
        message: format!("{title}."),
        agent: text(),
        project: text(),
        ..Draft::default()
    };
    (Notification::new(id(number), draft, Priority::Normal, now()), None)
}

fn question_card(number: u8, content: QuestionContent) -> Card {
    let draft = QuestionDraft { content, ..QuestionDraft::default() };
    let question = draft.into_question(
        QuestionId::from_bytes([number; 16]),
        String::new(),
        id(number),
        Scope::Hook,
        now(),
    );
    (notification_card(number, "Asking").0, Some(question))
}

fn permission(number: u8, command: &str) -> Card {
    let choices = vec![Choice::new("allow", "Allow", None), Choice::new("deny", "Deny", None)];
    let detail = Some(Detail { format: DetailFormat::Code, text: command.to_owned() });
    question_card(
        number,
        QuestionContent {
            detail,
            ..QuestionContent::new(QuestionKind::Permission, command, choices)
        },
    )
}

fn multiple_choice(number: u8, words: &str) -> Card {
    let choices = (1..=12).map(|n| Choice::new(format!("c{n}"), words, Some(words))).collect();
    let content = QuestionContent::new(QuestionKind::SingleChoice, words, choices);
    question_card(number, QuestionContent { multiple: true, accepts_text: true, ..content })
}

/// The event loop, without its threads.
struct Tui {
    state: State,
    size: (u16, u16),
    screen: String,
}

impl Tui {
    fn with_cards(cards: &[Card]) -> Self {
        let state = State::new(true, TimeZone::UTC, Instant::now());
        let mut tui = Self { state, size: (80, 24), screen: String::new() };
        tui.load(cards).settle();
        tui
    }

    fn draw(&mut self) -> &mut Self {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        let frame = terminal.draw(|frame| view::draw(frame, &mut self.state, now())).unwrap();
        self.screen = frame.buffer.content.iter().map(|cell| cell.symbol()).collect();
        self
    }

    fn handle_worker_event(&mut self, event: WorkerEvent) -> &mut Self {
        self.state.handle_worker_event(event);
        self.draw()
    }

    /// Reports that the answer which was last sent has been accepted.
    fn confirm(&mut self) -> &mut Self {
        let Some(Task::Answer { question, answer_text, .. }) = self.tasks().pop() else {
            panic!("nothing was answered");
        };
        let (question, agent) = (question.id, question.agent);
        self.handle_worker_event(WorkerEvent::Answered {
            question,
            agent,
            answer_text,
            result: Ok(()),
        })
    }

    /// Delivers a fresh list in which these cards are waiting.
    fn load(&mut self, cards: &[Card]) -> &mut Self {
        self.load_sections(cards, Vec::new())
    }

    fn load_sections(&mut self, cards: &[Card], recent: Vec<Notification>) -> &mut Self {
        let (waiting, questions): (Vec<_>, Vec<_>) = cards.iter().cloned().unzip();
        let agent = json!({
            "agentId": "a",
            "name": "Codex",
            "state": "working",
            "since": now(),
            "canJump": true,
            "host": waiting.first().map(|first| &first.title),
        });
        let count = waiting.len() as u64;
        self.handle_worker_event(WorkerEvent::Overview(Ok(Box::new(Overview {
            summary: Summary { waiting: count, active: count, ..Summary::default() },
            // One agent is listed if there is any card, and none otherwise.
            agents: serde_json::from_value(json!(vec![agent; cards.len().min(1)])).unwrap(),
            waiting,
            recent,
            styles: Default::default(),
            questions: questions.into_iter().flatten().collect(),
            out_of_reach_ids: Vec::new(),
            first_run: true,
        }))))
    }

    /// Advances the clock until new and moved cards accept keys.
    fn settle(&mut self) -> &mut Self {
        self.state.advance_to(self.state.now + SETTLE_DELAY);
        self.draw()
    }

    fn wait(&mut self, milliseconds: u64) -> &mut Self {
        self.state.advance_to(self.state.now + Duration::from_millis(milliseconds));
        self.draw()
    }

    /// Waits for so long that the next key cannot be a repeat.
    fn release_key(&mut self) -> &mut Self {
        self.wait(1100)
    }

    /// Presses each character as a key, with `\n` for Enter and `\x1b` for Esc, and draws after
    /// each.
    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            self.state.handle_key(KeyEvent::from(match key {
                '\n' => KeyCode::Enter,
                '\x1b' => KeyCode::Esc,
                key => KeyCode::Char(key),
            }));
            self.draw();
        }
        self
    }

    /// Takes the tasks that the state has queued since the last call.
    fn tasks(&mut self) -> Vec<Task> {
        std::mem::take(&mut self.state.tasks)
    }

    /// Takes the queued tasks, and returns the replies among them.
    fn replies(&mut self) -> Vec<Reply> {
        let reply = |task| if let Task::Answer { reply, .. } = task { Some(reply) } else { None };
        self.tasks().into_iter().filter_map(reply).collect()
    }

    #[track_caller]
    fn assert_shows(&mut self, words: &str) -> &mut Self {
        assert!(self.screen.contains(words), "{words:?} is not in {:?}", self.screen);
        self
    }
}

#[test]
fn a_withheld_prompt_is_counted_down_and_then_left_to_its_terminal() {
    let (mut card, mut question) = permission(1, "ls");
    (card.scope, card.kind) = (Scope::Hook, QuestionKind::Permission.notification_type());
    question.as_mut().unwrap().releases_at = Some(now() + Duration::from_secs(65));
    let mut tui = Tui::with_cards(&[(card.clone(), question)]);
    assert_eq!(
        tui.assert_shows("Moves to its terminal in 1:05").state.time_until_redraw().as_secs(),
        1
    );
    tui.load(&[(card, None)]).assert_shows("Answer in its terminal");
    tui.settle().press("j").assert_shows("Answer in its terminal");
    tui.press("\n").assert_shows("Answer in its terminal");
}

#[test]
fn a_card_that_appeared_or_moved_ignores_keys_for_a_moment() {
    let [a, b, c] = [1, 2, 3].map(|number| permission(number, "ls"));
    // The selected card is new, has moved up, or has been pushed down.
    for (before, keys, after) in [
        (vec![], "", vec![a.clone()]),
        (vec![a.clone(), b.clone()], "j", vec![b.clone()]),
        (vec![a.clone(), b], "", vec![c, a]),
    ] {
        let mut tui = Tui::with_cards(&before);
        assert_eq!(tui.press(keys).load(&after).press("1d").tasks(), []);
        // `1` is Allow. The second press must not send a second answer.
        assert_eq!(tui.settle().press("11").replies(), [Reply::choice("allow")]);
    }
}

#[test]
fn when_its_card_vanishes_nothing_is_selected_until_the_user_selects() {
    let cards = [permission(1, "a"), permission(2, "b"), permission(3, "c")];
    let mut tui = Tui::with_cards(&cards[..2]);
    tui.load(&cards[1..2]).settle();
    assert_eq!(tui.press("1").tasks(), []);
    tui.assert_shows("No longer open").assert_shows("Asking");
    assert_eq!(tui.load(&[]).load(&cards[2..]).settle().press("1").tasks(), []);
    assert_eq!(tui.press("j1").replies(), [Reply::choice("allow")]);
}

#[test]
fn a_cards_next_question_is_selected_only_after_the_user_answered() {
    let first = [permission(1, "a")];
    let mut next = first.clone();
    next[0].1.as_mut().unwrap().id = QuestionId::from_bytes([9; 16]);
    assert_eq!(Tui::with_cards(&first).load(&next).settle().press("1").tasks(), []);

    let mut tui = Tui::with_cards(&first);
    tui.press("1").confirm().load(&next).settle();
    assert_eq!(tui.press("2").replies(), [Reply::choice("deny")]);
}

#[test]
fn the_selection_moves_on_after_a_choice_but_not_after_typed_words() {
    let cards = [permission(1, "a"), permission(2, "b")];
    // `2` denies with a choice, and `t` opens the field for a typed reason.
    for (keys, answers) in [("2", 1), ("tno\n", 0)] {
        let mut tui = Tui::with_cards(&cards);
        tui.press(keys).confirm().load(&cards[1..]).settle();
        assert_eq!(tui.press("1").replies().len(), answers, "{keys:?}");
    }
}

#[test]
fn a_question_that_arrives_does_not_take_the_selection_from_an_update() {
    let (update, question) = (notification_card(1, "Built"), permission(2, "ls"));
    let mut tui = Tui::with_cards(&[]);
    tui.load_sections(&[], vec![update.0.clone()]).settle();
    tui.load_sections(&[question], vec![update.0]).settle();
    assert_eq!(tui.press("1d").tasks(), [Task::SetStatus(id(1), Status::Resolved)]);
}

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
fn words_typed_outside_a_field_do_not_act_as_shortcuts() {
    let cards = [permission(1, "a"), permission(2, "b")];
    for (listed, words) in [(&cards[1..], "tkeep line 1, quick"), (&cards[..], "no, just 1")] {
        let mut tui = Tui::with_cards(&cards);
        tui.load(listed).settle().press(words);
        assert_eq!((tui.tasks(), tui.state.screen_request.take()), (vec![], None), "{words}");
        tui.assert_shows("looked like typing").state.handle_key(KeyCode::Down.into());
        assert_eq!(tui.draw().press("1").replies(), [Reply::choice("allow")]);
    }
}

#[test]
fn text_for_a_withdrawn_question_stays_after_enter() {
    let mut tui = Tui::with_cards(&[permission(1, "a")]);
    tui.press("tuse make").load(&[]).press("\n").assert_shows("Not sent").assert_shows("use make");
}

#[test]
fn ticked_choices_are_sent_with_the_typed_text() {
    let both = Reply { reason: Some("tea".to_owned()), ..Reply::choice("c1,c2") };
    // Tick the choices 1 and 2, open the field with `t`, and type "tea".
    assert_eq!(Tui::with_cards(&[multiple_choice(1, "x")]).press("12ttea\n").replies(), [both]);
}

#[test]
fn a_refresh_that_moves_nothing_delays_nothing() {
    let cards = [permission(1, "a"), permission(2, "b")];
    assert_eq!(
        Tui::with_cards(&cards[..1]).load(&cards).press("1").replies(),
        [Reply::choice("allow")]
    );
}

#[test]
fn a_question_that_does_not_fit_can_be_denied_but_approved_only_when_expanded() {
    let long = [permission(1, &format!("ls{}rm -r .", "\n".repeat(40)))];
    assert_eq!(
        Tui::with_cards(&long).assert_shows("Review").press("12").replies(),
        [Reply::choice("deny")]
    );
    let mut tui = Tui::with_cards(&long);
    tui.press("\n").assert_shows("more lines").press("  ").assert_shows("rm -r .");
    assert_eq!(tui.press("1").replies(), [Reply::choice("allow")]);

    let mut tui = Tui::with_cards(&[permission(1, "ls")]);
    tui.size = (10, 3);
    assert_eq!(tui.draw().press("1\n1").replies(), []);
}

fn long_permission(lines: usize) -> Card {
    permission(1, &(0..lines).map(|line| format!("echo <{line}>\n")).collect::<String>())
}

#[test]
fn an_approving_key_pages_through_all_that_was_not_on_the_screen() {
    // Enter expands or collapses the card, Space turns a page, and `G` skips to the end.
    for keys in ["", "\n", "\nG", "\n G\n"] {
        let mut tui = Tui::with_cards(&[long_permission(200)]);
        let mut shown = String::new();
        for key in keys.chars().chain(['1'; 20]) {
            shown += &tui.screen;
            tui.release_key().press(&key.to_string());
            if tui.state.drafts.values().any(|draft| draft.is_sent) {
                break;
            }
        }
        assert_eq!(tui.replies(), [Reply::choice("allow")], "{keys:?}");
        let missed = (0..200).find(|line| !shown.contains(&format!("<{line}>")));
        assert_eq!(missed, None, "{keys:?}");
    }
    let mut tui = Tui::with_cards(&[long_permission(200)]);
    assert_eq!(
        tui.press("\n").assert_shows("lines unseen").press("2").replies(),
        [Reply::choice("deny")]
    );
}

#[test]
fn a_held_key_pages_to_the_end_and_approves_nothing() {
    let mut tui = Tui::with_cards(&[long_permission(60)]);
    for _ in 0..100 {
        tui.press("1").wait(30);
    }
    assert_eq!(tui.assert_shows("<59>").replies(), []);
    assert_eq!(tui.release_key().press("1").replies(), [Reply::choice("allow")]);
}

#[test]
fn a_held_key_acts_on_only_the_first_card() {
    let commands = [1, 2, 3].map(|number| permission(number, "ls"));
    let notes = [1, 2, 3].map(|number| notification_card(number, "Built"));
    for (cards, key) in [(&commands, "1"), (&commands, "2"), (&notes, "d")] {
        // A keyboard's delay before the first repeat, and its interval after that, in milliseconds.
        for (delay, interval) in [(250, 30), (660, 40), (700, 400)] {
            let mut tui = Tui::with_cards(cards);
            tui.press(key);
            if key == "d" {
                assert_eq!(tui.tasks().len(), 1);
            } else {
                tui.confirm();
            }
            tui.load(&cards[1..]).wait(delay);
            for _ in 0..2000 / interval {
                tui.press(key).wait(interval);
            }
            assert_eq!(tui.tasks(), [], "{key} after {delay} ms");
            assert_eq!(tui.release_key().press(key).tasks().len(), 1);
        }
    }
}

#[test]
fn a_key_that_is_held_when_a_card_arrives_does_not_answer_it() {
    let mut tui = Tui::with_cards(&[]);
    tui.press("1").load(&[permission(1, "ls")]);
    for _ in 0..50 {
        tui.wait(30).press("1");
    }
    assert_eq!(tui.replies(), []);
}

#[test]
fn an_expansion_does_not_pass_to_the_next_card() {
    let long = |number| permission(number, &"ls\n".repeat(40));
    let mut tui = Tui::with_cards(&[long(1), long(2)]);
    assert_eq!(tui.press("\n").load(&[long(2)]).settle().press("1").replies(), []);
}

#[test]
fn several_choices_text_and_reasons_are_sent() {
    let choices = [multiple_choice(1, "x")];
    // The first `s` has nothing to send. `c` ticks the twelfth choice, and the second `2` unticks
    // the second.
    assert_eq!(Tui::with_cards(&choices).press("sc122s").replies(), [Reply::choice("c1,c12")]);
    let text = Reply { text: Some("q 1".to_owned()), ..Reply::default() };
    // Enter sends no empty answer, and the `q` is kept when Esc closes the field.
    assert_eq!(Tui::with_cards(&choices).press("t\nq\x1bt 1\n").replies(), [text]);
    let denial = Reply { reason: Some("no".to_owned()), ..Reply::choice("deny") };
    assert_eq!(Tui::with_cards(&[permission(1, "ls")]).press("tno\n").replies(), [denial]);
}

#[test]
fn neither_a_paste_nor_a_reply_to_a_withdrawn_question_acts_as_keys() {
    let cards = [permission(1, "a"), permission(2, "b")];
    let mut tui = Tui::with_cards(&cards);
    tui.state.handle_paste("1dq\n");
    tui.press("t").load(&cards[1..]).settle().press("1dq\n").assert_shows("Not sent");
    assert_eq!((tui.tasks(), tui.state.screen_request), (vec![], None));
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
    assert_eq!(tui.press("r").tasks(), [Task::Refresh]);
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

#[test]
fn a_field_edits_like_a_shell_and_keeps_its_cursor_in_sight() {
    let mut field = TextField::new(12);
    field.insert("one\r\n二三 four five");
    assert_eq!(field.text(), "one 二三 four ");
    field.handle_key(KeyEvent::new(KeyCode::Char('w'), KeyModifiers::CONTROL));
    assert_eq!(field.visible_text(5), ("三 ".to_owned(), 3));
}

#[test]
fn text_takes_the_same_columns_in_every_terminal() {
    assert_eq!(
        text::sanitize_line("a\u{200f}b\u{200b} ⚠\u{fe0f} 👩🏽\u{200d}💻 e\u{301}"),
        "a⟨U+200F⟩b⟨U+200B⟩ ⚠ 👩💻 e\u{301}"
    );
}

fn any_text() -> impl Strategy<Value = String> {
    let odd = "[ -~ \n\r\t\x1b\x07\u{9b}\u{202e}\u{2066}\
               \u{200d}\u{200f}\u{fe0f}\u{301}\u{ff9e}漢👩]{0,90}";
    prop_oneof![odd, any::<String>()]
}

#[derive(Debug, Clone)]
enum Step {
    Key(KeyCode, bool),
    Paste,
    Resize(u16, u16),
    Load(usize),
    Disconnect,
    Settle,
}

fn any_step() -> impl Strategy<Value = Step> {
    use KeyCode::*;
    let letters = "jjjkgG 123cdustto/?rwa漢".chars().map(Char);
    let keys: Vec<_> = letters
        .chain([Enter, Enter, Enter, Esc, Esc, Left, Home, End, Backspace, Delete, PageUp])
        .collect();
    prop_oneof![
        16 => (prop::sample::select(keys), prop::bool::weighted(0.1))
            .prop_map(|(key, control)| Step::Key(key, control)),
        1 => Just(Step::Paste),
        3 => (prop_oneof![0..130_u16, 22..28_u16], 0..26_u16).prop_map(|(x, y)| Step::Resize(x, y)),
        2 => (0..4_usize).prop_map(Step::Load),
        1 => Just(Step::Disconnect),
        2 => Just(Step::Settle),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_panics_and_no_control_character_is_drawn(
        words in any_text(),
        steps in prop::collection::vec(any_step(), 0..50),
    ) {
        let cards =
            [notification_card(1, &words), permission(2, &words), multiple_choice(3, &words)];
        let mut tui = Tui::with_cards(&cards);
        for step in steps {
            match step {
                Step::Key(code, false) => tui.state.handle_key(code.into()),
                Step::Key(code, true) => {
                    tui.state.handle_key(KeyEvent::new(code, KeyModifiers::CONTROL))
                }
                Step::Paste => tui.state.handle_paste(&words),
                Step::Resize(columns, rows) => tui.size = (columns, rows),
                Step::Load(first) => _ = tui.load(&cards[first..]),
                Step::Disconnect => {
                    let failure = CliError::new(&words).with_hint(&words);
                    tui.state.handle_worker_event(WorkerEvent::Disconnected(failure))
                }
                Step::Settle => _ = tui.settle(),
            }
            let is_obeyed =
                |c: char| c.is_control() || matches!(c, '\u{200f}' | '\u{202e}' | '\u{2066}');
            prop_assert!(!tui.draw().screen.contains(is_obeyed), "{:?}", tui.screen);
        }
    }

    #[test]
    fn wrapping_loses_nothing(words in any_text(), columns in 4..40_usize) {
        for line in text::sanitize_lines(&words) {
            let rows = text::wrap(&line, columns);
            prop_assert!(rows.iter().all(|row| text::width(row) <= columns), "{rows:?}");
            prop_assert_eq!(rows.concat(), line);
        }
    }
}
