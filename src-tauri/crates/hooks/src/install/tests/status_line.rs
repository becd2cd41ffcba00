//! Tests how our command shares Claude Code's status line with a command of the user's.

use serde_json::json;

use super::*;

const COMMAND: &str = "/statusLine/command";

#[test]
fn the_users_own_line_is_kept_and_comes_back_byte_for_byte() {
    // The escapes in the command would be lost if its value were parsed and written again.
    for slot in [r#"{"type": "command", "command": "\/bin\/line \u00e9", "padding": 2}"#, "null"] {
        let text = format!(r#"{{"statusLine": {slot}}}"#);
        let scratch = ScratchHome::with_file(CLAUDE, &text);
        scratch.install("claude");
        assert!(scratch.json(CLAUDE, COMMAND).as_str().unwrap().contains("hook claude statusline"));
        assert!(scratch.install("claude").changes.is_empty());
        scratch.uninstall("claude");
        assert_eq!(scratch.read(CLAUDE), text);
    }
}

#[test]
fn a_line_set_after_installing_is_noticed_and_survives_uninstalling() {
    let scratch = ScratchHome::new();
    scratch.install("claude");
    scratch.replace(CLAUDE, &scratch.json(CLAUDE, COMMAND).to_string(), r#""date""#);
    assert!(matches!(agent("claude").inspect(&scratch.machine)[..], [SetupProblem::NoStatusLine]));
    scratch.install("claude");
    scratch.replace(CLAUDE, "date", "uptime");
    scratch.uninstall("claude");
    assert_eq!(
        scratch.json(CLAUDE, ""),
        json!({"statusLine": {"type": "command", "command": "uptime"}})
    );
}

#[test]
fn a_line_for_powershell_is_left_alone() {
    let mut scratch = ScratchHome::with_file(CLAUDE, r#"{"statusLine": {"command": "Get-Date"}}"#);
    scratch.machine.is_windows = true;
    assert!(scratch.install("claude").notes[0].starts_with("The status line is left as it is"));
    assert_eq!(scratch.json(CLAUDE, COMMAND), "Get-Date");
}
