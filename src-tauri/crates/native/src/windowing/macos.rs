//! Lists and raises windows on macOS. A whole application counts as one window, because access to
//! single windows needs a permission.

#[cfg(target_os = "macos")]
mod apple_events;
mod front_tab;
#[cfg(target_os = "macos")]
pub mod system;

use std::time::Duration;

use agentnotify_platform::tool::{ToolCall, ToolError, ToolRunner};
use agentnotify_platform::windowing::{FrontTab, Window, WindowManager};
use front_tab::Step;

use crate::timed_calls::TimedCalls;

static TIMED_CALLS: TimedCalls = TimedCalls::new("the window server");
/// The questions to terminals, kept apart so that one which hangs cannot block the other calls.
static QUESTIONS: TimedCalls = TimedCalls::new("the terminal");
/// The time that the first attempt to raise a window may take, which leaves time for the second.
const ACTIVATION_TIMEOUT: Duration = Duration::from_millis(600);

/// The system calls that this module needs, as a trait so that tests can replace them.
pub trait Workspace: Copy + Send + Sync + 'static {
    /// Returns the application with this pid, if it has a regular activation policy, which gives it
    /// an icon in the Dock.
    fn application(self, pid: u32) -> Option<Application>;
    /// Returns the pid of the application in front.
    fn frontmost_pid(self) -> Option<u32>;
    /// Asks the system to bring an application to the front, which it may refuse.
    fn activate(self, pid: u32);
    /// Reads the text at the end of `path` from an application, if the user has already allowed us
    /// to automate it. It never makes the system ask them.
    fn read_text(self, pid: u32, path: &[Step], timeout: Duration) -> Option<String>;
}

/// A running macOS application.
pub struct Application {
    name: String,
    bundle_id: String,
    bundle_path: Option<String>,
}

/// The window manager for macOS.
pub struct MacOs<W>(pub W);

impl<W: Workspace> WindowManager for MacOs<W> {
    fn name(&self) -> &'static str {
        "macOS"
    }

    fn windows(&self, owners: &[u32], tools: &dyn ToolRunner) -> Result<Vec<Window>, ToolError> {
        let owners = owners.to_vec();
        self.with_workspace(tools, move |workspace| {
            let frontmost = workspace.frontmost_pid();
            let windows = owners.into_iter().filter_map(|pid| {
                Some(Window {
                    id: pid.to_string(),
                    x11_id: None,
                    pid: Some(pid),
                    title: workspace.application(pid)?.name,
                    has_focus: frontmost == Some(pid),
                })
            });
            windows.collect()
        })
    }

    fn front_tab(&self, window: &Window, tools: &dyn ToolRunner) -> Option<FrontTab> {
        let pid = window.pid?;
        // Half of the time is left for counting the tabs of an application that does not answer.
        let timeout = tools.time_left() / 2;
        let workspace = self.0;
        let ask = move || {
            let bundle_id = workspace.application(pid)?.bundle_id;
            front_tab::ask(&bundle_id, |path| workspace.read_text(pid, path, timeout))
        };
        QUESTIONS.run(timeout, move || Ok(ask())).ok()?
    }

    fn raise(&self, window: &Window, tools: &dyn ToolRunner) -> Result<(), ToolError> {
        let pid: u32 = window.id.parse().map_err(ToolError::new)?;
        let application = self.with_workspace(tools, move |workspace| {
            let application = workspace.application(pid)?;
            workspace.activate(pid);
            Some(application)
        })?;
        let application = application.ok_or_else(|| ToolError::new("its terminal has closed"))?;
        let is_in_front = || Ok(self.with_workspace(tools, W::frontmost_pid)? == Some(pid));
        let activation_time = tools.time_left().min(ACTIVATION_TIMEOUT);
        let Err(refusal) = super::wait_for_focus(activation_time, is_in_front) else {
            return Ok(());
        };
        // From macOS 14 a program in the background may be refused, but Launch Services is not, and
        // it also restores a minimised window. It is tried second because it cannot tell two
        // instances of an application apart.
        let bundle = application.bundle_path.ok_or(refusal)?;
        tools.run(&ToolCall::new("/usr/bin/open", &["-a", &bundle]))?;
        super::wait_for_focus(tools.time_left(), is_in_front)
    }
}

impl<W: Workspace> MacOs<W> {
    fn with_workspace<T: Send + 'static>(
        &self,
        tools: &dyn ToolRunner,
        query: impl FnOnce(W) -> T + Send + 'static,
    ) -> Result<T, ToolError> {
        let workspace = self.0;
        TIMED_CALLS.run(tools.time_left(), move || Ok(query(workspace)))
    }
}

#[cfg(test)]
mod tests {
    use agentnotify_platform::tool::ScriptedRunner;

    use super::super::{HOSTILE_TITLE, call_lines};
    use super::*;

    /// A workspace with this pid in front, in which only pid 7 is an application.
    #[derive(Clone, Copy)]
    struct InFront(u32);

    impl Workspace for InFront {
        fn application(self, pid: u32) -> Option<Application> {
            let bundle = Some(format!("/{HOSTILE_TITLE}.app"));
            (pid == 7).then(|| Application {
                name: "Terminal".into(),
                bundle_id: "com.apple.Terminal".into(),
                bundle_path: bundle,
            })
        }

        fn frontmost_pid(self) -> Option<u32> {
            Some(self.0)
        }

        fn activate(self, _: u32) {}

        fn read_text(self, pid: u32, _: &[Step], _: Duration) -> Option<String> {
            Some(format!("/dev/ttys00{pid}"))
        }
    }

    #[test]
    fn an_application_is_one_window_and_is_opened_only_if_activation_fails() {
        let script = ScriptedRunner::new(&[""]);
        let windows = MacOs(InFront(7)).windows(&[9, 7, 1], &script).unwrap();
        let seen: Vec<_> =
            windows.iter().map(|window| (window.pid, &*window.title, window.has_focus)).collect();
        assert_eq!(seen, [(Some(7), "Terminal", true)]);

        let front_tab = MacOs(InFront(7)).front_tab(&windows[0], &script);
        assert_eq!(front_tab, Some(FrontTab::Tty("/dev/ttys007".into())));

        MacOs(InFront(7)).raise(&windows[0], &script).unwrap();
        assert!(call_lines(&script).is_empty());

        let refusal = MacOs(InFront(8)).raise(&windows[0], &script).unwrap_err();
        assert_eq!(refusal.to_string(), "the desktop refused to bring its window forward");
        assert_eq!(call_lines(&script), [format!("/usr/bin/open|-a|/{HOSTILE_TITLE}.app")]);
    }
}
