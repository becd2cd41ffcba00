//! The commands about one notification: `get`, `resolve` and `dismiss`.

use agentnotify_client::{Client, ClientError, NotificationQuery};
use agentnotify_model::{
    Notification, NotificationId, NotificationRef, Scope, Status, Submission, SubmissionId,
    ValidationError, limits,
};
use agentnotify_platform::random;
use serde_json::{Value, json};

use crate::connection::{Connection, ConnectionArgs};
use crate::error::{CliError, ExitKind, Result};
use crate::flags::AlwaysJson;
use crate::{caller, output};

#[derive(clap::Args)]
pub struct NotificationArgs {
    /// Its id, or enough of the start to be unique
    #[arg(required_unless_present = "key", conflicts_with = "key")]
    id: Option<String>,
    /// The key that it was sent with
    #[arg(long)]
    key: Option<String>,
    #[command(flatten)]
    _json: AlwaysJson,
    #[command(flatten)]
    connection_args: ConnectionArgs,
}

#[derive(clap::Args)]
pub struct ResolveArgs {
    /// Fail instead of queueing when AgentNotify is not running
    #[arg(long)]
    no_queue: bool,
    #[command(flatten)]
    notification: NotificationArgs,
}

/// A failure, with the broker's absence kept apart.
enum ActionError {
    Client(ClientError),
    Other(CliError),
}

impl From<ClientError> for ActionError {
    fn from(error: ClientError) -> Self {
        Self::Client(error)
    }
}

impl From<ActionError> for CliError {
    fn from(miss: ActionError) -> Self {
        match miss {
            ActionError::Client(error) => Self::from_id_request(error),
            ActionError::Other(failure) => failure,
        }
    }
}

pub fn get(args: NotificationArgs) -> Result {
    let (target, connection) = args.open()?;
    output::json(&get_or_set_status(&connection, &target, None)?)
}

pub fn dismiss(args: NotificationArgs) -> Result {
    let (target, connection) = args.open()?;
    output::json(&get_or_set_status(&connection, &target, Some(Status::Dismissed))?)
}

pub fn resolve(args: ResolveArgs) -> Result {
    let (target, connection) = args.notification.open()?;
    output::json(&resolve_target(&connection, target, !args.no_queue)?)
}

pub fn resolve_target(
    connection: &Connection,
    target: NotificationRef,
    may_queue: bool,
) -> Result<Value> {
    let connection = &connection.for_submission(may_queue);
    let record = caller::new_record(
        random::notification_id().into(),
        Scope::Api,
        Submission::Resolve(target.clone()),
        None,
    );
    let mut named = record.to_json()["resolve"].take();
    let outcome = match connection.client.accepts_only_records() {
        true => (connection.flush_queue().and_then(|()| connection.client.submit(&record)))
            .map_or_else(|error| Err(error.into()), |()| Ok(named.clone())),
        false => get_or_set_status(connection, &target, Some(Status::Resolved)),
    };
    match outcome {
        Err(ActionError::Client(error)) if may_queue && connection.client.should_queue(&error) => {
            connection.enqueue(&record, error)?;
            named["queued"] = json!(true);
            Ok(named)
        }
        result => Ok(result?),
    }
}

pub fn parse_target(id: Option<String>, key: Option<String>) -> Result<NotificationRef> {
    let checked = |name, text: String, max| match text.trim() {
        text if (1..=max).contains(&text.chars().count()) => Ok(text.to_owned()),
        _ => Err(ValidationError::new(format!("the {name} must be 1 to {max} characters"))),
    };
    Ok(match key {
        Some(key) => NotificationRef::Key(checked("key", key, limits::KEY)?),
        None => {
            NotificationRef::Id(checked("id", id.unwrap_or_default(), SubmissionId::MAX_CHARS)?)
        }
    })
}

impl NotificationArgs {
    fn open(self) -> Result<(NotificationRef, Connection)> {
        Ok((parse_target(self.id, self.key)?, Connection::open_as_sender(self.connection_args)?))
    }
}

fn get_or_set_status(
    connection: &Connection,
    target: &NotificationRef,
    status: Option<Status>,
) -> std::result::Result<Value, ActionError> {
    connection.flush_queue()?;
    let client = &connection.client;
    let (id, status) = match target {
        NotificationRef::Id(id) => (expand_id_prefix(client, id)?, status),
        NotificationRef::Key(key) => {
            // A key names whatever is open under it. If the person has closed that, nothing is left to do.
            let found = find_by_key(client, key)?;
            (found.id.to_string(), status.filter(|_| found.is_active()))
        }
    };
    match status {
        Some(status) => Ok(client.set_status_json(&id, status)?),
        None => Ok(client.notification(&id)?),
    }
}

/// The id that starts with these digits. Anything else is left for the broker to judge.
fn expand_id_prefix(client: &Client, id: &str) -> std::result::Result<String, ActionError> {
    if id.parse::<NotificationId>().is_ok() || NotificationId::starting_with(id).is_none() {
        return Ok(id.to_owned());
    }
    // A second match is enough to show that the prefix is ambiguous.
    let query = NotificationQuery {
        id_prefix: Some(id.to_owned()),
        limit: Some(2),
        ..NotificationQuery::default()
    };
    match &client.list_notifications(&query)?.items[..] {
        [] => Ok(id.to_owned()),
        [only] => Ok(only.id.to_string()),
        _ => Err(ActionError::Other(CliError::ambiguous_id(id))),
    }
}

fn find_by_key(client: &Client, key: &str) -> std::result::Result<Notification, ActionError> {
    for unresolved in [true, false] {
        let query = NotificationQuery {
            key: Some(key.to_owned()),
            unresolved: Some(unresolved),
            limit: Some(1),
            ..NotificationQuery::default()
        };
        if let Some(found) = client.list_notifications(&query)?.items.pop() {
            return Ok(found);
        }
    }
    Err(ActionError::Other(
        CliError::new(format!("Error 404 NotFound: no notification has the key {key:?}"))
            .with_exit(ExitKind::NotFound),
    ))
}
