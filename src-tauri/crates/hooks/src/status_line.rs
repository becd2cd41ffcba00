//! The limits in what Claude Code gives its status line.

use std::path::PathBuf;

use agentnotify_model::Timestamp;
use agentnotify_model::quota::{
    FIVE_HOURS_IN_MINUTES, LimitWindow, SignIn, StatusLineReading, WEEK_IN_MINUTES,
};
use agentnotify_platform::{non_blank_env, private};
use serde_json::Value;

/// `None` before a session's first response, and with an API key. It has no sign-in yet.
pub fn parse_reading(payload: &Value) -> Option<StatusLineReading> {
    let window = |(name, minutes): (&str, u32)| {
        let limit = &payload["rate_limits"][name];
        Some(LimitWindow {
            scope: None,
            minutes,
            used_percent: limit["used_percentage"].as_f64()?,
            resets_at: limit["resets_at"].as_f64().map(|time| Timestamp::from_seconds(time as i64)),
        })
    };
    let windows = [("five_hour", FIVE_HOURS_IN_MINUTES), ("seven_day", WEEK_IN_MINUTES)]
        .into_iter()
        .filter_map(window);
    let windows = Some(Vec::from_iter(windows)).filter(|windows| !windows.is_empty())?;
    let idle = |transcript| std::fs::metadata(transcript).ok()?.modified().ok()?.elapsed().ok();
    let tidy = |folder| Some(PathBuf::from_iter(&std::path::absolute(folder).ok()?));
    Some(StatusLineReading {
        folder: non_blank_env("CLAUDE_CONFIG_DIR")
            .and_then(tidy)
            .map(|it| it.display().to_string()),
        sign_in: None,
        session: payload["session_id"].as_str()?.to_owned(),
        response: payload["cost"]["total_api_duration_ms"].as_f64().unwrap_or(0.0) as u64,
        idle_seconds: payload["transcript_path"]
            .as_str()
            .and_then(idle)
            .map_or(0, |it| it.as_secs()),
        windows,
    })
}

/// Whose the folder is. This reads a file that can be large.
pub fn read_sign_in(folder: Option<&str>) -> Option<SignIn> {
    let state = folder.map(PathBuf::from).or_else(std::env::home_dir)?.join(".claude.json");
    SignIn::from_claude_state(&private::read(&state, SignIn::MAX_CLAUDE_STATE_BYTES).ok()??).ok()?
}
