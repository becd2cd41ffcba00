use std::time::Duration;

/// Waits that double, so that a service that is down is left alone.
#[derive(Debug, Clone, Copy)]
pub struct Backoff {
    pub first: Duration,
    pub longest: Duration,
}

impl Backoff {
    /// The wait after this many failures in a row.
    pub fn exactly_after(self, failures: u32) -> Duration {
        let factor = 2_u32.saturating_pow(failures.saturating_sub(1));
        self.first.saturating_mul(factor).min(self.longest)
    }

    /// The same, moved by up to a fifth by a random `jitter`, so that clients that failed together
    /// do not come back together.
    pub fn after(self, failures: u32, jitter: u8) -> Duration {
        let wait = self.exactly_after(failures);
        wait * 4 / 5 + wait * 2 / 5 * u32::from(jitter) / u32::from(u8::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_the_longest_and_vary_by_a_fifth() {
        let backoff = Backoff { first: Duration::from_secs(10), longest: Duration::from_secs(900) };
        let range = |failures| [0, 255].map(|jitter| backoff.after(failures, jitter).as_secs());
        assert_eq!([1, 2, 3, 7].map(range), [[8, 12], [16, 24], [32, 48], [512, 768]]);
        assert_eq!([8, u32::MAX].map(range), [[720, 1080]; 2]);
    }
}
