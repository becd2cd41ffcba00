//! Speaks OpenAI's Responses API, which Codex uses.

use serde_json::{Value, json};

use super::{ERROR_MESSAGE, WireFormat, items, new_id, question_input, text};
use crate::agents::script::{ConversationEntry, DONE, PLAN, Reply};

/// OpenAI's format, with the names and inputs of Codex's tools.
pub struct Responses;

impl WireFormat for Responses {
    fn is_turn(&self, request: &Value) -> bool {
        // Codex's side requests ask for a structured reply, and a turn does not.
        request["text"]["format"].is_null()
    }

    fn conversation(&self, request: &Value) -> Vec<ConversationEntry> {
        let entry = |item: &Value| match (item["type"].as_str(), item["role"].as_str()) {
            (Some("function_call_output"), _) => Some(ConversationEntry::ToolResult {
                id: text(&item["call_id"]),
                text: text(&item["output"]),
            }),
            (_, Some("assistant")) => Some(ConversationEntry::Reply),
            (_, Some(_)) => Some(ConversationEntry::Prompt(text(&item["content"]))),
            _ => None,
        };
        items(&request["input"]).iter().filter_map(entry).collect()
    }

    fn events(&self, reply: &Reply) -> Vec<Value> {
        let items = match reply {
            Reply::Say(text) => vec![message(text)],
            Reply::Run(commands) => commands.split(" ;; ").map(escalated_exec_call).collect(),
            Reply::Ask => {
                vec![function_call(
                    "message_user.request_user_input",
                    question_input("id", json!("db")),
                )]
            }
            Reply::Plan => vec![message(&format!("<proposed_plan>\n{PLAN}\n</proposed_plan>"))],
            Reply::Subagents { count, prompt } => {
                let spawn =
                    |_| function_call("multi_agent_v1.spawn_agent", json!({"message": prompt}));
                (0..*count).map(spawn).collect()
            }
            Reply::Tool { name, input } => vec![function_call(name, input.clone())],
            Reply::Fail(_) | Reply::Slow => vec![message(DONE)],
        };
        let id = new_id("resp");
        let usage = json!({"input_tokens": 100, "output_tokens": 10, "total_tokens": 110});
        let mut events = vec![json!({"type": "response.created", "response": {"id": id}})];
        for item in items {
            events.push(json!({"type": "response.output_item.done", "item": item}));
        }
        events.push(json!({"type": "response.completed", "response": {"id": id, "usage": usage}}));
        events
    }

    fn error(&self, status: u16) -> Value {
        let kind = if status == 429 { "usage_limit_reached" } else { "scripted_error" };
        json!({"error": {"type": kind, "message": ERROR_MESSAGE}})
    }
}

fn message(text: &str) -> Value {
    let content = json!([{"type": "output_text", "text": text}]);
    json!({"type": "message", "id": new_id("msg"), "role": "assistant", "content": content})
}

/// Returns a call that runs a command outside the sandbox, for which Codex asks for approval.
fn escalated_exec_call(command: &str) -> Value {
    let input = json!({
        "cmd": command, "sandbox_permissions": "require_escalated",
        "justification": "The task needs it.",
    });
    function_call("exec_command", input)
}

/// Returns a call of a tool. A tool in a namespace is given as `NAMESPACE.TOOL`.
fn function_call(name: &str, input: Value) -> Value {
    let (namespace, name) = match name.split_once('.') {
        Some((namespace, name)) => (Some(namespace), name),
        None => (None, name),
    };
    json!({
        "type": "function_call", "call_id": new_id("call"), "namespace": namespace, "name": name,
        "arguments": input.to_string(),
    })
}
