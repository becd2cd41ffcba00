//! `agentnotify completions`: prints a shell's tab-completion script.

use clap_complete::Shell;

use crate::error::Result;
use crate::output;

const EXAMPLES: &str = "\
Examples:
  source <(agentnotify completions bash)
  agentnotify completions fish > ~/.config/fish/completions/agentnotify.fish
  agentnotify completions powershell | Out-String | Invoke-Expression";

/// The arguments of `agentnotify completions`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell to print the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

/// Generates the script from the whole program's clap definition, and prints it.
pub fn run(args: &Args, mut program: clap::Command) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "agentnotify", &mut script);
    output::raw(&script)
}
