//! The registry of agents. These commands print JSON, their failures too.

use agentnotify_client::Request;
use agentnotify_model::agent::{AgentId, Registration};
use http::Method;
use serde_json::json;

use crate::caller;
use crate::error::Result;
use crate::json_command::JsonCommand;

const EXAMPLES: &str = "\
An agent that reports through hooks is registered by them.

Examples:
  agentnotify agent current
  agentnotify agent register --agent nightly --detached";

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
    /// Register this session, or an agent without one
    Register(RegisterArgs),
    /// Print the agent that this session belongs to
    Current,
    /// List agents
    List {
        /// At most this many, up to 500
        #[arg(long, value_name = "N")]
        limit: Option<i64>,
    },
    /// Print an agent, and all that it owns
    Show { id: String },
    /// Delete an agent, and all that it owns
    Remove { id: String },
    /// Try its offline targets again. From a person, this also ends a pause of its wake-ups
    Resume { id: String },
    /// Manage the ways in which it is woken
    #[command(subcommand)]
    Target(TargetCommand),
}

#[derive(clap::Subcommand)]
enum TargetCommand {
    /// Add one
    #[command(subcommand)]
    Add(NewTarget),
    /// List an agent's
    List { id: String },
    /// Remove one, or all of an agent's
    Remove { id: String, target: Option<String> },
    /// Try one again, or all of an agent's
    Resume { id: String, target: Option<String> },
}

#[derive(clap::Subcommand)]
enum NewTarget {
    /// It takes the place of the terminal, and of an earlier webhook (for people, not agents)
    Webhook {
        /// The agent
        id: String,
        /// Where wake-ups are posted
        #[arg(long)]
        url: String,
        /// activation_only, the default, or activation_with_items
        #[arg(long, visible_alias = "webhook-activation-mode", value_name = "MODE")]
        activation_mode: Option<String>,
    },
}

#[derive(clap::Args)]
struct RegisterArgs {
    /// The id to use, in place of a generated one
    #[arg(long, visible_alias = "agent-id", value_name = "ID")]
    agent: Option<AgentId>,
    /// Move the binding if the id or this session is bound elsewhere
    #[arg(long)]
    force_rebind: bool,
    /// Bind no session
    #[arg(long)]
    detached: bool,
    /// Bind no session, and wake it here (for people, not agents)
    #[arg(long, value_name = "URL")]
    webhook_url: Option<String>,
    /// activation_only, the default, or activation_with_items
    #[arg(long, value_name = "MODE", requires = "webhook_url")]
    webhook_activation_mode: Option<String>,
    /// After a wake-up, how long the next waits for an ack [default: 600000]
    #[arg(long, value_name = "N")]
    notify_lease_ms: Option<u64>,
    /// Wake it only once so many entries are unacked [default: 1]
    #[arg(long, value_name = "N")]
    min_unacked_items: Option<u64>,
}

pub fn run(Args { command, exchange }: Args) -> Result {
    let session = || Some(json!(caller::identity()));
    let one = |method, id: &str| Request::new(method, "/v1/agents").segment(id);
    let resume = |id, target: Option<String>| {
        one(Method::POST, id).segment("resume").query("targetId", target)
    };
    exchange.print_response(&match command {
        Command::Register(args) => Request::post("/v1/agents").json(&args.into_registration()),
        Command::Current => Request::get("/v1/agents/current").query("caller", session()),
        Command::List { limit } => {
            Request::get("/v1/agents").query("caller", session()).query("limit", limit)
        }
        Command::Show { id } => one(Method::GET, &id),
        Command::Remove { id } => one(Method::DELETE, &id),
        // Only the person's word ends a pause of its wake-ups.
        Command::Resume { ref id } => return exchange.print_preferring_operator(&resume(id, None)),
        Command::Target(TargetCommand::Add(NewTarget::Webhook { id, url, activation_mode })) => {
            one(Method::POST, &id)
                .segment("targets")
                .json(&json!({"url": url, "mode": activation_mode}))
        }
        Command::Target(TargetCommand::List { id }) => one(Method::GET, &id).segment("targets"),
        Command::Target(TargetCommand::Remove { id, target }) => {
            one(Method::DELETE, &id).segment("targets").query("targetId", target)
        }
        Command::Target(TargetCommand::Resume { ref id, target }) => resume(id, target),
    })
}

impl RegisterArgs {
    fn into_registration(self) -> Registration {
        Registration {
            caller: Some(caller::identity_to_register()),
            agent_id: self.agent,
            force_rebind: self.force_rebind,
            detached: self.detached,
            webhook_url: self.webhook_url,
            webhook_activation_mode: self.webhook_activation_mode,
            notify_lease_ms: self.notify_lease_ms,
            min_unacked_items: self.min_unacked_items,
        }
    }
}
