//! Our MCP server among an agent's others, in a JSON file.

use serde_json::Value;

use super::{EditContext, SettingsEntry};
use crate::install::Machine;
use crate::install::error::EditError;
use crate::install::formats::json::JsonDocument;

pub struct McpServerEntry {
    /// A pointer to the entry.
    pub pointer: &'static str,
    /// The entry for a program.
    pub entry: fn(&str) -> Value,
}

impl McpServerEntry {
    fn is_ours(&self, json: &JsonDocument, machine: &Machine) -> bool {
        let command = &json.get(self.pointer)["command"];
        command
            .as_str()
            .or(command[0].as_str())
            .is_some_and(|program| machine.is_our_program(program))
    }
}

impl SettingsEntry for McpServerEntry {
    fn add(&self, text: &str, context: &EditContext) -> Result<String, EditError> {
        let mut json = JsonDocument::parse(text)?;
        let entry = (self.entry)(&context.machine.program);
        if json.get(self.pointer).is_null() {
            json.set(self.pointer, &entry)?;
        } else if self.is_ours(&json, context.machine) {
            // The rest of the entry is the user's to tune.
            json.set(&format!("{}/command", self.pointer), &entry["command"])?;
        } else {
            return Err(EditError::Occupied);
        }
        Ok(json.into_text())
    }

    fn remove(&self, text: &str, context: &EditContext) -> Result<String, EditError> {
        let mut json = JsonDocument::parse(text)?;
        if self.is_ours(&json, context.machine) {
            json.remove(self.pointer, &context.original_json()?)?;
        }
        Ok(json.into_text())
    }
}
