//! The local terminal that shows another machine: the one that holds that `ssh`, `docker` or `wsl`.

use agentnotify_model::location::{FarPane, Focus, Jump, JumpReach, TerminalLocation};
use agentnotify_model::text::{base_name, one_line, to_sentence};
use agentnotify_platform::ports::PortLookup;
use agentnotify_platform::process::{self, Process};
use agentnotify_platform::tool::{ToolError, ToolRunner};
use agentnotify_platform::windowing::WindowManager;

/// How the person reaches a machine.
#[derive(Debug, Clone)]
pub struct RemoteShell {
    /// What they call it.
    pub machine: String,
    pub program: String,
    /// The word that names it on that program's command line.
    pub target: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct ClientProcess {
    pid: u32,
    has_target_argument: bool,
    ports: Vec<u16>,
}

impl RemoteShell {
    /// The local half of a jump, after the far end has selected `pane`.
    pub fn jump(
        &self,
        pane: &FarPane,
        manager: &dyn WindowManager,
        tools: &dyn ToolRunner,
    ) -> Jump {
        let local = match self.find_local_terminal(pane, tools) {
            Ok(seat) => crate::jump(&seat, manager, tools),
            Err(obstacle) => Jump::failed(obstacle),
        };
        let (machine, here) = (&self.machine, local.detail.trim_end_matches('.'));
        let (reached, detail) = match (&pane.name, &pane.gap, local.reached) {
            (_, Some(gap), JumpReach::Nothing) => {
                (JumpReach::Nothing, format!("on {machine}, {gap}"))
            }
            (_, Some(gap), _) => (JumpReach::Window, format!("{here}. On {machine}, {gap}")),
            (Some(name), None, JumpReach::Pane) if local.raised => {
                (JumpReach::Pane, format!("Went to {name} on {machine}"))
            }
            (Some(name), None, reached) => {
                let reached = if local.raised { reached } else { JumpReach::Pane };
                (reached, format!("Selected {name} on {machine}. {here}"))
            }
            (None, None, _) => return local,
        };
        Jump { reached, raised: local.raised, detail: to_sentence(&one_line(&detail)) }
    }

    /// `panes` are those in front on the other machine, one for each terminal attached there.
    pub fn check_focus(
        &self,
        panes: &[FarPane],
        manager: &dyn WindowManager,
        tools: &dyn ToolRunner,
    ) -> Focus {
        crate::jump::strongest_focus(panes.iter().map(|pane| {
            match self
                .find_local_terminal(pane, tools)
                .map(|seat| crate::check_focus(&seat, manager, tools))
            {
                Ok(Focus::Looking) if pane.gap.is_some() => Focus::Possibly,
                Ok(gaze) => gaze,
                Err(obstacle) => Focus::Unknown(obstacle.to_string()),
            }
        }))
    }

    fn find_local_terminal(
        &self,
        pane: &FarPane,
        tools: &dyn ToolRunner,
    ) -> Result<TerminalLocation, ToolError> {
        // `SSH_CONNECTION` is the client's address and port, then the server's.
        let port = pane.connection.as_ref().and_then(|text| text.split(' ').nth(1)?.parse().ok());
        let program = if port.is_some() { "ssh" } else { program_stem(&self.program) };
        let mut ports = PortLookup::default();
        let sessions: Vec<_> = (process::all().into_iter())
            .filter(|process| {
                program_stem(&process.name) == program && (port.is_some() || program != "ssh")
            })
            .filter_map(|process| self.inspect_process(&process, &mut ports, tools))
            .collect();
        self.choose_client(&sessions, port).map(crate::location::for_process)
    }

    /// `None` for a link's own process, a bare tunnel or a hop to a jump host.
    fn inspect_process(
        &self,
        process: &Process,
        ports: &mut PortLookup,
        tools: &dyn ToolRunner,
    ) -> Option<ClientProcess> {
        let words = process::command_line(process.id.pid);
        let is_background = words.join(" ").contains("link serve")
            || words.iter().any(|word| ["-N", "-W", "-fN", "-Nf", "-NL"].contains(&&**word));
        let host = |word: &str| word.rsplit('@').next().map(str::to_lowercase);
        let target = self.target.as_deref().and_then(host);
        (!is_background && (process.tty.is_some() || cfg!(windows))).then(|| ClientProcess {
            pid: process.id.pid,
            has_target_argument: words.iter().skip(1).any(|word| host(word) == target),
            ports: ports.for_process(process.id.pid, tools),
        })
    }

    /// A router may have changed the port, and sessions that share a connection have only one.
    fn choose_client(
        &self,
        sessions: &[ClientProcess],
        port: Option<u16>,
    ) -> Result<u32, ToolError> {
        let named: Vec<_> = sessions.iter().filter(|session| session.has_target_argument).collect();
        let may_share = named.iter().any(|session| session.ports.is_empty());
        let owner =
            sessions.iter().find(|session| port.is_some_and(|port| session.ports.contains(&port)));
        let machine = &self.machine;
        match (owner.filter(|_| !may_share), &named[..]) {
            (Some(session), _) | (None, &[session]) => Ok(session.pid),
            (None, []) => {
                Err(ToolError::new(format!("no terminal here is connected to {machine}")))
            }
            (None, several) => Err(ToolError::new(format!(
                "nothing tells which of the {} terminals connected to {machine} shows it",
                several.len()
            ))),
        }
    }
}

fn program_stem(program: &str) -> &str {
    base_name(program).unwrap_or_default().trim_end_matches(".exe")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_doubt_no_terminal_is_chosen() {
        let bridge = RemoteShell { machine: "box".into(), program: "ssh".into(), target: None };
        let choose = |sessions: &[(bool, &[u16])]| {
            let session = |(pid, (names_target, ports)): (u32, &(bool, &[u16]))| ClientProcess {
                pid,
                has_target_argument: *names_target,
                ports: ports.to_vec(),
            };
            bridge.choose_client(&Vec::from_iter((1..).zip(sessions).map(session)), Some(5000)).ok()
        };
        assert_eq!(choose(&[(true, &[4000]), (false, &[5000])]), Some(2));
        assert_eq!(choose(&[(false, &[3000]), (true, &[4000])]), Some(2), "behind a router");
        assert_eq!(choose(&[(true, &[3000]), (true, &[4000])]), None);
        assert_eq!(choose(&[(true, &[5000]), (true, &[])]), None, "with ControlMaster");
        assert_eq!(choose(&[(false, &[3000])]), None);
    }
}
