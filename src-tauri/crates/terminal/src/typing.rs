//! Submits a wake-up or a reply to an idle agent by typing it into its terminal.
//!
//! Stray keys could answer a dialog or run in a shell, so text is pasted only at an empty prompt of
//! an agent that has the terminal's foreground, and Enter follows only once the screen shows that
//! text alone at the prompt.

// Describes how each coding agent draws its prompt and takes a paste.
mod input_box;
// Reads and types into an iTerm2 session.
mod iterm;
// Judges a snapshot of a terminal.
mod screen;
// Defines a terminal that can be read and typed into.
mod terminal_io;
#[cfg(test)]
mod tests;
// Reads and types into a tmux pane.
mod tmux;
// Checks whether an agent has just written to its transcript.
mod transcript;

use std::time::Duration;

use agentnotify_model::agent::{ProcessId, TerminalKind};
use agentnotify_model::wake::{TypingRequest, WakeError};
use agentnotify_platform::process;
use agentnotify_platform::tool::ToolRunner;
use input_box::InputBox;
use screen::{Screen, WorkSign};
use terminal_io::{TerminalIo, busy_error};

/// The time limit for a whole call of [`type_if_idle`].
pub const TYPING_TIMEOUT: Duration = Duration::from_secs(15);
/// How long the screen must stay unchanged before a wake-up is typed.
const SETTLE_DELAY: Duration = Duration::from_millis(900);
/// The time between reads of the screen.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How often the screen is read while it still shows the work of a turn that has just ended.
const MAX_WORK_POLLS: usize = 30;
/// After how many reads without a change words such as "esc to interrupt" above the input are taken
/// for a message's. A real status line counts the seconds, so these reads must take more than one.
const STILL_POLLS: usize = 24;
/// How often the screen is read until it shows the pasted text.
const MAX_ECHO_POLLS: usize = 100;
/// The time between seeing the pasted text and pressing Enter. Gemini CLI takes an Enter that comes
/// sooner for part of the paste.
const ENTER_DELAY: Duration = Duration::from_millis(100);
/// How often the screen is read after Enter, until the text has left the prompt.
const MAX_SUBMIT_POLLS: usize = 20;
/// How often Enter is pressed while the text stays at the prompt. Claude Code wants a second one
/// after it has removed an invisible character, and a busy agent can miss the first.
const MAX_ENTER_PRESSES: usize = 3;
const ENTER_KEY: &str = "\r";

/// Fails if the agent has left the conversation that a reply was written for.
pub type ConversationCheck<'a> = &'a dyn Fn() -> Result<(), WakeError>;

/// Submits the request's text at the agent's prompt. For a reply, `check_conversation` runs before
/// the text is pasted, and again before Enter.
///
/// After [`WakeError::TerminalBusy`] or [`WakeError::Offline`], nothing has been typed. After
/// [`WakeError::Failed`], the text may be at the prompt, or may have been submitted.
pub fn type_if_idle(
    request: &TypingRequest,
    tools: &dyn ToolRunner,
    check_conversation: ConversationCheck<'_>,
) -> Result<(), WakeError> {
    if !request.is_reply && transcript::is_recently_modified(request) {
        return Err(busy_error("its transcript has just changed"));
    }
    let terminal: Box<dyn TerminalIo> = match request.terminal.kind {
        TerminalKind::Tmux => Box::new(tmux::Pane::for_request(request, tools)?),
        TerminalKind::Iterm2 => Box::new(iterm::Session::open(request, tools)?),
        TerminalKind::Tty => {
            return Err(WakeError::Offline("a bare terminal cannot be typed into".to_owned()));
        }
    };
    Typist { request, terminal: &*terminal, check_conversation, wait: &std::thread::sleep }.submit()
}

/// One attempt to submit a text in one terminal.
struct Typist<'a> {
    request: &'a TypingRequest,
    terminal: &'a dyn TerminalIo,
    check_conversation: ConversationCheck<'a>,
    /// Sleeps for a time. Tests pass a function that returns at once.
    wait: &'a dyn Fn(Duration),
}

impl Typist<'_> {
    fn submit(&self) -> Result<(), WakeError> {
        let input_box = self.find_empty_prompt().map_err(|error| match error {
            // Nothing has been typed yet, so it is safe to try again.
            WakeError::Failed(reason) => WakeError::TerminalBusy(reason),
            other => other,
        })?;
        let text = input_box.escape(&self.request.text);
        self.paste_and_enter(input_box, &text).map_err(|error| {
            let (WakeError::TerminalBusy(reason)
            | WakeError::Failed(reason)
            | WakeError::Offline(reason)) = error;
            WakeError::Failed(reason)
        })
    }

    /// Reads the screen, provided that keys would reach the agent.
    fn read_screen(&self) -> Result<Screen, WakeError> {
        let screen = self.terminal.read_screen()?;
        if screen.foreground.as_deref().is_some_and(process::is_shell) {
            return Err(busy_error("a bare shell has the foreground"));
        }
        if let Some(agent) = self.request.runtime.process {
            check_foreground(agent, screen.tty.as_deref())?;
        }
        Ok(screen)
    }

    /// Returns the input box at which the agent is idle, with nothing typed.
    fn find_empty_prompt(&self) -> Result<&'static InputBox, WakeError> {
        let mut screen = self.read_screen_after_work()?;
        self.check_empty_prompt(&screen)?;
        if self.request.is_reply {
            (self.check_conversation)()?;
            // That check may have waited, and the user may have begun to type meanwhile.
            screen = self.read_screen()?;
        } else {
            // An agent that gets a wake-up may have no hooks to report that it works.
            (self.wait)(SETTLE_DELAY);
            let before = std::mem::replace(&mut screen, self.read_screen()?);
            if screen.last_lines() != before.last_lines() {
                return Err(busy_error("its screen is changing"));
            }
        }
        let input_box = self.check_empty_prompt(&screen)?;
        self.check_heading(&screen, input_box)?;
        Ok(input_box)
    }

    /// Returns the screen once it shows no work. The work of a turn that has just ended can stay on
    /// the screen for a moment.
    fn read_screen_after_work(&self) -> Result<Screen, WakeError> {
        let boxes = InputBox::for_kind(self.request.runtime.kind);
        let mut last_sign = None;
        let mut still_polls = 0;
        for _ in 0..MAX_WORK_POLLS {
            let screen = self.read_screen()?;
            let Some(sign) = screen.work_sign(&boxes) else { return Ok(screen) };
            still_polls = if last_sign.as_ref() == Some(&sign) { still_polls + 1 } else { 0 };
            if still_polls >= STILL_POLLS && matches!(sign, WorkSign::AboveInput(_)) {
                return Ok(screen);
            }
            last_sign = Some(sign);
            (self.wait)(POLL_INTERVAL);
        }
        Err(busy_error("it is at work"))
    }

    fn check_empty_prompt(&self, screen: &Screen) -> Result<&'static InputBox, WakeError> {
        let mut candidates = InputBox::for_kind(self.request.runtime.kind).into_iter();
        let found = candidates.find(|input_box| screen.shows_empty_prompt(input_box));
        found.ok_or_else(|| busy_error("it is not at an empty prompt"))
    }

    /// Fails if the text is a reply, and the screen shows that a new conversation has begun.
    fn check_heading(&self, screen: &Screen, input_box: &InputBox) -> Result<(), WakeError> {
        if self.request.is_reply && screen.shows_new_conversation(input_box) {
            return Err(WakeError::Offline("its terminal shows another conversation".to_owned()));
        }
        Ok(())
    }

    fn paste_and_enter(&self, input_box: &InputBox, text: &str) -> Result<(), WakeError> {
        let is_at_prompt = || Ok(self.read_screen()?.shows_input(input_box, text));
        self.terminal.type_text(&input_box.paste_keys(text))?;
        let was_echoed = self.poll(MAX_ECHO_POLLS, &is_at_prompt)?;
        (self.wait)(ENTER_DELAY);
        // The pasted text keeps the user from running a command, so no later check is needed.
        if self.request.is_reply {
            (self.check_conversation)()?;
        }
        let screen = self.read_screen()?;
        if !was_echoed || !screen.shows_input(input_box, text) {
            return Err(WakeError::Failed(
                "its prompt did not show exactly the typed text, so Enter was not pressed".into(),
            ));
        }
        self.check_heading(&screen, input_box)?;
        for _ in 0..MAX_ENTER_PRESSES {
            self.terminal.type_text(ENTER_KEY)?;
            if self.poll(MAX_SUBMIT_POLLS, &|| Ok(!is_at_prompt()?))? {
                return Ok(());
            }
        }
        Err(WakeError::Failed("the typed text is still at its prompt".to_owned()))
    }

    /// Checks a condition up to `max_polls` times, and returns whether it came true.
    fn poll(
        &self,
        max_polls: usize,
        condition: &dyn Fn() -> Result<bool, WakeError>,
    ) -> Result<bool, WakeError> {
        for _ in 0..max_polls {
            (self.wait)(POLL_INTERVAL);
            if condition()? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Fails unless the agent's process reads the keys of the terminal whose device is `tty`.
fn check_foreground(agent: ProcessId, tty: Option<&str>) -> Result<(), WakeError> {
    let Some(running) = process::get(agent.pid).filter(|found| found.id == agent) else {
        return Err(busy_error("it no longer runs in its terminal"));
    };
    // The ttys differ if the agent runs in a terminal within the pane, such as an editor's.
    let is_on_tty = tty.is_none_or(|tty| running.tty.is_some_and(|own| own.path == tty));
    if is_on_tty && process::is_in_foreground(agent.pid) {
        Ok(())
    } else {
        Err(busy_error("another program has the foreground"))
    }
}
