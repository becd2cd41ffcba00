//! Locates and selects panes in kitty, through its remote control socket.

use agentnotify_model::location::TerminalLocation;
use agentnotify_platform::process::Process;
use agentnotify_platform::tool::{ToolCall, ToolError};
use serde::Deserialize;

use super::{Container, LocateError, Pane, PaneFocus, PaneQuery, TerminalProgram};

const NO_SOCKET_MESSAGE: &str = "kitty selects a tab only with \
    `allow_remote_control socket-only` and `listen_on unix:/tmp/kitty` in kitty.conf";

/// The kitty terminal.
pub(crate) struct Kitty;

/// A desktop window, as `kitty @ ls` lists it.
#[derive(Deserialize)]
struct OsWindow {
    /// The window's X11 id, which is null on Wayland.
    platform_window_id: Option<u32>,
    is_focused: bool,
    tabs: Vec<Tab>,
}

#[derive(Deserialize)]
struct Tab {
    is_focused: bool,
    windows: Vec<Split>,
}

/// A pane within a tab, which kitty calls a window.
#[derive(Deserialize)]
struct Split {
    id: u64,
    pid: Option<u32>,
    is_focused: bool,
}

impl TerminalProgram for Kitty {
    fn variables(&self) -> &'static [&'static str] {
        &["KITTY_WINDOW_ID", "KITTY_LISTEN_ON"]
    }

    fn tools(&self) -> &[&'static str] {
        &["kitten", "kitty"]
    }

    fn matches_process(&self, ancestor: &Process, _: &TerminalLocation) -> bool {
        // Nix installs kitty under the name `.kitty-wrapped`.
        matches!(&*ancestor.name, "kitty" | ".kitty-wrapped")
    }

    fn locate(&self, query: &PaneQuery<'_>) -> Result<Vec<Pane>, LocateError> {
        let location = query.location;
        // `fd:` works only within the pane, and `tcp:` would let a sender make the broker connect
        // to any address.
        let socket =
            location.variable("KITTY_LISTEN_ON").filter(|address| address.starts_with("unix:"));
        let socket = socket.ok_or_else(|| ToolError::new(NO_SOCKET_MESSAGE))?;
        let socket_option = format!("--to={socket}");
        // Older versions have no `kitten`.
        let program =
            location.tools.get("kitten").map_or(location.tool_path("kitty"), String::as_str);
        let call = |arguments: &[&str]| {
            ToolCall::new(program, &[&["@", &socket_option], arguments].concat())
        };

        // Every kitty counts its ids from 1, so only the process identifies the pane.
        let holds_sender =
            |split: &&Split| query.lineage.iter().any(|process| Some(process.id.pid) == split.pid);
        let windows: Vec<OsWindow> = query.run_json("kitty", &call(&["ls"]))?;
        let (window, tab, split) = windows
            .iter()
            .flat_map(|window| window.tabs.iter().map(move |tab| (window, tab)))
            .find_map(|(window, tab)| Some((window, tab, tab.windows.iter().find(holds_sender)?)))
            .ok_or_else(|| ToolError::new("the kitty at its KITTY_LISTEN_ON does not hold it"))?;
        let has_keyboard = window.is_focused && tab.is_focused && split.is_focused;
        let x11_id = window.platform_window_id;
        Ok(vec![Pane {
            name: format!("kitty window {}", split.id),
            focus: if has_keyboard { PaneFocus::HasKeyboard } else { PaneFocus::Behind },
            select_calls: vec![
                call(&["focus-window", &format!("--match=id:{}", split.id)]).outlive_deadline(),
            ],
            limitation: None,
            marker: None,
            container: Container::OwnWindow { is_raised_by_select: x11_id.is_some(), x11_id },
        }])
    }
}

#[cfg(test)]
mod tests {
    use agentnotify_platform::tool::ScriptedRunner;
    use serde_json::json;

    use super::*;
    use crate::programs::testing::{HOSTILE_TEXT, jump_query, location_with, process};

    fn locate(socket: &str, shell: u32) -> (Result<Vec<Pane>, LocateError>, Vec<ToolCall>) {
        let tab = |is_focused, id, pid| {
            let split = json!({ "id": id, "pid": pid, "is_focused": true, "title": HOSTILE_TEXT });
            json!({ "is_focused": is_focused, "windows": [split] })
        };
        let tabs = [tab(true, 1, 10), tab(false, 2, 20)];
        let listing = json!([{ "platform_window_id": 77, "is_focused": true, "tabs": tabs }]);
        let script = ScriptedRunner::new(&[&listing.to_string()]);
        let location = location_with(&[("KITTY_WINDOW_ID", "1"), ("KITTY_LISTEN_ON", socket)]);
        let lineage = [process(shell, "sh", None), process(5, "kitty", None)];
        (Kitty.locate(&jump_query(&location, &lineage, &script)), script.calls.take())
    }

    #[test]
    fn the_pane_is_found_by_its_process_and_not_by_the_variable() {
        let to = format!("--to=unix:{HOSTILE_TEXT}");
        let (panes, calls) = locate(&format!("unix:{HOSTILE_TEXT}"), 20);
        assert_eq!(calls, [ToolCall::new("kitty", &["@", &to, "ls"])]);
        let pane = &panes.unwrap()[0];
        let focus = ToolCall::new("kitty", &["@", &to, "focus-window", "--match=id:2"]);
        assert_eq!(pane.select_calls, [focus.outlive_deadline()]);
        assert_eq!(pane.focus, PaneFocus::Behind);
        assert_eq!(locate("unix:/k", 10).0.unwrap()[0].focus, PaneFocus::HasKeyboard);
        assert!(locate("unix:/k", 30).0.is_err());
    }

    #[test]
    fn without_a_local_socket_nothing_is_run() {
        for socket in ["", "fd:3", "tcp:localhost:1", "--help"] {
            assert_eq!(
                locate(socket, 10),
                (Err(ToolError::new(NO_SOCKET_MESSAGE).into()), Vec::new())
            );
        }
    }
}
