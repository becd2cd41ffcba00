use std::ffi::{OsStr, OsString};
use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::{Value, json};

use crate::{Api, Process, ProcessOutput, RunCommand, wait_until};

/// All but the first are what Windows needs to run programs.
const INHERITED_VARIABLES: [&str; 4] = ["PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC"];
/// Elsewhere a cleared environment still reaches the person's own toasts and keychain.
const ENVIRONMENT_ISOLATES: bool = cfg!(target_os = "linux");

/// One of our programs, from the build that this one belongs to.
pub fn program_path(name: &str) -> PathBuf {
    let this = std::env::current_exe().unwrap();
    this.ancestors().nth(2).unwrap().join(name).with_extension(std::env::consts::EXE_EXTENSION)
}

/// A payload that a real agent wrote, such as `claude/Stop`.
pub fn hook_fixture(name: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/hooks/{name}.json"));
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Below the range that the system hands out, so that nothing takes it before it is used.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    let start = (std::process::id() % 100) as u16 * 200;
    let candidates = std::iter::repeat_with(|| {
        10_000 + (start + TAKEN.fetch_add(1, Ordering::Relaxed)) % 20_000
    });
    candidates.take(1000).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

/// A new user's home folder, with a port of its own in `config.json`.
pub struct Home {
    folder: tempfile::TempDir,
    environment: Vec<(OsString, OsString)>,
    pub port: u16,
}

impl Default for Home {
    fn default() -> Self {
        Self::with_config(json!({}))
    }
}

impl Home {
    pub fn with_config(mut config: Value) -> Self {
        let folder = tempfile::Builder::new().prefix("home ").tempdir().unwrap();
        let mut home = Self { folder, environment: Vec::new(), port: free_port() };
        for name in INHERITED_VARIABLES {
            home.environment.extend(std::env::var_os(name).map(|value| (name.into(), value)));
        }
        let root = home.path().to_owned();
        for name in ["HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_RUNTIME_DIR"] {
            home.set_env(name, &root);
        }
        if !ENVIRONMENT_ISOLATES {
            home.set_env("AGENTNOTIFY_KEYCHAIN", "off");
        }
        home.set_env("TZ", "UTC");
        home.set_env("LANG", "C.UTF-8");
        config["port"] = json!(home.port);
        home.write(home.data_path("config.json"), format!("{config:#}"));
        home
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// A file in the data folder.
    pub fn data_path(&self, name: &str) -> PathBuf {
        let parent = match std::env::consts::OS {
            "windows" => "",
            "macos" => "Library/Application Support",
            _ => ".local/share",
        };
        self.path().join(parent).join("AgentNotify").join(name)
    }

    pub fn queue_path(&self) -> PathBuf {
        if cfg!(windows) {
            self.data_path("inbox.jsonl")
        } else {
            self.path().join(".local/state/agent-notify/inbox.jsonl")
        }
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Empty if there is no such file.
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path().join(path)).unwrap_or_default()
    }

    /// Sets a variable for the programs that start from now on.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.environment.push((name.into(), value.as_ref().to_owned()));
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.environment.iter().cloned()).current_dir(self.path());
        command
    }

    pub fn agentnotify(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(program_path("agentnotify"));
        command.args(arguments);
        command
    }

    pub fn agentnotifyd(&self) -> Command {
        let mut command = self.command(program_path("agentnotifyd"));
        command.args((!ENVIRONMENT_ISOLATES).then_some("--no-desktop"));
        command
    }

    /// Puts the CLI at this path too, and returns that with the system's ending for programs.
    pub fn install_cli_at(&self, path: &str) -> PathBuf {
        let path = self.path().join(format!("{path}{}", std::env::consts::EXE_SUFFIX));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // On Linux, a copy cannot be run while another thread's new child still has it open.
        #[cfg(target_os = "linux")]
        std::os::unix::fs::symlink(program_path("agentnotify"), &path).unwrap();
        #[cfg(not(target_os = "linux"))]
        fs::copy(program_path("agentnotify"), &path).unwrap();
        path
    }

    /// A process that does nothing until it is dropped.
    pub fn start_idle_process(&self) -> Process {
        Process::start_with_input(&mut self.agentnotify(&["mcp"]), self.path(), b"")
    }

    pub fn cli(&self, arguments: &[&str]) -> ProcessOutput {
        self.agentnotify(arguments).run()
    }

    /// Runs a hook to its end, which must be a quiet success. Returns what it printed.
    #[track_caller]
    pub fn run_hook(&self, agent: &str, payload: &Value) -> String {
        let outcome =
            self.agentnotify(&["hook", agent]).run_with_input(payload.to_string().as_bytes());
        assert_eq!((outcome.code, &*outcome.stderr), (0, ""));
        outcome.stdout
    }

    /// Starts a hook that waits for an answer.
    pub fn start_hook(&self, agent: &str, payload: &Value) -> Process {
        Process::start_with_input(
            &mut self.agentnotify(&["hook", agent]),
            self.path(),
            payload.to_string().as_bytes(),
        )
    }

    /// Sends a notification of this type, and returns its id.
    #[track_caller]
    pub fn send(&self, kind: &str, title: &str) -> String {
        self.cli(&["send", "--type", kind, "--title", title, "--message", "Details"]).json()["id"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    #[track_caller]
    pub fn start(&self, command: &mut Command) -> Process {
        Process::start(command, self.path())
    }

    #[track_caller]
    pub fn start_daemon(&self) -> Process {
        self.start_broker(&mut self.agentnotifyd())
    }

    /// Starts a program that runs the broker, and waits until that one answers.
    #[track_caller]
    pub fn start_broker(&self, command: &mut Command) -> Process {
        let mut broker = self.start(command);
        wait_until("the broker", || {
            assert!(!broker.has_exited(), "the broker exited");
            self.broker_pid() == Some(broker.id())
        });
        broker
    }

    pub fn broker_pid(&self) -> Option<u32> {
        let health: Value = serde_json::from_str(&self.cli(&["health"]).stdout).ok()?;
        health["pid"].as_u64()?.try_into().ok()
    }

    /// One line of `doctor`, as `verdict: detail`.
    pub fn doctor_check(&self, name: &str) -> String {
        let checks: Vec<Value> =
            serde_json::from_str(&self.cli(&["doctor", "--json"]).stdout).unwrap();
        let text = |check: &Value| {
            format!("{}: {}", check["verdict"].as_str().unwrap(), check["detail"].as_str().unwrap())
        };
        checks.iter().find(|check| check["name"] == name).map(text).unwrap_or_default()
    }

    /// The HTTP API, with the agents' token.
    pub fn api(&self) -> Api {
        Api::new(self.port, self.cli(&["token"]).text().trim())
    }

    pub fn operator_api(&self) -> Api {
        Api::new(self.port, &self.read(self.data_path("operator.key")))
    }
}
