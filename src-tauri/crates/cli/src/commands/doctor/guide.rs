//! Talks to the person during `doctor`'s steps: prints what to do, and waits for a key or for
//! something to happen. It writes to standard error, so that standard output has only the report.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use agentnotify_client::ClientError;
use agentnotify_model::text::one_line;
use anstyle::Style;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyModifiers};
use ratatui::crossterm::terminal;

use super::finding::Finding;
use crate::error::CliError;
use crate::output::{self, DIM};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// The shortest jump of the wall clock during one poll that counts as the computer having slept.
const MIN_SLEEP: Duration = Duration::from_secs(3);
const BOLD: Style = Style::new().bold();

/// Why a step ended before it had seen what it waited for.
#[derive(Debug)]
pub enum Halt {
    /// The person pressed `s`.
    Skipped,
    /// The person pressed `n`, to say that it does not work.
    Denied,
    /// The step's time ran out.
    TimedOut,
    /// The person pressed Ctrl+C, or a signal asked the process to end.
    Interrupted,
    /// A call to the broker failed.
    Broker(ClientError),
}

impl From<ClientError> for Halt {
    fn from(error: ClientError) -> Self {
        Self::Broker(error)
    }
}

/// The prompter for the steps. If a person attends, it keeps the terminal in raw mode, so that each
/// key is read at once. Otherwise it prints nothing and reads no keys.
pub struct Guide {
    is_attended: bool,
    time_limit: Duration,
    is_interrupted: Arc<AtomicBool>,
    letters: Receiver<char>,
}

/// What happened during one poll of the keyboard.
#[derive(Default)]
pub struct Tick {
    /// Whether the person pressed `y`.
    pub is_confirmed: bool,
    /// How long the computer slept, if it did.
    pub slept: Option<Duration>,
}

impl Guide {
    /// Takes the terminal over if `is_attended`. Each wait then lasts at most `time_limit`.
    pub fn open(is_attended: bool, time_limit: Duration) -> Result<Self, CliError> {
        let failure = |error| CliError::from_reason(format!("could not use the terminal: {error}"));
        if is_attended && !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
            return Err(CliError::from_reason("doctor --interactive needs a terminal")
                .with_hint("`agentnotify doctor --unattended` runs what needs no person."));
        }
        let is_interrupted = Arc::<AtomicBool>::default();
        #[cfg(unix)]
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&is_interrupted)).map_err(failure)?;
        }
        let (sender, letters) = mpsc::channel();
        if is_attended {
            terminal::enable_raw_mode().map_err(failure)?;
            let is_interrupted = Arc::clone(&is_interrupted);
            std::thread::spawn(move || {
                read_letters(&sender);
                is_interrupted.store(true, Ordering::Relaxed);
            });
        }
        Ok(Self { is_attended, time_limit, is_interrupted, letters })
    }

    /// Returns whether a person follows the steps.
    pub fn is_attended(&self) -> bool {
        self.is_attended
    }

    /// Returns whether the person has asked to stop, or has closed the terminal.
    pub fn is_interrupted(&self) -> bool {
        // Not every shell passes the hang-up signal on.
        let is_terminal_gone = self.is_attended && !io::stdin().is_terminal();
        is_terminal_gone || self.is_interrupted.load(Ordering::Relaxed)
    }

    /// Returns how long each wait may last.
    pub fn time_limit(&self) -> Duration {
        self.time_limit
    }

    /// Prints a heading, after an empty line.
    pub fn heading(&self, text: &str) {
        self.print("");
        self.print(&format!("{BOLD}{text}{BOLD:#}"));
    }

    /// Prints what the person should do or know.
    pub fn say(&self, text: &str) {
        self.print(&format!("  {}", one_line(text)));
    }

    /// Prints what the person should do, and the keys that they can press instead.
    pub fn ask(&self, text: &str, keys: &str) {
        self.say(text);
        self.print(&format!("  {DIM}{keys} · s skip · {} s{DIM:#}", self.time_limit.as_secs()));
    }

    /// Prints how a step ended.
    pub fn show(&self, finding: &Finding) {
        let (style, mark) = finding.mark();
        self.print(&format!("  {style}{mark}{style:#}  {}", one_line(&finding.detail)));
        if let Some(remedy) = &finding.remedy {
            self.print(&format!("  {DIM}{}{DIM:#}", one_line(remedy)));
        }
    }

    /// Calls `observe` until it returns something, a key ends the step, or the time is up.
    pub fn wait<T>(
        &self,
        mut observe: impl FnMut(&Tick) -> Result<Option<T>, Halt>,
    ) -> Result<T, Halt> {
        let began = Instant::now();
        let mut tick = Tick::default();
        loop {
            if let Some(seen) = observe(&tick)? {
                return Ok(seen);
            }
            if began.elapsed() >= self.time_limit {
                return Err(Halt::TimedOut);
            }
            tick = self.tick()?;
        }
    }

    /// Discards the keys that were pressed too late for the last step, so that none ends the next.
    pub fn discard_keys(&self) {
        while self.letters.try_recv().is_ok() {}
    }

    fn tick(&self) -> Result<Tick, Halt> {
        let before = SystemTime::now();
        let key = if self.is_attended {
            self.letters.recv_timeout(POLL_INTERVAL).ok()
        } else {
            std::thread::sleep(POLL_INTERVAL);
            None
        };
        if self.is_interrupted() {
            return Err(Halt::Interrupted);
        }
        match key {
            Some('s') => Err(Halt::Skipped),
            Some('n') => Err(Halt::Denied),
            _ => Ok(Tick {
                is_confirmed: key == Some('y'),
                slept: before.elapsed().ok().filter(|gap| *gap >= MIN_SLEEP),
            }),
        }
    }

    fn print(&self, line: &str) {
        if self.is_attended {
            // In raw mode, a line feed alone does not return to the left edge.
            output::prompt(format_args!("{line}\r\n"));
        }
    }
}

/// Sends each plain letter that is pressed, until Ctrl+C or a failure to read. It needs a thread of
/// its own, because crossterm never returns from reading a terminal that has been closed.
fn read_letters(letters: &Sender<char>) {
    while let Ok(event) = event::read() {
        let Event::Key(key) = event else { continue };
        let KeyCode::Char(letter) = key.code else { continue };
        // Windows also reports releases.
        if key.is_release() {
            continue;
        }
        if key.modifiers == KeyModifiers::CONTROL && letter == 'c' {
            return;
        }
        let is_plain = key.modifiers.difference(KeyModifiers::SHIFT).is_empty();
        if is_plain && letters.send(letter.to_ascii_lowercase()).is_err() {
            return;
        }
    }
}

impl Drop for Guide {
    fn drop(&mut self) {
        if self.is_attended {
            let _ = terminal::disable_raw_mode();
        }
    }
}
