//! Turns signals into events, so that the terminal is restored before the process stops or ends.

#[cfg(unix)]
pub use unix::Signals;
#[cfg(windows)]
pub use windows::Signals;

#[cfg(unix)]
mod unix {
    use std::io;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::sync::mpsc::Sender;

    use rustix::process::{self, Signal};
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP};

    use crate::tui::Event;

    const FATAL_SIGNALS: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

    /// The TUI's handling of signals and job control.
    pub struct Signals {
        is_killed: Arc<AtomicBool>,
    }

    impl Signals {
        /// Starts a thread that sends an event for each signal.
        pub fn watch(events: Sender<Event>) -> io::Result<Self> {
            let is_killed = Arc::<AtomicBool>::default();
            for signal in FATAL_SIGNALS {
                signal_hook::flag::register(signal, is_killed.clone())?;
            }
            let mut signals = signal_hook::iterator::Signals::new(
                FATAL_SIGNALS.iter().chain(&[SIGTSTP, SIGCONT]),
            )?;
            std::thread::spawn(move || {
                for signal in &mut signals {
                    let _ = events.send(match signal {
                        SIGTSTP => Event::Suspend,
                        SIGCONT => Event::Continued,
                        fatal => Event::Killed(fatal),
                    });
                }
            });
            Ok(Self { is_killed })
        }

        /// Stops the whole job, as Ctrl+Z does outside raw mode.
        pub fn suspend_job(&self) {
            // The session leader's own group, as in a popup, has no shell to continue it.
            if process::getsid(None) != Ok(process::getpgrp()) {
                let _ = process::kill_current_process_group(Signal::TSTP);
            }
        }

        /// Stops this process until it is continued. Returns `false` if it was continued only to be
        /// ended, as by `kill %1`.
        pub fn stop_until_continued(&self) -> bool {
            let _ = signal_hook::low_level::raise(SIGSTOP);
            !self.is_killed.load(Ordering::SeqCst)
        }
    }
}

/// Windows needs no handling: Ctrl+C is a key in raw mode, and a closing console needs no
/// restoring.
#[cfg(windows)]
mod windows {
    use std::io;
    use std::sync::mpsc::Sender;

    use crate::tui::Event;

    /// A placeholder with the interface of the Unix type.
    pub struct Signals;

    impl Signals {
        /// Does nothing, since there are no signals to watch.
        pub fn watch(_events: Sender<Event>) -> io::Result<Self> {
            Ok(Self)
        }

        /// Does nothing, since Windows has no job control.
        pub fn suspend_job(&self) {}
    }
}
