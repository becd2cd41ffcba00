//! Subscriptions, for what no template covers.

use std::io::Read;
use std::path::PathBuf;

use agentnotify_model::ValidationError;
use agentnotify_model::follow::{CleanupPolicy, Object, SubscriptionDraft};
use agentnotify_model::text::decode;
use agentnotify_platform::FileContext;

use crate::error::Result;
use crate::flags::{self, AddresseeArgs, LimitArgs, StartArgs};
use crate::json_command::JsonCommand;

const MAX_FILTER_BYTES: u64 = 32 << 10;
const EXAMPLES: &str = "\
Example:
  agentnotify subscription add src_7kq2m9xw4hpa --filter-json '{\"metadata\": {\"channel\": \"prod\"}}'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    json_command: JsonCommand,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Subscribe this agent to a source
    Add(Box<AddArgs>),
    /// List all, or one agent's or one source's
    List {
        #[command(flatten)]
        addressee: AddresseeArgs,
        /// Only those to this source
        #[arg(long, value_name = "ID")]
        source_id: Option<String>,
        #[command(flatten)]
        limit: LimitArgs,
    },
    /// Print one
    Show { id: String },
    /// Remove one; what it has delivered stays
    Remove { id: String },
    /// Print how far it has come
    Lag { id: String },
    /// Deliver again from another start
    Reset {
        id: String,
        #[command(flatten)]
        start: StartArgs,
    },
}

#[derive(clap::Args)]
struct AddArgs {
    source: String,
    #[command(flatten)]
    filter: FilterArgs,
    /// What it is about, for an on_terminal cleanup
    #[arg(long, value_name = "REF")]
    tracked_resource_ref: Option<String>,
    /// When it goes by itself
    #[arg(long, value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<CleanupPolicy>(text))]
    cleanup_policy_json: Option<CleanupPolicy>,
    /// A template's subscriptions, in place of those three
    #[arg(long, value_name = "NAME")]
    shortcut: Option<String>,
    /// Its arguments
    #[arg(long, value_name = "JSON", requires = "shortcut", value_parser = flags::parse_object)]
    shortcut_args_json: Option<Object>,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    addressee: AddresseeArgs,
}

#[derive(clap::Args)]
#[group(multiple = false)]
struct FilterArgs {
    /// Which events [default: all]
    #[arg(long, value_name = "JSON", value_parser = flags::parse_object)]
    filter_json: Option<Object>,
    /// The same, from a file
    #[arg(long, value_name = "PATH")]
    filter_file: Option<PathBuf>,
    /// The same, from standard input
    #[arg(long)]
    filter_stdin: bool,
}

pub fn run(Args { command, json_command }: Args) -> Result {
    match command {
        Command::Add(args) => {
            let draft = SubscriptionDraft {
                filter: args.filter.read()?.map(Into::into).unwrap_or_default(),
                addressee: args.addressee.into_addressee(),
                source_id: args.source,
                tracked_resource_ref: args.tracked_resource_ref,
                cleanup_policy: args.cleanup_policy_json,
                start: args.start.start_position(),
                shortcut: args.shortcut,
                shortcut_args: args.shortcut_args_json.unwrap_or_default(),
            };
            json_command.print_response(|client| client.add_subscription(&draft))
        }
        Command::List { addressee, source_id, limit } => json_command.print_response(|client| {
            client.list_subscriptions(addressee.agent.as_ref(), source_id.as_deref(), limit.limit)
        }),
        Command::Show { id } => json_command.print_response(|client| client.subscription(&id)),
        Command::Remove { id } => {
            json_command.print_response(|client| client.remove_subscription(&id))
        }
        Command::Lag { id } => json_command.print_response(|client| client.subscription_lag(&id)),
        Command::Reset { id, start } => json_command
            .print_response(|client| client.reset_subscription(&id, &start.start_position())),
    }
}

impl FilterArgs {
    fn read(self) -> Result<Option<Object>> {
        let (input, name): (Box<dyn Read>, PathBuf) = match self.filter_file {
            Some(path) => (Box::new(std::fs::File::open(&path).file_context("read", &path)?), path),
            None if self.filter_stdin => (Box::new(std::io::stdin()), "standard input".into()),
            None => return Ok(self.filter_json),
        };
        let mut bytes = Vec::new();
        input.take(MAX_FILTER_BYTES + 1).read_to_end(&mut bytes).file_context("read", &name)?;
        let filter = match decode(&bytes) {
            _ if bytes.len() as u64 > MAX_FILTER_BYTES => {
                Err(ValidationError::new("it is over 32 KiB"))
            }
            Ok(text) => flags::parse_object(&text),
            Err(error) => Err(ValidationError::new(error.to_string())),
        };
        Ok(Some(filter.map_err(|reason| {
            ValidationError::new(format!("the filter in {}: {reason}", name.display()))
        })?))
    }
}
