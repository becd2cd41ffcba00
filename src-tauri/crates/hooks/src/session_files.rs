//! The files in which a machine keeps the state of its agents' sessions.
//!
//! Each is rewritten in place under a lock, and never synced: a crash of the machine ends its
//! sessions too. What cannot be read counts as no state at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use agentnotify_model::DAY;
use agentnotify_model::agent::{
    HookState, Identity, ProcessId, ReportEffects, SessionState, Snapshot, WatchedPrompts,
};
use agentnotify_model::hook::{Event, Report};
use agentnotify_model::text::sha256_hex;
use agentnotify_platform::{
    DataDir, FileContext, FileError, host_name, now, private, process, random,
};

use crate::approval::ApprovalDetector;
use crate::status_file::{Observation, SETTLE_DELAY, StatusFile};

/// How long another hook of the same session may hold the file.
const LOCK_TIMEOUT: Duration = Duration::from_millis(250);
/// How long the file of a session with no known process outlasts its last change.
const LIFETIME_WITHOUT_PROCESS: Duration = DAY;
/// How long any file outlasts its last change on a machine where no broker collects them.
const LIFETIME_WITHOUT_BROKER: Duration = DAY.saturating_mul(30);

/// The session files are those of one data folder.
#[derive(Debug, Clone)]
pub struct SessionFiles {
    folder: PathBuf,
}

/// A session file holds the state of one session.
#[derive(Debug, Clone)]
pub struct SessionFile {
    path: PathBuf,
}

impl SessionFiles {
    pub fn for_data_dir(dir: &DataDir) -> Self {
        Self { folder: dir.agent_sessions_dir() }
    }

    /// Returns the file of the session that a report is about.
    pub fn file_for(&self, report: &Report) -> SessionFile {
        let runtime = &report.caller.runtime;
        // A hook that outlives its agent no longer finds the process that the file is named after.
        if report.event == Event::Ended && runtime.process.is_none() && runtime.session.is_some() {
            let is_its = |file: &SessionFile| {
                file.read().is_some_and(|state| state.caller.runtime.session == runtime.session)
            };
            if let Some(file) = self.list_files().into_iter().find(is_its) {
                return file;
            }
        }
        self.file_for_caller(&report.caller)
    }

    /// Returns the path of the flag that says that a broker has missed a change.
    pub fn missed_flag_path(&self) -> PathBuf {
        self.folder.with_extension("missed")
    }

    /// Notes that a broker has missed a change.
    pub fn set_missed_flag(&self) -> Result<(), FileError> {
        let path = self.missed_flag_path();
        private::open_options().write(true).open(&path).map(drop).file_context("write", &path)
    }

    /// Tells whether a broker has missed a change.
    pub fn has_missed_flag(&self) -> bool {
        self.missed_flag_path().exists()
    }

    /// Lowers the flag and takes a snapshot of each session, those that have ended first.
    pub fn collect_snapshots(&self) -> Vec<Snapshot> {
        // It is gone already unless a hook has raised it.
        let _ = fs::remove_file(self.missed_flag_path());
        let mut snapshots = Vec::new();
        for file in self.list_files() {
            // Machines can share a home folder, and cannot see each other's processes.
            let Some(snapshot) =
                file.snapshot().filter(|it| it.state.caller.machine == host_name())
            else {
                continue;
            };
            let has_process = snapshot.state.caller.processes().next().is_some();
            if !has_process && file.age() > LIFETIME_WITHOUT_PROCESS {
                file.remove();
            } else if snapshot.check().is_ok() {
                snapshots.push(snapshot);
            }
        }
        snapshots.sort_by_key(|it| (it.state.ending.is_none(), it.state.activity.since));
        snapshots
    }

    /// Waits a moment for the hooks that are looking for a broker to find it. A snapshot leaves
    /// their waits to them, so until then the list lacks those.
    pub fn wait_for_reporting_hooks(&self) {
        const LONGEST: Duration = Duration::from_millis(1500);
        let is_reporting = |file: &SessionFile| {
            let mut hooks = file.read().into_iter().flat_map(|it| it.prompts).map(|it| it.hook);
            hooks.any(|hook| matches!(hook, HookState::Reporting(id) if process::is_running(id)))
        };
        let (mut files, began) = (self.list_files(), Instant::now());
        loop {
            files.retain(is_reporting);
            if files.is_empty() || began.elapsed() > LONGEST {
                return;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Removes the files of the sessions whose end these snapshots have told a broker of.
    pub fn remove_ended(&self, told: &[Snapshot]) {
        for Snapshot { state, .. } in told.iter().filter(|it| it.state.ending.is_some()) {
            let file = self.file_for_caller(&state.caller);
            if file.read().is_some_and(|current| current.revision == state.revision) {
                file.remove();
            }
        }
    }

    /// Removes the files that nothing has changed or collected for a month.
    pub fn remove_abandoned(&self) {
        for file in self.list_files() {
            if file.age() > LIFETIME_WITHOUT_BROKER {
                file.remove();
            }
        }
    }

    /// A session's id changes when its conversation is cleared, so its process names it if it can.
    fn file_for_caller(&self, caller: &Identity) -> SessionFile {
        let runtime = &caller.runtime;
        let name = match (runtime.process.filter(|_| !runtime.shared), &runtime.session) {
            (Some(process), _) => format!("process {} {}", process.pid, process.started),
            (None, Some(session)) => format!("session {session}"),
            (None, None) => caller.match_keys().join("\n"),
        };
        let digest = sha256_hex(format!("{} {} {name}", caller.machine, runtime.kind));
        SessionFile { path: self.folder.join(format!("{}.json", &digest[..16])) }
    }

    fn list_files(&self) -> Vec<SessionFile> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries.map(|entry| SessionFile { path: entry.path() }).collect()
    }
}

impl SessionFile {
    /// Applies the report of the hook that this process is.
    pub fn apply(&self, report: &Report) -> Result<ReportEffects, FileError> {
        let mut file = self.open_to_write().file_context("open", &self.path)?;
        let mut stored = read_state(&mut file);
        if let Some(state) = stored.as_mut().filter(|state| state.caller.runtime.shared) {
            state.note_exits(process::is_running);
        }
        // A session that reports after its end has been resumed, or has outlived its terminal.
        let mut state = stored
            .filter(|state| state.ending.is_none() || report.event == Event::Ended)
            .unwrap_or_else(|| SessionState::new(random::id(), report.caller.clone(), now()));
        let Event::Waiting(wait) = &report.event else {
            let step = state.apply(report, HookState::Gone, now());
            if step.revisions.before != step.revisions.after {
                write_state(&mut file, &state).file_context("write", &self.path)?;
            }
            return Ok(step);
        };
        let step = state.apply(report, current_hook_state(HookState::Reporting), now());
        if step.opened_wait
            && wait.command.is_some()
            && let Some(agent) = report.caller.runtime.process
            && let Some(prompt) = state.prompts.last_mut()
        {
            prompt.earlier_children = process::children(agent.pid);
        }
        write_state(&mut file, &state).file_context("write", &self.path)?;
        Ok(step)
    }

    /// Changes the state, if there is one.
    pub fn update(&self, change: impl FnOnce(&mut SessionState)) -> Result<(), FileError> {
        let mut file = match open_locked(File::options().read(true).write(true), &self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            opened => opened.file_context("open", &self.path)?,
        };
        let Some(mut state) = read_state(&mut file) else { return Ok(()) };
        change(&mut state);
        write_state(&mut file, &state).file_context("write", &self.path)
    }

    /// Reads the state, and checks it against what no hook reports: the exits of the agent and of
    /// its hooks, and prompts that the person has dealt with in the terminal.
    pub fn snapshot(&self) -> Option<Snapshot> {
        let mut state = self.read()?;
        state.note_exits(process::is_running);
        for prompt in &mut state.prompts {
            if prompt.hook.process().is_some_and(|hook| !process::is_running(hook)) {
                prompt.hook = HookState::Gone;
            }
        }
        for approval in detect_approvals(&state) {
            state.apply_observation(&approval, now(), now());
        }
        let observation = last_observation(&state).map(|Observation { event, at }| (event, at));
        Some(Snapshot::new(state, observation, now()))
    }

    /// Removes the file. One that stays is removed by whoever next collects the snapshots.
    pub fn remove(&self) {
        let _ = fs::remove_file(&self.path);
    }

    fn read(&self) -> Option<SessionState> {
        read_state(&mut open_locked(File::options().read(true), &self.path).ok()?)
    }

    fn age(&self) -> Duration {
        let modified = fs::metadata(&self.path).and_then(|file| file.modified());
        modified.ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
    }

    fn open_to_write(&self) -> io::Result<File> {
        let open = || open_locked(private::open_options().read(true).write(true), &self.path);
        match open() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                // The folder around it is the queue's, which is private too.
                let folders: Vec<_> = self.path.ancestors().skip(1).take(2).collect();
                for folder in folders.into_iter().rev() {
                    private::create_dir(folder).map_err(io::Error::other)?;
                }
                open()
            }
            opened => opened,
        }
    }
}

/// Returns the state of the hook that this process is.
pub fn current_hook_state(state: fn(ProcessId) -> HookState) -> HookState {
    process::get(std::process::id()).map_or(HookState::Gone, |this| state(this.id))
}

/// Finds the prompts whose commands run, and so have been approved in the terminal.
fn detect_approvals(state: &SessionState) -> Vec<Event> {
    let Some(agent) = state.caller.runtime.process else { return Vec::new() };
    let mut found = Vec::new();
    for prompt in state.prompts.iter().filter(|prompt| prompt.hook == HookState::Gone) {
        if let Some(command) = prompt.wait.command.clone() {
            let prompts =
                WatchedPrompts { agent, commands: vec![(prompt.wait.call.clone(), command)] };
            found.extend(
                ApprovalDetector::with_ignored_pids(prompt.earlier_children.clone(), prompts)
                    .detect(),
            );
        }
    }
    found
}

/// Reads the last change that the agent's own file shows, unless that may be only a flicker.
fn last_observation(state: &SessionState) -> Option<Observation> {
    let path = Path::new(state.activity.status_file.as_ref()?);
    let mut file = StatusFile::new(state.caller.runtime.kind, path)?;
    file.refresh();
    let is_settled =
        |it: &Observation| state.ending.is_some() || now().since(it.at) >= SETTLE_DELAY;
    file.pop_settled().filter(is_settled)
}

/// A hook that is suspended with its agent could hold the lock for ever, so this gives up.
fn open_locked(options: &fs::OpenOptions, path: &Path) -> io::Result<File> {
    let (file, began) = (options.open(path)?, Instant::now());
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if began.elapsed() < LOCK_TIMEOUT => {
                std::thread::sleep(Duration::from_millis(1));
            }
            locked => return Ok(locked.map(|()| file)?),
        }
    }
}

fn read_state(file: &mut File) -> Option<SessionState> {
    let mut bytes = Vec::with_capacity(4096);
    file.take(Snapshot::MAX_BYTES as u64).read_to_end(&mut bytes).ok()?;
    serde_json::from_slice(&bytes).ok()
}

fn write_state(file: &mut File, state: &SessionState) -> io::Result<()> {
    let bytes = serde_json::to_vec(state)?;
    // Emptying the file first would make ext4 flush it when it is closed.
    file.rewind()?;
    file.write_all(&bytes)?;
    file.set_len(bytes.len() as u64)
}
