//! Runs the user's login shell to read the `PATH` that their profile sets.

use std::io::Read;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::tool::{self, ToolError};
use crate::{background, non_blank_env};

/// The shell's options and the timeout for each attempt. The first is interactive, since version
/// managers such as nvm are set up only then. The second is not, since an interactive shell's files
/// may hang or start another program in the shell's place.
const ATTEMPTS: [(&[&str], Duration); 2] =
    [(&["-i", "-c"], Duration::from_secs(8)), (&["-c"], Duration::from_secs(2))];
const MAX_PATH_BYTES: u64 = 64 << 10;
/// The variable that names the file for the answer. A profile can also test it to skip slow work.
const FILE_VARIABLE: &str = "AGENTNOTIFY_PATH_FILE";
/// The command that writes `PATH`, in a syntax that every shell accepts. It writes to a file
/// because profiles print to standard output too, and adds a line break so that a partial answer is
/// recognised.
const SCRIPT: &str = r#"/bin/sh -c 'printf "%s\n" "$PATH" >"$AGENTNOTIFY_PATH_FILE"'"#;

/// Returns the login shell's `PATH`, or `None` if no shell is named.
pub fn read_path() -> Result<Option<String>, ToolError> {
    let default = cfg!(target_os = "macos").then(|| "/bin/zsh".to_owned());
    let Some(shell) = non_blank_env("SHELL").or(default) else { return Ok(None) };
    ask(&|| tool::command_at(Path::new(&shell)), &ATTEMPTS).map(Some)
}

/// Returns the answer of the first attempt that gives one, or the last one's error.
fn ask(shell: &dyn Fn() -> Command, attempts: &[(&[&str], Duration)]) -> Result<String, ToolError> {
    let mut outcome = Err(ToolError::new("the login shell was not asked"));
    for (options, timeout) in attempts {
        outcome = outcome.or_else(|_| ask_once(shell(), options, *timeout));
    }
    outcome
}

fn ask_once(mut shell: Command, options: &[&str], timeout: Duration) -> Result<String, ToolError> {
    let program = Path::new(shell.get_program()).to_owned();
    let failed = |error| ToolError::new(format!("could not run {}: {error}", program.display()));
    let answer = tempfile::NamedTempFile::new().map_err(failed)?;
    // A leading hyphen makes any shell a login shell, whereas tcsh takes `-l` only by itself.
    shell.arg0(format!("-{}", program.file_name().unwrap_or_default().display()));
    shell.args(options).arg(SCRIPT).env(FILE_VARIABLE, answer.path());
    shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    start_new_session(&mut shell);

    let mut child = shell.spawn().map_err(failed)?;
    let has_ended = matches!(tool::wait_until(&mut child, Instant::now() + timeout), Ok(Some(_)));
    if !has_ended {
        background::kill_with_descendants(child.id());
        // This only reaps the process.
        let _ = child.wait();
    }
    // A shell that hangs as it exits has still answered.
    let mut bytes = Vec::new();
    answer.take(MAX_PATH_BYTES).read_to_end(&mut bytes).map_err(failed)?;
    match String::from_utf8_lossy(&bytes).strip_suffix('\n') {
        Some(path) => Ok(path.to_owned()),
        None if has_ended => Err(ToolError::new(format!("{} told no PATH", program.display()))),
        None => Err(ToolError::new(format!("{} did not start in time", program.display()))),
    }
}

/// Keeps the shell from our terminal, if we have one, which an interactive shell would take over.
#[expect(unsafe_code, reason = "the standard library cannot start a session")]
fn start_new_session(command: &mut Command) {
    // SAFETY: `setsid` is one system call, which may be made between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const AMPLE: Duration = Duration::from_secs(60);
    const SHORT: Duration = Duration::from_millis(500);
    const BASH: &str = ".bash_profile";

    /// Asks a real shell, in an empty environment and a home with these files.
    fn ask_shell(
        name: &str,
        files: &[(&str, &str)],
        timeouts: [Duration; 2],
    ) -> Result<String, String> {
        let program = tool::find(name, &non_blank_env("PATH").unwrap());
        let program = program.unwrap_or_else(|| panic!("this test needs {name}"));
        let home = tempfile::tempdir().unwrap();
        // Without this folder, fish would start to make completions from every manual page.
        fs::create_dir_all(home.path().join(".local/share/fish/generated_completions")).unwrap();
        for (file, text) in files {
            let path = home.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let shell = || {
            let mut command = Command::new(&program);
            command.env_clear().env("HOME", home.path());
            command
        };
        let attempts = [(ATTEMPTS[0].0, timeouts[0]), (ATTEMPTS[1].0, timeouts[1])];
        ask(&shell, &attempts).map_err(|error| error.to_string())
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn each_shell_tells_what_its_noisy_and_slow_profile_adds() {
        let noise = "echo PATH=/wrong; printf 'no line break'; echo oops >&2; sleep 0.2; cat";
        let profile = format!("{noise}; export PATH=\"/brew bin:$PATH\"");
        let bash_profile = format!("{profile}; . ~/.bashrc");
        let interactive = "case $- in *i*) PATH=/nvm:$PATH; esac";
        let fish = format!(
            "{noise}; status is-login; and set -p PATH '/brew bin'
             status is-interactive; and set -p PATH /nvm"
        );
        let cases: [(_, &[_]); 3] = [
            ("bash", &[(BASH, &*bash_profile), (".bashrc", interactive)]),
            ("zsh", &[(".zprofile", &*profile), (".zshrc", interactive)]),
            ("fish", &[(".config/fish/config.fish", &*fish)]),
        ];
        for (name, files) in cases {
            let path = ask_shell(name, files, [AMPLE; 2]).unwrap();
            assert!(path.starts_with("/nvm:/brew bin:/"), "{name}: {path}");
        }
    }

    #[test]
    fn a_profile_that_hangs_or_leaves_when_interactive_is_read_again_without_that() {
        for (trouble, timeout) in [("sleep 600", SHORT), ("exec cat", AMPLE), ("exit 1", AMPLE)] {
            let profile = format!("PATH=/brew:$PATH; case $- in *i*) {trouble}; esac");
            let path = ask_shell("bash", &[(BASH, &profile)], [timeout, AMPLE]).unwrap();
            assert!(path.starts_with("/brew:/"), "{trouble}: {path}");
        }
    }

    #[test]
    fn a_shell_that_never_answers_is_given_up() {
        let hanging = ask_shell("bash", &[(BASH, "sleep 600")], [SHORT; 2]);
        assert!(hanging.unwrap_err().ends_with("bash did not start in time"));
        let leaving = ask_shell("bash", &[(BASH, "exit")], [AMPLE; 2]);
        assert!(leaving.unwrap_err().ends_with("bash told no PATH"));
        let missing = ask(&|| Command::new("/no/such/shell"), &ATTEMPTS).unwrap_err();
        assert!(missing.to_string().starts_with("could not run /no/such/shell: "));
    }
}
