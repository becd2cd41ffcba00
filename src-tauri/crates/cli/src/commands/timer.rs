//! Agents' timers, and the person's reminders.

use agentnotify_model::Timestamp;
use agentnotify_model::timer::TimerDraft;

use crate::error::Result;
use crate::flags::{AddresseeArgs, IdempotencyKeyArgs, LimitArgs};
use crate::json_command::JsonCommand;

const EXAMPLES: &str = "\
An agent's timer arrives in its inbox. One that is set in a plain shell is a reminder for you.

Examples:
  agentnotify timer add --every 30m --message \"Look at the deploy\"
  agentnotify timer add --cron \"0 9 * * 1-5\" --timezone Europe/Berlin --message \"Triage new issues\"";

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
    /// Set one
    Add {
        #[command(flatten)]
        schedule: ScheduleArgs,
        /// What arrives
        #[arg(long, value_name = "TEXT")]
        message: String,
        /// For --cron [default: the broker's]
        #[arg(long, value_name = "TZ")]
        timezone: Option<String>,
        /// Whom it is from [default: timer]
        #[arg(long)]
        sender: Option<String>,
        #[command(flatten)]
        key: IdempotencyKeyArgs,
        #[command(flatten)]
        addressee: AddresseeArgs,
        /// A reminder for you, as a notification [default in a plain shell]
        #[arg(long, conflicts_with = "agent")]
        me: bool,
    },
    /// List all, or one agent's
    List {
        #[command(flatten)]
        addressee: AddresseeArgs,
        #[command(flatten)]
        limit: LimitArgs,
    },
    /// Pause one
    Pause { id: String },
    /// Resume one
    Resume { id: String },
    /// Remove one
    Remove { id: String },
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct ScheduleArgs {
    /// Once
    #[arg(long, value_name = "RFC3339")]
    at: Option<Timestamp>,
    /// From 60s up, in ms, s, m, h and d
    #[arg(long, value_name = "DUR")]
    every: Option<String>,
    /// Five fields
    #[arg(long, value_name = "EXPR")]
    cron: Option<String>,
}

pub fn run(Args { command, json_command }: Args) -> Result {
    match command {
        Command::Add {
            schedule: ScheduleArgs { at, every, cron },
            message,
            timezone,
            sender,
            key,
            addressee,
            me,
        } => {
            let draft = TimerDraft {
                addressee: addressee.into_addressee(),
                me,
                at,
                every,
                cron,
                timezone,
                message,
                sender,
            };
            json_command.print_idempotent(key, |client, key| client.add_timer(&draft, key))
        }
        Command::List { addressee, limit } => json_command
            .print_response(|client| client.list_timers(addressee.agent.as_ref(), limit.limit)),
        Command::Pause { id } => json_command.print_response(|client| client.pause_timer(&id)),
        Command::Resume { id } => json_command.print_response(|client| client.resume_timer(&id)),
        Command::Remove { id } => json_command.print_response(|client| client.remove_timer(&id)),
    }
}
