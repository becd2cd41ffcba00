//! `agentnotify link`: manages links to other machines.
//!
//! A link is a command, such as ssh, that the broker keeps running. It starts `agentnotify link
//! serve` (the far end) on the other machine, and that machine's agents report through it.

mod copy;

use std::time::Duration;

use agentnotify_client::Client;
use agentnotify_model::ValidationError;
use agentnotify_model::link::{Link, LinkKind, LinkName, LinkState, LinkView};
use agentnotify_model::text::{one_line, pluralize, to_sentence};
use agentnotify_platform::{FileContext, non_blank_env, tool};
use anstyle::Style;

use crate::error::{CliError, Result};
use crate::flags::CommonArgs;
use crate::output::{self, BAD, DIM, GOOD, NOTABLE};
use crate::{far_end, operator};

const EXAMPLES: &str = "\
Examples:
  agentnotify link add devbox --ssh me@dev.example.com
  agentnotify link add web --docker web-1
  agentnotify link add pod -- kubectl exec -i my-pod -- agentnotify link serve
  agentnotify link list";

/// The arguments of `agentnotify link`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Link a machine, and wait until it is connected (for people, not agents)
    Add(AddArgs),
    /// List the links, and whether each is connected (for people, not agents)
    List,
    /// Disconnect a link, and delete it (for people, not agents)
    Remove {
        /// The link's name
        name: LinkName,
    },
    /// Run the other machine's end of a link; the link starts this itself
    Serve,
}

#[derive(clap::Args)]
struct AddArgs {
    /// A name for the machine, which is shown beside its agents
    name: LinkName,
    #[command(flatten)]
    transport: TransportArgs,
    /// Do not copy agentnotify to the other machine if it is missing there
    #[arg(long)]
    no_copy: bool,
    /// Let that machine's agents follow public events, and ask you before following private ones
    #[arg(long)]
    allow_follow: bool,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct TransportArgs {
    /// Connect with ssh to this host, such as me@dev.example.com
    #[arg(long, value_name = "HOST")]
    ssh: Option<String>,
    /// Connect to this running Docker container
    #[arg(long, value_name = "CONTAINER")]
    docker: Option<String>,
    /// Connect to this WSL distribution
    #[arg(long, value_name = "DISTRO")]
    wsl: Option<String>,
    /// Connect with any command that runs `agentnotify link serve` on the other machine
    #[arg(last = true)]
    command: Vec<String>,
}

/// Runs one of the `link` subcommands.
pub fn run(Args { command, common }: Args) -> Result {
    let CommonArgs { json, connection_args } = common;
    match command {
        Command::Serve => far_end::serve(),
        Command::Add(args) => add(&operator::client(connection_args)?, args, json),
        Command::List => {
            let links = operator::client(connection_args)?.list_links()?;
            if json { output::json(&links) } else { print_links(&links) }
        }
        Command::Remove { name } => {
            operator::client(connection_args)?
                .remove_link(&name)
                .map_err(CliError::from_id_request)?;
            match json {
                true => output::json(&serde_json::json!({"removed": true})),
                false => output::line(format_args!("{name} is no longer linked.")),
            }
        }
    }
}

/// Saves a link and waits for it to connect, first copying this program over if the other machine
/// lacks it.
fn add(
    client: &Client,
    AddArgs { name, transport, no_copy, allow_follow }: AddArgs,
    json: bool,
) -> Result {
    let link = Link { allow_follow, ..transport.into_link(name)? };
    client.add_link(&link)?;
    let mut view = retry_and_wait(client, &link.name)?;
    if view.status.state == LinkState::Missing && link.kind != LinkKind::Command && !no_copy {
        match copy::install_current_exe(&link) {
            Ok(()) => {
                output::warning(format_args!(
                    "{} had no agentnotify, so this one is now in its ~/.local/bin",
                    link.name
                ));
                view = retry_and_wait(client, &link.name)?;
            }
            Err(reason) => {
                output::warning(format_args!("this program could not be copied there: {reason}"))
            }
        }
    }
    if json {
        output::json(&view)?;
    }
    let LinkView { link: Link { name, .. }, status, .. } = view;
    match status.problem {
        Some(problem) => {
            Err(CliError::from_reason(format!("the link is saved, but not connected: {problem}"))
                .with_hint(status.remedy.unwrap_or_default()))
        }
        None if json => Ok(()),
        None => output::line(format_args!(
            "{name} is linked. To connect its agents, run there: agentnotify install --all"
        )),
    }
}

/// Starts an attempt to connect, and waits for its outcome. The broker limits how long it takes.
fn retry_and_wait(client: &Client, name: &LinkName) -> Result<LinkView> {
    client.retry_link(name)?;
    loop {
        let view = client.list_links()?.into_iter().find(|view| view.link.name == *name);
        match view.ok_or_else(|| CliError::from_reason(format!("{name} was removed meanwhile")))? {
            view if view.status.state != LinkState::Connecting => return Ok(view),
            _ => std::thread::sleep(Duration::from_millis(50)),
        }
    }
}

fn print_links(links: &[LinkView]) -> Result {
    if links.is_empty() {
        return output::line("No links. Add one with: agentnotify link add NAME --ssh HOST");
    }
    let row = |LinkView { link, status, agents }: &LinkView| {
        let style = match status.state {
            LinkState::Up => GOOD,
            LinkState::Connecting | LinkState::Silent | LinkState::Down => NOTABLE,
            LinkState::Missing => BAD,
        };
        vec![
            (Style::new(), link.name.to_string()),
            (style, status.state.to_string()),
            (DIM, one_line(&link.describe())),
            (
                Style::new(),
                status.problem.as_deref().map_or_else(|| pluralize(*agents, "agent"), to_sentence),
            ),
        ]
    };
    output::table(links.iter().map(row).collect())
}

impl TransportArgs {
    /// Builds the link. It names its program by the full path, because the tray app does not have
    /// this shell's `PATH`.
    fn into_link(self, name: LinkName) -> Result<Link> {
        let targets =
            [(LinkKind::Ssh, self.ssh), (LinkKind::Docker, self.docker), (LinkKind::Wsl, self.wsl)];
        let (kind, target) = targets
            .into_iter()
            .find(|(_, target)| target.is_some())
            .unwrap_or((LinkKind::Command, None));
        let mut link = Link { name, kind, target, command: self.command, allow_follow: false };
        link.validate()?;
        let program = std::path::Path::new(link.program());
        // A bare name is looked up on `PATH`, and anything else is a path.
        let path = match program.components().count() {
            1 => tool::find(link.program(), &non_blank_env("PATH").unwrap_or_default()),
            _ => Some(std::path::absolute(program).file_context("find", program)?)
                .filter(|path| path.is_file()),
        };
        let path = path
            .ok_or_else(|| ValidationError::new(format!("{} was not found", program.display())))?;
        // Replace the command's first word, or add one if the command is empty.
        link.command.splice(..link.command.len().min(1), [path.to_string_lossy().into_owned()]);
        Ok(link)
    }
}
