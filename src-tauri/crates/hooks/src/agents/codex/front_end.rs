//! Finds a conversation's front end, which is the Codex process that shows it in a terminal.
//!
//! The shared server is the background process that runs all conversations. A front end offers
//! tools to its conversations on a port of its own, and the server reports that port. But the
//! server keeps reporting the first front end's port for as long as it has the conversation open. A
//! front end that has resumed the conversation since can be recognised only by its command line or
//! its folder.

use std::fs;
use std::path::PathBuf;

use agentnotify_platform::ports::PortLookup;
use agentnotify_platform::process;
use agentnotify_platform::tool::DeadlineRunner;
use serde_json::{Value, json};

use super::PROTOCOL;
use super::server::{ServerError, ThreadConnection};
use crate::protocol::program::is_program_name;

/// The name under which a front end offers its tools.
const TOOL_SERVER_NAME: &str = "codex_tui";

/// A running Codex that may be a client of the shared server.
struct FrontEnd {
    pid: u32,
    command_line: Vec<String>,
    /// The TCP ports on which the process listens.
    ports: Vec<u16>,
}

impl ThreadConnection {
    /// Returns the pid of the process that shows this conversation in a terminal, or `None` if
    /// there is none or it cannot be determined.
    pub fn front_end(&mut self) -> Result<Option<u32>, ServerError> {
        let thread_id = self.thread_id.clone();
        let Some(port) = self.query_opener_port(&thread_id)? else { return Ok(None) };
        let mut candidates = FrontEnd::list_running(&DeadlineRunner(self.deadline));

        if let Some(opener) = candidates.iter().find(|candidate| candidate.listens_on(port)) {
            return Ok(Some(opener.pid));
        }
        if let Some(newest) = candidates.iter().rfind(|candidate| candidate.resumes(&thread_id)) {
            return Ok(Some(newest.pid));
        }

        // Otherwise only the front ends in the conversation's folder are candidates.
        let Some(folder) = self.query_folder(&thread_id)? else { return Ok(None) };
        candidates.retain(|candidate| process::works_in(candidate.pid, &folder));
        if candidates.is_empty() {
            return Ok(None);
        }

        // Rule out the front ends of the other conversations. If one is left, it is ours.
        let mut ruled_out_pids = Vec::new();
        for other_id in self.list_loaded_threads()? {
            let Some(other_port) = self.query_opener_port(&other_id)? else { continue };
            if other_port == port {
                continue;
            }
            let shows_other = |candidate: &&FrontEnd| {
                candidate.listens_on(other_port) || candidate.resumes(&other_id)
            };
            if let Some(front_end) = candidates.iter().find(shows_other) {
                ruled_out_pids.push(front_end.pid);
            } else if self.query_folder(&other_id)?.as_ref() == Some(&folder) {
                // Another conversation in this folder has an unknown front end, so any candidate
                // could be that one's.
                return Ok(None);
            }
        }
        candidates.retain(|candidate| !ruled_out_pids.contains(&candidate.pid));
        Ok(if let [only] = &candidates[..] { Some(only.pid) } else { None })
    }

    /// Returns whether the front end that opened this conversation has since begun another, as with
    /// `/clear` or `/new`. The server keeps the old one open for about a minute.
    pub(super) fn has_been_replaced(&mut self, state: &Value) -> Result<bool, ServerError> {
        let thread_id = self.thread_id.clone();
        let last_active_at = state["thread"]["updatedAt"].as_u64().unwrap_or(u64::MAX);
        for other_id in self.list_loaded_threads()? {
            // The ids sort by the time of their creation.
            if other_id <= thread_id {
                continue;
            }
            let other = match self.call("thread/read", json!({"threadId": other_id})) {
                Err(ServerError::Refused(_)) => continue,
                other => other?["thread"].take(),
            };
            let is_later_conversation = other["threadSource"] == "user"
                && other["ephemeral"] == false
                && other["createdAt"].as_u64().is_some_and(|time| time >= last_active_at);
            if is_later_conversation
                && let Some(port) = self.query_opener_port(&other_id)?
                && self.query_opener_port(&thread_id)? == Some(port)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the port of the front end that opened a conversation.
    fn query_opener_port(&mut self, id: &str) -> Result<Option<u16>, ServerError> {
        let params =
            json!({"threadId": id, "serverName": TOOL_SERVER_NAME, "detail": "toolsAndAuthOnly"});
        let listing = match self.call("mcpServerStatus/list", params) {
            // That other conversation has been closed in the meantime.
            Err(ServerError::Refused(_)) if id != self.thread_id => return Ok(None),
            listing => listing?,
        };
        let origin = listing["data"][0]["httpOrigin"].as_str().unwrap_or_default();
        Ok(origin.rsplit_once(':').and_then(|(_, port)| port.parse().ok()))
    }

    /// Returns a conversation's working folder, with its symbolic links resolved.
    fn query_folder(&mut self, id: &str) -> Result<Option<PathBuf>, ServerError> {
        let state = self.call("thread/read", json!({"threadId": id}))?;
        Ok(state["thread"]["cwd"].as_str().and_then(|folder| fs::canonicalize(folder).ok()))
    }
}

impl FrontEnd {
    /// Lists the running front ends, oldest first.
    fn list_running(runner: &DeadlineRunner) -> Vec<Self> {
        let mut processes = process::all();
        processes.retain(|process| {
            is_program_name(&process.name, PROTOCOL.program) && !(PROTOCOL.is_shared)(Some(process))
        });
        processes.sort_by_key(|process| process.id.started);
        let mut port_lookup = PortLookup::default();
        let mut found = Vec::new();
        for pid in processes.iter().map(|process| process.id.pid) {
            let command_line = process::command_line(pid);
            let ports = port_lookup.for_process(pid, runner);
            let has_own_server = command_line.iter().any(|word| word == "--no-daemon");
            if !ports.is_empty() && !has_own_server {
                found.push(Self { pid, command_line, ports });
            }
        }
        found
    }

    fn listens_on(&self, port: u16) -> bool {
        self.ports.contains(&port)
    }

    /// Returns whether this front end was started to resume the conversation with this id.
    fn resumes(&self, id: &str) -> bool {
        ["resume", id].iter().all(|wanted| self.command_line.iter().any(|word| word == wanted))
    }
}
