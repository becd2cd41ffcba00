//! Hosts: a provider, and a credential for it.

use agentnotify_client::Client;
use agentnotify_model::follow::Object;
use serde_json::json;

use crate::error::Result;
use crate::flags::{self, LimitArgs};
use crate::json_command::JsonCommand;
use crate::secrets::SecretFlags;
use crate::{operator, output};

const EXAMPLES: &str = "\
`follow` adds the host that it needs. Add one yourself to give it a token or another address.

Examples:
  agentnotify host add github auth:github-default --secret token
  agentnotify host schema github";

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
    /// Add one, or change the one with this type and key. Settings and secrets are for people
    Add {
        /// github, x or local_event
        #[arg(value_name = "TYPE")]
        kind: String,
        /// It names the credential
        key: String,
        /// Its settings, such as baseUrl
        #[arg(long, value_name = "JSON", value_parser = flags::parse_object)]
        config_json: Option<Object>,
        /// Another name by which follow finds it
        #[arg(long, value_name = "NAME")]
        config_ref: Option<String>,
        #[command(flatten)]
        secrets: SecretFlags,
    },
    /// List them
    List(LimitArgs),
    /// Print one
    Show { id: String },
    /// Print what a host, or a provider, offers
    Schema { id: String },
    /// Remove one that has no sources, and its token (for people, not agents)
    Remove { id: String },
}

pub fn run(Args { command, json_command }: Args) -> Result {
    match command {
        Command::Add { kind, key, config_json, config_ref, secrets } => {
            let mut body = json!({
                "hostType": kind,
                "hostKey": key,
                "config": config_json.unwrap_or_default(),
                "configRef": config_ref,
            });
            if secrets.is_empty() {
                return json_command.print_response(|client| client.add_host(&body));
            }
            // Secrets go only to this machine's broker, which may have to unlock the keychain.
            let operator = operator::client(json_command.connection_args)?;
            let client = Client { timeout: agentnotify_model::MINUTE, ..operator };
            body["secrets"] = secrets.read(&|_| false)?.into();
            output::json(&client.add_host(&body)?)
        }
        Command::List(LimitArgs { limit }) => {
            json_command.print_response(|client| client.list_hosts(limit))
        }
        Command::Show { id } => json_command.print_response(|client| client.host(&id)),
        Command::Schema { id } => json_command.print_response(|client| client.host_schema(&id)),
        Command::Remove { id } => json_command.print_response(|client| client.remove_host(&id)),
    }
}
