//! Agents' prompts as waits and questions, in the parts that agents have in common.

use agentnotify_model::hook::{Event, MAX_HOLD_SECONDS, Wait};
use agentnotify_model::question::{
    ALLOW, ALWAYS, Choice, DENY, Detail, DetailFormat, QuestionContent, QuestionKind,
};
use agentnotify_model::text::{base_name, sha256_hex, shorten};
use agentnotify_model::{NotificationType, Question, limits};
use serde_json::Value;

/// What becomes of the agent's own prompt while a hook waits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AgentPrompt {
    Shown,
    Withheld,
}

/// What is to be approved.
pub struct ApprovalSubject {
    pub headline: String,
    pub prompt: String,
    pub detail: Detail,
}

impl ApprovalSubject {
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
        }
    }

    pub fn for_command(command: &str) -> Self {
        Self::new("wants to run a command", command, DetailFormat::Code, command)
    }

    pub fn for_change(verb: &str, path: &str, diff: &str) -> Self {
        // A bare mark only parts one edit from the next.
        let diff = diff.strip_prefix("@@\n").unwrap_or(diff);
        Self::new(
            format!("wants to {verb} {}", base_name(path).unwrap_or("a file")),
            path,
            DetailFormat::Diff,
            &format!("{path}\n{diff}"),
        )
    }

    pub fn for_tool(name: &str, input: &Value) -> Self {
        let headline = format!("wants to use {}", shorten(name, 100));
        let mut values = input.as_object().into_iter().flat_map(|fields| fields.values());
        let text = match (values.next(), values.next()) {
            (Some(Value::String(only)), None) => only.clone(),
            _ => format!("{input:#}"),
        };
        Self::new(headline, &text, DetailFormat::Code, &text)
    }

    /// `always` says what that choice would allow, where it is offered.
    pub fn into_permission_wait(self, always: Option<&str>, own_prompt: AgentPrompt) -> Wait {
        // It is left out if that text had to be shortened.
        let always = always
            .map(|scope| Choice::new(ALWAYS, "Always", Some(scope)))
            .filter(|choice| choice.detail.as_deref() == always);
        let choices = [
            Some(Choice::new(ALLOW, "Allow", None)),
            always,
            Some(Choice::new(DENY, "Deny", None)),
        ];
        self.into_wait(choices.into_iter().flatten().collect(), own_prompt)
    }

    /// What is too long to be shown whole gets no answers.
    pub fn into_wait(self, choices: Vec<Choice>, own_prompt: AgentPrompt) -> Wait {
        let content = QuestionContent::new(QuestionKind::Permission, &self.prompt, choices);
        let question = Some(QuestionContent { detail: Some(self.detail), ..content })
            .filter(|content| content.check().is_ok());
        Wait {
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

/// One that only the terminal can end.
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
        hold_seconds: 0,
        withholds_prompt: false,
        outlasts_outages: false,
        ends_with_hook: false,
        is_a_guess: false,
        outlasts_turns: false,
    }
}

/// From the `notification_type` that Claude Code and Copilot share.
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

/// The same for a call's permission request and its result, neither of which has the other's id.
pub fn call_key(tool: &str, input: &Value) -> Option<String> {
    // Answers and edits in the terminal change the rest of the input.
    let essence = match ["command", "file_path"].iter().find_map(|name| input.get(name)) {
        Some(essence) => essence,
        None if input.get("questions").is_some() || tool == "ExitPlanMode" => &Value::Null,
        None => input,
    };
    Some(sha256_hex(format!("{tool} {essence}"))[..16].to_owned())
}

pub fn tool_ended(tool: &str, input: &Value, subagent: Option<String>) -> Event {
    Event::ToolEnded {
        tool: shorten(tool, 100).into_owned(),
        call: call_key(tool, input),
        subagent,
    }
}

pub fn command_prefix(command: &str) -> Option<String> {
    Some(command.trim().chars().take(2000).collect())
}

/// Each line of `text` behind `sign`.
pub fn diff_lines(sign: char, text: &str) -> String {
    text.lines().map(|line| format!("{sign}{line}\n")).collect()
}

/// The wait for a question tool's first question, and the questions after that.
pub fn question_wait(
    input: &Value,
    call: Option<String>,
    own_prompt: AgentPrompt,
) -> (Wait, Vec<QuestionContent>) {
    const MAX_QUESTIONS: usize = 16;
    let asked = input["questions"].as_array().map_or(&[][..], Vec::as_slice);
    let all: Option<Vec<_>> = asked.iter().map(parse_question).collect();
    let mut all = all.filter(|all| all.len() <= MAX_QUESTIONS).unwrap_or_default().into_iter();
    let headline = if asked.len() > 1 {
        format!("has {} questions", asked.len())
    } else {
        "has a question".to_owned()
    };
    let message = input["questions"][0]["question"].as_str().unwrap_or_default();
    let wait = Wait {
        call,
        question: all.next(),
        hold_seconds: MAX_HOLD_SECONDS,
        withholds_prompt: own_prompt == AgentPrompt::Withheld,
        ..terminal_only_wait(NotificationType::INPUT_REQUIRED, &headline, message)
    };
    (wait, all.collect())
}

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
    content.check().ok().map(|()| content)
}

/// Each question's text, with its answer as the agent wrote the options.
pub fn answer_labels<'a>(
    input: &'a Value,
    answered: &'a [Question],
) -> Option<Vec<(&'a str, Vec<&'a str>)>> {
    let asked = input["questions"].as_array().filter(|asked| asked.len() == answered.len())?;
    let pair = |(asked, answered): (&'a Value, &'a Question)| {
        let ids = answered.response.as_ref()?.choice_id.as_deref().unwrap_or_default();
        // Our own labels may have been shortened.
        let label = |id: &str| {
            asked["options"][id.parse::<usize>().ok()?.checked_sub(1)?]["label"].as_str()
        };
        let words = ids
            .split(',')
            .map(label)
            .chain(answered.additional_text().map(Some))
            .collect::<Option<_>>()
            .or_else(|| answered.answer_labels())?;
        Some((asked["question"].as_str()?, words))
    };
    asked.iter().zip(answered).map(pair).collect()
}

/// For an agent whose question tool can only be blocked, with a reason that the model reads.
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

pub enum PermissionAnswer<'a> {
    Allow,
    Always,
    Deny(&'a str),
}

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
