//! `inbox ssh-config`: the one block of ours in `~/.ssh/config`.

mod block;

use std::path::{Path, PathBuf};

use agentnotify_model::Invalid;
use agentnotify_platform::sender_config::{self, SenderConfig};
use agentnotify_platform::{DataDir, FileContext, private};

use crate::failure::{Failure, Result};
use crate::{operator, output};

const MAX_BYTES: u64 = 8 << 20;
/// They refuse forwards, and ssh would then warn on every push.
const ALL_BUT_GIT_HOSTS: [&str; 5] =
    ["*", "!github.com", "!gitlab.com", "!bitbucket.org", "!ssh.dev.azure.com"];

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// The file to change [default: ~/.ssh/config]
    #[arg(long, global = true)]
    path: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add the block, or bring it up to date
    Install {
        /// The socket on this machine [default: the one that the broker listens on]
        #[arg(long)]
        socket: Option<PathBuf>,
        /// The socket on the other machine; %r is your user name there
        #[arg(long, default_value = "/tmp/agent-notify-%r.sock")]
        remote_socket: String,
        /// Only for these hosts [default: all but the big Git hosts]
        #[arg(long = "host", value_name = "PATTERN")]
        hosts: Vec<String>,
    },
    /// Take the block out
    Uninstall,
}

pub fn run(Args { command, path }: Args) -> Result {
    operator::refuse_agents()?;
    let usual = sender_config::home().map(|home| home.join(".ssh").join("config"));
    let path = path
        .or(usual.clone())
        .ok_or_else(|| Invalid::new("there is no home folder; give --path"))?;
    let path = std::path::absolute(&path).when("find", &path)?;
    let before = private::read(&path, MAX_BYTES)?.unwrap_or_default();
    let refused = |reason| Failure::error(format!("{} is left as it is: {reason}", path.display()));
    let save = |after: &[u8]| save(&path, after, Some(&path) == usual.as_ref());
    match command {
        Command::Install { socket, remote_socket, mut hosts } => {
            if hosts.is_empty() {
                hosts = ALL_BUT_GIT_HOSTS.map(str::to_owned).into();
            }
            let lines = block::lines(&hosts, &remote_socket, &local_socket(socket)?)?;
            save(&block::install(&before, &lines).map_err(refused)?)?;
            output::line(format_args!("{} now has:\n\n{}\n", path.display(), lines.join("\n")))?;
            output::line("SSH sessions that are open must reconnect to get the forward.")
        }
        Command::Uninstall => match block::uninstall(&before).map_err(refused)? {
            Some(after) => {
                save(&after)?;
                output::line(format_args!("The block is out of {}.", path.display()))
            }
            None => output::line(format_args!("{} has no block of ours.", path.display())),
        },
    }
}

fn local_socket(given: Option<PathBuf>) -> Result<String> {
    let usual = SenderConfig::load().inbox_socket(&DataDir::locate(None)?);
    let path = given.or(usual).ok_or_else(|| {
        Failure::error("on Windows, ssh forwards no sockets")
            .hint("Use a link: agentnotify link add NAME --ssh HOST")
    })?;
    let path = std::path::absolute(&path).when("find", &path)?;
    Ok(path
        .into_os_string()
        .into_string()
        .map_err(|_| Invalid::new("the socket's path must be UTF-8"))?)
}

/// A folder that `--path` names may be shared, and is only protected if it is new.
fn save(path: &Path, content: &[u8], is_usual: bool) -> Result {
    path.parent()
        .filter(|folder| is_usual || !folder.exists())
        .map(private::create_dir)
        .transpose()?;
    Ok(private::replace(path, content)?)
}
