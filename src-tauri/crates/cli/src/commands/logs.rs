//! `agentnotify logs`: prints the end of the broker's log. It needs no running broker.

use agentnotify_platform::{DataDir, log_file};

use crate::error::Result;
use crate::output;

/// The arguments of `agentnotify logs`.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  agentnotify logs -n 200\n  agentnotify logs --path")]
pub struct Args {
    /// How many lines to print
    #[arg(short = 'n', long, value_name = "N", default_value_t = 50)]
    lines: usize,
    /// Print the folder of the log files instead
    #[arg(long)]
    path: bool,
    /// Print the lines as a JSON array
    #[arg(long)]
    json: bool,
}

/// Prints the last lines of the log, or its folder.
pub fn run(args: &Args) -> Result {
    let folder = DataDir::locate(None)?.logs_dir();
    if args.path {
        return output::line(folder.display());
    }
    let lines = log_file::tail(&folder, args.lines)?;
    if args.json {
        output::json(&lines)
    } else if lines.is_empty() {
        output::line("(the log is empty)")
    } else {
        output::line(lines.join("\n"))
    }
}
