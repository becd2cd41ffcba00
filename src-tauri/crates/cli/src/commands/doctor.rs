//! `agentnotify doctor`: checks the files, the service and the agents' settings, and adds the
//! broker's own checks. With a flag it also tries the desktop out, and prints a report to post.

pub mod agents;
mod finding;
mod guide;
mod report;
mod steps;
mod test_card;

use std::time::Duration;

use agentnotify_client::{Client, ClientError, Endpoint, diagnostics};
use agentnotify_model::VERSION;
use agentnotify_model::api::{Check, Health, Verdict};
use agentnotify_model::text::{one_line, pluralize};
use agentnotify_platform::DataDir;
use agentnotify_platform::sender_config::SenderConfig;
use finding::Finding;
use guide::Guide;

use crate::connection::{Connection, ConnectionArgs};
use crate::error::{CliError, Result};
use crate::operator;
use crate::output::{self, DIM};
use crate::remote_broker::{
    START_HINT, has_broker_ever_run, has_link_ever_served, no_broker_advice,
};
use crate::time_flags::parse_wait_within;

/// The exit code that shells report for a command that Ctrl+C has ended.
const INTERRUPTED: i32 = 130;

const EXAMPLES: &str = "\
Exits with 1 if a check failed, and with 130 if you stopped it.
The report of --interactive and --unattended has no secrets, messages, paths or names of yours.

Examples:
  agentnotify doctor
  agentnotify doctor --interactive
  agentnotify doctor --unattended --ignore toasts";

/// The arguments of `agentnotify doctor`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Try toasts, the tray, the hotkey, jumps, the keychain and sleep with you, and print a report
    #[arg(long, group = "trial")]
    interactive: bool,
    /// Try a question, the popover and the keychain without you, and print the same report
    #[arg(long, group = "trial")]
    unattended: bool,
    /// How long each step waits, such as 90s or 5m, up to 10m
    #[arg(long, value_name = "DUR", default_value_t = 30, requires = "trial")]
    #[arg(value_parser = |text: &str| parse_wait_within(text, 1..=600))]
    timeout: u64,
    /// Do not let the check or step of this name decide the exit code; repeatable
    #[arg(long, value_name = "NAME")]
    ignore: Vec<String>,
    /// Print JSON
    #[arg(long, conflicts_with = "trial")]
    json: bool,
    #[command(flatten)]
    connection_args: ConnectionArgs,
}

/// Runs every check and prints the results. Fails if any check failed.
pub fn run(args: Args) -> Result {
    let dir = DataDir::locate(None)?;
    if args.interactive || args.unattended {
        return try_desktop(args, &dir);
    }
    let checks = run_checks(&dir, args.connection_args)?;
    let findings: Vec<_> = checks.iter().cloned().map(Finding::from).collect();
    if args.json {
        output::json(&checks)?;
    } else {
        print_findings(&findings)?;
    }
    fail_if_any_failed(&findings, &args.ignore)
}

/// Goes through the steps, runs every check, and prints the report of both.
fn try_desktop(args: Args, dir: &DataDir) -> Result {
    operator::refuse_agents()?;
    // Why there is no broker is for the checks to say.
    let client = operator::client(args.connection_args.clone()).ok();
    let client = client.filter(|client| client.health().is_ok());
    let guide = Guide::open(args.interactive, Duration::from_secs(args.timeout))?;
    let chosen_steps = if args.interactive { steps::INTERACTIVE } else { steps::UNATTENDED };
    let tried = steps::run(chosen_steps, client.as_ref(), &guide);
    guide.heading(
        "Paste this into a bug report. `agentnotify doctor` has the details and remedies.",
    );
    let is_interrupted = guide.is_interrupted();
    drop(guide);

    // The checks come last, since a step can make the broker notice a fault.
    let checks = run_checks(dir, args.connection_args)?;
    let checks: Vec<_> = checks.into_iter().map(Finding::from).collect();
    output::line(report::render(&tried, &checks, dir))?;
    if is_interrupted {
        return Err(CliError::silent_exit(INTERRUPTED));
    }
    fail_if_any_failed(&[tried, checks].concat(), &args.ignore)
}

fn fail_if_any_failed(findings: &[Finding], ignored: &[String]) -> Result {
    let counts = |finding: &&Finding| {
        finding.verdict == Some(Verdict::Failed) && !ignored.contains(&finding.name)
    };
    match findings.iter().filter(counts).count() {
        0 => Ok(()),
        failed => Err(CliError::new(format!("{} failed.", pluralize(failed as u64, "check")))),
    }
}

fn run_checks(dir: &DataDir, connection_args: ConnectionArgs) -> Result<Vec<Check>> {
    // The files are checked first, because choosing a destination removes a dead socket.
    let files = diagnostics::check_files(dir);
    // `local` is this machine's broker. `destination` is the one that hooks would report to, which
    // may be on another machine.
    let local = Connection::open_quietly(connection_args)?.client;
    let destination = Client::for_sender(dir, &SenderConfig::load(), local.token.clone());
    let mut checks = Vec::new();
    if destination.is_remote() {
        checks.push(check_destination(&destination));
    } else if has_link_ever_served(dir)
        && matches!(local.health(), Err(ClientError::Unreachable { .. }))
    {
        checks.push(link_down_check(dir));
    }
    // A machine whose agents report elsewhere needs no broker of its own, so one is checked only if
    // it replies.
    let reports_elsewhere = !checks.is_empty();
    if !reports_elsewhere || local.responds_within(Client::DEFAULT_TIMEOUT) {
        checks.extend(check_broker(&local));
    }
    checks.extend(super::service::doctor_check(dir));
    checks.extend(files);
    checks.extend(super::inbox::ssh_config::doctor_check());
    checks.extend(check_environment());
    checks.extend(agents::checks());
    Ok(checks)
}

fn print_findings(findings: &[Finding]) -> Result {
    let width = findings.iter().map(|finding| finding.name.len()).max().unwrap_or(0);
    for finding in findings {
        let Finding { name, detail, remedy, .. } = finding;
        let (style, mark) = finding.mark();
        output::line(format_args!(
            "{style}{mark:<4}{style:#}  {name:<width$}  {}",
            one_line(detail)
        ))?;
        if let Some(remedy) = remedy {
            output::line(format_args!("      {:<width$}  {DIM}{}{DIM:#}", "", one_line(remedy)))?;
        }
    }
    Ok(())
}

/// Checks that the other machine's broker, to which this machine's agents report, replies.
fn check_destination(client: &Client) -> Check {
    const NAME: &str = "destination";
    let route = match &client.endpoint {
        Endpoint::Link(_) => "a link".to_owned(),
        other => other.to_string(),
    };
    if client.responds_within(Duration::from_secs(3)) {
        Check::ok(NAME, format!("another machine's broker, through {route}"))
    } else {
        Check::failed(
            NAME,
            format!("no broker answers through {route}"),
            "Start AgentNotify on the other machine, or wake it. What is sent meanwhile is queued.",
        )
    }
}

/// Returns the failure for a machine that a link has served, and that now has neither a link nor a
/// broker.
fn link_down_check(dir: &DataDir) -> Check {
    let mut remedy = "Wake the linked desktop, and run agentnotify link list there to see why. \
                      What is sent meanwhile is queued."
        .to_owned();
    if has_broker_ever_run(dir) {
        remedy += &format!(" Is this machine no longer linked? {START_HINT}");
    }
    Check::failed("link", "the link from your desktop to this machine is down", remedy)
}

/// Returns a warning if the environment turns off the hooks of the agents that start in it.
fn check_environment() -> Option<Check> {
    if !crate::hook::is_disabled() {
        return None;
    }
    Some(Check::warning(
        "hooks",
        "AGENTNOTIFY_DISABLE is set, so agents that start from here report nothing",
        "Unset AGENTNOTIFY_DISABLE, then restart those agents.",
    ))
}

/// Checks that this machine's broker runs the CLI's version, and returns its own checks too.
fn check_broker(client: &Client) -> Vec<Check> {
    const NAME: &str = "broker";
    let ask = || {
        let Health { version, pid, .. } = client.health()?;
        let version_check = if version == VERSION {
            Check::ok(NAME, format!("version {version} is running (pid {pid})"))
        } else {
            let detail = format!("version {version} is running, and this command is {VERSION}");
            Check::warning(
                NAME,
                detail,
                "Restart AgentNotify, or install the same version of both.",
            )
        };
        Ok([vec![version_check], client.diagnostics()?].concat())
    };
    ask().unwrap_or_else(|error: ClientError| {
        let remedy = match error {
            ClientError::Unreachable { .. } => no_broker_advice(),
            ClientError::Refused { .. } => {
                "Give AGENTNOTIFY_TOKEN the same value here as where AgentNotify runs, or unset it."
            }
            ClientError::Timeout { .. } | ClientError::InvalidResponse(_) => {
                "See agentnotify logs, and restart AgentNotify."
            }
        };
        vec![Check::failed(NAME, error.to_string(), remedy)]
    })
}
