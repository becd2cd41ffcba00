//! Covers Copilot CLI's Plan mode, in which the model writes a plan and asks the user to review it.
//!
//! No notification announces that review, and Copilot does not log its start. The start of the
//! tool's call stands in for both. A plan that is turned down runs no hook, but the log shows it.

use agentnotify_model::NotificationType;
use agentnotify_model::hook::Wait;
use serde_json::Value;

use crate::protocol::prompts::{call_key, terminal_only_wait};
use crate::protocol::tools::ToolCall;

/// The tool with which the model asks for a review of its plan.
pub const REVIEW_TOOL: &str = "exit_plan_mode";
/// The start of every prompt in Plan mode.
const PROMPT_MARK: &str = "[[PLAN]] ";
/// The end of the instructions that Copilot may put between that mark and the user's words.
const REQUEST_LABEL: &str = "\n\nMy request: ";

/// Returns a prompt without what Plan mode has put before it.
pub fn typed_prompt(prompt: &str) -> &str {
    let Some(rest) = prompt.strip_prefix(PROMPT_MARK) else { return prompt };
    rest.split_once(REQUEST_LABEL).map_or(rest, |(_, request)| request)
}

/// Returns the wait for the review that a call of [`REVIEW_TOOL`] opens.
pub fn review_wait(payload: &Value) -> Wait {
    let call = ToolCall::from_payload(payload);
    let summary = call.input["summary"].as_str().unwrap_or_default();
    let headline = "has a plan for you to approve";
    Wait {
        call: review_call(),
        ..terminal_only_wait(NotificationType::PERMISSION_REQUIRED, headline, summary)
    }
}

/// Returns the `call` of a review's wait. Only one review is open at a time.
pub fn review_call() -> Option<String> {
    call_key(REVIEW_TOOL, &Value::Null)
}
