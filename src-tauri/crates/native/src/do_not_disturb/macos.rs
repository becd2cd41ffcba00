//! Reads whether a Focus, such as Do Not Disturb, is on in macOS.
//!
//! Apple's API for that needs an entitlement which only a paid developer's signature can carry. So
//! this reads two traces that a Focus leaves: the system's own record, which only a program with
//! Full Disk Access may open, and the Focus icon in the menu bar.

use agentnotify_platform::tool::{ToolCall, ToolRunner};

const CONTROL_CENTRE: &str = "com.apple.controlcenter";
/// The preferences that are 1 while the menu bar shows the Focus icon. macOS 26 uses the second.
const ICON_KEYS: [&str; 2] =
    ["NSStatusItem Visible FocusModes", "NSStatusItem VisibleCC FocusModes"];
/// The values of the preference `FocusModes` that stand for "Always Show in Menu Bar".
const ALWAYS_SHOWN: [&str; 2] = ["16", "18"];

/// Returns whether a Focus is known to be on.
#[cfg(target_os = "macos")]
pub fn is_on() -> bool {
    let home = agentnotify_platform::non_blank_env("HOME").unwrap_or_default();
    let record = std::fs::read_to_string(format!("{home}/Library/DoNotDisturb/DB/Assertions.json"));
    let tools = agentnotify_platform::tool::DeadlineRunner::with_timeout(super::QUERY_TIMEOUT);
    // The record lacks a Focus that a schedule has started, which the icon still shows.
    record.is_ok_and(|record| names_a_focus(&record)) || icon_shows_a_focus(&tools)
}

/// Returns whether the system's record has a current Focus. Those that ended are listed too.
fn names_a_focus(record: &str) -> bool {
    let record: serde_json::Value = serde_json::from_str(record).unwrap_or_default();
    record["data"][0]["storeAssertionRecords"][0].is_object()
}

/// Returns whether the menu bar has the Focus icon, and has it only while a Focus is on.
fn icon_shows_a_focus(tools: &dyn ToolRunner) -> bool {
    let defaults = |arguments: &[&str]| {
        let value = tools.run(&ToolCall::new("/usr/bin/defaults", arguments));
        value.unwrap_or_default().trim().to_owned()
    };
    if !ICON_KEYS.iter().any(|key| defaults(&["read", CONTROL_CENTRE, key]) == "1") {
        return false;
    }
    let choice = defaults(&["-currentHost", "read", CONTROL_CENTRE, "FocusModes"]);
    !ALWAYS_SHOWN.contains(&&*choice)
}

#[cfg(test)]
mod tests {
    use agentnotify_platform::tool::ScriptedRunner;

    use super::*;

    #[test]
    fn only_a_current_assertion_is_a_focus() {
        assert!(names_a_focus(
            r#"{"data": [{"storeAssertionRecords": [{"assertionUUID": "A"}]}]}"#
        ));
        assert!(!names_a_focus(r#"{"data": [{"storeInvalidationRecords": [{}]}]}"#));
        assert!(!names_a_focus(""));
    }

    #[test]
    fn an_icon_that_always_shows_means_nothing() {
        for (replies, is_on) in [
            (&["1\n", "2\n"][..], true),
            (&["0\n", "1\n"], true),
            (&["1\n", "18\n"], false),
            (&["0\n"], false),
        ] {
            assert_eq!(icon_shows_a_focus(&ScriptedRunner::new(replies)), is_on, "{replies:?}");
        }
    }
}
