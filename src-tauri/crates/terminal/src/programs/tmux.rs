//! Locates and selects panes in tmux, and answers hooks' questions about their own pane.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Duration;

use agentnotify_model::location::TerminalLocation;
use agentnotify_model::record::TmuxLocation;
use agentnotify_platform::non_blank_env;
use agentnotify_platform::process::Process;
use agentnotify_platform::tool::{DeadlineRunner, ToolCall, ToolError, ToolRunner};

use super::{Container, LocateError, Pane, PaneFocus, PaneQuery, TerminalProgram};

/// How long a tmux command may take when a hook is waiting for it.
const HOOK_QUERY_TIMEOUT: Duration = Duration::from_millis(250);
const PANE_FORMAT: &str =
    "pane #{pid} #{pane_id} #{session_id} #{window_id} #{window_index} #{session_name}";
const CLIENT_FORMAT: &str = "client #{client_pid} #{client_activity} #{session_id} #{pane_id} \
    #{?focus-events,on,off} flags,#{client_flags} #{client_name}";

/// The tmux multiplexer.
pub(crate) struct Tmux;

/// A tmux pane with its server, since a pane's id is unique only within one server.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PaneAddress {
    /// The path of the server's socket.
    pub socket: String,
    /// The server's pid, which distinguishes it from a later server on the same socket.
    pub server_pid: u32,
    /// The pane's id, such as `%3`.
    pub pane: String,
    /// The tmux command to run.
    program: String,
}

/// One of the sessions that a pane's window is linked into.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placement {
    session_id: String,
    window_id: String,
    /// The window's number within the session, as the status line shows it.
    pub window_index: String,
    /// The session's name as the user sees it.
    pub session_name: String,
}

/// A terminal attached to the server, parsed from a line in [`CLIENT_FORMAT`].
struct Client<'a> {
    pid: u32,
    last_input: u64,
    session_id: &'a str,
    /// The id of the pane that the client shows.
    pane: &'a str,
    /// Whether the client's terminal has the keyboard. Known only with `focus-events on`.
    has_keyboard: Option<bool>,
    name: &'a str,
}

impl TerminalProgram for Tmux {
    fn variables(&self) -> &'static [&'static str] {
        &["TMUX", "TMUX_PANE"]
    }

    fn tools(&self) -> &[&'static str] {
        &["tmux"]
    }

    fn matches_process(&self, ancestor: &Process, location: &TerminalLocation) -> bool {
        PaneAddress::from_location(location)
            .is_some_and(|address| address.server_pid == ancestor.id.pid)
    }

    fn can_locate_orphan(&self, location: &TerminalLocation) -> bool {
        PaneAddress::from_location(location).is_some()
    }

    fn locate(&self, query: &PaneQuery<'_>) -> Result<Vec<Pane>, LocateError> {
        let address = PaneAddress::from_location(query.location)
            .ok_or_else(|| ToolError::new("TMUX_PANE is not set"))?;
        let listing = address.list_panes_and_clients(query.tools)?;
        let placements = address.placements(&listing);
        let gone =
            || LocateError::Gone(ToolError::new(format!("tmux pane {} has closed", address.pane)));
        let first = placements.first().ok_or_else(gone)?;
        let placement_for = |client: &Client<'_>| {
            placements.iter().find(|placement| placement.session_id == client.session_id)
        };

        let mut clients: Vec<_> = listing.lines().filter_map(Client::parse).collect();
        // Prefer a client that already shows the session, then the one most recently used.
        clients.sort_by_key(|client| Reverse((placement_for(client).is_some(), client.last_input)));
        if clients.is_empty() {
            return Ok(vec![address.detached_pane(first)]);
        }
        let panes = clients.iter().map(|client| {
            let placement = placement_for(client).unwrap_or(first);
            address.attached_pane(client, placement)
        });
        Ok(panes.collect())
    }
}

impl PaneAddress {
    /// Returns the pane that this process runs in, or `None` outside tmux.
    pub fn from_env() -> Option<Self> {
        Self::from_variables(&non_blank_env)
    }

    /// Reads the address from `TMUX` and `TMUX_PANE`, looked up through `variable`.
    pub(crate) fn from_variables(variable: &dyn Fn(&str) -> Option<String>) -> Option<Self> {
        Self::parse(&variable("TMUX")?, &variable("TMUX_PANE")?, "tmux")
    }

    /// Returns the pane of a recorded location, or `None` if it was outside tmux.
    pub fn from_location(location: &TerminalLocation) -> Option<Self> {
        Self::parse(
            location.variable("TMUX")?,
            location.variable("TMUX_PANE")?,
            location.tool_path("tmux"),
        )
    }

    /// Parses the two variables. `TMUX` is `socket,pid,session`, and the socket's path may hold
    /// commas.
    fn parse(tmux: &str, pane: &str, program: &str) -> Option<Self> {
        let (socket_and_pid, _session) = tmux.rsplit_once(',')?;
        let (socket, pid) = socket_and_pid.rsplit_once(',')?;
        // Only validates the id, which must be `%` and a number.
        pane.strip_prefix('%')?.parse::<u32>().ok()?;
        Some(Self {
            socket: socket.to_owned(),
            server_pid: pid.parse().ok()?,
            pane: pane.to_owned(),
            program: program.to_owned(),
        })
    }

    /// Returns the pid of the program that the pane was started with.
    pub fn pane_pid(&self) -> Option<u32> {
        let call = self.call(&["display-message", "-p", "-t", &self.pane, "#{pane_pid}"]);
        DeadlineRunner::with_timeout(HOOK_QUERY_TIMEOUT).run(&call).ok()?.trim().parse().ok()
    }

    /// Returns the name that the user has given the pane's window, or `None` if tmux names the
    /// window after its program.
    pub fn window_name(&self) -> Option<String> {
        // With `automatic-rename` off everywhere, a window keeps the name of its first program.
        let format = "#{?automatic-rename,,#{window_name}}\n#{pane_current_command}\n\
                      #{b:default-shell}";
        let call = self.call(&["display-message", "-p", "-t", &self.pane, format]);
        let output = DeadlineRunner::with_timeout(HOOK_QUERY_TIMEOUT).run(&call).ok()?;
        let mut lines = output.lines();
        let name = lines.next().filter(|name| !name.is_empty())?;
        if lines.any(|program| program == name) { None } else { Some(name.to_owned()) }
    }

    /// Returns the ttys of the terminals attached to the pane's session, or `None` if tmux fails.
    pub fn client_ttys(&self) -> Option<Vec<String>> {
        // A client in control mode is a program and not a screen, so it prints an empty line.
        let format = "#{?client_control_mode,,#{client_tty}}";
        let call = self.call(&["list-clients", "-t", &self.pane, "-F", format]);
        let clients = DeadlineRunner::with_timeout(HOOK_QUERY_TIMEOUT).run(&call).ok()?;
        Some(clients.lines().filter(|tty| !tty.is_empty()).map(str::to_owned).collect())
    }

    /// Lists all of the server's panes and clients, as text for [`Self::placements`].
    pub fn list_panes_and_clients(&self, tools: &dyn ToolRunner) -> Result<String, ToolError> {
        let panes = ["list-panes", "-a", "-F", PANE_FORMAT];
        tools.run(&self.call(&[&panes[..], &[";", "list-clients", "-F", CLIENT_FORMAT]].concat()))
    }

    /// Returns the sessions that hold this pane. The list is empty if the pane has closed, or if a
    /// newer server has taken over the socket.
    pub fn placements(&self, listing: &str) -> Vec<Placement> {
        let start = format!("pane {} {} ", self.server_pid, self.pane);
        let placement = |line: &str| {
            let fields = line.strip_prefix(&start)?.splitn(4, ' ').map(str::to_owned);
            let [session_id, window_id, window_index, session_name] =
                fields.collect::<Vec<_>>().try_into().ok()?;
            Some(Placement { session_id, window_id, window_index, session_name })
        };
        listing.lines().filter_map(placement).collect()
    }

    fn attached_pane(&self, client: &Client<'_>, placement: &Placement) -> Pane {
        Pane {
            name: self.display_name(placement),
            focus: match (client.pane == self.pane, client.has_keyboard) {
                (false, _) | (_, Some(false)) => PaneFocus::Behind,
                (true, Some(true)) => PaneFocus::HasKeyboard,
                (true, None) => PaneFocus::InFront,
            },
            // `select-window` does not cross sessions.
            select_calls: vec![self.call(&[
                "switch-client",
                "-c",
                client.name,
                "-t",
                &self.target(placement),
            ])],
            limitation: None,
            marker: None,
            container: Container::Client(client.pid),
        }
    }

    fn detached_pane(&self, placement: &Placement) -> Pane {
        let target = self.target(placement);
        let advice = format!(
            "no terminal is attached to tmux; attach one to its session {:?}",
            placement.session_name
        );
        Pane {
            name: self.display_name(placement),
            focus: PaneFocus::Behind,
            select_calls: vec![self.call(&[
                "select-window",
                "-t",
                &target,
                ";",
                "select-pane",
                "-t",
                &target,
            ])],
            limitation: None,
            marker: None,
            container: Container::Detached(advice),
        }
    }

    fn display_name(&self, placement: &Placement) -> String {
        format!("tmux pane {} in {}:{}", self.pane, placement.session_name, placement.window_index)
    }

    fn target(&self, placement: &Placement) -> String {
        format!("{}:{}.{}", placement.session_id, placement.window_id, self.pane)
    }

    /// Builds a command for this server. Without `-u`, tmux mangles names when no locale is set, as
    /// in a tray app.
    fn call(&self, arguments: &[&str]) -> ToolCall {
        ToolCall::new(&self.program, &[&["-u", "-S", &self.socket], arguments].concat())
    }
}

/// Looks up the sessions and windows of panes, and asks each server only once.
#[derive(Default)]
pub struct PaneNameCache {
    listings_by_socket: HashMap<String, String>,
}

impl PaneNameCache {
    /// Returns the session, window and pane of `location`, or `None` if it is in no open pane.
    pub fn look_up(
        &mut self,
        location: &TerminalLocation,
        tools: &dyn ToolRunner,
    ) -> Option<TmuxLocation> {
        let address = PaneAddress::from_location(location)?;
        let listing = self
            .listings_by_socket
            .entry(address.socket.clone())
            .or_insert_with(|| address.list_panes_and_clients(tools).unwrap_or_default());
        let placement = address.placements(listing).into_iter().next()?;
        Some(TmuxLocation {
            session: placement.session_name,
            window: placement.window_index,
            pane: address.pane,
        })
    }
}

impl<'a> Client<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let fields: Vec<_> = line.strip_prefix("client ")?.splitn(7, ' ').collect();
        let [pid, last_input, session_id, pane, focus_events, flags, name] = fields[..] else {
            return None;
        };
        let has_flag = |flag| flags.split(',').any(|given| given == flag);
        // A client in control mode is a program, whose `focused` flag says nothing about the user.
        let reports_focus = focus_events == "on" && !has_flag("control-mode");
        Some(Self {
            pid: pid.parse().ok()?,
            last_input: last_input.parse().ok()?,
            session_id,
            pane,
            has_keyboard: if reports_focus { Some(has_flag("focused")) } else { None },
            name,
        })
    }
}

#[cfg(test)]
mod tests {
    use agentnotify_platform::tool::ScriptedRunner;

    use super::*;

    fn locate(listing: &str) -> Result<Vec<Pane>, LocateError> {
        let variables = [("TMUX", "/tmp/a,b/default,42,0"), ("TMUX_PANE", "%1")];
        let variables = variables.map(|(name, value)| (name.into(), value.into())).into();
        let location = TerminalLocation { variables, ..TerminalLocation::default() };
        Tmux.locate(&crate::programs::testing::jump_query(
            &location,
            &[],
            &ScriptedRunner::new(&[listing]),
        ))
    }

    #[test]
    fn a_client_of_a_session_that_has_the_pane_comes_first_and_stays_in_it() {
        let panes = locate(
            "pane 42 %1 $0 @1 3 work; kill-server\n\
             pane 42 %1 $2 @1 3 twin\n\
             pane 42 %10 $1 @5 0 other\n\
             client 7 900 $1 %10 on flags,attached,focused /dev/pts/1\n\
             client 8 100 $2 %1 off flags,attached,focused /dev/pts/2\n",
        );
        let seen: Vec<_> = (panes.unwrap().into_iter())
            .map(|pane| (pane.focus, pane.select_calls[0].arguments[2..].join(" ")))
            .collect();
        assert_eq!(
            seen,
            [
                (
                    PaneFocus::InFront,
                    "/tmp/a,b/default switch-client -c /dev/pts/2 -t $2:@1.%1".into()
                ),
                (
                    PaneFocus::Behind,
                    "/tmp/a,b/default switch-client -c /dev/pts/1 -t $0:@1.%1".into()
                ),
            ]
        );
    }

    #[test]
    fn the_same_id_on_a_newer_server_is_another_pane() {
        assert!(matches!(locate("pane 43 %1 $0 @1 0 work\n"), Err(LocateError::Gone(_))));
    }

    #[test]
    fn only_an_id_is_taken_for_a_pane() {
        assert_eq!(PaneAddress::parse("junk", "%3", "tmux"), None);
        assert_eq!(PaneAddress::parse("/s,1,0", "%3;", "tmux"), None);
    }
}
