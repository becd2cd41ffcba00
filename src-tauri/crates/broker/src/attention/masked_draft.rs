//! Proves by its type that a draft's secrets have been masked.
//!
//! Masking is about a tenth of the broker's work for a hook, so it should happen once. The type
//! has its own module so that no other code can build or change one without masking.

use std::ops::Deref;

use agentnotify_model::Draft;

/// A draft whose secrets are masked. A notification can be composed only from this.
pub(crate) struct MaskedDraft(Draft);

impl MaskedDraft {
    /// Masks the secrets in a draft.
    pub(crate) fn new(draft: Draft) -> Self {
        Self(draft.masked())
    }

    /// Returns the masked draft itself.
    pub(crate) fn into_inner(self) -> Draft {
        self.0
    }
}

impl Deref for MaskedDraft {
    type Target = Draft;

    fn deref(&self) -> &Draft {
        &self.0
    }
}
