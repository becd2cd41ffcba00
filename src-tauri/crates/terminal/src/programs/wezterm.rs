//! Locates and selects panes in WezTerm, through `wezterm cli`.

use agentnotify_model::location::TerminalLocation;
use agentnotify_platform::process::Process;
use agentnotify_platform::tool::{ToolCall, ToolError};
use serde::Deserialize;

use super::{Container, LocateError, Pane, PaneFocus, PaneQuery, TerminalProgram};

const SOCKET_VARIABLE: &str = "WEZTERM_UNIX_SOCKET";

/// The WezTerm terminal.
pub(crate) struct WezTerm;

#[derive(Deserialize)]
struct ListedPane {
    pane_id: u64,
    workspace: String,
    /// The pane's tty, which is null on Windows.
    tty_name: Option<String>,
}

#[derive(Deserialize)]
struct Client {
    workspace: Option<String>,
    focused_pane_id: Option<u64>,
}

impl TerminalProgram for WezTerm {
    fn variables(&self) -> &'static [&'static str] {
        &["WEZTERM_PANE", SOCKET_VARIABLE]
    }

    fn tools(&self) -> &[&'static str] {
        &["wezterm"]
    }

    fn matches_process(&self, ancestor: &Process, _: &TerminalLocation) -> bool {
        ["wezterm-gui", "wezterm-mux"].iter().any(|name| ancestor.name.starts_with(name))
    }

    fn locate(&self, query: &PaneQuery<'_>) -> Result<Vec<Pane>, LocateError> {
        let id = query.numeric_variable("WEZTERM_PANE")?;
        // Without the socket, the command would pick one of the running instances by itself.
        let socket = query.location.variable(SOCKET_VARIABLE);
        let socket =
            socket.ok_or_else(|| ToolError::new(format!("its {SOCKET_VARIABLE} is not set")))?;
        let call = |arguments: &[&str]| {
            let arguments = [&["cli", "--no-auto-start"], arguments].concat();
            ToolCall::new(query.location.tool_path("wezterm"), &arguments)
                .env(SOCKET_VARIABLE, socket)
        };

        let panes: Vec<ListedPane> =
            query.run_json("WezTerm", &call(&["list", "--format=json"]))?;
        let has_our_tty =
            |pane: &ListedPane| pane.tty_name.as_deref().is_none_or(|tty| Some(tty) == query.tty());
        let pane = panes.iter().find(|pane| pane.pane_id == id && has_our_tty(pane));
        let gone = || LocateError::Gone(ToolError::new(format!("WezTerm pane {id} has closed")));
        let workspace = &pane.ok_or_else(gone)?.workspace;

        let clients: Vec<Client> =
            query.run_json("WezTerm", &call(&["list-clients", "--format=json"]))?;
        let clients: Vec<_> =
            clients.iter().filter(|client| client.focused_pane_id.is_some()).collect();
        let shows_other_workspace =
            |client: &&Client| client.workspace.as_ref().is_some_and(|shown| shown != workspace);
        // Only the windows of one workspace exist at a time, and no command switches to another.
        if !clients.is_empty() && clients.iter().all(shows_other_workspace) {
            let reason =
                format!("it is in WezTerm's workspace {workspace:?}; switch to that first");
            return Err(LocateError::Gone(ToolError::new(reason)));
        }
        let focus = if clients.is_empty() {
            PaneFocus::Unknown
        } else if clients.iter().any(|client| client.focused_pane_id == Some(id)) {
            PaneFocus::InFront
        } else {
            PaneFocus::Behind
        };
        Ok(vec![Pane {
            name: format!("WezTerm pane {id}"),
            focus,
            select_calls: vec![call(&["activate-pane", &format!("--pane-id={id}")])],
            limitation: None,
            marker: None,
            container: Container::OwnWindow { is_raised_by_select: false, x11_id: None },
        }])
    }
}

#[cfg(test)]
mod tests {
    use agentnotify_platform::tool::ScriptedRunner;
    use serde_json::json;

    use super::*;
    use crate::programs::testing::{HOSTILE_TEXT, jump_query, location_with};

    fn locate(pane: &str, workspace: &str) -> (Result<Vec<Pane>, LocateError>, Vec<ToolCall>) {
        let panes = [(3, "/dev/ttys003"), (4, "/dev/ttys004")].map(|(id, tty)| {
            json!({"pane_id": id, "workspace": "a", "tty_name": tty, "title": HOSTILE_TEXT})
        });
        let clients = json!([
            { "workspace": workspace, "focused_pane_id": 4 },
            { "workspace": "a", "focused_pane_id": null },
        ]);
        let script = ScriptedRunner::new(&[&json!(panes).to_string(), &clients.to_string()]);
        let location = location_with(&[("WEZTERM_PANE", pane), (SOCKET_VARIABLE, HOSTILE_TEXT)]);
        (WezTerm.locate(&jump_query(&location, &[], &script)), script.calls.take())
    }

    #[test]
    fn every_call_goes_to_the_senders_own_instance() {
        let (panes, calls) = locate("3", "a");
        let pane = panes.unwrap().remove(0);
        assert_eq!(pane.focus, PaneFocus::Behind);
        let expected = [
            ["list", "--format=json"],
            ["list-clients", "--format=json"],
            ["activate-pane", "--pane-id=3"],
        ]
        .map(|[verb, option]| {
            ToolCall::new("wezterm", &["cli", "--no-auto-start", verb, option])
                .env(SOCKET_VARIABLE, HOSTILE_TEXT)
        });
        assert_eq!([calls, pane.select_calls].concat(), expected);
    }

    #[test]
    fn a_closed_or_reused_pane_and_a_hidden_workspace_lead_nowhere() {
        // Pane 9 does not exist, pane 4 is on another tty, and workspace "b" hides pane 3.
        for (pane, workspace) in [("9", "a"), ("4", "a"), ("3", "b")] {
            assert!(
                matches!(locate(pane, workspace).0, Err(LocateError::Gone(_))),
                "{pane} {workspace}"
            );
        }
        assert_eq!(locate("--help", "a").1, []);
    }
}
