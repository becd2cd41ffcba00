//! What became of one agent's files, for people and as JSON.

use std::path::PathBuf;

use agentnotify_hooks::install::{InstallError, InstallPlan, Installer, PlannedChange};
use agentnotify_model::text::{one_line, reveal_hidden};
use anstyle::Style;
use serde::Serialize;

use crate::error::Result;
use crate::output::{self, BAD, DIM, GOOD, NOTABLE};

#[derive(Default, Serialize)]
pub struct InstallReport {
    agent: &'static str,
    name: &'static str,
    changes: Vec<ChangeReport>,
    backup: Option<String>,
    notes: Vec<String>,
    error: Option<String>,
}

#[derive(Serialize)]
struct ChangeReport {
    path: String,
    action: &'static str,
    description: String,
    diff: String,
}

impl InstallReport {
    /// From a plan and the folder of its backup, or from why there is none.
    pub fn new(
        agent: &Installer,
        outcome: std::result::Result<(InstallPlan, Option<PathBuf>), InstallError>,
    ) -> Self {
        let report = Self { agent: agent.id(), name: agent.name(), ..Self::default() };
        match outcome {
            Ok((plan, backup)) => Self {
                changes: plan.changes.iter().map(ChangeReport::new).collect(),
                backup: backup.map(|folder| folder.display().to_string()),
                notes: plan.notes,
                ..report
            },
            Err(error @ InstallError::Occupied(_)) => {
                let advice = "install-skill and install-harness replace it with --force";
                Self { error: Some(format!("{error}; {advice}")), ..report }
            }
            Err(error) => Self { error: Some(error.to_string()), ..report },
        }
    }

    pub fn error_line(&self) -> Option<String> {
        self.error.as_ref().map(|error| format!("Error: {}: {}", self.name, one_line(error)))
    }

    pub fn print(&self, dry_run: bool) -> Result {
        let state = match (&self.error, self.changes.is_empty(), dry_run) {
            (Some(_), ..) => "failed",
            (None, true, _) => "nothing to change",
            (None, false, true) => "would change",
            (None, false, false) => "changed",
        };
        output::line(format_args!("{}: {state}", self.name))?;
        for ChangeReport { path, action, description, diff } in &self.changes {
            let path = one_line(path);
            output::line(format_args!("  {action:<6}  {path}  {DIM}({description}){DIM:#}"))?;
            if dry_run {
                diff.lines().try_for_each(print_diff_line)?;
            }
        }
        if let Some(backup) = &self.backup {
            output::line(format_args!("  {DIM}backup  {}{DIM:#}", one_line(backup)))?;
        }
        self.notes.iter().try_for_each(|note| {
            output::line(format_args!("  {NOTABLE}note{NOTABLE:#}    {}", one_line(note)))
        })
    }
}

impl ChangeReport {
    fn new(change: &PlannedChange) -> Self {
        let action = match (&change.before, &change.after) {
            (None, _) => "create",
            (_, None) => "delete",
            _ => "edit",
        };
        let path = change.path.display().to_string();
        Self { path, action, description: change.description(), diff: change.diff() }
    }
}

fn print_diff_line(line: &str) -> Result {
    let style = match line.chars().next() {
        Some('+') => GOOD,
        Some('-') => BAD,
        Some('@') => DIM,
        _ => Style::new(),
    };
    output::line(format_args!("    {style}{}{style:#}", reveal_hidden(line)))
}
