//! `agentnotify ask`: asks the user a question, and blocks until it is answered or times out.
//!
//! The MCP server's `ask` tool and `interactions request` share the functions here.

use std::time::Duration;

use agentnotify_client::{Client, NewQuestion};
use agentnotify_model::question::{QuestionContent, QuestionDraft, QuestionStatus};
use agentnotify_model::text::fits_in_chars;
use agentnotify_model::{Question, QuestionId, limits};
use agentnotify_platform::git;
use serde_json::{Value, json};

use crate::connection::{Connection, ConnectionArgs};
use crate::error::{CliError, ExitKind, Result};
use crate::flags::TextParser;
use crate::time_flags::parse_wait_within;
use crate::{caller, output};

/// How long a question waits for its answer, unless the caller says otherwise.
pub const DEFAULT_TIMEOUT_SECONDS: u64 = 600;
/// The longest wait that a caller may ask for.
pub const MAX_TIMEOUT_SECONDS: u64 = *QuestionDraft::TTL_SECONDS.end();
/// How long a stopped broker may take to come back.
pub const RECONNECT_TIMEOUT: Duration = Duration::from_secs(30);

const EXAMPLES: &str = "\
Prints the id of the chosen answer, or the text that was typed.
Exit code 4 means that nobody answered. Never treat that as consent.

Examples:
  agentnotify ask \"Drop the old table?\" --choice yes --choice no:\"Keep it\"
  agentnotify ask \"What should the release be called?\" --timeout 2m";

/// The arguments of `agentnotify ask`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The question, of up to 2000 characters
    #[arg(allow_hyphen_values = true, value_parser = TextParser)]
    prompt: String,
    /// An answer to offer; repeat for 2 to 12 choices. Without any, the answer is free text
    #[arg(long, value_name = "ID[:LABEL]")]
    choice: Vec<String>,
    /// How long to wait, such as 90s or 5m, up to 1h
    #[arg(long, value_name = "DUR", default_value_t = DEFAULT_TIMEOUT_SECONDS)]
    #[arg(value_parser = |text: &str| parse_wait_within(text, 1..=MAX_TIMEOUT_SECONDS))]
    timeout: u64,
    /// The name of the agent that asks [default: AGENTNOTIFY_AGENT, then cli]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The project that the question is about [default: the current project]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Replace the pending question that has this key, or share it if the text is the same
    #[arg(long)]
    key: Option<String>,
    /// Print the whole question as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection_args: ConnectionArgs,
}

/// Asks the question, waits, and prints the answer.
pub fn run(args: Args) -> Result {
    let choices: Vec<_> = args.choice.iter().map(|choice| choice_json(choice)).collect();
    let body = json!({
        "prompt": args.prompt,
        "choices": choices,
        "agent": caller::agent_name(args.agent),
        "project": args.project,
        "key": args.key,
    });
    let connection = Connection::open_as_sender(args.connection_args)?;
    // Signals are caught from before the question opens, so that none can leave it behind.
    #[cfg(unix)]
    let interruptions = signal_hook::iterator::Signals::new(signal_hook::consts::TERM_SIGNALS);
    let id = open_question(&connection, body, args.timeout)
        .map_err(|failure| add_choice_hint(failure, &args.choice))?
        .id;
    #[cfg(unix)]
    if let Ok(signals) = interruptions {
        withdraw_on_signal(signals, connection.client.clone(), id);
    }
    let question = wait_for_answer(&connection.client, id, args.timeout)?;
    if args.json {
        output::json(&question)?;
    }
    match answer_text(&question) {
        Some(_) if args.json => Ok(()),
        Some(answer) => output::raw(format!("{answer}\n").as_bytes()),
        None => {
            Err(CliError::new(format!("Nobody answered: the question is {}.", question.status))
                .with_exit(ExitKind::Unanswered))
        }
    }
}

/// Adds a hint to `failure` if a choice looks like a label without an id, a common mistake.
fn add_choice_hint(failure: CliError, choices: &[String]) -> CliError {
    let lacks_id = |choice: &String| choice.trim().contains(' ') && !choice.contains(':');
    if choices.iter().any(lacks_id) {
        return failure.with_hint("Put an id before the label: --choice keep:\"Keep it\"");
    }
    failure
}

/// Starts a thread that withdraws the question and exits when a termination signal arrives.
///
/// The broker withdraws a question itself when the waiting process dies, but a signal can arrive
/// before this process has begun to wait.
#[cfg(unix)]
fn withdraw_on_signal(mut signals: signal_hook::iterator::Signals, client: Client, id: QuestionId) {
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            // If the call fails, the question expires by itself.
            let _ = client.with_timeout(Duration::from_secs(1)).withdraw_unless_held(id);
            // This is the exit code that shells report for a process that a signal has ended.
            std::process::exit(128 + signal);
        }
    });
}

/// Converts `ID` or `ID:LABEL` into the JSON of a choice.
pub fn choice_json(choice: &str) -> Value {
    let (id, label) = choice.split_once(':').unwrap_or((choice, choice));
    json!({"id": id, "label": label})
}

/// Completes and validates a question's `body`, and opens the question for `seconds`.
///
/// The question stays open only while a process waits for it; see [`wait_for_answer`].
pub fn open_question(connection: &Connection, mut body: Value, seconds: u64) -> Result<Question> {
    let has_choices = body["choices"].as_array().is_some_and(|choices| !choices.is_empty());
    body["kind"] = json!(if has_choices { "single_choice" } else { "text" });
    body["ttl_seconds"] = json!(seconds);
    body["text_max_length"] = json!(QuestionContent::MAX_PROMPT_CHARS);
    // The holder is the process that waits for the answer. Without one, the broker withdraws the
    // question.
    body["needs_holder"] = json!(true);
    if body["project"].is_null() {
        let project =
            caller::current_folder().and_then(|folder| git::project_info(&folder).project);
        body["project"] = json!(project.filter(|project| fits_in_chars(project, limits::PROJECT)));
    }
    // This only validates. The JSON itself is sent.
    QuestionDraft::from_json(&body)?;
    let request = prepare_question(connection, body)?;
    let question = connection.client.open_question(&request, RECONNECT_TIMEOUT)?;
    connection.remember_asked(question.notification_id.to_string(), request);
    Ok(question)
}

/// Adds the caller's identity and terminal to a question's draft, and delivers the offline queue,
/// so that the question does not overtake what was queued before it.
pub fn prepare_question(connection: &Connection, draft: Value) -> Result<NewQuestion> {
    let (identity, location) = caller::identity_and_location();
    connection.flush_queue()?;
    Ok(NewQuestion { draft, caller: identity, location })
}

/// Waits for the answer, and withdraws the question if its time runs out first.
pub fn wait_for_answer(client: &Client, id: QuestionId, seconds: u64) -> Result<Question> {
    let question = client.hold_question(id, Duration::from_secs(seconds), RECONNECT_TIMEOUT)?;
    Ok(if question.is_pending() { client.withdraw_unless_held(id)? } else { question })
}

/// Returns the chosen id or the typed text, or `None` if the question was not answered.
pub fn answer_text(question: &Question) -> Option<&str> {
    if question.status != QuestionStatus::Answered {
        return None;
    }
    let response = question.response.as_ref()?;
    response.choice_id.as_deref().or(response.text.as_deref())
}
