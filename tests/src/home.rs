//! Provides [`Home`], a scratch user account in which a test runs the built programs.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::{Value, json};

use crate::{Api, Process, ProcessOutput, RunCommand, wait_until};

/// The only variables that a test's programs inherit. Windows needs all but `PATH` to run programs.
const INHERITED_VARIABLES: [&str; 4] = ["PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC"];
/// Whether a cleared environment hides the real desktop. On other systems the programs would still
/// reach the user's own toasts and keychain, so those are turned off.
const ENVIRONMENT_ISOLATES: bool = cfg!(target_os = "linux");
/// The file by which the tray app knows that it has run before, and opens no window.
const TRAY_APP_LOCK: &str = "desktop.lock";

/// Returns the path of one of our programs, from the same build as the running test.
pub fn program_path(name: &str) -> PathBuf {
    let test_program = std::env::current_exe().unwrap();
    // A test runs from `target/PROFILE/deps`, and the programs are in `target/PROFILE`.
    test_program
        .ancestors()
        .nth(2)
        .unwrap()
        .join(name)
        .with_extension(std::env::consts::EXE_EXTENSION)
}

/// Loads a hook's payload that a real agent wrote, such as `claude/Stop`.
pub fn hook_fixture(name: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/hooks/{name}.json"));
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Returns an unused port. It is below the range that the system assigns, so that nothing takes it
/// before the test does.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    // Test processes start at different offsets in 10000..30000, so that they seldom collide.
    let start = (std::process::id() % 100) as u16 * 200;
    let candidates = std::iter::repeat_with(|| {
        10_000 + (start + TAKEN.fetch_add(1, Ordering::Relaxed)) % 20_000
    });
    candidates.take(1000).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

/// A user's home folder, with its own port in `config.json`, and with the tray app's first run
/// behind it. Dropping it deletes the folder.
pub struct Home {
    folder: tempfile::TempDir,
    environment: Vec<(OsString, OsString)>,
    /// The port on which this home's daemon serves the API.
    pub port: u16,
}

impl Default for Home {
    fn default() -> Self {
        Self::with_config(json!({}))
    }
}

impl Home {
    /// Creates a home whose `config.json` holds `config` and a free port. Its path contains a
    /// space, to catch mistakes in quoting.
    pub fn with_config(mut config: Value) -> Self {
        let folder = tempfile::Builder::new().prefix("home ").tempdir().unwrap();
        let mut home = Self { folder, environment: Vec::new(), port: free_port() };
        for name in INHERITED_VARIABLES {
            if let Some(value) = std::env::var_os(name) {
                home.set_env(name, value);
            }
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
        let mut options = fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.write(true).create_new(true).open(home.data_path(TRAY_APP_LOCK)).unwrap();
        home
    }

    /// Creates a home in which the tray app has never run, and so opens its welcome page.
    pub fn before_first_run() -> Self {
        let home = Self::default();
        fs::remove_file(home.data_path(TRAY_APP_LOCK)).unwrap();
        home
    }

    /// Returns the home folder, which is also the working folder of its programs.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Returns the path of a file in AgentNotify's data folder.
    pub fn data_path(&self, name: &str) -> PathBuf {
        let parent = match std::env::consts::OS {
            "windows" => "",
            "macos" => "Library/Application Support",
            _ => ".local/share",
        };
        self.path().join(parent).join("AgentNotify").join(name)
    }

    /// Returns the path of the offline queue.
    pub fn queue_path(&self) -> PathBuf {
        if cfg!(windows) {
            self.data_path("inbox.jsonl")
        } else {
            self.path().join(".local/state/agent-notify/inbox.jsonl")
        }
    }

    /// Writes a file and creates its folders. A relative path starts at the home folder.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Reads a file, or returns an empty string if it cannot be read.
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path().join(path)).unwrap_or_default()
    }

    /// Sets an environment variable for the programs that start from now on.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.environment.push((name.into(), value.as_ref().to_owned()));
    }

    /// Prepares a command that has only this home's environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.environment.iter().cloned()).current_dir(self.path());
        command
    }

    /// Returns the value of `LD_PRELOAD` that gives a program libfaketime's clock.
    pub fn faketime_library(&self) -> String {
        // A process that is killed leaves the library's files behind, named by its pid. `faketime`
        // refuses to run if it gets that pid in turn.
        let script = "rm -f /dev/shm/sem.faketime_sem_$$ /dev/shm/faketime_shm_$$
                      exec faketime -m now printenv LD_PRELOAD";
        self.command("sh").args(["-c", script]).run().text().trim().to_owned()
    }

    /// Prepares a command that runs the CLI.
    pub fn agentnotify(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(program_path("agentnotify"));
        command.args(arguments);
        command
    }

    /// Prepares a command that runs the daemon.
    pub fn agentnotifyd(&self) -> Command {
        let mut command = self.command(program_path("agentnotifyd"));
        if !ENVIRONMENT_ISOLATES {
            command.arg("--no-desktop");
        }
        command
    }

    /// Puts the CLI at another path in this home, and returns that path with the system's suffix
    /// for programs.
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

    /// Starts a process that does nothing until it is dropped, to stand in for a coding agent.
    pub fn start_idle_process(&self) -> Process {
        // The MCP server waits on its open input, and unlike `sleep` it exists on every system.
        Process::start_with_input(&mut self.agentnotify(&["mcp"]), self.path(), b"")
    }

    /// Runs the CLI to its end.
    pub fn cli(&self, arguments: &[&str]) -> ProcessOutput {
        self.agentnotify(arguments).run()
    }

    /// Runs a hook to its end, asserts that it succeeds without an error message, and returns its
    /// output.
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

    /// Starts a command in the background.
    #[track_caller]
    pub fn start(&self, command: &mut Command) -> Process {
        Process::start(command, self.path())
    }

    /// Starts the daemon, and waits until it answers.
    #[track_caller]
    pub fn start_daemon(&self) -> Process {
        self.start_broker(&mut self.agentnotifyd())
    }

    /// Starts a program that runs the broker, and waits until that same process answers.
    #[track_caller]
    pub fn start_broker(&self, command: &mut Command) -> Process {
        let mut broker = self.start(command);
        wait_until("the broker", || {
            assert!(!broker.has_exited(), "the broker exited");
            self.broker_pid() == Some(broker.id())
        });
        broker
    }

    /// Returns the pid of the broker that the CLI reaches, or `None` if none answers.
    pub fn broker_pid(&self) -> Option<u32> {
        let health: Value = serde_json::from_str(&self.cli(&["health"]).stdout).ok()?;
        health["pid"].as_u64()?.try_into().ok()
    }

    /// Returns one check of `doctor` as `verdict: detail`, or an empty string if there is no such
    /// check.
    pub fn doctor_check(&self, name: &str) -> String {
        let checks: Vec<Value> =
            serde_json::from_str(&self.cli(&["doctor", "--json"]).stdout).unwrap();
        let text = |check: &Value| {
            format!("{}: {}", check["verdict"].as_str().unwrap(), check["detail"].as_str().unwrap())
        };
        checks.iter().find(|check| check["name"] == name).map(text).unwrap_or_default()
    }

    /// Returns a client for the HTTP API, with the agents' token.
    pub fn api(&self) -> Api {
        Api::new(self.port, self.cli(&["token"]).text().trim())
    }

    /// Returns a client for the HTTP API, with the operator's key.
    pub fn operator_api(&self) -> Api {
        Api::new(self.port, &self.read(self.data_path("operator.key")))
    }
}
