//! The terminals of macOS that are told by AppleScript to select the tab with a tty.
//!
//! A script is constant text. It takes the tty as its argument, changes nothing until it has found
//! it, and does not launch the app.

use agentnotify_model::seat::Seat;
use agentnotify_platform::process::Process;
use agentnotify_platform::tool::{Call, Obstacle};

use super::{Focus, Host, Inquiry, NoPane, Outside, Pane};

pub(crate) struct App {
    name: &'static str,
    variables: &'static [&'static str],
    has_process: fn(&str) -> bool,
    script: &'static str,
}

pub(crate) const ITERM2: App = App {
    name: "iTerm2",
    variables: &["ITERM_SESSION_ID"],
    // Its shells belong to `iTermServer-VERSION`, which outlives a restart of the app.
    has_process: |name| name == "iTerm2" || name.starts_with("iTermServer"),
    script: include_str!("applescript/iterm2.applescript"),
};

pub(crate) const TERMINAL: App = App {
    name: "Terminal",
    variables: &["TERM_SESSION_ID"],
    has_process: |name| name == "Terminal",
    script: include_str!("applescript/terminal.applescript"),
};

pub(crate) const GHOSTTY: App = App {
    name: "Ghostty",
    variables: &["GHOSTTY_RESOURCES_DIR"],
    has_process: |name| name == "ghostty",
    script: include_str!("applescript/ghostty.applescript"),
};

impl Host for App {
    fn variables(&self) -> &'static [&'static str] {
        self.variables
    }

    fn tools(&self) -> &[&'static str] {
        &[]
    }

    fn is(&self, ancestor: &Process, _: &Seat) -> bool {
        cfg!(target_os = "macos") && (self.has_process)(&ancestor.name)
    }

    fn locate(&self, inquiry: &Inquiry<'_>) -> Result<Vec<Pane>, NoPane> {
        inquiry.only_for_a_jump(self.name)?;
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        let tty = inquiry.tty().filter(|tty| tty.strip_prefix("/dev/ttys").is_some_and(is_number));
        let tty = tty.ok_or_else(|| Obstacle::new(format!("it has no tty in {}", self.name)))?;
        Ok(vec![Pane {
            name: format!("its tab in {}", self.name),
            focus: Focus::Unknown,
            // The first time, macOS asks the person whether we may control the app.
            select: vec![Call::new("/usr/bin/osascript", &["-e", self.script, tty]).lingering()],
            gap: None,
            outside: Outside::OwnWindow { raises: true, x11_id: None },
        }])
    }
}

#[cfg(test)]
mod tests {
    use agentnotify_platform::tool::Script;

    use super::*;
    use crate::hosts::Purpose;
    use crate::hosts::testing::{HOSTILE, jump, process, seat};

    const APPS: [App; 3] = [ITERM2, TERMINAL, GHOSTTY];

    #[test]
    fn the_script_gets_the_outermost_tty_as_its_only_value() {
        let (seat, script) = (seat(&[("ITERM_SESSION_ID", HOSTILE)]), Script::default());
        let plain = [process(3, "login", None), process(4, "app", Some("/dev/ttys000"))];
        let editor =
            [process(1, "sh", Some("/dev/ttys003")), process(2, "vim", Some("/dev/ttys001"))];
        let nested = [editor, plain.clone()].concat();
        for app in APPS {
            for (lineage, tty) in [(&plain[..], "/dev/ttys003"), (&nested, "/dev/ttys001")] {
                let panes = app.locate(&jump(&seat, lineage, &script)).unwrap();
                let call = Call::new("/usr/bin/osascript", &["-e", app.script, tty]).lingering();
                assert_eq!(panes[0].select, [call]);
            }
            assert!(
                app.script.find("is not running").unwrap() < app.script.find("tell app").unwrap()
            );
        }
        assert_eq!(script.calls.take(), []);
    }

    #[test]
    fn a_glance_and_an_odd_tty_get_no_script() {
        let script = Script::default();
        for app in APPS {
            let seat = seat(&[]);
            let glance = Inquiry { purpose: Purpose::Glance, ..jump(&seat, &[], &script) };
            assert!(app.locate(&glance).is_err());
            for tty in [HOSTILE, "-e", "/dev/ttys", "/dev/ttys1\" & x"] {
                let seat = Seat { tty: Some(tty.into()), ..Seat::default() };
                assert!(app.locate(&jump(&seat, &[], &script)).is_err());
            }
        }
        assert_eq!(script.calls.take(), []);
    }
}
