use agentnotify_model::seat::Seat;
use agentnotify_platform::process::Process;
use agentnotify_platform::tool::{Call, Obstacle};
use serde::Deserialize;

use super::{Focus, Host, Inquiry, NoPane, Outside, Pane};

const SOCKET: &str = "WEZTERM_UNIX_SOCKET";

pub(crate) struct WezTerm;

#[derive(Deserialize)]
struct Listed {
    pane_id: u64,
    workspace: String,
    /// Null on Windows.
    tty_name: Option<String>,
}

#[derive(Deserialize)]
struct Client {
    workspace: Option<String>,
    focused_pane_id: Option<u64>,
}

impl Host for WezTerm {
    fn variables(&self) -> &'static [&'static str] {
        &["WEZTERM_PANE", SOCKET]
    }

    fn tools(&self) -> &[&'static str] {
        &["wezterm"]
    }

    fn is(&self, ancestor: &Process, _: &Seat) -> bool {
        ["wezterm-gui", "wezterm-mux"].iter().any(|name| ancestor.name.starts_with(name))
    }

    fn locate(&self, inquiry: &Inquiry<'_>) -> Result<Vec<Pane>, NoPane> {
        let id = inquiry.number("WEZTERM_PANE")?;
        // Without it, the command would pick one of the running instances by itself.
        let socket = inquiry.seat.variable(SOCKET);
        let socket = socket.ok_or_else(|| Obstacle::new(format!("its {SOCKET} is not set")))?;
        let call = |arguments: &[&str]| {
            let arguments = [&["cli", "--no-auto-start"], arguments].concat();
            Call::new(inquiry.seat.tool("wezterm"), &arguments).env(SOCKET, socket)
        };

        let panes: Vec<Listed> = inquiry.json("WezTerm", &call(&["list", "--format=json"]))?;
        let has_our_tty =
            |pane: &Listed| pane.tty_name.as_deref().is_none_or(|tty| Some(tty) == inquiry.tty());
        let pane = panes.iter().find(|pane| pane.pane_id == id && has_our_tty(pane));
        let gone = || NoPane::Gone(Obstacle::new(format!("WezTerm pane {id} has closed")));
        let workspace = &pane.ok_or_else(gone)?.workspace;

        let clients: Vec<Client> =
            inquiry.json("WezTerm", &call(&["list-clients", "--format=json"]))?;
        let clients: Vec<_> = clients.iter().filter(|it| it.focused_pane_id.is_some()).collect();
        let is_hidden =
            |client: &&Client| client.workspace.as_ref().is_some_and(|shown| shown != workspace);
        // Only the windows of one workspace exist at a time, and no command switches to another.
        if !clients.is_empty() && clients.iter().all(is_hidden) {
            let reason =
                format!("it is in WezTerm's workspace {workspace:?}; switch to that first");
            return Err(NoPane::Gone(Obstacle::new(reason)));
        }
        Ok(vec![Pane {
            name: format!("WezTerm pane {id}"),
            focus: match clients.iter().any(|client| client.focused_pane_id == Some(id)) {
                true => Focus::InFront,
                false if clients.is_empty() => Focus::Unknown,
                false => Focus::Behind,
            },
            select: vec![call(&["activate-pane", &format!("--pane-id={id}")])],
            gap: None,
            outside: Outside::OwnWindow { raises: false, x11_id: None },
        }])
    }
}

#[cfg(test)]
mod tests {
    use agentnotify_platform::tool::Script;
    use serde_json::json;

    use super::*;
    use crate::hosts::testing::{HOSTILE, jump, seat};

    fn locate(pane: &str, workspace: &str) -> (Result<Vec<Pane>, NoPane>, Vec<Call>) {
        let panes = [(3, "/dev/ttys003"), (4, "/dev/ttys004")].map(
            |(id, tty)| json!({ "pane_id": id, "workspace": "a", "tty_name": tty, "title": HOSTILE }),
        );
        let clients = json!([
            { "workspace": workspace, "focused_pane_id": 4 },
            { "workspace": "a", "focused_pane_id": null },
        ]);
        let script = Script::new(&[&json!(panes).to_string(), &clients.to_string()]);
        let seat = seat(&[("WEZTERM_PANE", pane), (SOCKET, HOSTILE)]);
        (WezTerm.locate(&jump(&seat, &[], &script)), script.calls.take())
    }

    #[test]
    fn every_call_goes_to_the_seats_own_instance() {
        let (panes, calls) = locate("3", "a");
        let pane = panes.unwrap().remove(0);
        assert_eq!(pane.focus, Focus::Behind);
        let expected = [
            ["list", "--format=json"],
            ["list-clients", "--format=json"],
            ["activate-pane", "--pane-id=3"],
        ]
        .map(|[verb, option]| {
            Call::new("wezterm", &["cli", "--no-auto-start", verb, option]).env(SOCKET, HOSTILE)
        });
        assert_eq!([calls, pane.select].concat(), expected);
    }

    #[test]
    fn a_closed_or_reused_pane_and_a_hidden_workspace_lead_nowhere() {
        for (pane, workspace) in [("9", "a"), ("4", "a"), ("3", "b")] {
            assert!(
                matches!(locate(pane, workspace).0, Err(NoPane::Gone(_))),
                "{pane} {workspace}"
            );
        }
        assert_eq!(locate("--help", "a").1, []);
    }
}
