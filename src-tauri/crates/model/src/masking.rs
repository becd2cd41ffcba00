//! Masks the secrets in the types that are stored or sent on, by replacing each password or token
//! with `[masked]`.
//!
//! Only a pending question keeps its true text, for the user who decides it at the computer.

pub use agentnotify_mask::{could_hide_code, mask, mask_arguments, mask_in_place};

use crate::agent::Activity;
use crate::question::QuestionContent;
use crate::text::{fits_in_chars, one_line, shorten, whole_words};
use crate::{Draft, Question, Record, Submission, limits};

/// The most characters of a text that are searched for secrets to make its [`excerpt`].
pub const MAX_EXCERPT_SOURCE_CHARS: usize = 2000;

/// Returns the start of a text as one line that is safe to show, with its secrets masked. Returns
/// `None` if the text is blank.
pub fn excerpt(text: &str, max_chars: usize) -> Option<String> {
    let line = one_line(&mask(whole_words(text.trim_start(), MAX_EXCERPT_SOURCE_CHARS)));
    if line.is_empty() { None } else { Some(shorten(&line, max_chars).into_owned()) }
}

impl Draft {
    /// Returns the draft with the secrets in its title, message, project and metadata masked.
    ///
    /// Its key stays: two keys that differed only in a masked part would become one, and their
    /// notifications would overwrite each other.
    pub fn masked(mut self) -> Self {
        mask_and_truncate(&mut self.title, limits::TITLE);
        mask_and_truncate(&mut self.message, limits::MESSAGE);
        if let Some(project) = &mut self.project {
            mask_and_truncate(project, limits::PROJECT);
        }
        for (name, value) in self.metadata.iter_mut().flatten() {
            agentnotify_mask::mask_json_field(name, value);
        }
        self
    }
}

impl Record {
    /// Returns the record with the secrets in its notification and its last message masked.
    pub fn masked(mut self) -> Self {
        if let Submission::Notify { draft, .. } = &mut self.submission {
            // `masked` consumes the draft, so it is taken out of its box and put back.
            **draft = std::mem::take(&mut **draft).masked();
        }
        if let Some(message) = &mut self.last_message {
            mask_in_place(message);
        }
        self
    }
}

impl QuestionContent {
    /// Returns what is asked, with the secrets in its text and its choices masked.
    pub fn masked(mut self) -> Self {
        mask_and_truncate(&mut self.prompt, Self::MAX_PROMPT_CHARS);
        if let Some(detail) = &mut self.detail {
            mask_in_place(&mut detail.text);
        }
        if let Some(justification) = &mut self.justification {
            mask_and_truncate(justification, Self::MAX_JUSTIFICATION_CHARS);
        }
        for choice in &mut self.choices {
            mask_in_place(&mut choice.label);
            if let Some(detail) = &mut choice.detail {
                mask_in_place(detail);
            }
        }
        self
    }
}

impl Question {
    /// Returns the question as history keeps it, with the secrets in it and in its answer masked.
    pub fn masked(mut self) -> Self {
        self.content = self.content.masked();
        if let Some(project) = &mut self.project {
            mask_and_truncate(project, limits::PROJECT);
        }
        if let Some(response) = &mut self.response {
            for words in [&mut response.text, &mut response.reason].into_iter().flatten() {
                mask_in_place(words);
            }
        }
        self
    }
}

impl Activity {
    /// Masks the secrets in the agent's last message and in the commands that it waits to run.
    pub fn mask_secrets(&mut self) {
        if let Some(message) = &mut self.deferred_message {
            mask_in_place(message);
        }
        for wait in &mut self.waits {
            if let Some(command) = &mut wait.command {
                mask_in_place(command);
            }
        }
    }
}

/// Masks a text, and keeps it within its limit: a mask can be longer than the secret it replaces.
fn mask_and_truncate(text: &mut String, max_chars: usize) {
    mask_in_place(text);
    if !fits_in_chars(text, max_chars) {
        *text = shorten(text, max_chars).into_owned();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_masked_draft_is_still_within_its_limits() {
        // " TOKEN=a" has 8 characters, so the title is exactly at its limit until it is masked.
        let title = format!("{} TOKEN=a", "x".repeat(limits::TITLE - 8));
        let draft = Draft { message: title.clone(), title, ..Draft::default() }.masked();
        assert!(draft.message.ends_with(" TOKEN=[masked]"));
        assert_eq!(Draft::from_json(&json!(draft), 100), Ok(draft));
    }
}
