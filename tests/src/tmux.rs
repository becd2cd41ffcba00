use std::cell::Cell;
use std::path::PathBuf;

use crate::{Home, ProcessOutput, RunCommand, program_path, wait_for};

/// A tmux server of the test's own, whose panes run `sh` with our programs on `PATH`.
pub struct Tmux<'home> {
    home: &'home Home,
    pub socket: PathBuf,
    command_count: Cell<u32>,
}

impl<'home> Tmux<'home> {
    /// It starts with the pane `%0`.
    pub fn start(home: &'home Home, name: &str) -> Self {
        let tmux = Self { home, socket: home.path().join(name), command_count: Cell::new(0) };
        tmux.tmux(&["-f", "/dev/null", "new-session", "-d", "sh"]);
        tmux
    }

    #[track_caller]
    pub fn tmux(&self, arguments: &[&str]) -> String {
        self.home
            .command("tmux")
            .arg("-S")
            .arg(&self.socket)
            .args(arguments)
            .run()
            .text()
            .trim()
            .to_owned()
    }

    /// The words of a command that shows this session.
    pub fn attach_command<'a>(&'a self, session: &'a str) -> [&'a str; 6] {
        ["tmux", "-S", self.socket.to_str().unwrap(), "attach", "-t", session]
    }

    /// The pane that each client shows.
    pub fn visible_panes(&self) -> String {
        self.tmux(&["list-clients", "-F", "#{pane_id}"])
    }

    /// Sends a notification of this type from the pane, and returns its id.
    #[track_caller]
    pub fn send(&self, pane: &str, kind: &str, title: &str) -> String {
        let sent = self.run(pane, &format!("agentnotify send --type {kind} '{title}'")).json();
        sent["id"].as_str().unwrap().to_owned()
    }

    pub fn new_pane(&self) -> String {
        self.tmux(&["new-window", "-P", "-F", "#{pane_id}", "sh"])
    }

    /// Runs a shell line in the pane, and waits for its end.
    #[track_caller]
    pub fn run(&self, pane: &str, line: &str) -> ProcessOutput {
        let name = format!(
            "{}-{}",
            self.socket.display(),
            self.command_count.replace(self.command_count.get() + 1)
        );
        let programs = program_path("agentnotify").parent().unwrap().display().to_string();
        self.home.write(&name, format!("PATH='{programs}':$PATH\n{{ {line}\n}} >'{name}.out' 2>'{name}.err'\necho $? >'{name}.code'"));
        self.tmux(&["send-keys", "-t", pane, &format!(". '{name}'"), "Enter"]);
        let read = |ending| self.home.read(format!("{name}.{ending}"));
        let code = wait_for(line, || read("code").trim().parse().ok());
        ProcessOutput { code, stdout: read("out"), stderr: read("err") }
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.home.command("tmux").arg("-S").arg(&self.socket).arg("kill-server").run();
    }
}
