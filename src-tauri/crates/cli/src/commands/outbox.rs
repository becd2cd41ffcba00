use agentnotify_client::{Client, Request};
use agentnotify_model::channel::Channel;
use agentnotify_model::outbox::{Delivery, DeliveryState};
use agentnotify_model::text::{one_line, shorten};
use anstyle::Style;
use jiff::tz::TimeZone;

use crate::connection::ConnectionArgs;
use crate::error::{CliError, Result};
use crate::operator;
use crate::output::{self, BAD, DIM, GOOD, NOTABLE};

const EXAMPLES: &str = "\
Examples:
  agentnotify outbox list --state dead_letter
  agentnotify outbox retry 7c1e";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Print JSON, which has each attempt
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    address: ConnectionArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List deliveries, newest first
    List {
        /// pending, processing, retry, delivered, cancelled or dead_letter
        #[arg(long)]
        state: Option<DeliveryState>,
        /// Only this channel's
        #[arg(long)]
        channel: Option<String>,
        /// At most this many, up to 500 [default: 100]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Send a dead letter again, or a waiting delivery now
    Retry {
        /// Its id, or enough of the start
        id: String,
    },
}

pub fn run(args: Args) -> Result {
    let client = operator::client(args.address)?;
    let call = |request| client.call(&request).map_err(CliError::from_id_request);
    match args.command {
        Command::List { state, channel, limit } => {
            let request =
                Request::get("/v1/outbox").query("state", state).query("channel", channel);
            let reply = call(request.query("limit", limit))?;
            let deliveries: Vec<Delivery> = reply.json()?;
            if args.json {
                output::json(&deliveries)?;
            } else {
                print_table(&client, &deliveries)?;
            }
            output::hint_if_truncated(&reply);
            Ok(())
        }
        Command::Retry { id } => {
            let request = Request::post("/v1/outbox").segment(id.trim()).segment("retry");
            match call(request)?.json::<Delivery>()? {
                delivery if args.json => output::json(&delivery),
                delivery => {
                    output::line(format_args!("Queued again: {}", one_line(&delivery.title)))
                }
            }
        }
    }
}

fn print_table(client: &Client, deliveries: &[Delivery]) -> Result {
    if deliveries.is_empty() {
        return output::line("There are no deliveries.");
    }
    let channels: Vec<Channel> = client.fetch(&Request::get("/v1/channels"))?;
    let (now, zone) = (agentnotify_platform::now(), TimeZone::system());
    let row = |delivery: &Delivery| {
        let channel = channels.iter().find(|channel| channel.id == delivery.channel_id);
        let reason = delivery.trouble.as_ref().map_or("", |trouble| &trouble.reason);
        let due = delivery.due_at.format_local(now, &zone);
        let (style, note) = match delivery.state {
            DeliveryState::Delivered => (GOOD, String::new()),
            DeliveryState::DeadLetter => (BAD, reason.to_owned()),
            DeliveryState::Retry => (NOTABLE, format!("{reason}; again at {due}")),
            DeliveryState::Pending if delivery.due_at > now => (DIM, format!("not before {due}")),
            DeliveryState::Pending if delivery.only_when_away => {
                (DIM, "when you are away".to_owned())
            }
            _ => (DIM, String::new()),
        };
        vec![
            (DIM, delivery.id.to_string()[..8].to_owned()),
            (DIM, delivery.created_at.format_local(now, &zone)),
            (Style::new(), channel.map(|channel| channel.name.clone()).unwrap_or_default()),
            (style, delivery.state.to_string()),
            (Style::new(), shorten(&delivery.title, 40).into_owned()),
            (DIM, note),
        ]
    };
    output::table(deliveries.iter().map(row).collect())
}
