//! `agentnotify reply`: sends an agent its next prompt, and says what became of it.

use std::io::{self, IsTerminal, Read};
use std::time::{Duration, Instant};

use agentnotify_client::{Client, ClientError};
use agentnotify_model::agent::AgentState;
use agentnotify_model::reply::{MAX_TEXT_CHARS, Reply, ReplyId, ReplyRequest, ReplyState};
use agentnotify_model::text::{decode, mark_invisible, one_line};
use agentnotify_platform::random;
use jiff::tz::TimeZone;
use serde::Deserialize;

use crate::error::{CliError, Result};
use crate::flags::{CommonArgs, TextParser};
use crate::{operator, output};

const EXAMPLES: &str = "\
A reply to an agent that is working, or that waits at a prompt, is queued until its turn ends.
Exits with 1 if the reply is refused or fails.

Examples:
  agentnotify reply shop-2 \"Yes, and add a test\"
  git diff | agentnotify reply 3f9c
  agentnotify reply shop-2 --after-quota-reset
  agentnotify reply shop-2 --withdraw";

/// How long the command waits to see whether an agent at its prompt takes the reply.
const OUTCOME_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a request is repeated whose connection broke, which is enough for a broker's restart.
const RESEND_TIMEOUT: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// The text of `--after-quota-reset`, unless another is given.
const CONTINUE_TEXT: &str = "Continue";

/// The arguments of `agentnotify reply`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, arg_required_else_help = true)]
pub struct Args {
    /// An agent's name or id, or the id of one of its notifications (4 digits are enough)
    id: String,
    /// The message [default: standard input]
    #[arg(value_parser = TextParser, allow_hyphen_values = true)]
    text: Option<String>,
    // The words of a text that was not quoted. They are taken only to give a helpful error.
    #[arg(hide = true)]
    further_words: Vec<String>,
    /// Send it when the usage limit that stopped the agent resets; the text may be left out
    #[arg(long)]
    after_quota_reset: bool,
    /// Withdraw the agent's queued replies and dismiss its failed ones; ID may be one reply's
    #[arg(long, conflicts_with_all = ["text", "after_quota_reset"])]
    withdraw: bool,
    /// Print the text of the reply with this ID
    #[arg(long, conflicts_with_all = ["text", "after_quota_reset", "withdraw"])]
    show: bool,
    #[command(flatten)]
    common: CommonArgs,
}

/// Sends, withdraws or shows a reply as the operator (the user, with their own key).
pub fn run(args: Args) -> Result {
    if !args.further_words.is_empty() {
        return Err(CliError::from_reason("the text must be one argument, so nothing was sent")
            .with_hint("Put it in quotes: agentnotify reply shop-2 \"Yes, and add a test\""));
    }
    let client = operator::client(args.common.connection_args)?;
    let id = args.id.trim();
    if args.withdraw {
        let withdrawn = withdraw(&client, id)?;
        if args.common.json {
            return output::json(&withdrawn);
        }
        for reply in withdrawn {
            output::line(format_args!("Removed {}: {}", reply.reply_id, one_line(&reply.text)))?;
        }
        return Ok(());
    }
    if args.show {
        let reply = client.reply_by_id(&id.parse()?).map_err(CliError::from_id_request)?;
        if args.common.json {
            return output::json(&reply);
        }
        // A pipe gets the exact text, so that it can be sent again.
        let is_terminal = io::stdout().is_terminal();
        return output::line(if is_terminal { mark_invisible(&reply.text) } else { reply.text });
    }

    let text = match args.text {
        Some(text) if looks_like_flag(&text) => {
            return Err(CliError::from_reason(format!("no such flag as '{}'", one_line(&text)))
                .with_hint("To send that as the text, give it on standard input."));
        }
        Some(text) => text,
        None => read_text(args.after_quota_reset)?,
    };
    let reply = send(&client, id, text, args.after_quota_reset)?;
    let reply = wait_for_outcome(&client, reply);
    if args.common.json {
        output::json(&reply)?;
    }
    match reply.state {
        ReplyState::Failed => Err(CliError::new(one_line(&reply.cause.unwrap_or_default()))
            .with_hint(format!("Its text is kept: agentnotify reply --show {}", reply.reply_id))),
        _ if args.common.json => Ok(()),
        ReplyState::Delivered => output::line("Delivered."),
        ReplyState::Queued => output::line(describe_queued(&client, &reply)),
    }
}

/// Returns whether the text is probably a mistyped flag, which must not reach the agent. Other text
/// may start with a hyphen, as a list does.
fn looks_like_flag(text: &str) -> bool {
    let name = text.trim_start_matches('-');
    name != text
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && !text.contains(char::is_whitespace)
}

/// Queues the reply. If the broker may have got the request but did not respond, the request is
/// repeated, which the reply's id makes safe.
fn send(client: &Client, id: &str, text: String, after_quota_reset: bool) -> Result<Reply> {
    let reply_id = ReplyId::from_seed(&random::nonce());
    let request = ReplyRequest {
        text,
        reply_id: Some(reply_id.clone()),
        after_quota_reset,
        source: Some("cli".to_owned()),
    };
    let is_refusal = |error: &ClientError| error.status().is_some();
    let failure = match client.reply(id, &request) {
        Err(error) if !is_refusal(&error) && error.may_have_arrived() => error,
        outcome => return outcome.map_err(CliError::from_id_request),
    };
    let deadline = Instant::now() + RESEND_TIMEOUT;
    while Instant::now() < deadline {
        match client.with_timeout(RESEND_TIMEOUT).reply(id, &request) {
            Err(error) if !is_refusal(&error) => std::thread::sleep(POLL_INTERVAL),
            outcome => return outcome.map_err(CliError::from_id_request),
        }
    }
    Err(CliError::from(failure).with_hint(format!(
        "The reply may be queued all the same. Before you send it again, run: \
         agentnotify why {reply_id}"
    )))
}

/// Reads the text from standard input. A reply that waits for a quota's reset needs none.
fn read_text(is_for_quota_reset: bool) -> Result<String> {
    // A character takes up to four bytes. Twice that leaves room for white space to be trimmed.
    const MAX_BYTES: u64 = MAX_TEXT_CHARS as u64 * 8;
    if io::stdin().is_terminal() {
        if is_for_quota_reset {
            return Ok(CONTINUE_TEXT.to_owned());
        }
        let end_key = if cfg!(windows) { "Ctrl+Z and Enter" } else { "Ctrl+D" };
        output::hint(&format!("Type the reply, and then {end_key} on a line of its own."));
    }
    let mut bytes = Vec::new();
    let read = io::stdin().take(MAX_BYTES).read_to_end(&mut bytes);
    read.map_err(|cause| CliError::from_reason(format!("could not read standard input: {cause}")))?;
    if bytes.len() as u64 == MAX_BYTES {
        return Err(CliError::from_reason(format!(
            "a reply must be at most {MAX_TEXT_CHARS} characters; put a longer text in a file, \
             and name that"
        )));
    }
    let text = decode(&bytes)
        .map_err(|error| CliError::from_reason(format!("standard input: {error}")))?;
    Ok(if is_for_quota_reset && text.trim().is_empty() { CONTINUE_TEXT.to_owned() } else { text })
}

/// Follows a reply until it is delivered or has failed, or until it is clear that it must wait.
///
/// An error ends the wait, but not the command: the broker has the reply, and reports a failure.
fn wait_for_outcome(client: &Client, mut reply: Reply) -> Reply {
    let deadline = Instant::now() + OUTCOME_TIMEOUT;
    while reply.state == ReplyState::Queued
        && reply.cause.is_none()
        && reply.not_before.is_none()
        && Instant::now() < deadline
    {
        // This is asked first, since the reply itself makes the agent busy.
        let is_busy = is_agent_busy(client, &reply);
        let Ok(latest) = client.reply_by_id(&reply.reply_id) else { break };
        // That call shows the text's secrets, which the output must not.
        reply = Reply { text: reply.text, ..latest };
        if is_busy && reply.can_withdraw {
            break;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    reply
}

fn is_agent_busy(client: &Client, reply: &Reply) -> bool {
    let details = client.agent(reply.agent_id.as_str()).unwrap_or_default();
    let state = AgentState::deserialize(&details["agent"]["state"]);
    matches!(state, Ok(AgentState::Working | AgentState::Waiting))
}

fn describe_queued(client: &Client, reply: &Reply) -> String {
    let detail = match (reply.not_before, &reply.cause) {
        (Some(time), _) => {
            let time = time.format_local(agentnotify_platform::now(), &TimeZone::system());
            format!("It goes when the quota resets ({time}), unless you prompt the agent first.")
        }
        (None, Some(cause)) => format!("{} You are notified if it fails.", one_line(cause)),
        (None, None) if reply.can_withdraw && is_agent_busy(client, reply) => {
            "It goes when the agent's turn ends.".to_owned()
        }
        (None, None) if reply.can_withdraw => {
            "It goes after any earlier reply. You are notified if it fails.".to_owned()
        }
        (None, None) => "It is on its way. You are notified if it fails.".to_owned(),
    };
    format!("Queued as {}. {detail}", reply.reply_id)
}

/// Withdraws the reply with this id, or else all open replies of the agent that `id` means.
fn withdraw(client: &Client, id: &str) -> Result<Vec<Reply>> {
    if let Ok(reply_id) = id.parse::<ReplyId>()
        && client.reply_by_id(&reply_id).is_ok()
    {
        return Ok(vec![client.withdraw_reply(&reply_id)?]);
    }
    let mut withdrawn = Vec::new();
    for reply in client.open_replies(id).map_err(CliError::from_id_request)? {
        match client.withdraw_reply(&reply.reply_id) {
            Ok(reply) => withdrawn.push(reply),
            Err(error) => output::warning(format_args!("{} stays: {error}", reply.reply_id)),
        }
    }
    if withdrawn.is_empty() {
        return Err(CliError::from_reason("that agent has no reply that can be withdrawn"));
    }
    Ok(withdrawn)
}
