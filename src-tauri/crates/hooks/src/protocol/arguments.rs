//! Reads a coding agent's command line, without mistaking a prompt or a value for a subcommand.

/// Returns whether one of these flags is given, alone or as `--flag=value`.
pub fn has_flag(command_line: &[String], flags: &[&str]) -> bool {
    own_words(command_line).any(|word| {
        let name = word.split_once('=').map_or(word, |(name, _)| name);
        flags.contains(&name)
    })
}

/// Returns the first of these subcommands that is given. The word after one of `flags_with_value`
/// is that flag's value, whatever it says.
pub fn find_subcommand<'a>(
    command_line: &'a [String],
    subcommands: &[&str],
    flags_with_value: &[&str],
) -> Option<&'a str> {
    let mut words = own_words(command_line);
    while let Some(word) = words.next() {
        if subcommands.contains(&word) {
            return Some(word);
        }
        if flags_with_value.contains(&word) {
            words.next();
        }
    }
    None
}

/// Returns the words between the program's name and any `--`, after which all is the prompt.
fn own_words(command_line: &[String]) -> impl Iterator<Item = &str> {
    command_line.iter().skip(1).map(String::as_str).take_while(|word| *word != "--")
}

#[cfg(test)]
mod tests {
    use agentnotify_model::agent::RuntimeKind::{ClaudeCode, Codex, Copilot, Cursor, Gemini};

    use crate::agents;

    #[test]
    fn a_value_or_a_prompt_does_not_make_a_session_unattended() {
        for (kind, line, expected) in [
            (Codex, "codex exec hello", true),
            (Codex, "codex -m gpt --search e resume --last", true),
            (Codex, "codex --cd=resume review", true),
            (Codex, "codex -C resume mcp-server", true),
            (Codex, "codex", false),
            (Codex, "codex --profile review -C exec", false),
            (Codex, "codex --enable review -i e --env exec", false),
            (Codex, "codex resume review", false),
            (Codex, "codex e=mc2", false),
            (Codex, "codex -- review", false),
            (ClaudeCode, "claude --model opus -p hello", true),
            (ClaudeCode, "claude -- -p", false),
            (Gemini, "node gemini --prompt=hello", true),
            (Gemini, "node gemini --prompt-interactive hello", false),
            (Copilot, "copilot --acp", true),
            (Cursor, "agent index.js acp", true),
            (Cursor, "agent index.js --workspace acp", false),
        ] {
            let words: Vec<_> = line.split(' ').map(str::to_owned).collect();
            let hook = agents::for_kind(kind).unwrap().protocol.reply_hook.as_ref().unwrap();
            assert_eq!((hook.is_unattended_command)(&words), expected, "{line}");
        }
    }
}
