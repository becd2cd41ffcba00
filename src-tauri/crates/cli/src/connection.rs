//! Finds the broker and the token that a command uses, and queues for a broker that is not there.
//!
//! The broker is the background process that holds notifications. Each command chooses one of three
//! ways to connect, according to what it does and not to who runs it:
//!
//! As an *agent* (`Connection::open`), it uses this machine's broker and the agents' token. This is
//! for commands that need the whole list, such as `list` and `status`.
//!
//! As a *sender* (`Connection::open_as_sender`), it has no more rights, but may reach another
//! machine's broker instead: through a link or a socket that ssh has forwarded. A link is a
//! connection that the other broker keeps open. The sender's role is for commands that submit
//! something or act on their own submissions, such as `send` and `ask`.
//!
//! As the *operator*, which is the user, it goes through [`crate::operator`].
//!
//! What a sender cannot deliver waits in the offline queue, a file in the data folder.

use std::time::Duration;

use agentnotify_client::{
    Client, ClientError, DrainReport, Endpoint, NewQuestion, Queue, SentEntry, SentLog,
};
use agentnotify_model::config::Token;
use agentnotify_model::text::pluralize;
use agentnotify_model::{Config, Record};
use agentnotify_platform::sender_config::SenderConfig;
use agentnotify_platform::{DataDir, credentials, ipc, last_good};

use crate::error::{CliError, Result};
use crate::remote_broker::{RemoteBroker, no_broker_advice};
use crate::{catch_up, output};

/// How long a sender waits for a reply before it queues. A frozen broker never replies, and neither
/// does a tunnel whose other end is asleep.
const SEND_TIMEOUT: Duration = Duration::from_secs(3);
/// How long a check whether a broker runs may take, if it decides only about a warning.
const PROBE_TIMEOUT: Duration = Duration::from_secs(1);

/// The flags that override how a command reaches the broker.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct ConnectionArgs {
    /// Use this loopback port instead of the private socket [env: AGENTNOTIFY_PORT]
    #[arg(long, global = true, value_name = "N", value_parser = credentials::parse_port)]
    pub port: Option<u16>,
    /// Use this token instead of the one in config.json [env: AGENTNOTIFY_TOKEN]
    #[arg(long, global = true)]
    pub token: Option<Token>,
}

/// A client for the broker, together with the data folder that holds the offline queue.
pub struct Connection {
    /// The client, set up with the chosen endpoint and token.
    pub client: Client,
    /// The data folder. It is `None` only when a port was given and there is no home folder.
    dir: Option<DataDir>,
}

impl Connection {
    /// Like [`Self::open`], but does not warn about a missing token.
    pub fn open_quietly(connection_args: ConnectionArgs) -> Result<Self> {
        let dir = DataDir::locate(None);
        let port = match connection_args.port {
            Some(port) => Some(port),
            None => credentials::port_from_env()?,
        };
        let (endpoint, dir) = match port {
            Some(port) => (Endpoint::Port(port), dir.ok()),
            None => {
                let dir = dir?;
                (Endpoint::Private(dir.clone()), Some(dir))
            }
        };

        let given = match connection_args.token {
            Some(token) => Some(token),
            None => credentials::token_from_env()?,
        };
        let token = given.or_else(|| last_good::agent_token(dir.as_ref()?));
        Ok(Self { client: Client::new(endpoint, token), dir })
    }

    /// Sets up a connection to this machine's broker, with an agent's rights.
    pub fn open(connection_args: ConnectionArgs) -> Result<Self> {
        Self::open_quietly(connection_args).map(Self::warn_if_no_token)
    }

    /// Sets up a connection to the broker that senders use, which may be on another machine.
    pub fn open_as_sender(connection_args: ConnectionArgs) -> Result<Self> {
        Self::open_as_sender_quietly(connection_args).map(Self::warn_if_no_token)
    }

    /// Like [`Self::open_as_sender`], but does not warn about a missing token.
    pub fn open_as_sender_quietly(connection_args: ConnectionArgs) -> Result<Self> {
        let mut connection = Self::open_quietly(connection_args)?;
        if let Endpoint::Private(dir) = &connection.client.endpoint {
            let config = SenderConfig::load();
            for problem in &config.problems {
                output::warning(format_args!("config.toml: {problem}"));
            }
            connection.client = Client::for_sender(dir, &config, connection.client.token.take());
            if connection.client.is_remote() {
                // `config.timeout` is meant for hooks, which must not delay their agent, and is
                // half a second by default. A command can wait longer, so the setting may only
                // raise its timeout.
                connection.client.timeout = config.timeout.max(SEND_TIMEOUT);
            }
        }
        Ok(connection)
    }

    fn warn_if_no_token(self) -> Self {
        // Another machine's broker needs no token. `is_remote` says that this connection goes to
        // one. `remote_broker` says that senders here use one, even if this connection is local.
        if self.client.token.is_none()
            && !self.client.is_remote()
            && self.remote_broker().is_none()
            // Where no broker runs, that is the whole problem: its first start makes the token.
            && self.client.with_timeout(PROBE_TIMEOUT).check_liveness().is_ok()
        {
            output::warning("no token was found. Give one with --token or AGENTNOTIFY_TOKEN.");
        }
        self
    }

    /// Returns how this machine's agents reach another machine's broker, if they report to one
    /// although this connection is to the local broker. It is `None` if the user has named a port,
    /// or if this connection is itself remote.
    pub fn remote_broker(&self) -> Option<RemoteBroker> {
        match self.client.endpoint {
            Endpoint::Private(_) => RemoteBroker::detect(),
            _ => None,
        }
    }

    /// Warns if some agents cannot report to this broker, so that a short list does not suggest
    /// that nothing is waiting.
    pub fn warn_if_agents_missing(&self) {
        // The broker's count may be incomplete, as in "devbox is out of reach".
        if let Ok(summary) = self.client.summary()
            && let Some(caveat) = summary.describe_incomplete_count()
        {
            output::warning(format_args!("{caveat}, so more may be waiting."));
        }
        if let Some(remote) = self.remote_broker() {
            output::hint(remote.advice());
        }
    }

    /// Returns the settings in force, or the defaults if there is no data folder.
    pub fn config(&self) -> Config {
        self.dir.as_ref().map(|dir| last_good::load_effective(dir).config).unwrap_or_default()
    }

    /// Returns the connection to use for a submission. One that may be queued gives up sooner.
    pub fn for_submission(&self, can_queue: bool) -> Self {
        let mut client = self.client.clone();
        if can_queue && !client.is_remote() {
            client.timeout = SEND_TIMEOUT;
        }
        Self { client, dir: self.dir.clone() }
    }

    /// Delivers the offline queue, so that a new submission does not overtake older ones.
    ///
    /// Fails only if the broker does not reply at all. Other failures are printed as warnings.
    pub fn flush_queue(&self) -> std::result::Result<(), ClientError> {
        let Some(dir) = &self.dir else { return Ok(()) };
        let queue = Queue::new(dir);
        if queue.is_empty() {
            return Ok(());
        }
        // Checking first avoids reading a long queue when no broker is running.
        self.client.check_liveness()?;
        match queue.drain_to::<CliError>(&self.client) {
            Ok(DrainReport { rejected: 0, .. }) => {}
            Ok(DrainReport { rejected, .. }) => output::warning(format_args!(
                "{} of the offline queue could not be delivered; see {}",
                pluralize(rejected, "line"),
                queue.rejects_path().display()
            )),
            Err(failure) => output::warning(format_args!(
                "the offline queue is still waiting. {}",
                failure.message
            )),
        }
        Ok(())
    }

    /// Runs `inbox replay`. It delivers the offline queue like [`Self::flush_queue`], and then also
    /// sends a broker on another machine the state of each agent session here.
    pub fn send_backlog(&self) -> Result {
        self.flush_queue()?;
        match (&self.client.endpoint, &self.dir) {
            (Endpoint::Inbox(_) | Endpoint::Link(_), Some(dir)) => {
                catch_up::send_all(dir, &self.client)
            }
            _ => Ok(()),
        }
    }

    /// Remembers a notification that another machine's broker has taken, so that this machine can
    /// list it.
    pub fn remember_sent(&self, entry: &SentEntry) {
        if let Some(dir) = &self.dir
            && self.client.answers_lookups()
        {
            SentLog::new(dir).add(entry);
        }
    }

    /// Like [`Self::remember_sent`], for the notification with this id that shows a question.
    pub fn remember_asked(&self, card: String, request: NewQuestion) {
        self.remember_sent(&SentEntry { id: card, is_wait: true, location: request.location });
    }

    /// Appends a record to the offline queue, and warns that it is delayed. `unreachable` is the
    /// reason why it could not be delivered.
    pub fn enqueue(&self, record: &Record, unreachable: ClientError) -> Result {
        let Some(dir) = &self.dir else { return Err(unreachable.into()) };
        let appended = Queue::new(dir).append(record);
        appended.map_err(|error| {
            CliError::new(format!("{unreachable}, and {error}")).with_hint(no_broker_advice())
        })?;
        if self.client.is_remote() || matches!(unreachable, ClientError::Timeout { .. }) {
            output::warning(format_args!("{unreachable}. This is queued, and arrives later."));
            return Ok(());
        }
        if self.remote_broker() == Some(RemoteBroker::LinkDown) {
            let cause = RemoteBroker::LinkDown.label();
            output::warning(format_args!("{cause}. This is queued, and arrives when it returns."));
        } else {
            output::warning(format_args!(
                "{unreachable}. This is queued, and arrives when it starts."
            ));
        }
        // A broker reads the queue when it starts. One that started just now may have read it
        // before this record was added, so try once more. If that fails, the record stays queued.
        let _ = self.flush_queue();
        Ok(())
    }
}

/// Returns the offline queue if no port was named and no broker is running on this machine.
///
/// A broker on another machine does not count, because it does not let senders list anything.
pub fn queue_if_no_broker(connection_args: &ConnectionArgs) -> Result<Option<Queue>> {
    if connection_args.port.is_some() || credentials::port_from_env()?.is_some() {
        return Ok(None);
    }
    let dir = DataDir::locate(None)?;
    let is_broker_running = ipc::connect(&dir, Client::DEFAULT_TIMEOUT).is_ok();
    Ok(if is_broker_running { None } else { Some(Queue::new(&dir)) })
}
