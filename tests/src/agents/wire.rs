//! The three providers' wire formats, reduced to the script's terms.

mod anthropic;
mod gemini;
mod openai;

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::AgentKind;
use super::script::{ConversationEntry, QUESTION, Reply};

pub trait WireFormat: Sync {
    /// Whether this request is the agent's turn, and not for a title or the like.
    fn is_turn(&self, request: &Value) -> bool;
    fn conversation(&self, request: &Value) -> Vec<ConversationEntry>;
    /// The server-sent events of a reply that succeeds.
    fn events(&self, reply: &Reply) -> Vec<Value>;
    fn error(&self, status: u16) -> Value;

    /// Returns the header that tells the agent whether to try again after an error.
    fn retry_header(&self) -> &'static str {
        NO_RETRY
    }
}

pub fn for_kind(kind: AgentKind) -> &'static dyn WireFormat {
    match kind {
        AgentKind::Claude => &anthropic::Messages(AgentKind::Claude),
        AgentKind::OpenCode1 => &anthropic::Messages(AgentKind::OpenCode1),
        AgentKind::OpenCode2 => &anthropic::Messages(AgentKind::OpenCode2),
        AgentKind::Copilot => &anthropic::Messages(AgentKind::Copilot),
        AgentKind::Codex => &openai::Responses,
        AgentKind::Gemini => &gemini::GenerateContent,
    }
}

const NO_RETRY: &str = "x-should-retry: false\r\n";
const ERROR_MESSAGE: &str = "The script says to fail.";
const UNSUPPORTED: &str = "This agent has no tool for that directive.";

/// The input of a question tool. Each agent's wants one field more.
fn question_input(field: &str, value: Value) -> Value {
    let options = json!([
        {"label": "Postgres", "description": "A server"},
        {"label": "SQLite", "description": "One file"},
    ]);
    json!({"questions": [
        {"question": QUESTION, "header": "Database", "options": options, field: value},
    ]})
}

fn new_id(prefix: &str) -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(1);
    format!("{prefix}_{:04}", COUNT.fetch_add(1, Ordering::Relaxed))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a string, a text block or a list of those. Anything else is shown as JSON.
fn text(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(text).collect::<Vec<_>>().join("\n"),
        other => other.get("text").map_or_else(|| other.to_string(), text),
    }
}
