//! Detects that this machine's agents report to another machine's broker, so that messages can send
//! the user there.
//!
//! They do so through a link, or through that broker's inbox socket. A link is a connection that
//! the other broker keeps open. The inbox socket is forwarded by the user's ssh session.

use std::path::Path;

use agentnotify_client::{Client, Endpoint};
use agentnotify_platform::sender_config::SenderConfig;
use agentnotify_platform::{DataDir, credentials, ipc, last_good};

/// The hint for when no broker is running on this machine.
pub const START_HINT: &str =
    "Start the tray app (agentnotify-desktop), or agentnotifyd on a server.";

/// How this machine's agents reach another machine's broker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RemoteBroker {
    /// Through a link that is connected.
    Link,
    /// Through a link that is down now. No broker has run on this machine since it was up.
    LinkDown,
    /// Through an inbox socket that ssh has forwarded.
    ForwardedSocket,
    /// Through a link or a socket that is open, although a call through it has just failed.
    NotAnswering,
}

impl RemoteBroker {
    /// Returns how senders reach a remote broker, or `None` if they use a broker on this machine.
    pub fn detect() -> Option<Self> {
        let dir = DataDir::locate(None).ok()?;
        let client = Client::for_sender(&dir, &SenderConfig::load(), last_good::agent_token(&dir));
        match client.endpoint {
            Endpoint::Link(_) => Some(Self::Link),
            Endpoint::Inbox(_) => Some(Self::ForwardedSocket),
            _ if was_link_used_last(&dir) => Some(Self::LinkDown),
            _ => None,
        }
    }

    /// Returns a few words for a status line.
    pub fn label(self) -> &'static str {
        match self {
            Self::Link | Self::ForwardedSocket => "agents show on your desktop",
            Self::LinkDown => "the link to your desktop is down",
            Self::NotAnswering => "your desktop is not answering",
        }
    }

    /// Returns whether the broker cannot be asked now.
    pub fn is_out_of_reach(self) -> bool {
        matches!(self, Self::LinkDown | Self::NotAnswering)
    }

    /// Returns a sentence or two that tell the user where to look.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Link => "This machine's agents show on the linked desktop. Answer them there.",
            // A link that was removed looks the same from here as one that is down.
            Self::LinkDown if DataDir::locate(None).is_ok_and(|dir| has_broker_ever_run(&dir)) => {
                "This machine's agents show on the linked desktop, but its link is down. \
                 It returns when that computer is awake and online. \
                 If you have removed the link, start AgentNotify here."
            }
            Self::LinkDown => {
                "This machine's agents show on the linked desktop, but its link is down. \
                 It returns when that computer is awake and online."
            }
            Self::NotAnswering => {
                "Your desktop is not answering, so what `send` and `ask` delivered is left out."
            }
            Self::ForwardedSocket => {
                "This machine's agents show on the desktop that you logged in from. \
                 Answer them there."
            }
        }
    }
}

/// Returns the hint for when no broker is running here. A linked machine needs no broker.
pub fn no_broker_advice() -> &'static str {
    RemoteBroker::detect().map_or(START_HINT, RemoteBroker::advice)
}

/// Returns whether a link has served this machine more recently than a broker of its own has.
fn was_link_used_last(dir: &DataDir) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let database = dir.database_path();
    // A broker that crashed has left its latest changes in the write-ahead log.
    let broker_used_at = modified(&database).max(modified(&database.with_extension("db-wal")));
    // `None` is less than any time.
    modified(&dir.link_lock_path()) > broker_used_at
        && ipc::connect(dir, Client::DEFAULT_TIMEOUT).is_err()
}

/// Returns whether a link has served this machine, which leaves its lock file in the data folder.
pub fn has_link_ever_served(dir: &DataDir) -> bool {
    dir.link_lock_path().exists()
}

/// Returns whether a broker has run with this data folder, which leaves an operator's key there.
pub fn has_broker_ever_run(dir: &DataDir) -> bool {
    credentials::read_operator_key(dir).is_ok_and(|key| key.is_some())
}
