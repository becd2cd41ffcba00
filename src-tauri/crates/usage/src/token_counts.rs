//! Defines [`TokenCounts`], the unit in which logs are read and requests are priced.

/// The largest token count that is accepted. No request is this large, and sums of such counts
/// cannot overflow.
const MAX_TOKENS: u64 = 1 << 36;

/// The tokens of one request by kind. The counts do not overlap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct TokenCounts {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub cache_write_1h: u64,
}

impl TokenCounts {
    /// Returns the five counts in the order of the index's columns.
    pub fn counts(&self) -> [u64; 5] {
        [self.input, self.output, self.cache_read, self.cache_write, self.cache_write_1h]
    }

    /// Returns whether a real request could have these counts.
    pub fn is_plausible(&self) -> bool {
        self.counts().iter().all(|count| *count <= MAX_TOKENS)
    }

    /// Returns the sum of all five counts.
    pub fn total(&self) -> u64 {
        self.counts().iter().sum()
    }
}

impl From<[u64; 5]> for TokenCounts {
    fn from([input, output, cache_read, cache_write, cache_write_1h]: [u64; 5]) -> Self {
        Self { input, output, cache_read, cache_write, cache_write_1h }
    }
}
