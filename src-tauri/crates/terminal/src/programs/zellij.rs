//! Locates and selects panes in zellij.
//!
//! zellij does not report its clients' pids, so they are found among the processes connected to the
//! server's socket.

mod peers;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use agentnotify_model::location::TerminalLocation;
use agentnotify_platform::process::{self, Process};
use agentnotify_platform::tool::{ToolCall, ToolError};

use super::{Container, LocateError, Pane, PaneFocus, PaneQuery, Purpose, TerminalProgram};

/// The first version of zellij that can focus a pane by its id.
const MIN_VERSION_TO_SELECT: [u32; 3] = [0, 44, 1];

/// The zellij multiplexer.
pub(crate) struct Zellij;

impl TerminalProgram for Zellij {
    fn variables(&self) -> &'static [&'static str] {
        &["ZELLIJ_PANE_ID", "ZELLIJ_SESSION_NAME"]
    }

    fn tools(&self) -> &[&'static str] {
        &["zellij", peers::TOOL]
    }

    fn matches_process(&self, ancestor: &Process, _: &TerminalLocation) -> bool {
        server_socket(ancestor).is_some()
    }

    fn locate(&self, query: &PaneQuery<'_>) -> Result<Vec<Pane>, LocateError> {
        let ended = || LocateError::Gone(ToolError::new("its zellij session has ended"));
        let server = query.lineage.last().ok_or_else(ended)?;
        let socket = server_socket(server).ok_or_else(ended)?;
        // A pane keeps the name that its session had, which a newer session may have taken.
        let name = query.location.variable("ZELLIJ_SESSION_NAME").unwrap_or_default();
        let named_socket = socket.with_file_name(name);
        let has_taken_name = |other: &Process| {
            other.id.started > server.id.started
                && server_socket(other).as_ref() == Some(&named_socket)
        };
        let is_renamed = !named_socket.exists() || process::all().iter().any(has_taken_name);
        // The socket is `FOLDER/VERSION/NAME`, and `ZELLIJ_SOCKET_DIR` must name `FOLDER`.
        let folder = socket.ancestors().nth(2).ok_or_else(ended)?;
        let clients = client_pids(server.id.pid, query)?;
        let session = if is_renamed { None } else { Some((folder, name)) };
        panes_for_clients(query, session, &clients)
    }
}

/// Returns the pane once for each client. `session` is the sockets' folder and the session's name,
/// or `None` if those no longer lead to the sender's server.
fn panes_for_clients(
    query: &PaneQuery<'_>,
    session: Option<(&Path, &str)>,
    clients: &[u32],
) -> Result<Vec<Pane>, LocateError> {
    let id = query.numeric_variable("ZELLIJ_PANE_ID")?;
    let mut pane = Pane {
        name: format!("zellij pane {id}"),
        focus: PaneFocus::Behind,
        select_calls: Vec::new(),
        limitation: None,
        marker: None,
        container: Container::Detached("no terminal is attached to its zellij session".into()),
    };
    if clients.is_empty() {
        return Ok(vec![pane]);
    }
    // Even where the pane cannot be selected, the client's window can be raised.
    pane.focus = PaneFocus::Unknown;
    pane.limitation = plan_selection(&mut pane, &format!("terminal_{id}"), query, session).err();
    Ok(clients
        .iter()
        .map(|pid| Pane { container: Container::Client(*pid), ..pane.clone() })
        .collect())
}

/// Fills in the pane's focus and what selects it, as far as zellij allows.
fn plan_selection(
    pane: &mut Pane,
    id: &str,
    query: &PaneQuery<'_>,
    session: Option<(&Path, &str)>,
) -> Result<(), ToolError> {
    let (folder, name) = session.ok_or(ToolError::new("its zellij session has been renamed"))?;
    let program = query.location.tool_path("zellij");
    let action = |arguments: &[&str]| {
        ToolCall::new(program, &[&[&format!("--session={name}"), "action"], arguments].concat())
            .env("ZELLIJ_SOCKET_DIR", &folder.to_string_lossy())
    };
    let listing = query.tools.run(&action(&["list-clients"]))?;
    // After the header, each row is a client, and its second column is the pane that it shows.
    let shown_panes: Vec<_> =
        listing.lines().skip(1).filter_map(|row| row.split_whitespace().nth(1)).collect();
    // `focus-pane-id` fails on a pane that has the focus already.
    if !shown_panes.is_empty() && shown_panes.iter().all(|shown| *shown == id) {
        pane.focus = PaneFocus::InFront;
        return Ok(());
    }
    if !shown_panes.contains(&id) {
        pane.focus = PaneFocus::Behind;
    }
    if query.purpose == Purpose::FocusCheck {
        return Ok(());
    }
    let version = query.tools.run(&ToolCall::new(program, &["--version"]))?;
    // The output is like `zellij 0.44.1`. The word fails to parse, which leaves the numbers.
    let version: Vec<u32> = version.trim().split([' ', '.']).flat_map(str::parse).collect();
    if version[..] < MIN_VERSION_TO_SELECT[..] {
        return Err(ToolError::new("selecting a pane requires zellij 0.44.1 or later"));
    }
    pane.select_calls.push(action(&["focus-pane-id", id]));
    // The list has an entry for each client, and the command moves only one client.
    if shown_panes.len() > 1 {
        return Err(ToolError::new(
            "zellij selects the pane only in the terminal that was last typed in",
        ));
    }
    Ok(())
}

/// Returns the socket of a zellij server, or `None` if the process is not one.
fn server_socket(process: &Process) -> Option<PathBuf> {
    if !process.name.contains("zellij") {
        return None;
    }
    let command = process::command_line(process.id.pid);
    command.into_iter().skip_while(|word| word != "--server").nth(1).map(PathBuf::from)
}

/// Returns the pids of the server's clients, the most recently typed in first. A client's arguments
/// do not identify its session, since it can switch to another.
fn client_pids(server: u32, query: &PaneQuery<'_>) -> Result<Vec<u32>, ToolError> {
    let is_in_a_pane = |pid| process::ancestry(pid).any(|ancestor| ancestor.id.pid == server);
    let is_command = |pid| {
        let command = process::command_line(pid);
        command.iter().any(|word| matches!(&**word, "action" | "pipe" | "subscribe" | "watch"))
    };
    let mut clients: Vec<_> = (peers::list(server, query)?.into_iter())
        .filter(|pid| !is_in_a_pane(*pid) && !is_command(*pid))
        .filter_map(process::get)
        .filter(|client| client.name.contains("zellij"))
        .filter_map(|client| Some((client.id.pid, client.tty?.path)))
        .collect();
    // A tty's access time is when input was last read from it.
    clients.sort_by_cached_key(|(_, tty)| {
        Reverse(Path::new(tty).metadata().and_then(|metadata| metadata.accessed()).ok())
    });
    Ok(clients.into_iter().map(|(pid, _)| pid).collect())
}

#[cfg(test)]
mod tests {
    use agentnotify_platform::tool::ScriptedRunner;

    use super::*;
    use crate::programs::testing::{HOSTILE_TEXT, jump_query, location_with};

    fn locate(shown: &[&str], version: &str) -> (Pane, Vec<ToolCall>) {
        let rows = shown.iter().map(|pane| format!("\n1         {pane}     vim terminal_3"));
        let listing =
            format!("CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND{}", String::from_iter(rows));
        let script = ScriptedRunner::new(&[&listing, version]);
        let location = location_with(&[("ZELLIJ_PANE_ID", "3")]);
        let panes = panes_for_clients(
            &jump_query(&location, &[], &script),
            Some((Path::new("/s"), HOSTILE_TEXT)),
            &[7],
        );
        (panes.unwrap().remove(0), script.calls.take())
    }

    #[test]
    fn a_pane_behind_is_selected_in_its_own_session() {
        let action = |arguments: &[&str]| {
            let session = format!("--session={HOSTILE_TEXT}");
            ToolCall::new("zellij", &[&[&session, "action"], arguments].concat())
                .env("ZELLIJ_SOCKET_DIR", "/s")
        };
        let (pane, calls) = locate(&["plugin_3"], "zellij 0.44.1\n");
        assert_eq!(calls, [action(&["list-clients"]), ToolCall::new("zellij", &["--version"])]);
        assert_eq!(pane.select_calls, [action(&["focus-pane-id", "terminal_3"])]);
        assert_eq!(
            (pane.focus, pane.limitation, pane.container),
            (PaneFocus::Behind, None, Container::Client(7))
        );
    }

    #[test]
    fn an_old_version_or_several_clients_are_reported_as_a_limitation() {
        let seen = |shown, version| {
            let (pane, _) = locate(shown, version);
            (pane.focus, pane.select_calls.len(), pane.limitation.is_some())
        };
        assert_eq!(seen(&["terminal_3"], "zellij 0.43.1"), (PaneFocus::InFront, 0, false));
        assert_eq!(seen(&["terminal_30"], "zellij 0.44.0"), (PaneFocus::Behind, 0, true));
        assert_eq!(
            seen(&["terminal_3", "terminal_1"], "zellij 1.0.0"),
            (PaneFocus::Unknown, 1, true)
        );
    }

    #[test]
    fn a_renamed_session_is_not_asked() {
        let script = ScriptedRunner::default();
        let location = location_with(&[("ZELLIJ_PANE_ID", "3")]);
        let pane =
            panes_for_clients(&jump_query(&location, &[], &script), None, &[7]).unwrap().remove(0);
        assert!(pane.limitation.is_some());
        assert!(pane.select_calls.is_empty());
        assert!(script.calls.take().is_empty());
    }
}
