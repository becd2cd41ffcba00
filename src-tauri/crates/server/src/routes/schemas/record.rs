//! Describes a record of the offline queue, which `Record::from_json` parses by hand.

use agentnotify_model::record::TmuxLocation;
use agentnotify_model::{Draft, Scope, Timestamp};
use serde_json::Value;
use utoipa::ToSchema;

/// One line of the offline queue. It needs one of `resolve`, `notification`, `title` and `body`.
/// Unknown fields are ignored.
#[derive(ToSchema)]
pub struct QueuedRecord {
    /// The sender's id for the record, by which the broker applies it only once.
    id: String,
    /// When the record was made, by the sender's clock.
    time: Timestamp,
    /// The name that the sender gives its machine.
    host: Option<String>,
    /// Whether a hook or a caller of the API made the record.
    scope: Option<Scope>,
    /// The earlier notification to resolve. A record that has this stores no notification.
    resolve: Option<ResolveTarget>,
    /// The whole notification. It takes the place of `title`, `body`, `agent` and `cwd`.
    notification: Option<Draft>,
    /// The notification's title. Without it, the start of `body` is used.
    title: Option<String>,
    /// The notification's message. Without it, the title is used.
    body: Option<String>,
    /// The name of the agent that sent the record.
    agent: Option<String>,
    /// The folder in which the agent works.
    cwd: Option<String>,
    /// The sender's word for the event. Without `notification`, it decides the type: `stop` gives
    /// `completed`, `idle` gives `input_required`, and any other word gives `info`.
    event: Option<String>,
    /// With `done`, `resolved` or `dismissed`, the notification goes straight to the history.
    status: Option<String>,
    /// The sender's tmux pane. It is only shown.
    tmux: Option<TmuxLocation>,
    /// The sender's terminal, as the CLI describes it. An invalid value is ignored.
    #[schema(value_type = Option<Object>)]
    seat: Option<Value>,
    /// The sender's session, as the CLI describes it. An invalid value is ignored.
    #[schema(value_type = Option<Object>)]
    caller: Option<Value>,
    /// The whole message with which a hook's turn ended, if the notification has only its start.
    #[schema(rename = "lastMessage")]
    last_message: Option<String>,
}

/// The notification that a record resolves. It needs one of the fields, and `id` wins over `key`.
#[derive(ToSchema)]
struct ResolveTarget {
    /// The notification's id, a unique prefix of it, or the id of the record that made it.
    id: Option<String>,
    /// The key of an active notification.
    key: Option<String>,
}
