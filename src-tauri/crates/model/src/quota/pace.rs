//! Whether an allowance is being used faster than its window passes.

use serde::{Deserialize, Serialize};

use super::LimitWindow;
use crate::Timestamp;

/// Earlier in a window than this, one request would swing the forecast.
const MIN_ELAPSED_PERCENT: f64 = 3.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Pace {
    pub band: PaceBand,
    /// What even use would have taken by the time of the reading.
    pub expected_percent: f64,
    /// When nothing will be left at this rate, if that is before the reset.
    pub empty_at: Option<Timestamp>,
}

/// Ahead is using it faster than evenly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum PaceBand {
    FarBehind,
    Behind,
    SlightlyBehind,
    OnPace,
    SlightlyAhead,
    Ahead,
    FarAhead,
}

impl Pace {
    pub(super) fn for_window(window: &LimitWindow, at: Timestamp) -> Option<Self> {
        let (reset, used) = (window.resets_at?, window.used_percent);
        let elapsed = window.duration().checked_sub(reset.since(at))?;
        let expected_percent = 100.0 * elapsed.div_duration_f64(window.duration());
        if expected_percent < MIN_ELAPSED_PERCENT || used >= 100.0 {
            return None;
        }
        let lead = used - expected_percent;
        let (behind, ahead) = match lead.abs() {
            ..=2.0 => (PaceBand::OnPace, PaceBand::OnPace),
            ..=6.0 => (PaceBand::SlightlyBehind, PaceBand::SlightlyAhead),
            ..=12.0 => (PaceBand::Behind, PaceBand::Ahead),
            _ => (PaceBand::FarBehind, PaceBand::FarAhead),
        };
        Some(Self {
            band: if lead > 0.0 { ahead } else { behind },
            expected_percent,
            empty_at: (lead > 0.0).then(|| at + elapsed.mul_f64((100.0 - used) / used)),
        })
    }
}

impl PaceBand {
    pub fn describe(self) -> &'static str {
        match self {
            Self::FarBehind => "far under pace",
            Self::Behind => "under pace",
            Self::SlightlyBehind => "slightly under pace",
            Self::OnPace => "on pace",
            Self::SlightlyAhead => "slightly over pace",
            Self::Ahead => "over pace",
            Self::FarAhead => "far over pace",
        }
    }
}
