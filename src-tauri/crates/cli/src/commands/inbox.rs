//! `agentnotify inbox`: the user's list of notifications, which these commands call records.
//!
//! "Inbox" has two more meanings here. The subcommands in [`own`] work on an agent's own inbox of
//! messages and events. `serve` and `ssh-config` concern the inbox socket, on which the broker
//! takes notifications from other machines.

pub mod own;
mod queued;
pub mod records;
mod serve;
pub mod ssh_config;
pub mod table;

use std::io::IsTerminal;

use agentnotify_model::record::{RecordStatus, RecordView};
use agentnotify_model::text::pluralize;
use agentnotify_platform::host_name;
use records::RecordStore;

use crate::connection::{Connection, ConnectionArgs};
use crate::error::{CliError, Result};
use crate::output;
use crate::own_agents::{OwnAgents, find_card};
use crate::remote_broker::no_broker_advice;

const EXAMPLES: &str = "\
Examples:
  agentnotify inbox list
  agentnotify inbox show 3f9c
  agentnotify inbox done 3f9c 77ab
  agentnotify inbox done --all
  agentnotify inbox clear --done
  agentnotify inbox ssh-config install --host devbox

For an agent:
  agentnotify inbox read
  agentnotify inbox ack --through ent_7kq2m9xw4hpa";

/// The arguments of `agentnotify inbox`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    connection_args: ConnectionArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List pending notifications, oldest first
    List {
        #[command(flatten)]
        filter: StatusFilterArgs,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print every field of a notification, and the choices of its question
    Show {
        /// The notification's id; a unique prefix is enough
        id: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Mark notifications as done
    Done {
        /// The notifications' ids; unique prefixes are enough
        #[arg(required_unless_present = "all", value_name = "ID")]
        ids: Vec<String>,
        /// Every pending notification, except open questions and agents' prompts
        #[arg(long, conflicts_with = "ids")]
        all: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Delete notifications (for people, not agents)
    Rm(IdsArgs),
    /// Delete all notifications (for people, not agents)
    Clear {
        /// Delete only the notifications that are done
        #[arg(long)]
        done: bool,
        /// Do not ask for confirmation
        #[arg(long, short)]
        yes: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show the live list in this terminal, and answer from it (for people, not agents)
    Tui(crate::tui::Args),
    /// Deliver the notifications that were queued while AgentNotify was not reachable
    Replay,
    /// Run the broker in the foreground, without a desktop (for people, not agents)
    Serve(serve::Args),
    /// Set up ssh so that machines you log in to can notify you (for people, not agents)
    SshConfig(ssh_config::Args),
    #[command(flatten)]
    Own(own::Command),
}

#[derive(clap::Args)]
#[group(multiple = false)]
struct StatusFilterArgs {
    /// List only pending notifications (the default)
    #[arg(long)]
    pending: bool,
    /// List only notifications that are done
    #[arg(long)]
    done: bool,
    /// List both pending and done notifications
    #[arg(long)]
    all: bool,
}

#[derive(clap::Args)]
struct IdsArgs {
    /// The notifications' ids; unique prefixes are enough
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Runs one of the `inbox` subcommands.
pub fn run(Args { command, connection_args }: Args) -> Result {
    match command {
        Command::List { filter, json } => {
            let status = if filter.all {
                None
            } else if filter.done {
                Some(RecordStatus::Done)
            } else {
                Some(RecordStatus::Pending)
            };
            list(connection_args, status, json)
        }
        Command::Show { id, json } => {
            if let Some(own_agents) = OwnAgents::open(&connection_args)? {
                return show_own(&own_agents, id.trim(), json);
            }
            let records = records::open(connection_args)?;
            let record = records.get(id.trim())?;
            if json {
                return output::json(&record);
            }
            table::print_record(&record, records.pending_questions(Some(&record))?.first())
        }
        Command::Done { ids, all, json } => {
            if let Some(own_agents) = OwnAgents::open(&connection_args)? {
                refuse_unless_queued(&own_agents, &ids)?;
            }
            let records = records::open(connection_args)?;
            let mut named = if all {
                pending_except_waits(&*records)?
            } else {
                records::find_by_ids(&*records, &ids)?
            };
            named.retain(|record| record.status == RecordStatus::Pending);
            records.mark_done(&named)?;
            print_count(named.len() as u64, "marked done", json)
        }
        Command::Rm(IdsArgs { ids, json }) => {
            let records = records::open_as_operator(connection_args)?;
            let named = records::find_by_ids(&*records, &ids)?;
            records.remove(&named)?;
            print_count(named.len() as u64, "removed", json)
        }
        Command::Clear { done, yes, json } => {
            let records = records::open_as_operator(connection_args)?;
            if !done && !yes && std::io::stdin().is_terminal() {
                confirm_clearing(&*records)?;
            }
            print_count(records.clear(done)?, "removed", json)
        }
        Command::Tui(args) => crate::tui::run(args, connection_args),
        Command::Replay => Connection::open_as_sender(connection_args)?.send_backlog(),
        Command::Own(command) => own::run(command, connection_args),
        Command::Serve(args) => serve::run(args, connection_args),
        Command::SshConfig(args) => ssh_config::run(args),
    }
}

fn list(connection_args: ConnectionArgs, status: Option<RecordStatus>, json: bool) -> Result {
    if let Some(own_agents) = OwnAgents::open(&connection_args)? {
        return list_own(&own_agents, status, json);
    }
    let records = records::open(connection_args.clone())?;
    let found = records.list(status)?;
    if json {
        output::json(&found)?;
    } else if found.is_empty() && records.is_queue() {
        output::line("(not connected, so whether anyone is waiting is not known)")?;
    } else {
        table::print_list(&found, &records.pending_questions(None)?, status)?;
    }
    if records.is_queue() {
        output::hint(no_broker_advice());
    } else {
        Connection::open_quietly(connection_args)?.warn_if_agents_missing();
    }
    Ok(())
}

/// Runs `inbox list` on a linked machine, for that machine's own agents.
fn list_own(own_agents: &OwnAgents, status: Option<RecordStatus>, json: bool) -> Result {
    let host = host_name();
    let mut found: Vec<_> = (own_agents.notifications()?.iter())
        .map(|notification| RecordView::from_notification(notification, &host))
        .collect();
    found.retain(|record| status.is_none_or(|status| record.status == status));
    if json {
        output::json(&found)?;
    } else {
        table::print_list(&found, &[], status)?;
    }
    output::hint(&format!("Only this machine is listed. {}", own_agents.remote().advice()));
    Ok(())
}

/// Runs `inbox show` on a linked machine.
fn show_own(own_agents: &OwnAgents, id: &str, json: bool) -> Result {
    let cards = own_agents.notifications()?;
    let record = RecordView::from_notification(find_card(&cards, id)?, &host_name());
    if json { output::json(&record) } else { table::print_record(&record, None) }
}

/// Fails if an id on a linked machine names a notification that the desktop has, and so is not in
/// the offline queue.
fn refuse_unless_queued(own_agents: &OwnAgents, ids: &[String]) -> Result {
    let cards = own_agents.notifications()?;
    for id in ids {
        // Only a queued notification has a provenance.
        if find_card(&cards, id.trim()).is_ok_and(|card| card.provenance.is_none()) {
            return Err(CliError::from_reason(format!(
                "{id} can be marked done only on your desktop"
            ))
            .with_hint(
                "`agentnotify resolve ID` closes what `send` or `ask` has sent from here.",
            ));
        }
    }
    Ok(())
}

/// Returns the pending records for which nobody waits. Marking the others done would withdraw their
/// question, or hide an agent that is still blocked.
fn pending_except_waits(records: &dyn RecordStore) -> Result<Vec<RecordView>> {
    let mut kept = Vec::new();
    let mut wait_count = 0;
    for record in records.list(Some(RecordStatus::Pending))? {
        if !record.is_agents_wait() && records.pending_questions(Some(&record))?.is_empty() {
            kept.push(record);
        } else {
            wait_count += 1;
        }
    }
    if wait_count > 0 {
        let waits = pluralize(wait_count, "wait");
        output::hint(&format!("Left open: {waits}. `agentnotify inbox list` shows them."));
    }
    Ok(kept)
}

fn confirm_clearing(records: &dyn RecordStore) -> Result {
    let pending = records.list(Some(RecordStatus::Pending))?.len();
    let question = format!("Delete the whole history, and the {pending} pending with it?");
    if !output::confirm(question) {
        return Err(CliError::new("Nothing was removed."));
    }
    Ok(())
}

fn print_count(count: u64, action: &str, json: bool) -> Result {
    if json {
        output::json(&agentnotify_model::record::ChangedCount { count })
    } else {
        output::line(format_args!("{} {action}", pluralize(count, "record")))
    }
}
