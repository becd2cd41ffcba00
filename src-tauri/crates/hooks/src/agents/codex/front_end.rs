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
use serde_json::json;

use super::PROTOCOL;
use super::server::{ServerError, ThreadConnection};
use crate::protocol::program::is_program_name;

/// The name under which a front end offers its tools.
const TOOL_SERVER_NAME: &str = "codex_tui";

/// A running Codex that may be a client of the shared server.
struct FrontEnd {
    pid: u32,
    /// The process's command line.
    words: Vec<String>,
    /// The TCP ports on which the process listens.
    ports: Vec<u16>,
}

impl ThreadConnection {
    /// Returns the pid of the process that shows this conversation in a terminal, or `None` if
    /// there is none or it cannot be determined.
    pub fn front_end(&mut self) -> Result<Option<u32>, ServerError> {
        let Some(port) = self.port_of(&self.thread_id.clone())? else { return Ok(None) };
        let mut running = FrontEnd::all(&DeadlineRunner(self.deadline));

        // Look for the front end that opened the conversation, or the newest that resumed it by id.
        let opener = running.iter().find(|it| it.ports.contains(&port));
        if let Some(found) =
            opener.or_else(|| running.iter().rfind(|it| it.was_given(&self.thread_id)))
        {
            return Ok(Some(found.pid));
        }

        // Otherwise only the front ends in the conversation's folder are candidates.
        let Some(folder) = self.folder_of(&self.thread_id.clone())? else { return Ok(None) };
        running.retain(|it| process::working_dir(it.pid).is_some_and(|own| own == folder));
        if running.is_empty() {
            return Ok(None);
        }

        // Rule out the front ends of the other conversations. If one is left, it is ours.
        let mut taken = Vec::new();
        for other in self.loaded()? {
            let Some(its_port) = self.port_of(&other)?.filter(|it| *it != port) else { continue };
            match running.iter().find(|it| it.ports.contains(&its_port) || it.was_given(&other)) {
                Some(front_end) => taken.push(front_end.pid),
                // Another conversation in this folder has an unknown front end, so any candidate
                // could be that one's.
                None if self.folder_of(&other)?.as_ref() == Some(&folder) => return Ok(None),
                None => {}
            }
        }
        running.retain(|it| !taken.contains(&it.pid));
        Ok(if let [only] = &running[..] { Some(only.pid) } else { None })
    }

    /// Returns the port of the front end that opened a conversation.
    fn port_of(&mut self, id: &str) -> Result<Option<u16>, ServerError> {
        let wanted =
            json!({"threadId": id, "serverName": TOOL_SERVER_NAME, "detail": "toolsAndAuthOnly"});
        let listing = match self.call("mcpServerStatus/list", wanted) {
            // That other conversation has been closed in the meantime.
            Err(ServerError::Refused(_)) if id != self.thread_id => return Ok(None),
            listing => listing?,
        };
        let origin = listing["data"][0]["httpOrigin"].as_str().unwrap_or_default();
        Ok(origin.rsplit_once(':').and_then(|(_, port)| port.parse().ok()))
    }

    /// Returns a conversation's working folder, with its symbolic links resolved.
    fn folder_of(&mut self, id: &str) -> Result<Option<PathBuf>, ServerError> {
        let state = self.call("thread/read", json!({"threadId": id}))?;
        Ok(state["thread"]["cwd"].as_str().and_then(|folder| fs::canonicalize(folder).ok()))
    }
}

impl FrontEnd {
    /// Lists the running front ends, oldest first.
    fn all(runner: &DeadlineRunner) -> Vec<Self> {
        let mut processes = process::all();
        processes.retain(|it| {
            is_program_name(&it.name, PROTOCOL.program) && !(PROTOCOL.is_shared)(Some(it))
        });
        processes.sort_by_key(|process| process.id.started);
        let mut listening = PortLookup::default();
        let mut found = Vec::new();
        for pid in processes.iter().map(|process| process.id.pid) {
            let words = process::command_line(pid);
            let ports = listening.for_process(pid, runner);
            let has_own_server = words.iter().any(|word| word == "--no-daemon");
            if !ports.is_empty() && !has_own_server {
                found.push(Self { pid, words, ports });
            }
        }
        found
    }

    /// Returns whether this front end was started to resume the conversation with this id.
    fn was_given(&self, id: &str) -> bool {
        ["resume", id].iter().all(|wanted| self.words.iter().any(|word| word == wanted))
    }
}
