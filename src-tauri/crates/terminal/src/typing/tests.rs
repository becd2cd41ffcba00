//! Tests typing against screens as the real agents draw them.

use std::cell::RefCell;

use agentnotify_model::agent::RuntimeKind::{self, ClaudeCode, Codex, Copilot, Gemini};
use agentnotify_model::agent::{Runtime, Terminal};
use proptest::prelude::*;

use super::screen::Cursor;
use super::*;

const EMPTY: &str = "❯ earlier\n───\n❯\u{a0}|\n───\n  ? for shortcuts";
const TYPED: &str = "❯ earlier\n───\n❯ a\n  b |\n───";
const DIALOG: &str = "❯ a b\n\n───\n Do you want to proceed?\n |❯ 1. Yes\n   2. No";

/// Builds a screen from its content, in which `|` marks the cursor.
fn screen(content: &str) -> Screen {
    let cursor = content
        .lines()
        .enumerate()
        .find_map(|(row, line)| Some(Cursor { column: line.chars().position(|c| c == '|')?, row }));
    Screen::parse(&content.replace('|', ""), cursor)
}

fn screen_without_cursor(content: &str) -> Screen {
    screen(&content.replace('|', ""))
}

fn input_box(kind: RuntimeKind) -> &'static InputBox {
    InputBox::for_kind(kind)[0]
}

/// A terminal that shows its screens in turn, and then stays on the last.
struct FakeTerminal {
    screens: RefCell<Vec<&'static str>>,
    keys: RefCell<String>,
}

impl TerminalIo for FakeTerminal {
    fn read_screen(&self) -> Result<Screen, WakeError> {
        let mut screens = self.screens.borrow_mut();
        Ok(screen(if screens.len() > 1 { screens.remove(0) } else { screens[0] }))
    }

    fn type_text(&self, text: &str) -> Result<(), WakeError> {
        self.keys.borrow_mut().push_str(text);
        Ok(())
    }
}

/// The text that [`submit`] sends as a wake-up. It sends any other as a reply.
const WAKE_UP: &str = "AgentNotify: read";

/// Submits a text while these screens show. Returns the keys that were sent, with `<` and `>`
/// around each paste, and the outcome's code.
fn submit(kind: RuntimeKind, text: &str, screens: &[&'static str]) -> (String, &'static str) {
    submit_checked(kind, text, screens, &|| Ok(()))
}

fn submit_checked(
    kind: RuntimeKind,
    text: &str,
    screens: &[&'static str],
    check_conversation: ConversationCheck<'_>,
) -> (String, &'static str) {
    let request = TypingRequest {
        terminal: Terminal {
            kind: TerminalKind::Tmux,
            name: String::new(),
            owner: String::new(),
            processes: Vec::new(),
        },
        tmux: None,
        runtime: Runtime { kind, ..Runtime::default() },
        status_file: None,
        text: text.to_owned(),
        is_reply: text != WAKE_UP,
    };
    let terminal = FakeTerminal { screens: screens.to_vec().into(), keys: RefCell::default() };
    // Passing `drop` as the wait function skips every delay.
    let typist = Typist { request: &request, terminal: &terminal, check_conversation, wait: &drop };
    let outcome = match typist.submit() {
        Ok(()) => "ok",
        Err(WakeError::TerminalBusy(_)) => "busy",
        Err(WakeError::Failed(_)) => "failed",
        Err(WakeError::Offline(_)) => "offline",
    };
    (terminal.keys.take().replace("\x1b[200~", "<").replace("\x1b[201~", ">"), outcome)
}

#[test]
fn enter_follows_only_text_that_stands_alone_at_the_prompt() {
    const WORKING: &str = "───\n❯ |\n───\n  esc to interrupt";
    for (screens, keys, outcome) in [
        (&[EMPTY, EMPTY, TYPED, TYPED, EMPTY][..], "<a b >\r", "ok"),
        (&[WORKING, EMPTY, EMPTY, TYPED, TYPED, DIALOG], "<a b >\r", "ok"),
        (&[WORKING], "", "busy"),
        (&[DIALOG], "", "busy"),
        (&[EMPTY, DIALOG], "", "busy"),
        (&[EMPTY, EMPTY, DIALOG], "<a b >", "failed"),
        (&[EMPTY, EMPTY, TYPED, DIALOG], "<a b >", "failed"),
        (&[EMPTY, EMPTY, "───\n❯ my a b |\n───"], "<a b >", "failed"),
        (&[EMPTY, EMPTY, TYPED], "<a b >\r\r\r", "failed"),
    ] {
        assert_eq!(submit(ClaudeCode, "a b", screens), (keys.into(), outcome), "{screens:?}");
    }
}

#[test]
fn a_wake_up_waits_for_a_screen_that_does_not_change() {
    let screens = [EMPTY, "new output\n───\n❯ |\n───"];
    assert_eq!(submit(ClaudeCode, WAKE_UP, &screens), (String::new(), "busy"));
}

#[test]
fn a_reply_is_not_typed_into_the_conversation_that_replaced_its_own() {
    let cleared = "› earlier\n  >_ OpenAI Codex (v0.177.3)\n\n› |Ask Codex to do anything";
    for reply in ["yes", "AgentNotify: is the name"] {
        assert_eq!(submit(Codex, reply, &[cleared]), (String::new(), "offline"));
    }
    let same = "  >_ OpenAI Codex (v0.177.3)\n› earlier\n\n› |Ask Codex to do anything";
    assert_eq!(submit(Codex, "yes", &[same]).0, "<yes >");
}

#[test]
fn a_change_of_conversation_stops_the_paste_or_else_the_enter() {
    for (passes, keys, outcome) in [(0, "", "offline"), (1, "<a b >", "failed")] {
        let checks = std::cell::Cell::new(0);
        let check = || {
            let has_left = checks.replace(checks.get() + 1) >= passes;
            if has_left { Err(WakeError::Offline("it has left".into())) } else { Ok(()) }
        };
        let screens = [EMPTY, EMPTY, TYPED, TYPED, EMPTY];
        assert_eq!(submit_checked(ClaudeCode, "a b", &screens, &check), (keys.into(), outcome));
    }
    let same = "  >_ OpenAI Codex (v0.177.3)\n› earlier\n\n› |Ask Codex to do anything";
    let cleared = "  >_ OpenAI Codex (v0.177.3)\n\n› yes |";
    assert_eq!(submit(Codex, "yes", &[same, same, cleared]), ("<yes >".into(), "failed"));
}

#[test]
fn a_message_that_quotes_a_status_is_told_from_a_status_that_counts_the_seconds() {
    const FIRST: &str = "• Working (1s • esc to interrupt)\n\n› |Ask Codex to do anything";
    const SECOND: &str = "• Working (2s • esc to interrupt)\n\n› |Ask Codex to do anything";
    for text in ["yes", WAKE_UP] {
        assert_eq!(submit(Codex, text, &[FIRST]).0, format!("<{text} >"));
        let counting = [[FIRST; 20], [SECOND; 20]].concat();
        assert_eq!(submit(Codex, text, &counting), (String::new(), "busy"));
    }
    let message = screen_without_cursor("● Press esc to interrupt\n───\n❯ \n───\n  ? for help");
    let sign = message.work_sign(&[input_box(ClaudeCode)]);
    assert!(matches!(sign, Some(WorkSign::AboveInput(_))), "{sign:?}");
}

#[test]
fn an_empty_prompt_is_told_from_a_draft_a_dialog_and_a_shell_mode() {
    for (kind, content, is_empty) in [
        (ClaudeCode, EMPTY, true),
        (ClaudeCode, "───\n❯ |\x1b[7mr\x1b[0;2mun the tests\x1b[0m\n───", true),
        (ClaudeCode, "───\n❯ |\x1b[7mh\x1b[0m\x1b[38;5;2malf\n───", false),
        (ClaudeCode, "───\n❯ |h\n───", false),
        (ClaudeCode, "───\n❯ |\n  second line\n───", false),
        (ClaudeCode, "───\n! |\n───\n  ! for shell mode", false),
        (ClaudeCode, "───\n❯ \n───\n Pick one\n |❯ 1. Yes", false),
        (ClaudeCode, "~/shop\n❯ |", false),
        (Codex, "› hi\n\n› |Ask Codex to do anything\n\n  model\n  ? for shortcuts", true),
        (Codex, "› |half\n\n  model", false),
        (Codex, "› |1. Yes, proceed (y)\n  2. No", false),
        (Codex, "! |\n\n  Shell mode", false),
        (Gemini, "▄▄▄\n > |  Type your message or @path/to/file\n▀▀▀\n workspace", true),
        (Gemini, "\n * |  Type your message or @path/to/file\n\n workspace", true),
        (Gemini, "\n > |half\n\n workspace", false),
        (Gemini, "\n ! |  Type your shell command\n\n workspace", false),
        (Copilot, "───\n❯ |\n───\n / commands", true),
        (Copilot, "╻▄▄\n┃ |\n╹▀▀\n / commands", true),
        (Copilot, "╻▄▄\n┃ |\n┃ second line\n╹▀▀", false),
        (Copilot, "╻▄▄\n┃ |\x1b[2mExecute shell command\n╹▀▀", false),
    ] {
        for screen in [screen(content), screen_without_cursor(content)] {
            assert_eq!(screen.shows_empty_prompt(input_box(kind)), is_empty, "{screen:?}");
        }
    }
}

#[test]
fn pasted_text_is_recognised_when_it_is_wrapped_scrolled_or_folded() {
    for (kind, content, is_shown) in [
        (ClaudeCode, "───\n❯ one 🎉\n\n  > two\n  three |\n───", true),
        (ClaudeCode, "── ↑ 2 more ──\n  > two\n  three |\n───", true),
        (ClaudeCode, "───\n❯ one 🎉\n\n  > two|\n───", false),
        (ClaudeCode, "❯ one > two three\n\n───\n❯ |\n───", false),
        (ClaudeCode, "❯ one > two three\n\n Proceed?\n |❯ 1. Yes", false),
        (Codex, "› > two    ↑\n  three |\n\n  model", true),
        (Codex, "› [Pasted Content 2292 chars]|\n\n  model", true),
        (Codex, "› [Pasted Content 2292 chars] and mine|\n\n  model", false),
        (Gemini, "▄▄▄\n > one\n\n   > two\n   three |\n▀▀▀\n workspace", true),
        (Gemini, " > [Pasted Text: 30 lines]|\n\n workspace", true),
        (Copilot, "╻▄▄\n┃ one\n┃\n┃ > two\n┃ three |\n╹▀▀", true),
        (Copilot, "───\n❯ [Paste #1 - 30 lines]|\n───", true),
    ] {
        for screen in [screen(content), screen_without_cursor(content)] {
            let text = "one 🎉\n\n> two\n\tthree ";
            assert_eq!(screen.shows_input(input_box(kind), text), is_shown, "{screen:?}");
        }
    }
}

#[test]
fn a_text_that_would_run_as_a_command_is_escaped() {
    for (kind, text, escaped) in [
        (ClaudeCode, "\u{2060}/clear", "\\/clear "),
        (ClaudeCode, "!ls", " !ls "),
        (ClaudeCode, "Exit", "\\Exit "),
        (Gemini, "\u{200b} /clear", "\u{2060}/clear "),
        (Copilot, "exit", "\u{2060}exit "),
        (Codex, "exit the loop! ❤️", "exit the loop! ❤️ "),
    ] {
        assert_eq!(input_box(kind).escape(text), escaped);
    }
}

proptest! {
    #[test]
    fn no_text_ends_its_paste_or_starts_with_a_command(
        text in "([/! a\n\r\t\u{2060}\u{9b}]|\x1b\\[201~|b{400}){0,8}"
    ) {
        for kind in [ClaudeCode, Codex] {
            let escaped = input_box(kind).escape(&text);
            prop_assert!(!escaped.starts_with(['/', '!']) && !escaped.trim().starts_with('/'));
            prop_assert!(!escaped.contains(['\x1b', '\r', '\u{9b}']), "{:?}", escaped);
            let keys = input_box(kind).paste_keys(&escaped);
            let pasted = keys.replace("\x1b[200~", "").replace("\x1b[201~", "");
            prop_assert_eq!(pasted, escaped);
        }
    }

    #[test]
    fn any_screen_can_be_judged(content in "([❯›>─┃|é \n]|╻▄|\\[Paste|\x1b\\[2m){0,20}") {
        let screen = screen(&content);
        for kind in [ClaudeCode, Codex, Gemini, Copilot] {
            let is_empty = screen.shows_empty_prompt(input_box(kind));
            prop_assert!(!is_empty || content.contains(['❯', '┃']));
            prop_assert!(!screen.shows_input(input_box(kind), "absent") || content.contains('['));
        }
    }
}
