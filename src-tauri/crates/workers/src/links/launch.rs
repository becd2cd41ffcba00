//! Starts a link's child process and completes the handshake, or explains why that failed.
//!
//! A link is a child process, such as `ssh`, that runs `agentnotify link serve` (the far end) on
//! another machine. The far end prints a greeting, perhaps after a login banner. This end replies
//! `Hello` with the link's id, and the far end answers `Ready` or `Refused`.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use agentnotify_client::link::{
    self, Frame, FromFarEnd, HEADER_BYTES, IDLE_TIMEOUT, PROTOCOL_VERSION, ToFarEnd,
};
use agentnotify_model::VERSION;
use agentnotify_model::link::{FarEnd, Link, LinkKind, LinkState, StoredLink};
use agentnotify_model::text::{base_name, decode_lossy, one_line, shorten};
use agentnotify_platform::tool;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::missing;

/// The most output that is skipped in search of the far end's greeting.
const MAX_BANNER_BYTES: u64 = 64 << 10;
/// How long a child that has closed its output gets to exit, and then to finish its error message.
const EXIT_TIMEOUT: Duration = Duration::from_millis(500);
/// The phrases with which ssh ends after an error, and which do not say what it was.
const SSH_ENDINGS: [&str; 3] = ["Connection closed by", "Disconnected from", "terminating, "];

/// A link whose handshake is complete.
pub struct Connection {
    /// The far end's description of itself.
    pub far_end: FarEnd,
    /// Whether the far end will send the state of its sessions.
    pub catches_up: bool,
    /// The frames from the far end.
    pub input: BufReader<ChildStdout>,
    /// The frames to the far end.
    pub output: ChildStdin,
    /// The child process that carries both.
    pub process: LinkProcess,
}

/// A link's child process. Dropping this kills the child.
pub struct LinkProcess {
    link: Link,
    child: Child,
    /// The last one or two kilobytes of the child's standard error.
    stderr_tail: watch::Receiver<Vec<u8>>,
    stderr_reader: AbortOnDropHandle<()>,
}

/// Why a link is not up, in words for the user.
pub struct LinkError {
    /// `Missing` if the machine has no `agentnotify`, and otherwise `Down`.
    pub state: LinkState,
    /// What went wrong.
    pub problem: String,
    /// What the user can do about it.
    pub remedy: String,
    /// Whether some program could not be run, so that another command may start the far end.
    could_not_run: bool,
}

/// Connects a link, trying each of its commands until one finds the program to run.
pub async fn connect(stored: &StoredLink) -> Result<Connection, LinkError> {
    // ssh may need the login shell's `PATH` for a `ProxyCommand`. A failure is reported elsewhere.
    let _ = crate::blocking::run(agentnotify_platform::search_path::wait).await;
    let mut failure = LinkError::down(&stored.link, "it has no command".to_owned());
    for words in stored.link.serve_commands() {
        let timed_out =
            || LinkError::down(&stored.link, format!("it did not answer in {IDLE_TIMEOUT:?}"));
        match timeout(IDLE_TIMEOUT, try_connect(stored, &words)).await.map_err(|_| timed_out())? {
            Err(error) if error.could_not_run => {
                // The second command needs a shell. If it fails for lack of one, the first
                // command's error is the more useful.
                if failure.state != LinkState::Missing || error.problem.contains("agentnotify") {
                    failure = error;
                }
            }
            outcome => return outcome,
        }
    }
    Err(failure)
}

async fn try_connect(stored: &StoredLink, words: &[String]) -> Result<Connection, LinkError> {
    let link = &stored.link;
    let (process, mut input, mut output) =
        LinkProcess::start(link, words).map_err(|error| LinkError {
            remedy: "Install it, or add the link again from a shell that finds it.".to_owned(),
            ..LinkError::down(link, format!("could not run {}: {error}", link.program()))
        })?;
    let mut last_line = Vec::new();
    let far_end = match read_greeting(&mut input, &mut last_line).await {
        Ok(far_end) => far_end,
        Err(error) => return Err(process.diagnose_failed_start(&error, words, &last_line).await),
    };
    if far_end.protocol != PROTOCOL_VERSION {
        let problem =
            format!("its version, {}, cannot link with this one, {VERSION}", far_end.version);
        let remedy = "Install the same version on both machines.".to_owned();
        return Err(LinkError { remedy, ..LinkError::down(link, problem) });
    }

    let hello = Frame::Message(ToFarEnd::Hello { link: stored.id.clone() }).encode();
    let reply = async {
        output.write_all(&hello).await?;
        output.flush().await?;
        read_frame(&mut input).await
    };
    match reply.await {
        Ok(Frame::Message(FromFarEnd::Ready { catches_up })) => {
            Ok(Connection { far_end, catches_up, input, output, process })
        }
        Ok(Frame::Message(FromFarEnd::Refused { reason })) => Err(LinkError {
            remedy: "A machine takes one link at a time for each user and data folder.".to_owned(),
            ..LinkError::down(link, reason)
        }),
        Ok(_) => Err(LinkError::down(link, "its answer was not understood".to_owned())),
        Err(error) => Err(process.diagnose_disconnect(&error).await),
    }
}

/// Reads past any banner to the far end's greeting. `last_line` gets the banner's last line.
async fn read_greeting(
    input: &mut BufReader<ChildStdout>,
    last_line: &mut Vec<u8>,
) -> io::Result<FarEnd> {
    let mut input = input.take(MAX_BANNER_BYTES);
    let mut line = Vec::new();
    while input.read_until(b'\n', &mut line).await? > 0 {
        if let Some(FarEnd { protocol, version, host, system }) = link::parse_greeting(&line) {
            let [version, host, system] =
                [version, host, system].map(|text| sanitize_remote_text(&text));
            return Ok(FarEnd { protocol, version, host, system });
        }
        *last_line = std::mem::take(&mut line);
    }
    // `limit` is how many of `MAX_BANNER_BYTES` are left.
    Err(match input.limit() {
        0 => io::Error::new(
            io::ErrorKind::InvalidData,
            "it printed 64 KiB that are not AgentNotify's",
        ),
        _ => io::ErrorKind::UnexpectedEof.into(),
    })
}

/// Reads one whole frame from the far end.
pub async fn read_frame(input: &mut BufReader<ChildStdout>) -> io::Result<Frame<FromFarEnd>> {
    let mut header = [0; HEADER_BYTES];
    input.read_exact(&mut header).await?;
    let (stream, mut bytes) = link::parse_header(header)?;
    input.read_exact(&mut bytes).await?;
    Ok(Frame::decode(stream, bytes))
}

impl LinkProcess {
    fn start(
        link: &Link,
        words: &[String],
    ) -> io::Result<(Self, BufReader<ChildStdout>, ChildStdin)> {
        let mut command = Command::from(tool::command(link.program())?);
        // The variable stops ssh from opening a password dialog at each attempt.
        command.args(&words[1..]).env("SSH_ASKPASS_REQUIRE", "never").kill_on_drop(true);
        // In its own process group, the child cannot prompt on the broker's terminal.
        #[cfg(unix)]
        command.process_group(0);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(input), Some(output), Some(stderr)) =
            (child.stdout.take(), child.stdin.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (tail_sender, stderr_tail) = watch::channel(Vec::new());
        let stderr_reader =
            AbortOnDropHandle::new(tokio::spawn(capture_stderr_tail(stderr, tail_sender)));
        Ok((
            Self { link: link.clone(), child, stderr_tail, stderr_reader },
            BufReader::new(input),
            output,
        ))
    }

    /// Explains why the link ended, quoting the child's error message if it printed one.
    pub async fn diagnose_disconnect(mut self, error: &io::Error) -> LinkError {
        // This end gave up on the connection, so the child has no error to add.
        if matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::TimedOut) {
            return LinkError::down(&self.link, error.to_string());
        }
        let (status, stderr) = self.wait_for_exit().await;
        self.exit_error(status, &stderr)
    }

    /// Explains why the far end did not start. `last_line` is the last line of the child's output.
    async fn diagnose_failed_start(
        mut self,
        error: &io::Error,
        command: &[String],
        last_line: &[u8],
    ) -> LinkError {
        if error.kind() != io::ErrorKind::UnexpectedEof {
            return self.diagnose_disconnect(error).await;
        }
        let (status, mut stderr) = self.wait_for_exit().await;
        if !missing::could_not_run(status.and_then(|status| status.code()), &stderr) {
            return self.exit_error(status, &stderr);
        }
        // docker prints this error on standard output.
        if stderr.trim().is_empty() {
            stderr = decode_lossy(last_line).into_owned();
        }
        if missing::is_agentnotify_missing(command, &stderr) {
            return LinkError::missing(&self.link);
        }
        let remedy = "It keeps trying. A program or library that it needs is missing, \
            may not be run, or is built for another system.";
        LinkError {
            remedy: remedy.to_owned(),
            could_not_run: true,
            ..self.exit_error(status, &stderr)
        }
    }

    /// Waits briefly for the child to exit, and returns its exit status and its standard error.
    async fn wait_for_exit(&mut self) -> (Option<ExitStatus>, String) {
        let status = timeout(EXIT_TIMEOUT, self.child.wait()).await.ok().and_then(Result::ok);
        let _ = timeout(EXIT_TIMEOUT, &mut self.stderr_reader).await;
        (status, decode_lossy(&self.stderr_tail.borrow()).into_owned())
    }

    fn exit_error(&self, status: Option<ExitStatus>, stderr: &str) -> LinkError {
        let name = base_name(self.link.program()).unwrap_or_default();
        let problem = match (last_error(stderr), status) {
            (Some(error), _) => error,
            (None, Some(status)) => format!("{name} ended with {status}"),
            (None, None) => format!("{name} closed the connection"),
        };
        LinkError::down(&self.link, problem)
    }
}

/// Returns the last line of a child's standard error. If that only says that ssh's connection
/// has ended, the line before it, which has the cause, comes first.
fn last_error(stderr: &str) -> Option<String> {
    let mut lines = stderr.lines().map(str::trim).filter(|line| !line.is_empty());
    let last = lines.next_back()?;
    let is_ending = |line: &str| SSH_ENDINGS.iter().any(|ending| line.contains(ending));
    match lines.rfind(|line| !is_ending(line)) {
        Some(cause) if is_ending(last) => Some(format!("{}. {last}", cause.trim_end_matches('.'))),
        _ => Some(last.to_owned()),
    }
}

async fn capture_stderr_tail(mut stderr: ChildStderr, tail: watch::Sender<Vec<u8>>) {
    let mut chunk = [0; 1024];
    while let Ok(count @ 1..) = stderr.read(&mut chunk).await {
        tail.send_modify(|tail| {
            // Keep one chunk's length of the earlier output, so that a split line stays whole.
            tail.drain(..tail.len().saturating_sub(chunk.len()));
            tail.extend_from_slice(&chunk[..count]);
        });
    }
}

impl LinkError {
    fn down(link: &Link, problem: String) -> Self {
        let remedy = match link.kind {
            LinkKind::Ssh => {
                format!("It keeps trying. \"{}\" must get in without a prompt.", link.describe())
            }
            LinkKind::Docker => "It keeps trying. The container must be running.".to_owned(),
            LinkKind::Wsl => "It keeps trying. \"wsl --list\" names the distributions.".to_owned(),
            LinkKind::Command => {
                "It keeps trying. The command must run \"agentnotify link serve\".".to_owned()
            }
        };
        Self {
            state: LinkState::Down,
            problem: sanitize_remote_text(problem.trim_end().trim_end_matches('.')),
            remedy,
            could_not_run: false,
        }
    }

    fn missing(link: &Link) -> Self {
        Self {
            state: LinkState::Missing,
            problem: format!("agentnotify is not installed on {}", link.name),
            remedy:
                "Put the agentnotify program for that system on its PATH or in its ~/.local/bin."
                    .to_owned(),
            could_not_run: true,
        }
    }
}

/// Makes a text from the other machine safe to show: one line of at most 300 characters.
pub fn sanitize_remote_text(text: &str) -> String {
    const MAX_CHARS: usize = 300;
    shorten(&one_line(text), MAX_CHARS).into_owned()
}
