//! Selects a tab by its tty in the macOS terminals that support AppleScript.
//!
//! A script is constant text. It takes the tty as its argument, changes nothing until it has found
//! it, and does not launch the app. A focus check runs no script: the window manager asks the app.

use std::path::PathBuf;

use agentnotify_model::location::TerminalLocation;
use agentnotify_platform::process::{self, Process};
use agentnotify_platform::tool::{ToolCall, ToolError};

use super::{Container, LocateError, Pane, PaneFocus, PaneQuery, TerminalProgram};
use crate::folder_marker::FolderMarker;

/// A macOS terminal, with the script that selects one of its tabs.
pub(crate) struct ScriptableApp {
    name: &'static str,
    variables: &'static [&'static str],
    is_process_name: fn(&str) -> bool,
    script: &'static str,
    /// Whether some versions tell no tty, so that the script also takes a marker's name.
    needs_marker: bool,
}

/// The iTerm2 terminal.
pub(crate) const ITERM2: ScriptableApp = ScriptableApp {
    name: "iTerm2",
    variables: &["ITERM_SESSION_ID"],
    // Its shells belong to `iTermServer-VERSION`, which outlives a restart of the app.
    is_process_name: |name| name == "iTerm2" || name.starts_with("iTermServer"),
    script: include_str!("applescript/iterm2.applescript"),
    needs_marker: false,
};

/// Apple's Terminal.
pub(crate) const TERMINAL: ScriptableApp = ScriptableApp {
    name: "Terminal",
    variables: &["TERM_SESSION_ID"],
    is_process_name: |name| name == "Terminal",
    script: include_str!("applescript/terminal.applescript"),
    needs_marker: false,
};

/// Ghostty, on macOS only.
pub(crate) const GHOSTTY: ScriptableApp = ScriptableApp {
    name: "Ghostty",
    variables: &["GHOSTTY_RESOURCES_DIR"],
    is_process_name: |name| name == "ghostty",
    script: include_str!("applescript/ghostty.applescript"),
    needs_marker: true,
};

impl TerminalProgram for ScriptableApp {
    fn variables(&self) -> &'static [&'static str] {
        self.variables
    }

    fn tools(&self) -> &[&'static str] {
        &[]
    }

    fn matches_process(&self, ancestor: &Process, _: &TerminalLocation) -> bool {
        cfg!(target_os = "macos") && (self.is_process_name)(&ancestor.name)
    }

    fn locate(&self, query: &PaneQuery<'_>) -> Result<Vec<Pane>, LocateError> {
        query.require_jump(self.name)?;
        let is_number =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let tty = query.tty().filter(|tty| tty.strip_prefix("/dev/ttys").is_some_and(is_number));
        let tty = tty.ok_or_else(|| ToolError::new(format!("it has no tty in {}", self.name)))?;
        let marker = match shell_folder(query, tty) {
            Some(folder) if self.needs_marker => Some(FolderMarker::new(tty, &folder)),
            _ => None,
        };
        let mut arguments = vec!["-e", self.script, tty];
        arguments.extend(marker.as_ref().map(|marker| marker.name.as_str()));
        Ok(vec![Pane {
            name: format!("its tab in {}", self.name),
            focus: PaneFocus::Unknown,
            // The first time, macOS asks the user whether we may control the app.
            select_calls: vec![ToolCall::new("/usr/bin/osascript", &arguments).outlive_deadline()],
            marker,
            limitation: None,
            container: Container::OwnWindow { is_raised_by_select: true, x11_id: None },
        }])
    }
}

/// Returns the folder of the shell that the tab started with or, failing that, the sender's.
fn shell_folder(query: &PaneQuery<'_>, tty: &str) -> Option<PathBuf> {
    // The lineage starts at the session's leader, which on macOS is `login` and not the shell.
    let leader = query.lineage.iter().rev().nth(1).map(|leader| leader.id.pid);
    let candidates =
        leader.into_iter().flat_map(|pid| [vec![pid], process::children(pid)].concat());
    let shell = candidates
        .filter_map(process::get)
        .find(|process| process.tty.as_ref().is_some_and(|own| own.path == tty));
    let folder = shell.and_then(|shell| process::working_dir(shell.id.pid));
    folder.or_else(|| query.location.folder.as_ref().map(PathBuf::from))
}

#[cfg(test)]
mod tests {
    use agentnotify_platform::tool::ScriptedRunner;

    use super::*;
    use crate::programs::Purpose;
    use crate::programs::testing::{HOSTILE_TEXT, jump_query, location_with, process};

    const APPS: [ScriptableApp; 3] = [ITERM2, TERMINAL, GHOSTTY];

    #[test]
    fn the_script_gets_the_outermost_tty_as_its_only_value() {
        let location = location_with(&[("ITERM_SESSION_ID", HOSTILE_TEXT)]);
        let script = ScriptedRunner::default();
        let plain = [process(3, "login", None), process(4, "app", Some("/dev/ttys000"))];
        let editor =
            [process(1, "sh", Some("/dev/ttys003")), process(2, "vim", Some("/dev/ttys001"))];
        let nested = [editor, plain.clone()].concat();
        for app in APPS {
            for (lineage, tty) in [(&plain[..], "/dev/ttys003"), (&nested, "/dev/ttys001")] {
                let panes = app.locate(&jump_query(&location, lineage, &script)).unwrap();
                let call = ToolCall::new("/usr/bin/osascript", &["-e", app.script, tty])
                    .outlive_deadline();
                assert_eq!(panes[0].select_calls, [call]);
            }
            assert!(
                app.script.find("is not running").unwrap() < app.script.find("tell app").unwrap()
            );
        }
        assert_eq!(script.calls.take(), []);
    }

    #[test]
    fn only_ghostty_is_given_a_marker() {
        let location = TerminalLocation { folder: Some("/work".into()), ..location_with(&[]) };
        let script = ScriptedRunner::default();
        for app in APPS {
            let pane = app.locate(&jump_query(&location, &[], &script)).unwrap().remove(0);
            assert_eq!(pane.marker.is_some(), app.name == "Ghostty");
            let name = pane.marker.map(|marker| marker.name);
            assert_eq!(pane.select_calls[0].arguments.get(3), name.as_ref());
        }
    }

    #[test]
    fn no_script_runs_for_a_focus_check_or_a_malformed_tty() {
        let script = ScriptedRunner::default();
        for app in APPS {
            let location = location_with(&[]);
            let focus_check =
                PaneQuery { purpose: Purpose::FocusCheck, ..jump_query(&location, &[], &script) };
            assert!(app.locate(&focus_check).is_err());
            for tty in [HOSTILE_TEXT, "-e", "/dev/ttys", "/dev/ttys1\" & x"] {
                let location =
                    TerminalLocation { tty: Some(tty.into()), ..TerminalLocation::default() };
                assert!(app.locate(&jump_query(&location, &[], &script)).is_err());
            }
        }
        assert_eq!(script.calls.take(), []);
    }
}
