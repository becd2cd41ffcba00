//! Decides what the scripted model replies.
//!
//! Agents make side requests at unpredictable times, so a reply depends only on its request's
//! content, never on the order of requests.

use std::path::PathBuf;

/// The text with which the model ends a turn when no directive says otherwise.
pub const DONE: &str = "All done.";
/// The question that `%ask` asks.
pub const QUESTION: &str = "Which database should I use?";
/// The plan that `%plan` proposes.
pub const PLAN: &str = "1. Add the orders table";

/// One entry of a conversation, in any wire format.
pub enum ConversationEntry {
    /// Text from the user's side.
    Prompt(String),
    /// An earlier reply of the model.
    Reply,
    /// The result of the tool call with this id.
    ToolResult { id: String, text: String },
}

/// What the model does next. Each variant is one directive of the table in the parent module.
pub enum Reply {
    Say(String),
    Run(String),
    Ask,
    Plan,
    Subagents { count: usize, prompt: String },
    Tool { name: String, input: serde_json::Value },
    Fail(u16),
    Slow,
}

impl Reply {
    /// Returns the reply that the newest unanswered directive asks for, or [`DONE`] if there is
    /// none.
    pub fn for_conversation(conversation: &[ConversationEntry]) -> Self {
        let mut unanswered = conversation.iter().rev().map_while(|entry| match entry {
            ConversationEntry::Prompt(text) => Some(text),
            ConversationEntry::Reply | ConversationEntry::ToolResult { .. } => None,
        });
        let directive = unanswered.find_map(|text| text.lines().rev().find_map(Self::parse));
        directive.unwrap_or_else(|| Self::Say(DONE.into()))
    }

    /// Parses a line that holds a directive, such as `%say Hello`.
    fn parse(line: &str) -> Option<Self> {
        // Copilot's Plan mode puts one of these before the user's words.
        let line = line.trim_start_matches("[[PLAN]] ").trim_start_matches("My request: ");
        let directive = line.trim().strip_prefix('%')?;
        let (name, rest) = directive.split_once(' ').unwrap_or((directive, ""));
        Some(match name {
            "say" => Self::Say(rest.into()),
            "run" => Self::Run(rest.into()),
            "ask" => Self::Ask,
            "plan" => Self::Plan,
            "subagents" => {
                let (count, prompt) = rest.split_once(' ').unwrap_or((rest, "%slow"));
                Self::Subagents { count: count.parse().ok()?, prompt: prompt.into() }
            }
            "tool" => {
                let (name, input) = rest.split_once(' ')?;
                Self::Tool { name: name.into(), input: input.parse().ok()? }
            }
            "fail" => Self::Fail(rest.parse().ok()?),
            "slow" => Self::Slow,
            _ => return None,
        })
    }
}

/// Returns the file to which Claude Code, in plan mode, tells the model to write its plan.
pub fn plan_file(conversation: &[ConversationEntry]) -> Option<PathBuf> {
    conversation.iter().rev().find_map(|entry| {
        let ConversationEntry::Prompt(text) = entry else { return None };
        let folder = text.find("/.claude/plans/")?;
        let start = text[..folder].rfind(" /")? + 1;
        let end = folder + text[folder..].find(".md")? + ".md".len();
        Some(text[start..end].into())
    })
}
