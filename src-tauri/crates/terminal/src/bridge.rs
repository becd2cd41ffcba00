//! The local terminal that shows another machine: the one that holds that `ssh`, `docker` or `wsl`.

use agentnotify_model::seat::{FarPane, Gaze, Jump, Reach, Seat};
use agentnotify_model::text::{last_part, one_line, sentence};
use agentnotify_platform::ports::Ports;
use agentnotify_platform::process::{self, Process};
use agentnotify_platform::tool::{Obstacle, Tools};
use agentnotify_platform::windowing::WindowManager;

/// How the person reaches a machine.
#[derive(Debug, Clone)]
pub struct Bridge {
    /// What they call it.
    pub machine: String,
    pub program: String,
    /// The word that names it on that program's command line.
    pub target: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Session {
    pid: u32,
    names_target: bool,
    ports: Vec<u16>,
}

impl Bridge {
    /// The local half of a jump, after the far end has selected `pane`.
    pub fn jump(&self, pane: &FarPane, manager: &dyn WindowManager, tools: &dyn Tools) -> Jump {
        let local = match self.seat(pane, tools) {
            Ok(seat) => crate::jump(&seat, manager, tools),
            Err(obstacle) => Jump::nowhere(obstacle),
        };
        let (machine, here) = (&self.machine, local.detail.trim_end_matches('.'));
        let (reached, detail) = match (&pane.name, &pane.gap, local.reached) {
            (_, Some(gap), Reach::Nothing) => (Reach::Nothing, format!("on {machine}, {gap}")),
            (_, Some(gap), _) => (Reach::Window, format!("{here}. On {machine}, {gap}")),
            (Some(name), None, Reach::Pane) if local.raised => {
                (Reach::Pane, format!("Went to {name} on {machine}"))
            }
            (Some(name), None, reached) => {
                let reached = if local.raised { reached } else { Reach::Pane };
                (reached, format!("Selected {name} on {machine}. {here}"))
            }
            (None, None, _) => return local,
        };
        Jump { reached, raised: local.raised, detail: sentence(&one_line(&detail)) }
    }

    /// `panes` are those in front on the other machine, one for each terminal attached there.
    pub fn gaze(&self, panes: &[FarPane], manager: &dyn WindowManager, tools: &dyn Tools) -> Gaze {
        crate::jump::closest(panes.iter().map(|pane| {
            match self.seat(pane, tools).map(|seat| crate::gaze(&seat, manager, tools)) {
                Ok(Gaze::Looking) if pane.gap.is_some() => Gaze::Possibly,
                Ok(gaze) => gaze,
                Err(obstacle) => Gaze::Unknown(obstacle.to_string()),
            }
        }))
    }

    fn seat(&self, pane: &FarPane, tools: &dyn Tools) -> Result<Seat, Obstacle> {
        // `SSH_CONNECTION` is the client's address and port, then the server's.
        let port = pane.connection.as_ref().and_then(|text| text.split(' ').nth(1)?.parse().ok());
        let program = if port.is_some() { "ssh" } else { stem(&self.program) };
        let mut ports = Ports::default();
        let sessions: Vec<_> = (process::all().into_iter())
            .filter(|process| {
                stem(&process.name) == program && (port.is_some() || program != "ssh")
            })
            .filter_map(|process| self.session(&process, &mut ports, tools))
            .collect();
        self.choose(&sessions, port).map(crate::seat::of_process)
    }

    /// `None` for a link's own process, a bare tunnel or a hop to a jump host.
    fn session(&self, process: &Process, ports: &mut Ports, tools: &dyn Tools) -> Option<Session> {
        let words = process::command(process.id.pid);
        let is_background = words.join(" ").contains("link serve")
            || words.iter().any(|word| ["-N", "-W", "-fN", "-Nf", "-NL"].contains(&&**word));
        let host = |word: &str| word.rsplit('@').next().map(str::to_lowercase);
        let target = self.target.as_deref().and_then(host);
        (!is_background && (process.tty.is_some() || cfg!(windows))).then(|| Session {
            pid: process.id.pid,
            names_target: words.iter().skip(1).any(|word| host(word) == target),
            ports: ports.of(process.id.pid, tools),
        })
    }

    /// A router may have changed the port, and sessions that share a connection have only one.
    fn choose(&self, sessions: &[Session], port: Option<u16>) -> Result<u32, Obstacle> {
        let named: Vec<_> = sessions.iter().filter(|session| session.names_target).collect();
        let may_share = named.iter().any(|session| session.ports.is_empty());
        let owner =
            sessions.iter().find(|session| port.is_some_and(|port| session.ports.contains(&port)));
        let machine = &self.machine;
        match (owner.filter(|_| !may_share), &named[..]) {
            (Some(session), _) | (None, &[session]) => Ok(session.pid),
            (None, []) => Err(Obstacle::new(format!("no terminal here is connected to {machine}"))),
            (None, several) => Err(Obstacle::new(format!(
                "nothing tells which of the {} terminals connected to {machine} shows it",
                several.len()
            ))),
        }
    }
}

fn stem(program: &str) -> &str {
    last_part(program).unwrap_or_default().trim_end_matches(".exe")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_doubt_no_terminal_is_chosen() {
        let bridge = Bridge { machine: "box".into(), program: "ssh".into(), target: None };
        let choose = |sessions: &[(bool, &[u16])]| {
            let session = |(pid, (names_target, ports)): (u32, &(bool, &[u16]))| Session {
                pid,
                names_target: *names_target,
                ports: ports.to_vec(),
            };
            bridge.choose(&Vec::from_iter((1..).zip(sessions).map(session)), Some(5000)).ok()
        };
        assert_eq!(choose(&[(true, &[4000]), (false, &[5000])]), Some(2));
        assert_eq!(choose(&[(false, &[3000]), (true, &[4000])]), Some(2), "behind a router");
        assert_eq!(choose(&[(true, &[3000]), (true, &[4000])]), None);
        assert_eq!(choose(&[(true, &[5000]), (true, &[])]), None, "with ControlMaster");
        assert_eq!(choose(&[(false, &[3000])]), None);
    }
}
