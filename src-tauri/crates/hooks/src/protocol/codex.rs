use agentnotify_model::agent::RuntimeKind;
use agentnotify_model::hook::{Event, Wait};
use agentnotify_model::question::DetailFormat;
use agentnotify_model::{Invalid, Question};
use agentnotify_platform::process;
use serde::Deserialize;
use serde_json::{Value, json};

use super::prompts::{self, OwnPrompt, Subject, Verdict};
use super::{Common, Heard, Protocol, failure, parse, summary};
use crate::status_file::Format;

pub const PROTOCOL: Protocol = Protocol {
    kind: RuntimeKind::Codex,
    program: "codex",
    variables: &["CODEX_THREAD_ID", "CODEX_SANDBOX"],
    session_variable: Some("CODEX_THREAD_ID"),
    // It runs every session's hooks and commands with the first terminal's environment.
    is_shared: |codex| {
        codex.is_some_and(|codex| {
            process::command(codex.id.pid).iter().take(4).any(|word| word == "app-server")
        })
    },
    hear,
    reply,
    can_continue: true,
    status_format: Some(Format::Log(rollout_line)),
    ..Protocol::PLAIN
};

const QUESTION_TOOL: &str = "request_user_input";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    /// Set for a subagent's events.
    agent_id: Option<String>,
    tool_name: String,
    #[serde(alias = "last-assistant-message")]
    last_assistant_message: Option<String>,
}

fn hear(name: &str, json: &Value) -> Result<Option<Heard>, Invalid> {
    let Payload { agent_id: subagent, tool_name: tool, last_assistant_message } = parse(json)?;
    let (mut common, input): (Common, _) = (parse(json)?, &json["tool_input"]);
    let message = summary(last_assistant_message.as_deref());
    let call = prompts::call_of(&tool, input);
    // A subagent's transcript is not the session's.
    common.transcript_path.take_if(|_| subagent.is_some());
    let mut further = Vec::new();
    let event = match (name, subagent) {
        ("SubagentStart" | "UserPromptSubmit", Some(id)) => Event::SubagentStarted { id },
        ("SubagentStop" | "Interrupt", Some(id)) => {
            Event::SubagentEnded { id, message, resumes: false }
        }
        ("SessionStart", _) => Event::Started,
        ("SessionEnd", None) => Event::Ended,
        ("UserPromptSubmit", None) => Event::Prompted,
        ("Interrupt", None) => Event::Interrupted,
        ("Stop", None) => Event::TurnEnded { message, subagents: None },
        ("PostToolUse", subagent) => prompts::tool_ended(&tool, input, subagent),
        ("PermissionRequest", subagent) => {
            Event::Waiting(Box::new(Wait { call, subagent, ..permission(&tool, input) }))
        }
        ("PreToolUse", subagent) if tool == QUESTION_TOOL => {
            let wait;
            (wait, further) = prompts::questions(input, call, OwnPrompt::Withheld);
            Event::Waiting(Box::new(Wait { subagent, ..wait }))
        }
        // The older `notify` setting, which also fires for a hidden thread that writes titles.
        ("agent-turn-complete", _)
            if !json["input-messages"][0]
                .as_str()
                .is_some_and(|prompt| prompt.starts_with("Generate a concise")) =>
        {
            common.session_id = json["thread-id"].as_str().map(str::to_owned);
            Event::TurnEnded { message, subagents: None }
        }
        _ => return Ok(None),
    };
    Ok(Some(common.heard((event, further))))
}

fn permission(tool: &str, input: &Value) -> Wait {
    let (subject, command) = match (tool, input["command"].as_str()) {
        ("Bash", Some(command)) => {
            let headline = "wants to run a command outside the sandbox".to_owned();
            (Subject { headline, ..Subject::command(command) }, prompts::command_start(command))
        }
        ("apply_patch", Some(patch)) => {
            let files: Vec<_> = patch
                .lines()
                .filter_map(|line| line.strip_prefix("*** "))
                .filter(|line| line.contains(": "))
                .collect();
            let prompt = if files.is_empty() { patch.to_owned() } else { files.join("\n") };
            (Subject::new("wants to change files", &prompt, DetailFormat::Diff, patch), None)
        }
        _ => (Subject::tool(tool, input), None),
    };
    // A reply with a lasting rule would be void.
    Wait { command, ..subject.permission(None, OwnPrompt::Withheld) }
}

fn reply(payload: &Value, answered: &[Question]) -> Option<Value> {
    let verdict = prompts::verdict(answered);
    let output = if verdict.is_none() && payload["tool_name"] == QUESTION_TOOL {
        let reason = prompts::answers_as_reason(&payload["tool_input"], answered)?;
        json!({"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason})
    } else {
        let decision = match verdict? {
            Verdict::Allow | Verdict::Always => json!({"behavior": "allow"}),
            Verdict::Deny(reason) => json!({"behavior": "deny", "message": reason}),
        };
        json!({"hookEventName": "PermissionRequest", "decision": decision})
    };
    Some(json!({"hookSpecificOutput": output}))
}

/// No hook runs when an API error ends a turn.
fn rollout_line(line: &Value) -> Option<Event> {
    let payload = &line["payload"];
    (payload["type"] == "task_complete" && payload["error"].is_object())
        .then(|| failure(payload["error"]["message"].as_str()))
}
