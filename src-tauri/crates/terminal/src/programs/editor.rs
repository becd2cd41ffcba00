//! Raises the right window of VS Code or Cursor.
//!
//! Their command raises the window that has a given folder open, so the work is to deduce that
//! folder from the editor's saved window state and the terminal's working directory.

use std::path::{Path, PathBuf};

use agentnotify_model::location::TerminalLocation;
use agentnotify_platform::process::{self, Process};
use agentnotify_platform::tool::{ToolCall, ToolError};
use agentnotify_platform::{non_blank_env, private};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{Container, LocateError, Pane, PaneFocus, PaneQuery, TerminalProgram};

const MAX_STATE_BYTES: u64 = 16 << 20;

/// An editor of the VS Code family.
pub(crate) struct Editor {
    name: &'static str,
    command: &'static str,
    /// The name of the editor's folder within the user's configuration directory.
    data_folder: &'static str,
}

/// Visual Studio Code.
pub(crate) const VS_CODE: Editor = Editor { name: "VS Code", command: "code", data_folder: "Code" };
/// Cursor, a fork of VS Code.
pub(crate) const CURSOR: Editor =
    Editor { name: "Cursor", command: "cursor", data_folder: "Cursor" };

impl TerminalProgram for Editor {
    fn variables(&self) -> &'static [&'static str] {
        &["TERM_PROGRAM", "VSCODE_PID"]
    }

    /// An editor's terminals have `TERM_PROGRAM`, and agents run by its extensions have
    /// `VSCODE_PID`.
    fn matches_environment(&self, variable: &dyn Fn(&str) -> Option<String>) -> bool {
        variable("TERM_PROGRAM").is_some_and(|program| program == "vscode")
            || variable("VSCODE_PID").is_some()
    }

    fn tools(&self) -> &[&'static str] {
        std::slice::from_ref(&self.command)
    }

    fn matches_process(&self, ancestor: &Process, _: &TerminalLocation) -> bool {
        let name = ancestor.name.to_lowercase();
        let rest = name.strip_prefix(self.command);
        rest.is_some_and(|rest| matches!(rest, "" | ".exe") || rest.starts_with(" helper"))
    }

    fn locate(&self, query: &PaneQuery<'_>) -> Result<Vec<Pane>, LocateError> {
        query.require_jump(self.name)?;
        // The helper is the editor's process that is nearest to the sender.
        let helper_pid = query.lineage.last().map(|helper| helper.id.pid);
        let state = helper_pid
            .and_then(|pid| read_window_state(&user_config_dir()?.join(self.data_folder), pid));
        let start_dir = terminal_start_dir(query);
        let current_dir = query.location.folder.as_deref().map(Path::new);
        let folder =
            state.and_then(|state| find_open_folder(&state, start_dir.as_deref(), current_dir));
        let folder = folder.filter(|folder| folder.is_dir()).ok_or_else(|| {
            ToolError::new(format!(
                "it is unknown which window and terminal tab of {} it is in",
                self.name
            ))
        })?;
        let bundled =
            helper_pid.and_then(|pid| self.bundled_command(process::command_line(pid).first()?));
        let program = bundled.as_deref().unwrap_or(query.location.tool_path(self.command));
        Ok(vec![self.pane_for_folder(&folder.to_string_lossy(), program)])
    }
}

impl Editor {
    /// Returns the path of the command inside the macOS app bundle that holds `helper_path`. There
    /// the command is seldom on `PATH`, and Cursor offers to install its own as `code`.
    fn bundled_command(&self, helper_path: &str) -> Option<String> {
        let (app, _) = helper_path.split_once(".app/Contents/")?;
        Some(format!("{app}.app/Contents/Resources/app/bin/{}", self.command))
    }

    fn pane_for_folder(&self, folder: &str, program: &str) -> Pane {
        Pane {
            name: format!("the {} window of {folder}", self.name),
            focus: PaneFocus::Unknown,
            // A window that has the folder is raised whatever the option. If no window has it after
            // all, `--reuse-window` would replace another window's folder and end its terminals.
            select_calls: vec![
                ToolCall::new(program, &["--new-window", folder]).outlive_deadline(),
            ],
            limitation: Some(ToolError::new("its terminal tab cannot be selected from outside")),
            marker: None,
            container: Container::EditorWindow,
        }
    }
}

/// Returns the folder in which the sender's terminal started: the `PWD` that its shell was launched
/// with.
fn terminal_start_dir(query: &PaneQuery<'_>) -> Option<PathBuf> {
    // The extension host's `PWD` is merely where the editor was started.
    if query.location.variable("VSCODE_PID").is_some() {
        return None;
    }
    let [.., shell, _helper] = query.lineage else { return None };
    let environment = process::environment(shell.id.pid);
    environment.iter().find_map(|entry| entry.strip_prefix("PWD=")).map(PathBuf::from)
}

fn user_config_dir() -> Option<PathBuf> {
    let in_home = |folder| Some(std::env::home_dir()?.join(folder));
    match std::env::consts::OS {
        "windows" => non_blank_env("APPDATA").map(PathBuf::from),
        "macos" => in_home("Library/Application Support"),
        _ => non_blank_env("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| in_home(".config")),
    }
}

/// Reads the state that the editor saves whenever a window loses the focus.
///
/// Returns `None` if `data_folder` belongs to an instance that is not an ancestor of the helper,
/// as when the sender's editor was started with `--user-data-dir`.
fn read_window_state(data_folder: &Path, helper_pid: u32) -> Option<Value> {
    let read = |name| private::read(&data_folder.join(name), MAX_STATE_BYTES).ok()?;
    let lock_file = read("code.lock")?;
    let owner_pid: u32 = str::from_utf8(&lock_file).ok()?.trim().parse().ok()?;
    if !process::ancestry(helper_pid).any(|ancestor| ancestor.id.pid == owner_pid) {
        return None;
    }
    serde_json::from_slice(&read("User/globalStorage/storage.json")?).ok()
}

/// Returns the open folder whose window holds a terminal that started in `start_dir` and is now in
/// `current_dir`, or `None` if there is any doubt.
fn find_open_folder(
    state: &Value,
    start_dir: Option<&Path>,
    current_dir: Option<&Path>,
) -> Option<PathBuf> {
    let state = &state["windowsState"];
    // The list stays empty while there is only one window.
    let windows = match state["openedWindows"].as_array() {
        Some(windows) if !windows.is_empty() => windows.as_slice(),
        _ => std::slice::from_ref(&state["lastActiveWindow"]),
    };
    let folders: Vec<_> =
        windows.iter().map(|window| path_from_file_uri(window["folder"].as_str()?)).collect();
    let start_dir = start_dir.map(canonical_or_same);
    if let Some(folder) =
        folders.iter().flatten().find(|folder| Some(canonical_or_same(folder)) == start_dir)
    {
        return Some(folder.clone());
    }
    // A window with several folders, or none, could hold a terminal anywhere.
    let folders: Vec<_> = folders.into_iter().collect::<Option<_>>()?;
    let terminal_dir = start_dir.or(current_dir.map(canonical_or_same))?;
    let mut enclosing =
        folders.into_iter().filter(|folder| terminal_dir.starts_with(canonical_or_same(folder)));
    let first = enclosing.next()?;
    if enclosing.next().is_some() { None } else { Some(first) }
}

fn canonical_or_same(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Converts a `file://` URI. The path is always absolute, so it cannot be taken for an option.
fn path_from_file_uri(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?;
    let path = if cfg!(windows) { path.strip_prefix('/')? } else { &path };
    Some(PathBuf::from(path)).filter(|path| path.is_absolute())
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use serde_json::json;

    use super::*;
    use crate::programs::testing::{location_with, process};

    #[test]
    fn only_a_folder_that_is_open_and_beyond_doubt_is_chosen() {
        // The open folders, where the terminal started, where it is now, and the expected choice.
        let cases: [(&[&str], _, _, _); 10] = [
            (&["file:///w/a", "file:///w/b"], None, "/w/b/src", Some("/w/b")),
            (&["file:///w/a", "file:///w/b"], Some("/w/a"), "/w/b", Some("/w/a")),
            (&["file:///w/a", "file:///w/b"], Some("/w"), "/w/b", None),
            (&["file:///w/a"], None, "/w/ab", None),
            (&["file:///w", "file:///w/a"], None, "/w/a", None),
            (&["file:///w", "file:///w/a"], Some("/w/a"), "/w/a", Some("/w/a")),
            (&["file:///w/a", ""], None, "/w/a/src", None),
            (&["vscode-remote://ssh-remote%2Bx/w/a"], Some("/w/a"), "/w/a", None),
            (&["file://--help"], Some("--help"), "--help", None),
            (&["file:///w/-r%20%24(x)%22%C3%A9"], None, "/w/-r $(x)\"é", Some("/w/-r $(x)\"é")),
        ];
        for (open, start_dir, current_dir, expected) in cases {
            let windows: Vec<_> = open.iter().map(|uri| json!({ "folder": uri })).collect();
            let state = json!({ "windowsState": {
                "lastActiveWindow": windows[0],
                "openedWindows": if windows.len() > 1 { &windows[..] } else { &[] },
            }});
            let chosen =
                find_open_folder(&state, start_dir.map(Path::new), Some(Path::new(current_dir)));
            assert_eq!(
                chosen.as_deref(),
                expected.map(Path::new),
                "{open:?} {start_dir:?} {current_dir}"
            );
        }
    }

    #[test]
    fn the_state_of_another_instance_is_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let own = std::process::id();
        let folder = folder.path();
        fs::create_dir_all(folder.join("User/globalStorage")).unwrap();
        fs::write(folder.join("User/globalStorage/storage.json"), "{}").unwrap();
        for (owner, expected) in [(own, Some(json!({}))), (u32::MAX, None)] {
            fs::write(folder.join("code.lock"), owner.to_string()).unwrap();
            assert_eq!(read_window_state(folder, own), expected);
        }
    }

    #[test]
    fn each_editor_knows_its_processes_and_its_command() {
        let matches = |editor: &Editor, name| {
            editor.matches_process(&process(1, name, None), &location_with(&[]))
        };
        assert!(
            ["code", "Code.exe", "Code Helper (Plugin)"].iter().all(|name| matches(&VS_CODE, name))
        );
        assert!(
            !matches(&VS_CODE, "codex")
                && !matches(&VS_CODE, "cursor")
                && !matches(&CURSOR, "cursor-agent")
        );
        let program =
            CURSOR.bundled_command("/A b/Cursor.app/Contents/Frameworks/H.app/Contents/MacOS/H");
        let call = ToolCall::new(
            "/A b/Cursor.app/Contents/Resources/app/bin/cursor",
            &["--new-window", "/-r; x"],
        );
        assert_eq!(
            CURSOR.pane_for_folder("/-r; x", &program.unwrap()).select_calls,
            [call.outlive_deadline()]
        );
    }
}
