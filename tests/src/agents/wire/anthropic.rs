//! Speaks Anthropic's Messages API, which Claude Code, OpenCode and Copilot CLI use in the tests.

use serde_json::{Value, json};

use super::{ERROR_MESSAGE, NO_RETRY, WireFormat, items, new_id, question_input, text};
use crate::agents::AgentKind;
use crate::agents::script::{ConversationEntry, DONE, QUESTION, Reply};

/// Anthropic's format, with the names and inputs of one agent's tools.
pub struct Messages(pub AgentKind);

impl WireFormat for Messages {
    fn is_turn(&self, request: &Value) -> bool {
        !items(&request["tools"]).is_empty()
    }

    fn conversation(&self, request: &Value) -> Vec<ConversationEntry> {
        let entry = |block: &Value| match block.get("tool_use_id") {
            Some(id) => {
                ConversationEntry::ToolResult { id: text(id), text: text(&block["content"]) }
            }
            None => ConversationEntry::Prompt(text(block)),
        };
        let entries = |message: &Value| {
            if message["role"] == "assistant" {
                return vec![ConversationEntry::Reply];
            }
            match &message["content"] {
                Value::Array(blocks) => blocks.iter().map(entry).collect(),
                content => vec![entry(content)],
            }
        };
        items(&request["messages"]).iter().flat_map(entries).collect()
    }

    fn events(&self, reply: &Reply) -> Vec<Value> {
        let blocks = match reply {
            Reply::Say(text) => vec![text_block(text)],
            Reply::Run(commands) => {
                commands.split(" ;; ").map(|command| shell_block(self.0, command)).collect()
            }
            Reply::Ask => vec![question_block(self.0)],
            Reply::Tool { name, input: Value::Array(inputs) } => {
                inputs.iter().map(|input| tool_block(name, input.clone())).collect()
            }
            Reply::Tool { name, input } => vec![tool_block(name, input.clone())],
            Reply::Plan => vec![tool_block("ExitPlanMode", json!({}))],
            Reply::Subagents { count, prompt } => {
                (1..=*count).map(|number| subagent_block(self.0, number, prompt)).collect()
            }
            Reply::Fail(_) | Reply::Slow => vec![text_block(DONE)],
        };
        let uses_tool = blocks.iter().any(|(start, _)| start["type"] == "tool_use");
        let usage = json!({"input_tokens": 100, "output_tokens": 10});
        let mut events = vec![json!({"type": "message_start", "message": {
            "id": new_id("msg"), "type": "message", "role": "assistant", "model": "scripted",
            "content": [], "usage": usage,
        }})];
        for (index, (start, delta)) in blocks.iter().enumerate() {
            events.extend([
                json!({"type": "content_block_start", "index": index, "content_block": start}),
                json!({"type": "content_block_delta", "index": index, "delta": delta}),
                json!({"type": "content_block_stop", "index": index}),
            ]);
        }
        let stop = json!({"stop_reason": if uses_tool { "tool_use" } else { "end_turn" }});
        events.push(json!({"type": "message_delta", "delta": stop, "usage": usage}));
        events.push(json!({"type": "message_stop"}));
        events
    }

    fn retry_header(&self) -> &'static str {
        // OpenCode 1 retries a rate limit whatever it is told, and at first every few seconds.
        if self.0.program() == "opencode" { "retry-after: 600\r\n" } else { NO_RETRY }
    }

    fn error(&self, status: u16) -> Value {
        let kind = match status {
            401 => "authentication_error",
            429 => "rate_limit_error",
            500.. => "api_error",
            _ => "invalid_request_error",
        };
        json!({"type": "error", "error": {"type": kind, "message": ERROR_MESSAGE}})
    }
}

/// A content block, as its empty start and the delta that fills it.
type Block = (Value, Value);

fn text_block(text: &str) -> Block {
    (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}))
}

fn tool_block(name: &str, input: Value) -> Block {
    (
        json!({"type": "tool_use", "id": new_id("toolu"), "name": name, "input": {}}),
        json!({"type": "input_json_delta", "partial_json": input.to_string()}),
    )
}

fn shell_block(kind: AgentKind, command: &str) -> Block {
    match kind {
        AgentKind::OpenCode1 => tool_block("bash", json!({"command": command})),
        AgentKind::OpenCode2 => tool_block("shell", json!({"command": command})),
        AgentKind::Copilot => {
            tool_block("bash", json!({"command": command, "description": "A step"}))
        }
        _ => tool_block("Bash", json!({"command": command})),
    }
}

fn question_block(kind: AgentKind) -> Block {
    match kind {
        AgentKind::OpenCode1 | AgentKind::OpenCode2 => {
            tool_block("question", question_input("multiple", json!(false)))
        }
        AgentKind::Copilot => {
            let field = json!({"type": "string", "enum": ["Postgres", "SQLite"]});
            let schema = json!({"properties": {"database": field}});
            tool_block("ask_user", json!({"message": QUESTION, "requestedSchema": schema}))
        }
        _ => tool_block("AskUserQuestion", question_input("multiSelect", json!(false))),
    }
}

fn subagent_block(kind: AgentKind, number: usize, prompt: &str) -> Block {
    let (tool, mut input) = match kind {
        AgentKind::OpenCode1 => ("task", json!({"subagent_type": "general", "background": true})),
        AgentKind::OpenCode2 => ("subagent", json!({"agent": "general", "background": true})),
        AgentKind::Copilot => {
            let name = format!("helper-{number}");
            ("task", json!({"name": name, "agent_type": "general-purpose", "mode": "background"}))
        }
        _ => ("Agent", json!({"subagent_type": "general-purpose", "run_in_background": true})),
    };
    input["description"] = json!(format!("Helper {number}"));
    input["prompt"] = json!(prompt);
    tool_block(tool, input)
}
