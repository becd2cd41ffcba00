//! `agentnotify gnome-extension`: installs or removes the extension that GNOME on Wayland needs for
//! jumps. It needs no broker.

use agentnotify_model::text::to_sentence;
use agentnotify_terminal::gnome_extension::Installer;

use crate::error::{CliError, Result};
use crate::{operator, output};

const AFTER_HELP: &str = "\
On Wayland, GNOME lets only an extension raise a window, see which one has the keyboard, or place
the popover. A newly installed extension starts at the next login.

Examples:
  agentnotify gnome-extension install
  agentnotify gnome-extension status";

/// The arguments of `agentnotify gnome-extension`.
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand, PartialEq)]
enum Action {
    /// Install or update the extension, and turn it on (for people, not agents)
    Install,
    /// Turn the extension off, and delete it (for people, not agents)
    Uninstall,
    /// Say whether the extension runs
    Status,
}

/// Does the action, and prints the extension's state after it.
pub fn run(Args { action, json }: Args) -> Result {
    if action != Action::Status {
        operator::refuse_agents()?;
    }
    let outcome = Installer::for_user().and_then(|installer| match action {
        Action::Install => installer.install(),
        Action::Uninstall => installer.uninstall(),
        Action::Status => installer.status(),
    });
    let status = outcome.map_err(|reason| {
        CliError::from_reason(reason).with_hint("Run this in a terminal on a GNOME desktop.")
    })?;
    if json {
        return output::json(&status);
    }
    output::line(to_sentence(&status.detail))?;
    match status.remedy {
        Some(remedy) => output::line(remedy),
        None => Ok(()),
    }
}
