//! The registry of agents. These commands print JSON, their failures too.

use agentnotify_model::agent::{AgentId, Registration};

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
    json_command: JsonCommand,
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
        #[arg(long, alias = "webhook-activation-mode", value_name = "MODE")]
        activation_mode: Option<String>,
    },
}

#[derive(clap::Args)]
struct RegisterArgs {
    /// The id to use, in place of a generated one
    #[arg(long, alias = "agent-id", value_name = "ID")]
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

pub fn run(Args { command, json_command }: Args) -> Result {
    match command {
        Command::Register(args) => {
            let registration = args.into_registration();
            json_command.print_response(|client| client.register_agent(&registration))
        }
        Command::Current => {
            let caller = caller::identity();
            json_command.print_response(|client| client.current_agent(&caller))
        }
        Command::List { limit } => {
            let caller = caller::identity();
            json_command.print_response(|client| client.list_agents(&caller, limit))
        }
        Command::Show { id } => json_command.print_response(|client| client.agent(&id)),
        Command::Remove { id } => json_command.print_response(|client| client.remove_agent(&id)),
        // Only the operator can end a pause of the agent's wake-ups.
        Command::Resume { id } => {
            json_command.print_preferring_operator(|client| client.resume_agent(&id, None))
        }
        Command::Target(command) => json_command.print_response(|client| match &command {
            TargetCommand::Add(NewTarget::Webhook { id, url, activation_mode }) => {
                client.add_webhook_target(id, url, activation_mode.as_deref())
            }
            TargetCommand::List { id } => client.list_targets(id),
            TargetCommand::Remove { id, target } => client.remove_targets(id, target.as_deref()),
            TargetCommand::Resume { id, target } => client.resume_agent(id, target.as_deref()),
        }),
    }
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
