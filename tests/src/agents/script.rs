//! What the model replies. Agents make side requests, so only a request's content decides.

use std::path::PathBuf;

pub const DONE: &str = "All done.";
pub const QUESTION: &str = "Which database should I use?";
pub const PLAN: &str = "1. Add the orders table";

/// A piece of a conversation, whatever its wire format.
pub enum ConversationEntry {
    Prompt(String),
    Reply,
    ToolResult { id: String, text: String },
}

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
    /// Follows the newest directive that the model has not yet replied to.
    pub fn for_conversation(conversation: &[ConversationEntry]) -> Self {
        let mut unanswered = conversation.iter().rev().map_while(|entry| match entry {
            ConversationEntry::Prompt(text) => Some(text),
            ConversationEntry::Reply | ConversationEntry::ToolResult { .. } => None,
        });
        let directive = unanswered.find_map(|text| text.lines().rev().find_map(Self::parse));
        directive.unwrap_or_else(|| Self::Say(DONE.into()))
    }

    fn parse(line: &str) -> Option<Self> {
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

/// The file in which Claude Code, in plan mode, tells the model to write its plan.
pub fn plan_file(conversation: &[ConversationEntry]) -> Option<PathBuf> {
    conversation.iter().rev().find_map(|entry| {
        let ConversationEntry::Prompt(text) = entry else { return None };
        let folder = text.find("/.claude/plans/")?;
        let start = text[..folder].rfind(" /")? + 1;
        let end = folder + text[folder..].find(".md")? + ".md".len();
        Some(text[start..end].into())
    })
}
