//! Runs the real coding agents offline, each in a tmux server of its own.
//!
//! They talk to a scripted model, which does what the directive in the prompt says:
//!
//! | Directive | The model |
//! |-|-|
//! | `%say TEXT` | ends the turn with that text |
//! | `%run COMMAND` | runs a shell command, which needs approval if it writes |
//! | `%ask` | asks [`QUESTION`]: Postgres or SQLite. Codex must be in plan mode |
//! | `%plan` | proposes [`PLAN`]. Claude Code or Codex, in plan mode |
//! | `%subagents N PROMPT` | gives the prompt to N background subagents. Not Gemini CLI |
//! | `%tool NAME JSON` | calls any tool with that input. Copilot CLI takes a list of inputs |
//! | `%fail STATUS` | fails with that HTTP status. On 429 Gemini CLI opens a dialog |
//! | `%slow` | replies only after [`CodingAgent::release_slow_replies`] |
//!
//! After a tool's result, the model ends the turn with [`DONE`]. `%run` takes several commands
//! separated by ` ;; `, and runs them at once.

mod kind;
mod limits;
mod model;
mod script;
mod sign_in;
mod terminal;
mod wire;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

pub use kind::AgentKind;
pub use limits::QuotaLimits;
use model::ScriptedModel;
pub use script::{DONE, PLAN, QUESTION};
pub use sign_in::EMAIL;
use terminal::TmuxTerminal;

use crate::{Home, ProcessOutput, RunCommand, WAIT_TIMEOUT, program_path, wait_until};

/// The pause before each key. The agents take faster keys for a paste, and ignore a key that
/// reaches a dialog just as it opens.
const KEY_DELAY: Duration = Duration::from_millis(400);
/// How long a prompt may stay in the input after Enter, before that counts as dropped.
const RESEND_DELAY: Duration = Duration::from_secs(3);

/// One session of a real agent. Dropping it ends the agent, and every process that the agent or its
/// hooks started.
pub struct CodingAgent<'home> {
    home: &'home Home,
    kind: AgentKind,
    project: PathBuf,
    shared_server: bool,
    has_api_key: bool,
    terminal: TmuxTerminal,
    model: Arc<ScriptedModel>,
}

impl<'home> CodingAgent<'home> {
    /// Writes the agent's settings and creates its project, `webshop`, without starting the agent.
    /// Call it only once for each home and kind.
    #[track_caller]
    pub fn prepare(home: &'home Home, kind: AgentKind) -> Self {
        let executable = kind.program_dir().join(kind.program());
        assert!(executable.exists(), "{executable:?} is missing. scripts/test installs it.");
        let project = home.path().join("webshop");
        home.command("git").args(["init", "--quiet"]).arg(&project).run().text();
        fs::create_dir_all(home.path().join("tmp")).unwrap();
        // Codex runs commands in a login shell, which resets `PATH`.
        home.write(".profile", format!("PATH={:?}\n", search_path(kind)));
        let model = Arc::new(ScriptedModel::start(kind));
        kind.write_settings(home, &project, &model.url());
        Self {
            home,
            kind,
            project,
            shared_server: false,
            has_api_key: true,
            terminal: TmuxTerminal::start(home),
            model,
        }
    }

    /// Lets Codex run its sessions in one background server, as it does for users.
    pub fn with_shared_server(mut self) -> Self {
        self.shared_server = true;
        self
    }

    /// Returns a second session, not yet started, with the same settings, project and model.
    pub fn new_session(&self) -> Self {
        let project = self.project.clone();
        let model = self.model.clone();
        Self { project, model, terminal: TmuxTerminal::start(self.home), ..*self }
    }

    /// Returns which agent this is.
    pub fn kind(&self) -> AgentKind {
        self.kind
    }

    /// Returns the home folder of the agent's user.
    pub fn home(&self) -> &Home {
        self.home
    }

    /// Returns the folder in which the agent works.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// Returns a command that runs in the project with the agent's environment, in which the agents
    /// and our programs are on `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.home.command(program);
        command.current_dir(&self.project).envs(self.kind.environment(&self.model.url()));
        if !self.has_api_key {
            command.env_remove("ANTHROPIC_API_KEY");
        }
        command.env("PATH", search_path(self.kind));
        // Codex distrusts a home that is inside the temporary folder.
        command.env("TMPDIR", self.home.path().join("tmp"));
        // Whatever is meant for the internet is refused, and shows in `outside_requests`.
        command.env("HTTPS_PROXY", self.model.url()).env("NO_PROXY", "127.0.0.1,localhost");
        command
    }

    /// Runs our CLI in the agent's environment, where it finds the agents' programs.
    pub fn cli(&self, arguments: &[&str]) -> ProcessOutput {
        self.command(program_path("agentnotify")).args(arguments).run()
    }

    /// Starts the agent, trusts its hooks if it asks, and waits for its prompt.
    #[track_caller]
    pub fn start(&self) {
        self.start_with(&[]);
    }

    /// Starts the agent with these further arguments.
    #[track_caller]
    pub fn start_with(&self, arguments: &[&str]) {
        let mut command = self.command(self.kind.program());
        self.terminal.open(command.args(self.kind.arguments(self.shared_server)).args(arguments));
        self.wait_for_start();
    }

    /// Starts the agent from an interactive shell, as a user does.
    #[track_caller]
    pub fn start_in_a_shell(&self) {
        self.terminal.open(self.command("bash").arg("--norc"));
        let words = [&[self.kind.program()], self.kind.arguments(self.shared_server)].concat();
        self.terminal.type_text(&words.join(" "));
        self.press("Enter");
        self.wait_for_start();
    }

    /// Starts the agent in a terminal that is no tmux pane, so that AgentNotify cannot type there.
    /// `script` provides that terminal, and passes the test's keys and the screen through.
    #[track_caller]
    pub fn start_in_a_bare_terminal(&self) {
        let words = [&[self.kind.program()], self.kind.arguments(self.shared_server)].concat();
        let line = format!("exec env -u TMUX -u TMUX_PANE {}", words.join(" "));
        self.terminal.open(self.command("script").args(["-qfc", &line, "/dev/null"]));
        self.wait_for_start();
    }

    /// Waits until the agent accepts input, and trusts the hooks if it asks.
    #[track_caller]
    fn wait_for_start(&self) {
        // OpenCode 1 draws nothing for most of its start, which is the longest by far.
        let deadline = Instant::now() + 3 * WAIT_TIMEOUT;
        while self.screen().trim().is_empty() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(100));
        }
        wait_until("the agent's prompt", || {
            let screen = self.screen();
            if screen.contains(kind::HOOK_TRUST_DIALOG) {
                self.press("Down");
                self.press("Enter");
                self.wait_for_no_text(kind::HOOK_TRUST_DIALOG);
                return false;
            }
            assert!(!self.terminal.has_exited(), "the agent exited");
            self.kind.is_ready(&screen)
        });
    }

    /// Starts Codex on an earlier session, given by its id or as `--last`, and waits for nothing.
    #[track_caller]
    pub fn resume(&self, session: &str) {
        let mut command = self.command(self.kind.program());
        command.args(self.kind.arguments(self.shared_server)).args(["resume", session]);
        self.terminal.open(&command);
    }

    /// Returns the words of a command that attaches to the agent's tmux session.
    pub fn attach_command(&self) -> [&str; 4] {
        ["tmux", "-S", self.terminal.socket.to_str().unwrap(), "attach"]
    }

    /// Returns the pid of the process that the terminal started. For Codex and Gemini CLI that is a
    /// launcher.
    pub fn pid(&self) -> u32 {
        self.terminal.variable("pane_pid").parse().unwrap()
    }

    /// Returns the text that the terminal shows.
    pub fn screen(&self) -> String {
        self.terminal.screen()
    }

    /// Returns the terminal's title.
    pub fn title(&self) -> String {
        self.terminal.variable("pane_title")
    }

    /// Runs a command in this session's tmux server.
    #[track_caller]
    pub fn tmux(&self, arguments: &[&str]) -> String {
        self.terminal.tmux(arguments)
    }

    /// Replaces the text in the agent's input with one line, and does not send it.
    #[track_caller]
    pub fn type_draft(&self, text: &str) {
        // Claude Code puts an interrupted prompt back into its input.
        self.tmux(&["send-keys", "C-u"]);
        self.terminal.type_text(text);
        wait_until("the typed text", || self.has_in_its_input(text));
    }

    /// Returns whether the agent's input shows this line.
    pub fn has_in_its_input(&self, text: &str) -> bool {
        self.kind.input_area(&self.screen()).contains(visible_prefix(text))
    }

    /// Types one line and sends it.
    #[track_caller]
    pub fn send_prompt(&self, prompt: &str) {
        self.type_draft(prompt);
        self.press("Enter");
        // Copilot drops an Enter that comes while it is still cancelling a turn.
        if self.kind == AgentKind::Copilot {
            let mut pressed_at = Instant::now();
            wait_until("the prompt to be sent", || {
                let is_unsent = !self.has_left_its_terminal() && self.has_in_its_input(prompt);
                if is_unsent && pressed_at.elapsed() > RESEND_DELAY {
                    self.tmux(&["send-keys", "Enter"]);
                    pressed_at = Instant::now();
                }
                !is_unsent
            });
        }
    }

    /// Presses a key, by its name in tmux.
    pub fn press(&self, key: &str) {
        thread::sleep(KEY_DELAY);
        self.tmux(&["send-keys", key]);
    }

    /// Waits until this text is anywhere on the screen.
    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        wait_until(&format!("{text:?} on the screen"), || self.screen().contains(text));
    }

    /// Waits until this text is nowhere on the screen.
    #[track_caller]
    pub fn wait_for_no_text(&self, text: &str) {
        wait_until(&format!("{text:?} to leave the screen"), || !self.screen().contains(text));
    }

    /// Waits until a reply is on the screen. The echo of `%say TEXT` does not count.
    #[track_caller]
    pub fn wait_for_reply(&self, text: &str) {
        let is_reply = |line: &str| line.contains(text) && !line.contains("%say");
        wait_until(&format!("the reply {text:?}"), || self.screen().lines().any(is_reply));
    }

    /// Returns whether the agent's own prompt for approving a command is on the screen.
    pub fn shows_approval_prompt(&self) -> bool {
        self.screen().contains(self.kind.approval_prompt())
    }

    /// Waits until the agent's own prompt for approving a command is on the screen.
    #[track_caller]
    pub fn wait_for_approval_prompt(&self) {
        self.wait_for_text(self.kind.approval_prompt());
    }

    /// Waits for the approval prompt and allows the command, once.
    #[track_caller]
    pub fn approve_in_terminal(&self) {
        self.answer_approval_prompt("Enter");
    }

    /// Waits for the approval prompt and refuses, which also ends the turn.
    #[track_caller]
    pub fn deny_in_terminal(&self) {
        self.answer_approval_prompt("Escape");
    }

    #[track_caller]
    fn answer_approval_prompt(&self, key: &str) {
        self.wait_for_approval_prompt();
        self.press(key);
        self.wait_for_no_text(self.kind.approval_prompt());
    }

    /// Stops the current turn by pressing Esc.
    pub fn interrupt(&self) {
        wait_until("the agent to take Esc", || {
            for _ in 0..self.kind.escapes_to_interrupt() {
                self.press("Escape");
            }
            // On a busy machine, Copilot can miss that two keys were a pair, and need them again.
            for _ in 0..10 {
                if !self.is_busy_copilot() {
                    return true;
                }
                thread::sleep(KEY_DELAY);
            }
            false
        });
    }

    /// Returns whether this is Copilot in the middle of a turn, when it offers Esc to stop.
    fn is_busy_copilot(&self) -> bool {
        self.kind == AgentKind::Copilot
            && ["esc esc", "esc again"]
                .iter()
                .any(|hint| self.screen().to_lowercase().contains(hint))
    }

    /// Switches Claude Code or Codex to plan mode.
    #[track_caller]
    pub fn enter_plan_mode(&self) {
        self.send_prompt("/plan");
        wait_until("plan mode", || self.screen().to_lowercase().contains("plan mode"));
    }

    /// Quits the agent with its own command, and waits for it to exit.
    #[track_caller]
    pub fn quit(&self) {
        // Copilot would queue the command, and never run it.
        wait_until("the turn's end", || !self.is_busy_copilot());
        self.send_prompt(if matches!(self.kind, AgentKind::Codex | AgentKind::Gemini) {
            "/quit"
        } else {
            "/exit"
        });
        wait_until("the agent to exit", || self.has_left_its_terminal());
    }

    /// Suspends an agent that was started in a shell, and waits until the shell has the terminal.
    #[track_caller]
    pub fn suspend(&self) {
        self.press("C-z");
        // Gemini CLI wants the key twice.
        if self.kind == AgentKind::Gemini {
            self.press("C-z");
        }
        wait_until("the shell", || self.has_left_its_terminal());
        self.wait_for_text("Stopped");
    }

    /// Returns whether the agent has exited, or the shell that started it has the terminal again.
    pub fn has_left_its_terminal(&self) -> bool {
        self.terminal.has_exited() || self.terminal.variable("pane_current_command") == "bash"
    }

    /// Returns every tool result that has reached the model, oldest first.
    pub fn tool_results(&self) -> Vec<String> {
        self.model.state().tool_results.iter().map(|(_, text)| text.clone()).collect()
    }

    /// Returns whether this text has reached the model from the user's side, which includes hooks.
    pub fn model_received(&self, text: &str) -> bool {
        self.model.state().prompts.iter().any(|prompt| prompt.contains(text))
    }

    /// Counts how often this text has come from the user's side in the conversation that the model
    /// saw last.
    pub fn count_in_conversation(&self, text: &str) -> usize {
        self.model.state().latest_prompts.iter().map(|prompt| prompt.matches(text).count()).sum()
    }

    /// Counts the requests for a turn that have reached the model.
    pub fn model_request_count(&self) -> usize {
        self.model.state().request_count
    }

    /// Waits until the model is holding back a reply to `%slow`.
    #[track_caller]
    pub fn wait_for_slow_request(&self) {
        wait_until("a slow request", || self.model.state().held_replies > 0);
    }

    /// Ends the turns that wait for `%slow` now.
    pub fn release_slow_replies(&self) {
        self.model.release_slow_replies();
    }

    /// Returns the hosts on the internet that the agent tried to reach.
    pub fn outside_requests(&self) -> Vec<String> {
        self.model.state().outside_requests.clone()
    }
}

/// Returns the `node_modules` folder with the packages that `tests/agents` pins.
pub fn node_modules_dir() -> PathBuf {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let folder = variable("AGENTNOTIFY_TEST_AGENTS")
        .or_else(|| Some(variable("AGENTNOTIFY_CACHE")?.join("agents")))
        .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("agentnotify/agents")))
        .or_else(|| Some(variable("HOME")?.join(".cache/agentnotify/agents")));
    folder.expect("AGENTNOTIFY_TEST_AGENTS is not set. scripts/test sets it.").join("node_modules")
}

/// Returns the `PATH` for an agent: its own folder, the other agents, our programs, and the rest.
fn search_path(kind: AgentKind) -> OsString {
    let first = [
        kind.program_dir(),
        node_modules_dir().join(".bin"),
        program_path("agentnotify").parent().unwrap().to_owned(),
    ];
    let rest = env::var_os("PATH").unwrap_or_default();
    env::join_paths(first.into_iter().chain(env::split_paths(&rest))).unwrap()
}

/// Returns the start of a text, short enough to fit on one line of the screen.
fn visible_prefix(text: &str) -> &str {
    text[..text.floor_char_boundary(60)].trim()
}
