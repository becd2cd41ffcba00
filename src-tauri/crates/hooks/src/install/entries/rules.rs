//! Rules in a JSON file that let an agent run our harmless commands without asking.

use serde_json::json;

use super::{EditContext, SettingsEntry};
use crate::install::command::ALLOWED_COMMANDS;
use crate::install::error::EditError;
use crate::install::formats::json::JsonDocument;

/// Each has a pointer to the rules, and what spells the rule for a command.
pub enum AllowRules {
    /// An array of rules.
    List(&'static str, fn(&str) -> String),
    /// An object of rules and their verdicts. It is added to, but never made.
    Map(&'static str, fn(&str) -> String),
}

impl AllowRules {
    fn rules(&self) -> [String; ALLOWED_COMMANDS.len()] {
        let (Self::List(_, spell) | Self::Map(_, spell)) = self;
        ALLOWED_COMMANDS.map(spell)
    }

    fn find_rule(&self, json: &JsonDocument, rule: &str) -> Option<String> {
        match self {
            Self::List(at, _) => {
                let index = json.get(at).as_array()?.iter().rposition(|item| item == rule)?;
                Some(format!("{at}/{index}"))
            }
            Self::Map(at, _) => (json.get(at)[rule] == "allow").then(|| format!("{at}/{rule}")),
        }
    }
}

impl SettingsEntry for AllowRules {
    fn add(&self, text: &str, _: &EditContext) -> Result<String, EditError> {
        let mut json = JsonDocument::parse(text)?;
        for rule in self.rules() {
            match self {
                Self::List(at, _) if self.find_rule(&json, &rule).is_none() => {
                    json.push(at, &json!(rule))?;
                }
                Self::Map(at, _) if json.get(at).is_object() && json.get(at)[&rule].is_null() => {
                    json.set(&format!("{at}/{rule}"), &json!("allow"))?;
                }
                _ => {}
            }
        }
        Ok(json.into_text())
    }

    fn remove(&self, text: &str, context: &EditContext) -> Result<String, EditError> {
        let (mut json, original) = (JsonDocument::parse(text)?, context.original_json()?);
        let rules = self.rules();
        // People write such rules too. Without a record, only the whole set is taken for ours.
        if context.original.is_some()
            || rules.iter().all(|rule| self.find_rule(&json, rule).is_some())
        {
            for rule in rules.iter().filter(|rule| self.find_rule(&original, rule).is_none()) {
                if let Some(pointer) = self.find_rule(&json, rule) {
                    json.remove(&pointer, &original)?;
                }
            }
        }
        Ok(json.into_text())
    }
}
