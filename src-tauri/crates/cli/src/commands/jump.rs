//! `agentnotify jump`: brings the terminal of a waiting agent to the front.

use agentnotify_client::{Client, ClientError, Endpoint};
use agentnotify_model::api::JumpRequest;
use agentnotify_model::location::JumpReach;
use agentnotify_model::text::one_line;

use crate::connection::{Connection, ConnectionArgs};
use crate::error::{CliError, ExitKind, Result};
use crate::flags::CommonArgs;
use crate::own_agents::OwnAgents;
use crate::{operator, output};

const EXAMPLES: &str = "\
Prints whether it reached the pane or only the window. Exits with 1 if it reached neither.
Jumping to a finished turn marks it done.

Examples:
  agentnotify jump
  agentnotify jump --next
  agentnotify jump shop-2
  agentnotify jump 3f9c
  tmux bind-key j run-shell -b 'agentnotify jump --next --quiet'";

/// The arguments of `agentnotify jump`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An agent's name or id, or a notification's id or its start [default: the longest wait]
    id: Option<String>,
    /// Go to this agent instead, such as agt_copper-fox
    #[arg(long, value_name = "ID", conflicts_with = "id")]
    agent: Option<agentnotify_model::agent::AgentId>,
    /// Go round the waits: to the next one each time
    #[arg(long, conflicts_with_all = ["id", "agent"])]
    next: bool,
    /// Print nothing unless it fails
    #[arg(long, conflicts_with = "json")]
    quiet: bool,
    #[command(flatten)]
    common: CommonArgs,
}

/// Jumps, through the broker unless this is a linked machine, and prints the outcome.
pub fn run(args: Args) -> Result {
    let id = args.id.map(|id| id.trim().to_owned());
    let request = JumpRequest { id, agent_id: args.agent, next: args.next };
    let jump = match OwnAgents::open(&args.common.connection_args)? {
        Some(own_agents) => own_agents.jump(&request)?,
        None => {
            let client = choose_client(args.common.connection_args)?;
            client.jump(&request).map_err(|error| explain_failure(error, &request))?
        }
    };
    if args.common.json {
        output::json(&jump)?;
    }
    if jump.reached == JumpReach::Nothing {
        return Err(CliError::new(one_line(&jump.detail)));
    }
    if args.common.json || args.quiet {
        return Ok(());
    }
    output::line(one_line(&jump.detail))
}

/// Converts the broker's refusal. An unknown id may have been meant as an agent's name.
fn explain_failure(error: ClientError, request: &JumpRequest) -> CliError {
    let error = CliError::from_id_request(error);
    match &request.id {
        Some(id) if error.exit == ExitKind::NotFound => {
            error.with_reason(&format!("no notification or agent has the id or name {id:?}"))
        }
        _ => error,
    }
}

/// Returns the operator's client if the user runs this command, since only their jump marks a
/// finished turn done. Otherwise, or if a port is named, it returns an agent's.
fn choose_client(connection_args: ConnectionArgs) -> Result<Client> {
    let as_agent = Connection::open(connection_args.clone())?.client;
    if !matches!(as_agent.endpoint, Endpoint::Private(_)) {
        return Ok(as_agent);
    }
    Ok(operator::client(connection_args).unwrap_or(as_agent))
}
