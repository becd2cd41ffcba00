//! Whether to bring the toasts back when their service starts anew. It may crash on each toast and
//! be started again for the next, which must not go on for ever.

use std::time::Instant;

use agentnotify_model::MINUTE;

const MOST_IN_A_ROW: u32 = 50;

#[derive(Default)]
pub struct Restarts {
    in_a_row: u32,
    last: Option<Instant>,
}

impl Restarts {
    /// Counts one more. A calm minute ends a row.
    pub fn allows(&mut self, now: Instant) -> bool {
        let follows_closely = self.last.replace(now).is_some_and(|last| now - last < MINUTE);
        self.in_a_row = if follows_closely { self.in_a_row.saturating_add(1) } else { 1 };
        self.in_a_row <= MOST_IN_A_ROW
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_loop_is_given_up_and_weeks_of_restarts_are_not() {
        let (mut restarts, start) = (Restarts::default(), Instant::now());
        assert_eq!((0..100).filter(|_| restarts.allows(start)).count(), 50);
        assert!((1..100).all(|minutes| restarts.allows(start + MINUTE * minutes)));
    }
}
