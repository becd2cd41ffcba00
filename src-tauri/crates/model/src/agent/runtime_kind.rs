//! The registry of the coding agents that AgentNotify supports, and the enum that names them.

use std::time::Duration;

/// Calls the macro `$declare` with the list of supported coding agents, in the order in which users
/// see them.
///
/// [`RuntimeKind`] is declared from this list, and so is the table of adapters in the `hooks`
/// crate, on which this crate cannot depend. The short name is what `agentnotify hook` takes, and
/// is also the name of the agent's module in that crate.
#[macro_export]
macro_rules! with_coding_agents {
    ($declare:ident) => {
        $declare! {
            // Variant, short name, name in JSON, name on screen.
            ClaudeCode, claude, "claude_code", "Claude Code";
            Codex, codex, "codex", "Codex";
            Gemini, gemini, "gemini", "Gemini CLI";
            Cursor, cursor, "cursor", "Cursor";
            Copilot, copilot, "copilot", "Copilot CLI";
            Opencode, opencode, "opencode", "OpenCode";
        }
    };
}

macro_rules! declare_runtime_kind {
    ($($variant:ident, $short_name:ident, $json_name:literal, $display_name:literal;)+) => {
        word_enum!(
            /// The coding agents that AgentNotify recognises.
            RuntimeKind as "runtime" {
                $(#[doc = $display_name] $variant = $json_name,)+
                /// Any other program, or a plain shell.
                #[default]
                Unknown = "unknown",
            }
        );

        impl RuntimeKind {
            /// The coding agents that are supported.
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),+];

            /// Returns the name that `agentnotify hook` takes, and that a notification's `agent`
            /// holds.
            pub fn short_name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($short_name),)+
                    Self::Unknown => "unknown",
                }
            }

            /// Returns the product's name as it is shown to the user.
            pub fn display_name(self) -> &'static str {
                match self {
                    $(Self::$variant => $display_name,)+
                    Self::Unknown => "An agent",
                }
            }
        }
    };
}

with_coding_agents!(declare_runtime_kind);

impl RuntimeKind {
    /// Returns whether AgentNotify has a plugin that submits replies inside this coding agent.
    pub fn has_reply_plugin(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Opencode)
    }

    /// Returns whether the agent's hook at the end of a turn can continue the turn with a reply.
    pub fn has_reply_hook(self) -> bool {
        !matches!(self, Self::Opencode | Self::Unknown)
    }

    /// Returns whether a conversation stays open, and may go on working, when the user begins
    /// another in the same process. Each of those conversations is then an agent of its own.
    pub fn keeps_conversations_open(self) -> bool {
        matches!(self, Self::Copilot | Self::Opencode)
    }

    /// Returns the command that resumes a session that has ended, or `None` if the session's id
    /// would not be safe to paste into a shell.
    pub fn resume_command(self, session: &str) -> Option<String> {
        let is_plain = session.starts_with(|c: char| c.is_ascii_alphanumeric())
            && session.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        let start = match self {
            Self::ClaudeCode => "claude --resume ",
            Self::Codex => "codex resume ",
            Self::Gemini => "gemini --resume ",
            Self::Cursor => "cursor-agent --resume=",
            Self::Copilot => "copilot --resume=",
            Self::Opencode => "opencode --session ",
            Self::Unknown => return None,
        };
        if is_plain { Some(format!("{start}{session}")) } else { None }
    }

    /// Returns the longest pause before the agent goes on by itself after a turn, if only the
    /// passing of that time can confirm that it has stopped.
    pub fn pause_between_turns(self) -> Option<Duration> {
        match self {
            Self::Gemini => Some(Duration::from_millis(1500)),
            _ => None,
        }
    }
}
