//! Where the tokens went: the question, and the report that answers it.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::quota::Provider;
use crate::text::{one_line, shorten};
use crate::{Timestamp, ValidationError};

word_enum!(Grouping as "by" {
    #[default]
    Day = "day",
    Model = "model",
    Project = "project",
    Session = "session",
    Account = "account",
});

#[derive(Debug, Clone)]
pub struct UsageQuery {
    pub by: Grouping,
    /// The first and the last day, in `zone`.
    pub since: Option<Date>,
    pub until: Option<Date>,
    pub zone: TimeZone,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct UsageReport {
    pub by: Grouping,
    pub timezone: String,
    /// Days in order; anything else by its tokens, most first.
    pub rows: Vec<UsageRow>,
    pub totals: UsageTotals,
    /// The models whose tokens are in no cost.
    pub unpriced_models: Vec<String>,
    /// The day on which the built-in prices were taken.
    pub prices_date: String,
    /// Lines of the logs that could not be read.
    pub skipped_lines: u64,
    /// Logs that could not be opened, or not be read to their end.
    pub unreadable_logs: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct UsageRow {
    /// The day, model, project folder, session id or account id.
    pub key: String,
    /// A session's.
    pub project: Option<String>,
    #[serde(flatten)]
    pub tally: UsageTotals,
    /// `totalTokens`, by agent.
    pub agents: BTreeMap<Provider, u64>,
    /// It includes a fork whose parent's log is missing, so may count the parent's tokens too.
    pub uncertain: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct UsageTotals {
    /// Those that were neither read from the cache nor written to it.
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_creation_tokens: u64,
    pub total_tokens: u64,
    /// At API list prices. Null if none of the tokens has a price.
    pub cost_usd: Option<f64>,
    pub unpriced_tokens: u64,
}

/// Dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TokenRates {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
    pub cache_write_1h: Option<f64>,
}

/// Both are zero unless a scan is under way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScanProgress {
    pub read_bytes: u64,
    pub total_bytes: u64,
}

impl UsageQuery {
    /// Without a zone's name, it is the system's.
    pub fn parse(
        by: Option<String>,
        days: [Option<String>; 2],
        zone: Option<String>,
        now: Timestamp,
    ) -> Result<Self, ValidationError> {
        let zone = zone.map_or_else(|| Ok(TimeZone::system()), |name| Self::parse_zone(&name))?;
        let [since, until] =
            days.map(|text| text.map(|it| Self::parse_day(&it, now, &zone)).transpose());
        let (since, until) = (since?, until?);
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            return Err(ValidationError::new("since must not be after until"));
        }
        Ok(Self {
            by: by.map(|by| by.parse()).transpose()?.unwrap_or_default(),
            since,
            until,
            zone,
        })
    }

    fn parse_zone(name: &str) -> Result<TimeZone, ValidationError> {
        TimeZone::get(name).map_err(|_| {
            let name = shorten(name, 60);
            ValidationError::new(format!(
                "{name:?} is no time zone; use one such as Europe/Berlin or UTC"
            ))
        })
    }

    /// Reads `2026-05-26`, `20260526`, or `7d` for the first of the last seven days.
    fn parse_day(text: &str, now: Timestamp, zone: &TimeZone) -> Result<Date, ValidationError> {
        let counted_back = || {
            let days: u16 = text.strip_suffix('d')?.parse().ok()?;
            now.in_zone(zone).date().checked_sub(i32::from(days.checked_sub(1)?).days()).ok()
        };
        counted_back().or_else(|| text.parse().ok()).ok_or_else(|| {
            let text = shorten(text, 60);
            ValidationError::new(format!("{text:?} is no day; use one such as 2026-05-26, or 7d"))
        })
    }
}

impl std::ops::AddAssign for UsageTotals {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens += other.input_tokens;
        self.output_tokens += other.output_tokens;
        self.cache_read_tokens += other.cache_read_tokens;
        self.cache_creation_tokens += other.cache_creation_tokens;
        self.total_tokens += other.total_tokens;
        self.unpriced_tokens += other.unpriced_tokens;
        self.cost_usd = self.cost_usd.into_iter().chain(other.cost_usd).reduce(|a, b| a + b);
    }
}

impl UsageReport {
    /// With a BOM, without which Excel takes it for another encoding. An unknown cost is empty.
    pub fn to_csv(&self) -> String {
        const FIGURES: &str = "inputTokens,outputTokens,cacheReadTokens,cacheCreationTokens,\
            totalTokens,unpricedTokens,costUsd";
        let has_project = self.by == Grouping::Session;
        let project = if has_project { "project," } else { "" };
        let mut csv = format!("\u{feff}{},{project}{FIGURES}\r\n", self.by);
        for UsageRow { key, project, tally, .. } in &self.rows {
            let mut cells = vec![escape_csv_cell(key)];
            cells.extend(
                has_project.then(|| escape_csv_cell(project.as_deref().unwrap_or_default())),
            );
            let counts = [
                tally.input_tokens,
                tally.output_tokens,
                tally.cache_read_tokens,
                tally.cache_creation_tokens,
                tally.total_tokens,
                tally.unpriced_tokens,
            ];
            cells.extend(counts.map(|count| count.to_string()));
            cells.push(tally.cost_usd.map(|cost| format!("{cost:.6}")).unwrap_or_default());
            csv += &(cells.join(",") + "\r\n");
        }
        csv
    }
}

/// A spreadsheet runs a cell that starts like a formula, quoted or not. Where it splits at
/// semicolons, what follows one starts a cell too.
fn escape_csv_cell(text: &str) -> String {
    let defuse = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    let parts: Vec<_> = one_line(text).split(';').map(defuse).collect();
    format!("\"{}\"", parts.join(";").replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_can_be_a_formula_or_break_out() {
        for (text, cell) in [
            ("/srv/shop", r#""/srv/shop""#),
            ("=1+1", r#""'=1+1""#),
            ("\t @SUM(A1)", r#""'@SUM(A1)""#),
            ("a\",\n-b", r#""a"", -b""#),
            ("a;+b", r#""a;'+b""#),
        ] {
            assert_eq!(escape_csv_cell(text), cell);
        }
    }

    #[test]
    fn a_day_is_a_date_or_counts_back_from_today_in_the_zone() {
        let now = "2026-01-25T04:08:00Z".parse().unwrap();
        let zone = TimeZone::fixed(jiff::tz::offset(-8));
        let day = |text| UsageQuery::parse_day(text, now, &zone).map(|day| day.to_string()).ok();
        assert_eq!(day("1d").unwrap(), "2026-01-24");
        assert_eq!(day("7d").unwrap(), "2026-01-18");
        assert_eq!([day("20260102"), day("2026-01-02")].map(Option::unwrap), ["2026-01-02"; 2]);
        assert_eq!([day("0d"), day("01/02/2026"), day("2026-02-30")], [None, None, None]);
    }
}
