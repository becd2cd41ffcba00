use agentnotify_platform::{DataDir, log_file};

use crate::error::Result;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  agentnotify logs -n 200\n  agentnotify logs --path")]
pub struct Args {
    /// How many lines
    #[arg(short = 'n', long, value_name = "N", default_value_t = 50)]
    lines: usize,
    /// Print where the log files are
    #[arg(long)]
    path: bool,
    /// Print the lines as a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result {
    let folder = DataDir::locate(None)?.logs_dir();
    if args.path {
        return output::line(folder.display());
    }
    let lines = log_file::tail(&folder, args.lines)?;
    match lines.is_empty() {
        _ if args.json => output::json(&lines),
        true => output::line("(the log is empty)"),
        false => output::line(lines.join("\n")),
    }
}
