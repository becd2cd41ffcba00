//! Telling a machine without `agentnotify` from any other reason why a command could not start.

use agentnotify_model::link::NOT_INSTALLED_MESSAGE;
use agentnotify_model::text::base_name;

/// What shells and docker exit with when a program, or something that it needs, cannot be run.
const CANNOT_RUN_EXIT_CODES: [i32; 2] = [126, 127];
/// What cmd.exe and PowerShell say instead.
const NOT_RECOGNIZED: &str = "is not recognized as";
/// How shells, `env` and docker say that there is no such program.
const NOT_FOUND_PHRASES: [&str; 4] =
    ["not found", "no such file", "unknown command", NOT_RECOGNIZED];

/// Tells whether a command ended because some program could not be run.
pub fn could_not_run(exit_code: Option<i32>, said: &str) -> bool {
    exit_code.is_some_and(|code| CANNOT_RUN_EXIT_CODES.contains(&code))
        || said.contains(NOT_RECOGNIZED)
}

/// Tells whether what the command said shows that `agentnotify` itself is not there.
pub fn is_agentnotify_missing(command: &[String], said: &str) -> bool {
    // Our own script looks first. A shell also says "not found" of a program for another system.
    if command.iter().any(|word| word.contains(NOT_INSTALLED_MESSAGE)) {
        return said.contains(NOT_INSTALLED_MESSAGE);
    }
    said.to_lowercase().lines().any(|line| {
        let mut words = line.split([' ', ':', '"', '\'', '‘', '’']);
        words.any(|word| base_name(word) == Some("agentnotify"))
            && NOT_FOUND_PHRASES.iter().any(|phrase| line.contains(phrase))
            && !line.contains("shared librar")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_about_agentnotify_itself_count() {
        for (said, is_missing) in [
            ("bash: line 1: agentnotify: command not found", true),
            ("zsh:1: command not found: agentnotify", true),
            ("fish: Unknown command: agentnotify\nfish:\n^", true),
            ("env: ‘/opt/agentnotify’: No such file or directory", true),
            (r#"exec: "agentnotify": executable file not found in $PATH: unknown"#, true),
            ("'agentnotify' is not recognized as an internal or external command,", true),
            ("sh: 1: kubectl: not found", false),
            ("sh: 1: /opt/agentnotify/start: not found", false),
            ("sh: 1: agentnotify: Permission denied", false),
            ("agentnotify: error while loading shared libraries: a.so: No such file", false),
            ("", false),
        ] {
            assert_eq!(is_agentnotify_missing(&[], said), is_missing, "{said}");
        }
    }
}
