//! `agentnotify interactions`: one subcommand for each API call about questions, for scripts.
//! "Interaction" is the API's word for a question.

use std::time::Duration;

use agentnotify_client::{Client, QuestionQuery};
use agentnotify_model::question::{Answer, AnswerContent, QuestionStatus};
use agentnotify_model::text::{one_line, one_line_with_breaks, shorten};
use agentnotify_model::{Question, ValidationError};
use http::StatusCode;
use serde::Serialize;
use serde_json::{Value, json};

use super::ask;
use crate::connection::{Connection, ConnectionArgs};
use crate::error::{CliError, Result};
use crate::flags::{TextParser, parse_bool};
use crate::time_flags::parse_wait;
use crate::{caller, output};

/// How much of a question's prompt a row of the list shows.
const MAX_LISTED_PROMPT_CHARS: usize = 80;
/// The longest that `interactions wait` waits.
const MAX_WAIT_SECONDS: u64 = 300;
/// How much longer than the broker the client waits, so that the broker's reply arrives first.
const REPLY_MARGIN: Duration = Duration::from_secs(30);

const EXAMPLES: &str = "\
`agentnotify ask` opens a question and waits for it in one step.

Examples:
  agentnotify interactions request \"Deploy?\" --choice allow:Allow --choice deny:Deny
  agentnotify interactions list --pending";

/// The arguments of `agentnotify interactions`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Print JSON; only `list` prints text without this
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    connection_args: ConnectionArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Open a question
    Request(Box<RequestArgs>),
    /// List questions, newest first
    List(ListArgs),
    /// Print one question
    Get {
        /// The question's id
        id: String,
    },
    /// Wait until a question is answered or closed, or the timeout passes, and print it
    Wait {
        /// The question's id
        id: String,
        /// How long to wait, from 1s to 5m
        #[arg(long, alias = "ttl", value_name = "DUR", default_value_t = 60)]
        #[arg(value_parser = parse_wait)]
        timeout: u64,
    },
    /// Answer a question, unless an agent's hook asked it
    Respond(RespondArgs),
    /// Withdraw a question
    Cancel {
        /// The question's id
        id: String,
    },
}

#[derive(clap::Args, Serialize)]
struct RequestArgs {
    /// The question's text
    #[arg(id = "PROMPT", allow_hyphen_values = true, value_parser = TextParser)]
    #[arg(conflicts_with = "prompt")]
    #[serde(skip)]
    positional_prompt: Option<String>,
    /// The question's text, as a flag
    #[arg(long, value_name = "TEXT")]
    prompt: Option<String>,
    /// The kind of question: permission (the default), single_choice or text
    #[arg(long)]
    kind: Option<String>,
    /// An answer to offer; repeat for 2 to 12 choices, unless the kind is text
    #[arg(long, value_name = "ID:LABEL")]
    #[serde(skip)]
    choice: Vec<String>,
    /// A longer explanation of the choice that has this id
    #[arg(long, value_name = "ID:DETAIL")]
    #[serde(skip)]
    choice_detail: Vec<String>,
    /// The most characters that a text answer may have, up to 2000 [default: 500]
    #[arg(long = "text-max", value_name = "N")]
    text_max_length: Option<i64>,
    /// How long until it expires, from 30s to 1h [default: 10m]
    #[arg(long = "ttl", value_name = "DUR", value_parser = parse_wait)]
    ttl_seconds: Option<u64>,
    /// Replace the pending question that has this key, or share it if the text is the same
    #[arg(long)]
    key: Option<String>,
    /// The name of the agent that asks [default: AGENTNOTIFY_AGENT, then cli]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// An id that tells this session from the agent's other sessions
    #[arg(long, value_name = "ID")]
    agent_instance: Option<String>,
    /// The project that the question is about
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// The agent's own id of the session
    #[arg(long = "session", value_name = "ID")]
    session_id: Option<String>,
    /// The agent's own id of the turn
    #[arg(long = "turn", value_name = "ID")]
    turn_id: Option<String>,
    /// The agent's own id of the request
    #[arg(long = "native-request", value_name = "ID")]
    native_request_id: Option<String>,
}

#[derive(clap::Args)]
struct ListArgs {
    /// List only questions that wait for an answer
    #[arg(long, value_name = "true|false", value_parser = parse_bool)]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    pending: Option<bool>,
    /// List only questions with this status: pending, answered, expired, cancelled or superseded
    #[arg(long)]
    status: Option<QuestionStatus>,
    /// List only this agent's questions
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// List only this project's questions
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// List only this session's questions
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// List at most this many, up to 500
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: i64,
}

#[derive(clap::Args)]
struct RespondArgs {
    /// The question's id
    id: String,
    /// An id that you choose for this answer, so that sending it twice is harmless
    #[arg(long, value_name = "ID")]
    response_id: String,
    /// The question's request_digest, as `interactions get` prints it
    #[arg(long = "digest", value_name = "HEX")]
    request_digest: String,
    /// The question's nonce, as `interactions get` prints it
    #[arg(long)]
    nonce: String,
    /// The id of the chosen answer
    #[arg(long = "choice", value_name = "ID")]
    choice_id: Option<String>,
    /// The text of a free-text answer
    #[arg(long)]
    text: Option<String>,
    /// Where the answer was given
    #[arg(long, value_name = "NAME", default_value = "cli")]
    source: String,
    /// The device on which the answer was given
    #[arg(long = "device", value_name = "ID")]
    device_id: Option<String>,
}

/// Runs one of the `interactions` subcommands.
pub fn run(args: Args) -> Result {
    // Another machine's broker lets this one open, read and withdraw its own questions, but not
    // list or answer any. Those two subcommands therefore always use the local broker.
    let connection = match args.command {
        Command::List(_) | Command::Respond(_) => Connection::open(args.connection_args)?,
        _ => Connection::open_as_sender(args.connection_args)?,
    };
    let client = &connection.client;
    let reply = match args.command {
        Command::List(filters) => return list(client, filters, args.json),
        Command::Request(args) => {
            let body = ask::prepare_question(&connection, args.into_body()?)?;
            let question = client.open_question_json(&body, ask::RECONNECT_TIMEOUT)?;
            if let Some(card) = question["notification_id"].as_str() {
                connection.remember_asked(card.to_owned(), body);
            }
            Ok(question)
        }
        Command::Get { id } => client.question(&id),
        Command::Cancel { id } => client.withdraw_json(&id),
        Command::Respond(args) => client.answer_json(&args.id, &args.to_answer()),
        Command::Wait { id, timeout } => {
            let seconds = timeout.clamp(1, MAX_WAIT_SECONDS);
            client
                .with_timeout(Duration::from_secs(seconds) + REPLY_MARGIN)
                .wait_for_question(&id, seconds)
        }
    };
    match reply {
        Ok(question) => output::json(&question),
        Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => {
            Err(CliError::from_id_request(error).with_hint(
                "Give the question's whole id, as `agentnotify interactions list` prints it.",
            ))
        }
        Err(error) => Err(error.into()),
    }
}

impl RespondArgs {
    fn to_answer(&self) -> Answer {
        Answer {
            response_id: self.response_id.clone(),
            request_digest: self.request_digest.clone(),
            nonce: self.nonce.clone(),
            content: AnswerContent {
                choice_id: self.choice_id.clone(),
                text: self.text.clone(),
                reason: None,
            },
            source: self.source.clone(),
            device_id: self.device_id.clone(),
        }
    }
}

impl RequestArgs {
    /// Returns the request's JSON. Most fields are the flags, serialized under their own names.
    fn into_body(self) -> Result<Value> {
        let mut choices: Vec<_> =
            self.choice.iter().map(|choice| ask::choice_json(choice)).collect();
        let invalid_detail =
            || ValidationError::new("--choice-detail must be ID:DETAIL, with the id of a --choice");
        for detail in &self.choice_detail {
            let (id, text) = detail.split_once(':').ok_or_else(invalid_detail)?;
            let choice =
                choices.iter_mut().find(|choice| choice["id"] == id).ok_or_else(invalid_detail)?;
            choice["detail"] = json!(text);
        }
        let mut body = json!(Self {
            prompt: self.prompt.or(self.positional_prompt.clone()),
            agent: Some(caller::agent_name(self.agent)),
            ..self
        });
        body["choices"] = json!(choices);
        Ok(body)
    }
}

fn list(client: &Client, args: ListArgs, json: bool) -> Result {
    let page = client.list_questions(&QuestionQuery {
        id_prefix: None,
        pending: args.pending,
        status: args.status,
        agent: args.agent,
        project: args.project,
        session: args.session,
        limit: Some(args.limit),
    })?;
    let questions = page.items;
    if json {
        output::json(&questions)?;
    } else if questions.is_empty() {
        output::line("(no interactions)")?;
    } else {
        for question in &questions {
            output::line(format_row(question))?;
        }
        questions.iter().for_each(hint_at_cautions);
        if let Some(question) = questions.iter().find(|question| has_unlisted_text(question)) {
            output::hint(&format!(
                "Not every request is shown whole. Read it before you answer: \
                 agentnotify inbox show {}",
                output::short_id(question.notification_id)
            ));
        }
    }
    output::hint_if_truncated(page.has_more);
    Ok(())
}

/// Prints the cautions of a pending question, if it has any. Scripts read the rows, so this is a
/// hint that begins as the question's row does.
fn hint_at_cautions(question: &Question) {
    let cautions: Vec<_> = question.content.cautions.iter().map(|found| found.to_line()).collect();
    if question.is_pending() && !cautions.is_empty() {
        output::hint(&format!(
            "{}  {}. Read it before you answer: agentnotify inbox show {}",
            output::short_id(question.id),
            cautions.join(" · "),
            output::short_id(question.notification_id)
        ));
    }
}

/// Returns whether a pending question has more to read, such as a diff, than its row shows.
fn has_unlisted_text(Question { content, status, .. }: &Question) -> bool {
    let has_detail = content.detail.as_ref().is_some_and(|detail| detail.text != content.prompt);
    let is_cut = one_line_with_breaks(&content.prompt).chars().count() > MAX_LISTED_PROMPT_CHARS;
    *status == QuestionStatus::Pending && (has_detail || is_cut)
}

fn format_row(Question { id, content, status, agent, .. }: &Question) -> String {
    // `Debug` prints the variants' names, which are the capitalised words that scripts expect.
    format!(
        "{id}  [{:?}/{status:?}] {}  ({})",
        content.kind,
        shorten(&one_line_with_breaks(&content.prompt), MAX_LISTED_PROMPT_CHARS),
        one_line(agent)
    )
}
