//! Keeps the state of each agent session in a file on the machine where the agent runs.
//!
//! Every hook applies its event to its session's file before it reports, so a broker that has
//! missed reports can catch up from snapshots of these files.
//!
//! Each file is rewritten in place under a lock, and never synced, since a crash of the machine
//! ends its sessions too. A file that cannot be read counts as no state at all.
//!
//! A *report* is one event that a hook sends, and a *wait* is an event that blocks the agent on the
//! user. The *missed flag* is an empty file that asks the next broker to read all the snapshots.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use agentnotify_model::DAY;
use agentnotify_model::agent::{Identity, ProcessId, Runtime, WatchedPrompts};
use agentnotify_model::hook::{Event, HookState, Report, ReportEffects, SessionState, Snapshot};
use agentnotify_model::text::sha256_hex;
use agentnotify_platform::{
    DataDir, FileContext, FileError, host_name, now, private, process, random,
};

use crate::approval::ApprovalDetector;
use crate::status_file::{Observation, SETTLE_DELAY, StatusFile};

/// How long another hook of the same session may hold the file.
const LOCK_TIMEOUT: Duration = Duration::from_millis(250);
/// How long the file of a session with no known process is kept after its last change.
const LIFETIME_WITHOUT_PROCESS: Duration = DAY;
/// How long any file is kept after its last change on a machine where no broker collects them.
const LIFETIME_WITHOUT_BROKER: Duration = DAY.saturating_mul(30);

/// The folder of session files in one data folder.
#[derive(Debug, Clone)]
pub struct SessionFiles {
    folder: PathBuf,
}

/// The file that holds the state of one session. It need not exist.
#[derive(Debug, Clone)]
pub struct SessionFile {
    path: PathBuf,
}

impl SessionFiles {
    /// Returns the session files of this data folder, without reading or creating anything.
    pub fn for_data_dir(dir: &DataDir) -> Self {
        Self { folder: dir.agent_sessions_dir() }
    }

    /// Returns the file of the session that a report is about.
    pub fn file_for(&self, report: &Report) -> SessionFile {
        let runtime = &report.caller.runtime;
        // A hook that outlives its agent no longer finds the process that the file is named after.
        if report.event == Event::Ended && runtime.process.is_none() && runtime.session.is_some() {
            let has_same_session = |file: &SessionFile| {
                file.read().is_some_and(|state| state.caller.runtime.session == runtime.session)
            };
            if let Some(file) = self.list_files().into_iter().find(has_same_session) {
                return file;
            }
        }
        self.file_for_caller(&report.caller)
    }

    /// Names the conversation of a caller that [lacks one](Runtime::lacks_conversation), so that
    /// the session's file and the broker agree on it. The one that was last at work is taken.
    pub fn fill_in_conversation(&self, runtime: &mut Runtime) {
        if !runtime.lacks_conversation() || runtime.process.is_none() || runtime.shared {
            return;
        }
        let latest = self
            .list_files()
            .iter()
            .filter_map(SessionFile::read)
            .filter(|state| state.ending.is_none())
            .filter(|state| state.caller.runtime.process == runtime.process)
            .max_by_key(|state| (state.activity.is_in_mid_turn(), state.activity.since));
        runtime.session = latest.and_then(|state| state.caller.runtime.session);
    }

    /// Returns whether hooks have reported this session, and have not reported its end.
    pub fn is_open(&self, caller: &Identity) -> bool {
        let file = self.file_for_caller(caller);
        // A file cannot be read while a slow hook holds its lock.
        file.read().map_or_else(|| file.path.exists(), |state| state.ending.is_none())
    }

    /// Returns what the hooks of this session have reported, whether or not a broker has
    /// received it.
    pub(crate) fn read_state_of(&self, caller: &Identity) -> Option<SessionState> {
        self.file_for_caller(caller).read()
    }

    /// Returns the path of the flag that says that a broker has missed a change.
    pub fn missed_flag_path(&self) -> PathBuf {
        self.folder.with_extension("missed")
    }

    /// Creates the flag file, which records that a broker has missed a change.
    pub fn set_missed_flag(&self) -> Result<(), FileError> {
        let path = self.missed_flag_path();
        private::open_options().write(true).open(&path).map(drop).file_context("write", &path)
    }

    /// Returns whether a broker has missed a change.
    pub fn has_missed_flag(&self) -> bool {
        self.missed_flag_path().exists()
    }

    /// Clears the missed flag, and takes a snapshot of each session. Sessions that have ended come
    /// first.
    pub fn collect_snapshots(&self) -> Vec<Snapshot> {
        // The flag exists only if a hook has set it, so a failure here is normal.
        let _ = fs::remove_file(self.missed_flag_path());
        let mut snapshots = Vec::new();
        for file in self.list_files() {
            let Some(snapshot) = file.snapshot() else { continue };
            // Machines can share a home folder, and cannot see each other's processes.
            if snapshot.state.caller.machine != host_name() {
                continue;
            }
            let has_process = snapshot.state.caller.processes().next().is_some();
            if !has_process && file.age() > LIFETIME_WITHOUT_PROCESS {
                file.remove();
            } else if snapshot.check().is_ok() {
                snapshots.push(snapshot);
            }
        }
        snapshots
            .sort_by_key(|Snapshot { state, .. }| (state.ending.is_none(), state.activity.since));
        snapshots
    }

    /// Returns the present state of each session that still runs on this machine. Unlike
    /// [`Self::collect_snapshots`], it changes no file.
    pub fn read_live_states(&self) -> Vec<SessionState> {
        let mut states = Vec::new();
        for file in self.list_files() {
            let Some(Snapshot { mut state, observation, taken_at }) = file.snapshot() else {
                continue;
            };
            let has_process = state.caller.processes().next().is_some();
            let is_abandoned = !has_process && file.age() > LIFETIME_WITHOUT_PROCESS;
            if state.ending.is_some() || is_abandoned || state.caller.machine != host_name() {
                continue;
            }
            if let Some((event, at)) = observation {
                let since = state.activity.since;
                state.apply_observation(&event, at, taken_at);
                // The change is applied anew at each reading, but it happened only once.
                if state.activity.since != since {
                    state.activity.since = at;
                }
            }
            states.push(state);
        }
        states
    }

    /// Waits briefly until the hooks that are looking for a broker have found it. A snapshot leaves
    /// out their waits, which they report themselves, so until then the list is incomplete.
    pub fn wait_for_reporting_hooks(&self) {
        const TIMEOUT: Duration = Duration::from_millis(1500);
        const POLL_INTERVAL: Duration = Duration::from_millis(20);

        let is_reporting = |file: &SessionFile| {
            let Some(state) = file.read() else { return false };
            let mut hooks = state.prompts.into_iter().map(|prompt| prompt.hook);
            hooks.any(|hook| matches!(hook, HookState::Reporting(id) if process::is_running(id)))
        };
        let mut files = self.list_files();
        let started_at = Instant::now();
        loop {
            files.retain(is_reporting);
            if files.is_empty() || started_at.elapsed() > TIMEOUT {
                return;
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    /// Removes the files of the sessions that have ended in these snapshots, which a broker has
    /// accepted. A file that has changed since is kept.
    pub fn remove_ended(&self, delivered: &[Snapshot]) {
        for Snapshot { state, .. } in
            delivered.iter().filter(|snapshot| snapshot.state.ending.is_some())
        {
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

    /// Returns a session's file. The file is named after the session's process where possible,
    /// because a session's id changes when its conversation is cleared. A process that keeps
    /// several conversations open has a file for each.
    fn file_for_caller(&self, caller: &Identity) -> SessionFile {
        let runtime = &caller.runtime;
        let name = match (runtime.process, &runtime.session) {
            (Some(ProcessId { pid, started }), session) if !runtime.shared => match session {
                Some(session) if runtime.kind.keeps_conversations_open() => {
                    format!("process {pid} {started} session {session}")
                }
                _ => format!("process {pid} {started}"),
            },
            (_, Some(session)) => format!("session {session}"),
            (_, None) => caller.match_keys().join("\n"),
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
    /// Applies this hook's report to the session's state, and creates the file if needed.
    pub fn apply(&self, report: &Report) -> Result<ReportEffects, FileError> {
        let mut file = self.open_to_write().file_context("open", &self.path)?;
        let mut stored = read_state(&mut file);
        if let Some(state) = stored.as_mut().filter(|state| state.caller.runtime.shared) {
            state.note_exits(process::is_running);
        }
        // If the stored session has ended and yet reports, it has been resumed or has outlived its
        // terminal, so it starts with a new state.
        let mut state = stored
            .filter(|state| state.ending.is_none() || report.event == Event::Ended)
            .unwrap_or_else(|| SessionState::new(random::id(), report.caller.clone(), now()));

        let Event::Waiting(wait) = &report.event else {
            // Only a hook that reports a wait stays running, so any other counts as gone.
            let effects = state.apply(report, HookState::Gone, now());
            if effects.revisions.before != effects.revisions.after {
                write_state(&mut file, &state).file_context("write", &self.path)?;
            }
            return Ok(effects);
        };
        let effects = state.apply(report, current_hook_state(HookState::Reporting), now());
        // Remember the agent's present children, so that only a new one counts as an approval.
        if effects.opened_wait
            && wait.command.is_some()
            && let Some(agent) = report.caller.runtime.process
            && let Some(prompt) = state.prompts.last_mut()
        {
            prompt.earlier_children = process::children(agent.pid);
        }
        write_state(&mut file, &state).file_context("write", &self.path)?;
        Ok(effects)
    }

    /// Changes the stored state. Does nothing if the file is missing or unreadable.
    pub fn update(&self, change: impl FnOnce(&mut SessionState)) -> Result<(), FileError> {
        let mut file = match open_locked(File::options().read(true).write(true), &self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            opened => opened.file_context("open", &self.path)?,
        };
        let Some(mut state) = read_state(&mut file) else { return Ok(()) };
        change(&mut state);
        write_state(&mut file, &state).file_context("write", &self.path)
    }

    /// Reads the state, and corrects it for what no hook reports: the exits of the agent and of its
    /// hooks, and prompts that the user has answered in the terminal.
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
        let observation = last_observation(&mut state).map(|Observation { event, at }| (event, at));
        Some(Snapshot::new(state, observation, now()))
    }

    /// Removes the file. A failure is ignored, since a file that stays is removed by whoever next
    /// collects the snapshots.
    pub fn remove(&self) {
        let _ = fs::remove_file(&self.path);
    }

    fn read(&self) -> Option<SessionState> {
        read_state(&mut open_locked(File::options().read(true), &self.path).ok()?)
    }

    /// Returns the time since the file last changed, or zero if that is unknown.
    fn age(&self) -> Duration {
        let modified = fs::metadata(&self.path).and_then(|file| file.modified());
        modified.ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
    }

    /// Opens and locks the file, creating it and its folders if they are missing.
    fn open_to_write(&self) -> io::Result<File> {
        let open = || open_locked(private::open_options().read(true).write(true), &self.path);
        match open() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                // The parent of the sessions' folder is the queue's folder, which is private too.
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

/// Returns `state` for this hook's process, or [`HookState::Gone`] if the process cannot be
/// identified.
pub fn current_hook_state(state: fn(ProcessId) -> HookState) -> HookState {
    process::get(std::process::id()).map_or(HookState::Gone, |this| state(this.id))
}

/// Returns an event for each prompt whose command is running, and so was approved in the terminal.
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

/// Returns the last change that the agent's status file shows, unless it is too recent to trust.
/// The prompts that the file shows to have been answered before that change are ended here.
fn last_observation(state: &mut SessionState) -> Option<Observation> {
    let path = Path::new(state.activity.status_file.as_ref()?);
    let mut file = StatusFile::new(state.caller.runtime.kind, path)?;
    file.refresh();
    let observation = file.pop_settled()?;
    while let Some(Observation { event, at }) = file.pop_settled() {
        if matches!(event, Event::Unblocked { call: Some(_) }) {
            state.apply_observation(&event, at, now());
        }
    }
    let is_settled = state.ending.is_some() || now().since(observation.at) >= SETTLE_DELAY;
    if is_settled { Some(observation) } else { None }
}

/// Opens and locks a file. It gives up after [`LOCK_TIMEOUT`], because a hook that is suspended
/// together with its agent could hold the lock for ever.
fn open_locked(options: &fs::OpenOptions, path: &Path) -> io::Result<File> {
    let file = options.open(path)?;
    let started_at = Instant::now();
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if started_at.elapsed() < LOCK_TIMEOUT => {
                std::thread::sleep(Duration::from_millis(1));
            }
            Err(error) => return Err(error.into()),
            Ok(()) => return Ok(file),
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
