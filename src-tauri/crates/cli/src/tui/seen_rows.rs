//! Tracks which rows of a question have been on the screen, so that nothing is approved unread.

use std::ops::Range;

/// The rows of an expanded question, each with whether it has been drawn.
#[derive(Clone, Default)]
pub struct SeenRows {
    seen: Vec<bool>,
    is_complete: bool,
}

impl SeenRows {
    /// Notes that of a question's `total` rows, those in `shown` are on the screen.
    pub fn mark_seen(&mut self, total: usize, shown: Range<usize>) {
        if self.is_complete {
            return;
        }
        // At another width, the rows hold other words.
        if self.seen.len() != total {
            self.seen = vec![false; total];
        }
        self.seen[shown.start.min(total)..shown.end.min(total)].fill(true);
        self.is_complete = self.unseen_count() == 0;
    }

    /// Notes that the whole question is on the screen.
    pub fn mark_all_seen(&mut self) {
        *self = Self { seen: Vec::new(), is_complete: true };
    }

    /// Returns how many rows have never been drawn.
    pub fn unseen_count(&self) -> usize {
        self.seen.iter().filter(|is_seen| !**is_seen).count()
    }

    /// Returns the index of the first row that has never been drawn, if any.
    pub fn first_unseen(&self) -> Option<usize> {
        self.seen.iter().position(|is_seen| !is_seen)
    }
}
