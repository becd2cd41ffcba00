//! A second client of Codex's shared server, beside the Codex that runs in a terminal.
//!
//! The server speaks JSON-RPC over a WebSocket on a Unix socket that only its user can reach.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use agentnotify_model::agent::{Runtime, RuntimeKind};
use agentnotify_model::wake::WakeError;
use agentnotify_platform::process::{self, Process};
use agentnotify_platform::socket::{self, Socket};
use serde_json::{Value, json};
use tungstenite::protocol::Role;
use tungstenite::{HandshakeError, Message, WebSocket};

use super::PROTOCOL;
use crate::protocol::program::is_program_name;

/// The oldest Codex, as its major and minor version, whose server is known to behave as we expect.
const MIN_VERSION: (u32, u32) = (0, 177);
/// Where the server listens, within Codex's folder.
const CONTROL_SOCKET: &str = "app-server-control/app-server-control.sock";
const PROBE_TIME: Duration = Duration::from_secs(3);
const WAKE_TIMEOUT: Duration = Duration::from_secs(5);

/// A server error is why a session's server cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    #[error("the session is not on a Codex server that takes other clients")]
    NotShared,
    #[error("Codex's server has no socket of this user's at {}", .0.display())]
    NoSocket(PathBuf),
    #[error("Codex's server did not answer in time")]
    Silent,
    #[error("Codex's server is older than {}.{}", MIN_VERSION.0, MIN_VERSION.1)]
    TooOld,
    #[error("Codex's server does not have the session open")]
    NotLoaded,
    #[error("Codex's server refused {0}")]
    Refused(&'static str),
    #[error("the connection to Codex's server failed: {0}")]
    Connection(String),
}

/// A thread is a connection to the server, about one of the conversations that it has open.
pub struct ThreadConnection {
    pub(super) thread_id: String,
    socket: WebSocket<Socket>,
    pub(super) deadline: Instant,
    last_call_id: u64,
    /// What arrived while a call waited for its result.
    unread: VecDeque<Value>,
}

impl ThreadConnection {
    /// Connects to the server of a session. Connecting and all calls must be done within `time`.
    pub fn connect(runtime: &Runtime, time: Duration) -> Result<Self, ServerError> {
        let found = socket_path(runtime).zip(runtime.session.clone());
        let (path, id) = found.ok_or(ServerError::NotShared)?;
        let mut thread = Self::join(&path, id, time)?;
        // Other calls would open a conversation that the person has closed.
        let is_loaded = thread.loaded()?.contains(&thread.thread_id);
        if is_loaded { Ok(thread) } else { Err(ServerError::NotLoaded) }
    }

    /// Connects to the server at this path, and checks its version.
    fn join(path: &Path, id: String, time: Duration) -> Result<Self, ServerError> {
        let deadline = Instant::now() + time;
        // Codex puts a link there, since the path may be too long for a socket.
        let path = std::fs::read_link(path).unwrap_or(path.to_owned());
        if !socket::is_owned_by_user(&path) {
            return Err(ServerError::NoSocket(path));
        }
        let stream = socket::connect(&path, time).map_err(connection_error)?;
        let (socket, _) =
            tungstenite::client("ws://localhost/", stream).map_err(|error| match error {
                HandshakeError::Interrupted(_) => ServerError::Silent,
                HandshakeError::Failure(error) => connection_error(error),
            })?;
        let mut thread =
            Self { thread_id: id, socket, deadline, last_call_id: 0, unread: VecDeque::new() };

        let client = json!({"name": "agentnotify", "version": env!("CARGO_PKG_VERSION")});
        let server = thread.call("initialize", json!({"clientInfo": client}))?;
        if server["userAgent"].as_str().and_then(parse_version) < Some(MIN_VERSION) {
            return Err(ServerError::TooOld);
        }
        thread.send(&json!({"method": "initialized"}))?;
        Ok(thread)
    }

    /// Lists the ids of the conversations that the server has open.
    pub(super) fn loaded(&mut self) -> Result<Vec<String>, ServerError> {
        let mut listing = self.call("thread/loaded/list", json!({}))?;
        Ok(serde_json::from_value(listing["data"].take()).unwrap_or_default())
    }

    /// Asks for this conversation's events and requests, which from now on are waited for without
    /// a limit. The Codex in the terminal still gets them too.
    pub(super) fn subscribe(&mut self) -> Result<(), ServerError> {
        self.call("thread/resume", json!({"threadId": self.thread_id, "excludeTurns": true}))?;
        self.socket.get_ref().set_read_timeout(None).map_err(connection_error)
    }

    /// Returns a second handle on the connection, which sends while this one waits to receive.
    pub(super) fn clone_for_sending(&self) -> Result<Self, ServerError> {
        let stream = self.socket.get_ref().try_clone().map_err(connection_error)?;
        let socket = WebSocket::from_raw_socket(stream, Role::Client, None);
        Ok(Self { thread_id: self.thread_id.clone(), socket, unread: VecDeque::new(), ..*self })
    }

    /// Returns the server's next notification or request about this conversation.
    pub(super) fn receive(&mut self) -> Result<Value, ServerError> {
        loop {
            let message = self.unread.pop_front().map_or_else(|| self.read(), Ok)?;
            if message["params"]["threadId"] == *self.thread_id {
                return Ok(message);
            }
        }
    }

    /// Returns the next such message, or `None` if the server has been silent for `time`.
    pub(super) fn receive_within(&mut self, time: Duration) -> Result<Option<Value>, ServerError> {
        self.socket.get_ref().set_read_timeout(Some(time)).map_err(connection_error)?;
        match self.receive() {
            Err(ServerError::Silent) => Ok(None),
            received => received.map(Some),
        }
    }

    pub(super) fn send(&mut self, message: &Value) -> Result<(), ServerError> {
        self.socket.send(Message::text(message.to_string())).map_err(connection_error)
    }

    pub(super) fn call(
        &mut self,
        method: &'static str,
        params: Value,
    ) -> Result<Value, ServerError> {
        self.last_call_id += 1;
        self.send(&json!({"id": self.last_call_id, "method": method, "params": params}))?;
        loop {
            let left = self.deadline.saturating_duration_since(Instant::now());
            if left < Duration::from_millis(1) {
                return Err(ServerError::Silent);
            }
            self.socket.get_ref().set_read_timeout(Some(left)).map_err(connection_error)?;
            let mut message = self.read()?;
            // The server numbers its own requests too.
            if message["id"] == self.last_call_id && message.get("method").is_none() {
                let result = message.get_mut("result").map(Value::take);
                return result.ok_or(ServerError::Refused(method));
            }
            self.unread.push_back(message);
        }
    }

    fn read(&mut self) -> Result<Value, ServerError> {
        loop {
            match self.socket.read() {
                Ok(Message::Text(text)) => {
                    if let Ok(message) = agentnotify_model::json::from_slice(text.as_bytes()) {
                        return Ok(message);
                    }
                }
                Ok(_) => {}
                Err(tungstenite::Error::Io(error)) => match error.kind() {
                    ErrorKind::Interrupted => {}
                    ErrorKind::WouldBlock | ErrorKind::TimedOut => return Err(ServerError::Silent),
                    _ => return Err(connection_error(error)),
                },
                Err(error) => return Err(connection_error(error)),
            }
        }
    }
}

/// Tells whether a session is on a Codex server to which other clients can connect.
pub fn accepts_clients(runtime: &Runtime) -> bool {
    socket_path(runtime).is_some()
}

/// Tries to join the shared server of this folder of Codex's. Returns `None` if none runs.
pub fn probe(codex_home: &Path) -> Option<Result<(), ServerError>> {
    let path = codex_home.join(CONTROL_SOCKET);
    let is_its_server = |process: &Process| {
        is_program_name(&process.name, PROTOCOL.program)
            && (PROTOCOL.is_shared)(Some(process))
            && socket_of(process.id.pid).is_some_and(|own| own == path)
    };
    let runs = process::all().iter().any(is_its_server);
    runs.then(|| ThreadConnection::join(&path, String::new(), PROBE_TIME)?.loaded().map(drop))
}

/// Starts a turn with this text, if the session is idle. Returns `None` unless it is on Codex's
/// shared server. Typing would reach whichever conversation its terminal shows at the moment.
pub fn wake(runtime: &Runtime, text: &str) -> Option<Result<(), WakeError>> {
    runtime.is_woken_by_its_server().then(|| match start_turn_if_idle(runtime, text) {
        Ok(true) => Ok(()),
        Ok(false) => Err(WakeError::TerminalBusy("it is at work".to_owned())),
        Err(error) => Err(WakeError::Failed(error.to_string())),
    })
}

fn start_turn_if_idle(runtime: &Runtime, text: &str) -> Result<bool, ServerError> {
    let mut thread = ThreadConnection::connect(runtime, WAKE_TIMEOUT)?;
    let state = thread.call("thread/read", json!({"threadId": thread.thread_id}))?;
    if state["thread"]["status"]["type"] == "active" {
        return Ok(false);
    }
    let input = json!([{"type": "text", "text": text}]);
    thread.call("turn/start", json!({"threadId": thread.thread_id, "input": input}))?;
    Ok(true)
}

/// Returns where a session's server listens. One that an editor runs over a pipe has no such place.
fn socket_path(runtime: &Runtime) -> Option<PathBuf> {
    let is_shared = runtime.shared && runtime.kind == RuntimeKind::Codex;
    socket_of(runtime.process.filter(|_| is_shared)?.pid)
}

fn socket_of(pid: u32) -> Option<PathBuf> {
    let words = process::command_line(pid);
    let path = words.iter().find_map(|word| Some(word.split_once("unix://")?.1))?;
    if !path.is_empty() {
        return Some(process::working_dir(pid).unwrap_or_default().join(path));
    }
    let environment = process::environment(pid);
    let folder = |name| process::find_env_var(&environment, name).map(PathBuf::from);
    let home = folder(if cfg!(windows) { "USERPROFILE" } else { "HOME" });
    let codex_home = folder("CODEX_HOME").or(home.map(|home| home.join(".codex")))?;
    Some(codex_home.join(CONTROL_SOCKET))
}

/// Reads the major and the minor version from `codex-tui/0.177.3 (Debian 12.0.0; x86_64)`.
fn parse_version(user_agent: &str) -> Option<(u32, u32)> {
    let mut numbers = user_agent.split_once('/')?.1.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

fn connection_error(cause: impl ToString) -> ServerError {
    ServerError::Connection(cause.to_string())
}
