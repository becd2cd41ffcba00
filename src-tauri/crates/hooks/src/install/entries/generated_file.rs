//! Files that are ours from the first line to the last.

use super::{EditContext, SettingsEntry};
use crate::install::Machine;
use crate::install::error::EditError;

/// Teaches an agent when to notify, ask and resolve.
pub const SKILL_TEXT: &str = include_str!("../SKILL.md");

const HEADER: &str = "Written by `agentnotify install`, which replaces any edit.";

/// A generated file, known by its first line.
pub struct GeneratedFile {
    /// What starts a comment in its language.
    pub comment_prefix: &'static str,
    pub body: fn(&Machine) -> String,
}

impl SettingsEntry for GeneratedFile {
    fn add(&self, text: &str, context: &EditContext) -> Result<String, EditError> {
        let content = format!("{} {HEADER}\n{}", self.comment_prefix, (self.body)(context.machine));
        replace_if_ours(text, &content, has_header(text), context)
    }

    fn remove(&self, text: &str, context: &EditContext) -> Result<String, EditError> {
        Ok(restore_if_ours(text, has_header(text), context))
    }
}

/// People adapt a skill, so it is ours only while it is as we wrote it.
pub struct SkillFile;

impl SettingsEntry for SkillFile {
    fn add(&self, text: &str, context: &EditContext) -> Result<String, EditError> {
        replace_if_ours(text, SKILL_TEXT, is_unedited(text, context), context)
    }

    fn remove(&self, text: &str, context: &EditContext) -> Result<String, EditError> {
        Ok(restore_if_ours(text, is_unedited(text, context), context))
    }
}

fn has_header(text: &str) -> bool {
    text.lines().next().is_some_and(|line| line.ends_with(HEADER))
}

fn is_unedited(text: &str, context: &EditContext) -> bool {
    context.written_skill.into_iter().chain([SKILL_TEXT]).any(|ours| ours.lines().eq(text.lines()))
}

fn replace_if_ours(
    text: &str,
    content: &str,
    is_ours: bool,
    context: &EditContext,
) -> Result<String, EditError> {
    if text.lines().eq(content.lines()) {
        Ok(text.to_owned())
    } else if is_ours || text.is_empty() || context.force {
        Ok(content.to_owned())
    } else {
        Err(EditError::Occupied)
    }
}

fn restore_if_ours(text: &str, is_ours: bool, context: &EditContext) -> String {
    if is_ours { context.original.unwrap_or_default() } else { text }.to_owned()
}
