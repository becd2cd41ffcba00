//! Distinguishes a machine that lacks `agentnotify` from other reasons why a command cannot start.

use agentnotify_model::link::NOT_INSTALLED_MESSAGE;
use agentnotify_model::text::base_name;

/// What shells and docker exit with when a program, or something that it needs, cannot be run.
const CANNOT_RUN_EXIT_CODES: [i32; 2] = [126, 127];
/// What cmd.exe and PowerShell print instead of using those exit codes.
const NOT_RECOGNIZED: &str = "is not recognized as";
/// How shells, `env` and docker say that there is no such program.
const NOT_FOUND_PHRASES: [&str; 4] =
    ["not found", "no such file", "unknown command", NOT_RECOGNIZED];

/// Returns whether a command ended because some program could not be run.
pub fn could_not_run(exit_code: Option<i32>, output: &str) -> bool {
    exit_code.is_some_and(|code| CANNOT_RUN_EXIT_CODES.contains(&code))
        || output.contains(NOT_RECOGNIZED)
}

/// Returns whether a command's error output shows that `agentnotify` itself is not installed.
pub fn is_agentnotify_missing(command: &[String], output: &str) -> bool {
    // Our own script checks first, so only its message counts. A shell also says "not found" about
    // a program that was built for another system.
    if command.iter().any(|word| word.contains(NOT_INSTALLED_MESSAGE)) {
        return output.contains(NOT_INSTALLED_MESSAGE);
    }
    output.to_lowercase().lines().any(|line| {
        let mut words = line.split([' ', ':', '"', '\'', '‘', '’']);
        words.any(|word| base_name(word) == Some("agentnotify"))
            && NOT_FOUND_PHRASES.iter().any(|phrase| line.contains(phrase))
            // A missing shared library is reported with the same phrases, although the program is
            // there.
            && !line.contains("shared librar")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_error_about_agentnotify_itself_means_that_it_is_missing() {
        for (output, is_missing) in [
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
            assert_eq!(is_agentnotify_missing(&[], output), is_missing, "{output}");
        }
    }
}
