use std::time::Duration;

use agentnotify_model::Timestamp;
use agentnotify_model::quota::{QuotaAccount, QuotaLevel, QuotaWindow};
use agentnotify_model::text::one_line;
use anstyle::Style;
use jiff::tz::TimeZone;

use crate::connection::Connection;
use crate::error::Result;
use crate::flags::CommonArgs;
use crate::output::{self, BAD, DIM, GOOD, NOTABLE};

const BAR_CELLS: usize = 20;
/// Each account's CLI may take 20 s.
const REFRESH_TIMEOUT: Duration = Duration::from_secs(180);

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  agentnotify quota\n  agentnotify quota --refresh --json")]
pub struct Args {
    /// Ask the agents' CLIs now, unless that was just done or was refused
    #[arg(long)]
    refresh: bool,
    #[command(flatten)]
    common: CommonArgs,
}

pub fn run(args: Args) -> Result {
    let mut client = Connection::open(args.common.connection_args)?.client;
    client.timeout = REFRESH_TIMEOUT;
    let quota = client.refresh_quota(args.refresh)?;
    if args.common.json {
        return output::json(&quota);
    }
    if !quota.enabled {
        return output::line(
            "Quota is off. Turn it on with: agentnotify config set quotaEnabled true",
        );
    }
    let (now, zone) = (agentnotify_platform::now(), TimeZone::system());
    for (index, account) in quota.visible_accounts().enumerate() {
        output::line(format_args!(
            "{}{}",
            if index > 0 { "\n" } else { "" },
            account_heading(account)
        ))?;
        output::table(
            account.windows.iter().map(|window| window_row(window, now, &zone)).collect(),
        )?;
        for note in account.notes.iter().chain(&account.advice) {
            output::line(format_args!("  {DIM}{}{DIM:#}", one_line(note)))?;
        }
    }
    Ok(())
}

fn account_heading(account: &QuotaAccount) -> String {
    let bold = Style::new().bold();
    let facts = [account.email.as_deref(), account.plan.as_deref(), account.standing.describe()];
    let facts: String =
        facts.into_iter().flatten().map(|it| format!(" · {}", one_line(it))).collect();
    format!("{bold}{}{bold:#}{facts}", one_line(&account.name))
}

fn window_row(window: &QuotaWindow, now: Timestamp, zone: &TimeZone) -> Vec<(Style, String)> {
    let (plain, clock) = (Style::new(), |time: Timestamp| time.format_local(now, zone));
    let mut cells = vec![(plain, String::new()), (plain, window.name.clone())];
    let style = match window.level {
        _ if window.stale || window.left_percent.is_none() => DIM,
        QuotaLevel::Ample => GOOD,
        QuotaLevel::Low => NOTABLE,
        QuotaLevel::Critical => BAD,
    };
    let filled = (usize::from(window.left_percent.unwrap_or(0).min(100)) * BAR_CELLS).div_ceil(100);
    cells.push((style, "█".repeat(filled) + &"░".repeat(BAR_CELLS - filled)));
    cells.push((plain, window.describe_remaining()));
    let reset = window.resets_at.filter(|_| window.left_percent.is_some());
    cells.push((plain, reset.map(|time| format!("resets {}", clock(time))).unwrap_or_default()));
    let outlook = match &window.pace {
        Some(pace) => match pace.empty_at {
            Some(time) => format!("{}, empty at {}", pace.band.describe(), clock(time)),
            None => pace.band.describe().to_owned(),
        },
        None if window.stale => format!("as of {}", clock(window.read_at)),
        None => String::new(),
    };
    cells.push((DIM, outlook));
    cells
}
