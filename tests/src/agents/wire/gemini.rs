//! Speaks Google's `generateContent` API, which Gemini CLI uses.

use serde_json::{Value, json};

use super::{ERROR_MESSAGE, UNSUPPORTED, WireFormat, items, new_id, question_input, text};
use crate::agents::script::{ConversationEntry, DONE, Reply};

/// Google's format, with the names and inputs of Gemini CLI's tools.
pub struct GenerateContent;

impl WireFormat for GenerateContent {
    fn is_turn(&self, request: &Value) -> bool {
        !items(&request["tools"]).is_empty()
    }

    fn conversation(&self, request: &Value) -> Vec<ConversationEntry> {
        let entry = |part: &Value| match part.get("functionResponse") {
            Some(result) => ConversationEntry::ToolResult {
                id: text(&result["id"]),
                text: text(&result["response"]),
            },
            None => ConversationEntry::Prompt(text(part)),
        };
        let entries = |content: &Value| match content["role"].as_str() {
            Some("model") => vec![ConversationEntry::Reply],
            _ => items(&content["parts"]).iter().map(entry).collect(),
        };
        items(&request["contents"]).iter().flat_map(entries).collect()
    }

    fn events(&self, reply: &Reply) -> Vec<Value> {
        let shell_call = |command| function_call("run_shell_command", json!({"command": command}));
        let parts = match reply {
            Reply::Say(text) => vec![json!({"text": text})],
            Reply::Run(commands) => commands.split(" ;; ").map(shell_call).collect(),
            Reply::Ask => vec![function_call("ask_user", question_input("type", json!("choice")))],
            Reply::Tool { name, input } => vec![function_call(name, input.clone())],
            Reply::Plan | Reply::Subagents { .. } => {
                vec![json!({"text": UNSUPPORTED})]
            }
            Reply::Fail(_) | Reply::Slow => vec![json!({"text": DONE})],
        };
        vec![json!({
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata":
                {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110},
        })]
    }

    fn error(&self, status: u16) -> Value {
        let mut error = json!({"code": status, "message": ERROR_MESSAGE});
        if status == 429 {
            // Gemini CLI keeps retrying unless the quota is a daily one.
            error["details"] = json!([{
                "@type": "type.googleapis.com/google.rpc.QuotaFailure",
                "violations": [{"quotaId": "RequestsPerDay"}],
            }]);
        }
        json!({"error": error})
    }
}

fn function_call(name: &str, input: Value) -> Value {
    json!({"functionCall": {"id": new_id("call"), "name": name, "args": input}})
}
