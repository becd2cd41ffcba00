//! Describes how a request was served, as far as that changes its price.

use serde::{Deserialize, Serialize};

/// The options of a request that multiply its whole cost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ServiceOptions {
    /// Claude's fast mode, or OpenAI's, which is also called the priority tier.
    pub is_fast: bool,
    /// OpenAI's slower and cheaper tier.
    pub is_flex: bool,
    /// Claude's inference was kept within the United States.
    pub is_us_only: bool,
}

impl ServiceOptions {
    /// Returns the number that stands for these options in the usage index, a database. No bit may
    /// ever change its meaning.
    pub fn to_bits(self) -> u8 {
        u8::from(self.is_fast) | (u8::from(self.is_flex) << 1) | (u8::from(self.is_us_only) << 2)
    }

    /// Reads what [`Self::to_bits`] returned.
    pub fn from_bits(bits: u8) -> Self {
        Self { is_fast: bits & 1 != 0, is_flex: bits & 2 != 0, is_us_only: bits & 4 != 0 }
    }
}
