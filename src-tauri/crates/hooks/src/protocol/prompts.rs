//! Converts agents' prompts into waits and questions, as far as the agents have that in common.
//!
//! A [`Wait`] reports that an agent is blocked on the user. It carries a question only if the user
//! can answer on a card; otherwise the user must answer in the agent's terminal. A card is a
//! notification as the list shows it.

use agentnotify_model::hook::{Event, MAX_HOLD_SECONDS, Wait};
use agentnotify_model::masking::excerpt;
use agentnotify_model::question::{
    ALLOW, ALWAYS, Choice, DENY, Detail, DetailFormat, ProposedAction, QuestionContent,
    QuestionKind,
};
use agentnotify_model::text::{base_name, sha256_hex, shorten};
use agentnotify_model::{NotificationType, Question, limits};
use serde_json::Value;

/// The longest name of a tool that is shown.
const MAX_TOOL_NAME_CHARS: usize = 100;
/// How much of a command is kept for recognising its process.
const MAX_COMMAND_PREFIX_CHARS: usize = 2000;
/// How much of a command is sent for finding its cautions. It is more than the broker parses, so a
/// command that has been cut counts as unchecked.
const MAX_ACTION_CHARS: usize = 32_000;

/// What happens to the agent's own prompt while a hook waits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AgentPrompt {
    /// The agent shows its prompt at the same time as our card.
    Shown,
    /// The agent shows its prompt only after the hook has ended.
    Withheld,
}

/// The action that the user is asked to approve, as a card shows it.
pub struct ApprovalSubject {
    /// The words that follow the agent's name in the title, such as "wants to run a command".
    pub headline: String,
    /// The short form of the action, such as a file's path.
    pub prompt: String,
    /// The whole action, such as the full diff.
    pub detail: Detail,
    /// The command or the files, for the broker to find the request's cautions in.
    pub action: Option<ProposedAction>,
    /// The agent's own reason for asking.
    pub justification: Option<String>,
}

impl ApprovalSubject {
    /// Builds a subject. Only spaces, tabs and line breaks are trimmed from the detail, because any
    /// other blank character can change what a command does.
    pub fn new(
        headline: impl Into<String>,
        prompt: &str,
        format: DetailFormat,
        detail: &str,
    ) -> Self {
        Self {
            headline: headline.into(),
            prompt: prompt.to_owned(),
            detail: Detail { format, text: detail.trim_matches([' ', '\t', '\n']).to_owned() },
            action: None,
            justification: None,
        }
    }

    /// Describes running a shell command.
    pub fn for_command(command: &str) -> Self {
        Self::new("wants to run a command", command, DetailFormat::Code, command)
            .running(command, None)
    }

    /// Notes that the action runs this command, in `folder` or else in the agent's own.
    pub fn running(self, command: &str, folder: Option<&str>) -> Self {
        let (command, folder) = (cut_command(command), folder.map(str::to_owned));
        Self { action: Some(ProposedAction::Run { command, folder }), ..self }
    }

    /// Notes that the action writes to these files.
    pub fn writing<'a>(self, paths: impl IntoIterator<Item = &'a str>) -> Self {
        let paths = paths.into_iter().map(str::to_owned).collect();
        Self { action: Some(ProposedAction::Write { paths }), ..self }
    }

    /// Adds the agent's reason for asking, if this field of its request holds one.
    pub fn justified_by(self, field: &Value) -> Self {
        let reason = field.as_str().unwrap_or_default();
        Self { justification: excerpt(reason, QuestionContent::MAX_JUSTIFICATION_CHARS), ..self }
    }

    /// Describes a change to one file. `verb` goes into the headline, as in "wants to edit".
    pub fn for_change(verb: &str, path: &str, diff: &str) -> Self {
        // A bare `@@` only separates one edit from the next, so the first edit needs none.
        let diff = diff.strip_prefix("@@\n").unwrap_or(diff);
        Self::new(
            format!("wants to {verb} {}", base_name(path).unwrap_or("a file")),
            path,
            DetailFormat::Diff,
            &format!("{path}\n{diff}"),
        )
        .writing([path])
    }

    /// Describes a call of any other tool by its input: the only string in it, or else all of it.
    pub fn for_tool(name: &str, input: &Value) -> Self {
        let headline = format!("wants to use {}", shorten(name, MAX_TOOL_NAME_CHARS));
        let mut values = input.as_object().into_iter().flat_map(|fields| fields.values());
        let text = match (values.next(), values.next()) {
            (Some(Value::String(only)), None) => only.clone(),
            _ => format!("{input:#}"),
        };
        Self::new(headline, &text, DetailFormat::Code, &text)
    }

    /// Returns the wait that offers Allow and Deny, and the choice Always if one is given.
    pub fn into_permission_wait(self, always: Option<Choice>, own_prompt: AgentPrompt) -> Wait {
        let choices = permission_choices(always);
        self.into_wait(choices, own_prompt)
    }

    /// Returns the wait that offers these choices. It offers none if the subject is too long to be
    /// shown whole.
    pub fn into_wait(self, choices: Vec<Choice>, own_prompt: AgentPrompt) -> Wait {
        let content = QuestionContent::new(QuestionKind::Permission, &self.prompt, choices);
        let content = QuestionContent {
            detail: Some(self.detail),
            justification: self.justification,
            ..content
        };
        let question = if content.check().is_ok() { Some(content) } else { None };
        Wait {
            action: self.action,
            question,
            hold_seconds: MAX_HOLD_SECONDS,
            withholds_prompt: own_prompt == AgentPrompt::Withheld,
            ..terminal_only_wait(
                NotificationType::PERMISSION_REQUIRED,
                &self.headline,
                &self.prompt,
            )
        }
    }
}

/// Returns Allow and Deny, with the choices that allow more than one request. Only the first of
/// those comes before Deny, so that the others never move Deny to another key.
pub fn permission_choices(grants: impl IntoIterator<Item = Choice>) -> Vec<Choice> {
    let mut grants = grants.into_iter();
    let mut choices = vec![Choice::new(ALLOW, "Allow", None)];
    choices.extend(grants.next());
    choices.push(Choice::new(DENY, "Deny", None));
    choices.extend(grants);
    choices
}

/// Returns a wait without a question, which the user can end only in the agent's terminal.
pub fn terminal_only_wait(kind: NotificationType, headline: &str, message: &str) -> Wait {
    Wait {
        kind,
        headline: headline.to_owned(),
        message: shorten(message, limits::MESSAGE).into_owned(),
        call: None,
        subagent: None,
        command: None,
        may_repeat: false,
        question: None,
        action: None,
        cautions: Vec::new(),
        hold_seconds: 0,
        withholds_prompt: false,
        outlasts_outages: false,
        ends_with_hook: false,
        is_a_guess: false,
        outlasts_hook: false,
    }
}

/// Returns the action of running a command in the agent's own folder.
pub fn run_action(command: &str) -> ProposedAction {
    ProposedAction::Run { command: cut_command(command), folder: None }
}

fn cut_command(command: &str) -> String {
    shorten(command, MAX_ACTION_CHARS).into_owned()
}

/// Returns the wait that a notification hook announces, by the `notification_type` that Claude Code
/// and Copilot share. Returns `None` if the type is not that of a prompt.
pub fn notification_event(notification_type: &str, message: &str) -> Option<Event> {
    let wait = match notification_type {
        "permission_prompt" | "worker_permission_prompt" => {
            terminal_only_wait(NotificationType::PERMISSION_REQUIRED, "needs permission", message)
        }
        "elicitation_dialog" | "elicitation_url_dialog" => {
            terminal_only_wait(NotificationType::INPUT_REQUIRED, "needs input", message)
        }
        _ => return None,
    };
    Some(Event::Waiting(Box::new(Wait { may_repeat: true, ..wait })))
}

/// Returns a key that is the same for a tool call's permission request and for its result. The two
/// payloads share no id.
pub fn call_key(tool: &str, input: &Value) -> Option<String> {
    // Answers and edits in the terminal change the rest of the input.
    let identifying_part = match ["command", "file_path"].iter().find_map(|name| input.get(name)) {
        Some(identifying_part) => identifying_part,
        None if input.get("questions").is_some() || tool == "ExitPlanMode" => &Value::Null,
        None => input,
    };
    Some(sha256_hex(format!("{tool} {identifying_part}"))[..16].to_owned())
}

/// Returns the event for the end of a tool call, which also ends any wait for that call.
pub fn tool_ended(tool: &str, input: &Value, subagent: Option<String>) -> Event {
    Event::ToolEnded {
        tool: shorten(tool, MAX_TOOL_NAME_CHARS).into_owned(),
        call: call_key(tool, input),
        subagent,
    }
}

/// Returns the start of a command, by which its process is recognised once it has been approved.
pub fn command_prefix(command: &str) -> Option<String> {
    Some(command.trim().chars().take(MAX_COMMAND_PREFIX_CHARS).collect())
}

/// Returns `text` as lines of a diff, each starting with `sign`.
pub fn diff_lines(sign: char, text: &str) -> String {
    text.lines().map(|line| format!("{sign}{line}\n")).collect()
}

/// Returns the wait for a question tool's first question, and the questions after it. If any
/// question cannot be shown, or there are too many, the wait offers no answers.
pub fn question_wait(input: &Value, own_prompt: AgentPrompt) -> (Wait, Vec<QuestionContent>) {
    const MAX_QUESTIONS: usize = 16;
    let asked = input["questions"].as_array().map_or(&[][..], Vec::as_slice);
    let parsed: Option<Vec<_>> = asked.iter().map(parse_question).collect();
    let answerable = match parsed {
        Some(questions) if questions.len() <= MAX_QUESTIONS => questions,
        _ => Vec::new(),
    };
    let mut questions = answerable.into_iter();
    let headline = if asked.len() > 1 {
        format!("has {} questions", asked.len())
    } else {
        "has a question".to_owned()
    };
    let message = input["questions"][0]["question"].as_str().unwrap_or_default();
    let wait = Wait {
        question: questions.next(),
        hold_seconds: MAX_HOLD_SECONDS,
        withholds_prompt: own_prompt == AgentPrompt::Withheld,
        ..terminal_only_wait(NotificationType::INPUT_REQUIRED, &headline, message)
    };
    (wait, questions.collect())
}

/// Parses one question of a question tool. The choices' ids are their numbers, from 1. Returns
/// `None` if the question is malformed or exceeds our limits.
fn parse_question(asked: &Value) -> Option<QuestionContent> {
    let options = asked["options"].as_array().into_iter().flatten();
    let choice = |(number, option): (u32, &Value)| {
        Some(Choice::new(
            number.to_string(),
            option["label"].as_str()?,
            option["description"].as_str(),
        ))
    };
    let mut choices: Vec<_> = (1..).zip(options).map(choice).collect::<Option<_>>()?;
    if asked["type"] == "yesno" {
        choices = vec![Choice::new("1", "Yes", None), Choice::new("2", "No", None)];
    }
    let kind = if choices.is_empty() { QuestionKind::Text } else { QuestionKind::SingleChoice };
    let multiple = asked["multiSelect"] == true || asked["multiple"] == true;
    let content = QuestionContent {
        multiple,
        accepts_text: true,
        ..QuestionContent::new(kind, asked["question"].as_str()?, choices)
    };
    if content.check().is_ok() { Some(content) } else { None }
}

/// Returns each question's text with the labels of its chosen options and any typed text. Returns
/// `None` unless every question has an answer.
pub fn answer_labels<'a>(
    input: &'a Value,
    answered: &'a [Question],
) -> Option<Vec<(&'a str, Vec<&'a str>)>> {
    let asked = input["questions"].as_array().filter(|asked| asked.len() == answered.len())?;
    let mut answers = Vec::new();
    for (asked, answered) in asked.iter().zip(answered) {
        let choice_ids = answered.response.as_ref()?.choice_id.as_deref().unwrap_or_default();
        // The labels come from the agent's input, because ours may have been shortened. Ours are
        // used only if the agent has none, as with a yes/no question or typed text alone.
        let labels = match find_option_labels(asked, choice_ids) {
            Some(mut labels) => {
                labels.extend(answered.additional_text());
                labels
            }
            None => answered.answer_labels()?,
        };
        answers.push((asked["question"].as_str()?, labels));
    }
    Some(answers)
}

/// Returns the agent's labels for comma-separated choice ids, or `None` if an id is not the number
/// of one of the question's options.
fn find_option_labels<'a>(asked: &'a Value, choice_ids: &str) -> Option<Vec<&'a str>> {
    let mut labels = Vec::new();
    for id in choice_ids.split(',') {
        let index = id.parse::<usize>().ok()?.checked_sub(1)?;
        labels.push(asked["options"][index]["label"].as_str()?);
    }
    Some(labels)
}

/// Writes the answers as a reason for the model to read. This is for agents whose question tool a
/// hook can only block.
pub fn answers_as_reason(input: &Value, answered: &[Question]) -> Option<String> {
    let lines: Vec<_> = answer_labels(input, answered)?
        .iter()
        .map(|(question, words)| format!("{question}\nAnswer: {}", words.join(", ")))
        .collect();
    Some(format!(
        "The user has answered through AgentNotify, so do not ask again.\n{}",
        lines.join("\n")
    ))
}

/// The user's answer to a request for permission.
pub enum PermissionAnswer<'a> {
    /// Allow this call.
    Allow,
    /// Allow this call, and those that the Always choice described.
    Always,
    /// Refuse the call, and give the model this reason.
    Deny(&'a str),
}

/// Returns the answer to the first question, or `None` if that was not a request for permission.
pub fn permission_answer(answered: &[Question]) -> Option<PermissionAnswer<'_>> {
    let response = answered.first()?.response.as_ref()?;
    match response.choice_id.as_deref()? {
        ALLOW => Some(PermissionAnswer::Allow),
        ALWAYS => Some(PermissionAnswer::Always),
        DENY => Some(PermissionAnswer::Deny(
            response.reason.as_deref().unwrap_or("The user denied this."),
        )),
        _ => None,
    }
}
