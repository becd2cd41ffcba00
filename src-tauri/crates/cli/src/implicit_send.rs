//! Treats `agentnotify "Build done"` as `send`, unless the first word looks like a mistyped
//! command.

use crate::error::{CliError, Result};
use crate::flags;

/// The first words that are never a title. Planned commands belong here too, so that no title turns
/// into a command in a later release.
pub const RESERVED_COMMANDS: &[&str] = &[
    "send",
    "list",
    "get",
    "resolve",
    "dismiss",
    "health",
    "token",
    "open",
    "pause",
    "resume",
    "status",
    "doctor",
    "logs",
    "completions",
    "help",
    "interactions",
    "install",
    "install-skill",
    "install-harness",
    "uninstall",
    "ui",
    "tui",
    "ask",
    "answer",
    "reply",
    "hook",
    "mcp",
    "run",
    "jump",
    "snooze",
    "mute",
    "unmute",
    "config",
    "why",
    "test",
    "quota",
    "usage",
    "waits",
    "service",
    "gnome-extension",
    "inbox",
    "link",
    "agent",
    "host",
    "source",
    "subscription",
    "timer",
    "follow",
    "unfollow",
    "gc",
    "channel",
    "route",
    "outbox",
];

/// Returns the arguments with a command first, inserting `send` if they name none.
pub fn expand(mut words: Vec<String>) -> Result<Vec<String>> {
    // `--port N list` is a command with its flag in front, not a notification titled "list".
    let leading = count_connection_flags(&words);
    if words.get(leading).is_some_and(|word| RESERVED_COMMANDS.contains(&&**word)) {
        // Move the command in front of those flags.
        words[..=leading].rotate_right(1);
    }
    let Some(first) = words.first().map(String::as_str) else {
        return Ok(vec!["--help".to_owned()]);
    };
    if RESERVED_COMMANDS.contains(&first) || matches!(first, "--help" | "-h" | "--version" | "-V") {
        return Ok(words);
    }
    if let Some(command) = mistyped_command(first) {
        return Err(CliError::from_reason(format!(
            "unknown command '{first}'. Did you mean '{command}'?"
        ))
        .with_hint(format!("To send it as a notification: agentnotify send {first}")));
    }
    words.insert(0, "send".to_owned());
    Ok(words)
}

/// Counts the leading arguments that are `--port`, `--token` or their values.
pub fn count_connection_flags(words: &[String]) -> usize {
    match words {
        [flag, _, rest @ ..] if flag == "--port" || flag == "--token" => {
            2 + count_connection_flags(rest)
        }
        [flag, rest @ ..] if flag.starts_with("--port=") || flag.starts_with("--token=") => {
            1 + count_connection_flags(rest)
        }
        _ => 0,
    }
}

/// Returns the command that `word` is probably a typo of. Only a lower-case word can be a typo.
fn mistyped_command(word: &str) -> Option<&'static str> {
    let is_lower_case_word = word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.len() <= 20
        && word.bytes().all(|b| b.is_ascii_lowercase() || b == b'-');
    if !is_lower_case_word {
        return None;
    }
    flags::closest_name(word, RESERVED_COMMANDS.iter().copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_first_word_is_a_command_a_typo_or_a_title() {
        for (first, meaning) in [
            ("list", Ok("list")),
            ("quota", Ok("quota")),
            ("Build done", Ok("send")),
            ("Lsit", Ok("send")),
            ("finished", Ok("send")),
            ("--title", Ok("send")),
            ("--port 1 --token=t resolve abc", Ok("resolve")),
            ("lsit", Err("'list'")),
            ("reslove", Err("'resolve'")),
        ] {
            match (expand(first.split(' ').map(str::to_owned).collect()), meaning) {
                (Ok(words), Ok(command)) => assert_eq!(words[0], command),
                (Err(failure), Err(named)) => {
                    assert!(failure.message.contains(named), "{failure:?}")
                }
                (result, _) => panic!("{first} gave {result:?}"),
            }
        }
    }
}
