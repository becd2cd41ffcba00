//! Streams of events.

use agentnotify_client::Request;
use agentnotify_model::follow::{EventDraft, Object, StreamDraft};
use agentnotify_model::{MINUTE, Timestamp};
use http::Method;
use serde_json::json;

use crate::error::Result;
use crate::flags::{self, LimitArgs};
use crate::json_command::JsonCommand;
use crate::output;

const EXAMPLES: &str = "\
`follow` adds the sources that it needs.

Examples:
  agentnotify host add local_event local
  agentnotify source add local events deploys
  agentnotify source event src_7kq2m9xw4hpa --native-id 41 --event deploy.done";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    exchange: JsonCommand,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add one, or print the one with this host, kind and key
    Add {
        /// Its id or its key
        host: String,
        kind: String,
        key: String,
        /// Its settings
        #[arg(long, value_name = "JSON", value_parser = flags::parse_object)]
        config_json: Option<Object>,
    },
    /// List them
    List(LimitArgs),
    /// Print one
    Show { id: String },
    /// Print its settings' and its events' fields
    Schema { id: String },
    /// Change its settings
    Update {
        id: String,
        /// The changes; a null removes a setting
        #[arg(long, value_name = "JSON", value_parser = flags::parse_object)]
        config_json: Object,
    },
    /// Poll it now, and wait for that
    Poll { id: String },
    /// Pause it; it keeps its place
    Pause { id: String },
    /// Resume it
    Resume { id: String },
    /// Remove it and its events
    Remove {
        id: String,
        /// Also if it has subscriptions
        #[arg(long)]
        with_subscriptions: bool,
    },
    /// Append an event to a local one
    Event(EventArgs),
}

#[derive(clap::Args)]
struct EventArgs {
    id: String,
    /// With the variant, it makes a repeat harmless
    #[arg(long)]
    native_id: String,
    /// Such as deploy.done
    #[arg(long, value_name = "VARIANT")]
    event: String,
    /// [default: now]
    #[arg(long, value_name = "RFC3339")]
    occurred_at: Option<Timestamp>,
    /// What filters usually look at; `subject` goes into the summary
    #[arg(long, value_name = "JSON", value_parser = flags::parse_object)]
    metadata_json: Option<Object>,
    /// What `inbox read --full` shows
    #[arg(long, value_name = "JSON", value_parser = flags::parse_object)]
    payload_json: Option<Object>,
    /// The tracked resource that ends with it
    #[arg(long, value_name = "REF")]
    finishes: Option<String>,
}

pub fn run(Args { command, exchange }: Args) -> Result {
    let one = |method, id: String| Request::new(method, "/v1/sources").segment(&id);
    exchange.print_response(&match command {
        Command::Add { host, kind, key, config_json } => {
            let config = config_json.unwrap_or_default();
            Request::post("/v1/sources").json(&StreamDraft {
                host,
                stream_kind: kind,
                stream_key: key,
                config,
            })
        }
        // The person sees more of a private one.
        Command::List(limit) => {
            let request = Request::get("/v1/sources").query("limit", limit.limit);
            return exchange.print_preferring_operator(&request);
        }
        Command::Show { id } => return exchange.print_preferring_operator(&one(Method::GET, id)),
        Command::Schema { id } => one(Method::GET, id).segment("schema"),
        Command::Update { id, config_json } => {
            one(Method::PATCH, id).json(&json!({"config": config_json}))
        }
        Command::Poll { id } => {
            return output::json(
                &exchange.call_with_timeout(&one(Method::POST, id).segment("poll"), MINUTE * 2)?,
            );
        }
        Command::Pause { id } => one(Method::POST, id).segment("pause"),
        Command::Resume { id } => one(Method::POST, id).segment("resume"),
        Command::Remove { id, with_subscriptions } => {
            one(Method::DELETE, id).query("withSubscriptions", Some(with_subscriptions))
        }
        Command::Event(args) => one(Method::POST, args.id).segment("events").json(&EventDraft {
            native_id: args.native_id,
            event_variant: args.event,
            occurred_at: args.occurred_at,
            metadata: args.metadata_json.unwrap_or_default(),
            payload: args.payload_json.unwrap_or_default().into(),
            finishes: args.finishes,
        }),
    })
}
