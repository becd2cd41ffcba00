//! Adds our MCP server to the list of servers in an agent's JSON settings.

use serde_json::Value;

use super::{EditContext, SettingsEntry};
use crate::install::Machine;
use crate::install::error::EditError;
use crate::install::formats::json::JsonDocument;

/// Our MCP server's entry, in the shape that one agent expects.
pub struct McpServerEntry {
    /// The JSON pointer to the entry.
    pub pointer: &'static str,
    /// Builds the entry that runs the given program.
    pub entry: fn(&str) -> Value,
}

impl McpServerEntry {
    /// Returns whether the existing entry runs our program. Its command is a string or a list of
    /// words.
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
            // Only the command is updated, since the user may have changed the other fields.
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
