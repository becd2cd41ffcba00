//! The `hooks` object of a JSON file: a list of handlers for each event.

use agentnotify_model::hook::{LONG_TIMEOUT_SECONDS, TIMEOUT_SECONDS};
use serde_json::{Value, json};

use super::{EditContext, HooksEntry, SettingsEntry};
use crate::install::Machine;
use crate::install::command::parse_hook_program;
use crate::install::error::EditError;
use crate::install::formats::json::{JsonDocument, split_pointer};

/// Where the agents keep a handler's shell line.
const COMMAND_KEYS: [&str; 3] = ["command", "bash", "powershell"];

pub struct HookTable {
    /// The word after `hook`.
    pub agent: &'static str,
    pub layout: Layout,
    pub events: fn(&Machine) -> Vec<EventSpec>,
    pub handler: fn(&Machine, &EventSpec) -> Value,
}

#[derive(PartialEq, Eq)]
pub enum Layout {
    /// An event lists groups, each with a matcher and `hooks` of its own.
    Grouped,
    /// An event lists handlers, and the file says `"version": 1`.
    Flat,
}

#[derive(Clone, Copy)]
pub struct EventSpec {
    pub name: &'static str,
    pub timeout_seconds: u32,
    pub matcher: Option<&'static str>,
    pub install_rule: InstallRule,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstallRule {
    Always,
    /// The agent may not know this event, so it is kept up to date but not added.
    UpdateOnly,
}

impl EventSpec {
    /// Its hook reports, and exits at once.
    pub const fn report(name: &'static str) -> Self {
        Self { name, timeout_seconds: 10, matcher: None, install_rule: InstallRule::Always }
    }

    /// Its hook waits for a person's answer.
    pub const fn question(name: &'static str) -> Self {
        Self { timeout_seconds: TIMEOUT_SECONDS, ..Self::report(name) }
    }

    /// Its hook waits for an answer while the agent shows its own prompt, also through an outage.
    pub const fn long_question(name: &'static str) -> Self {
        Self { timeout_seconds: LONG_TIMEOUT_SECONDS, ..Self::report(name) }
    }

    pub const fn with_matcher(self, tool: &'static str) -> Self {
        Self { matcher: Some(tool), ..self }
    }
}

/// One of our handlers in a file.
pub struct InstalledHandler {
    pub event: String,
    /// Its position in the event's list, and in its group.
    pub position: (usize, usize),
    pointer: String,
    program: String,
}

impl HookTable {
    /// Our handlers in the file's order, known by their command alone.
    pub fn find_handlers(&self, json: &JsonDocument, machine: &Machine) -> Vec<InstalledHandler> {
        let length = |pointer: &str| json.get(pointer).as_array().map_or(0, Vec::len);
        let mut found = Vec::new();
        for event in json.get("/hooks").as_object().into_iter().flat_map(|events| events.keys()) {
            for outer in 0..length(&format!("/hooks/{event}")) {
                let item = format!("/hooks/{event}/{outer}");
                let handlers = match self.layout {
                    Layout::Flat => vec![item],
                    Layout::Grouped => (0..length(&format!("{item}/hooks")))
                        .map(|inner| format!("{item}/hooks/{inner}"))
                        .collect(),
                };
                found.extend(handlers.into_iter().enumerate().filter_map(|(inner, pointer)| {
                    let program = self.handler_program(json.get(&pointer))?;
                    let (event, position) = (event.clone(), (outer, inner));
                    machine.is_our_program(&program).then_some(InstalledHandler {
                        event,
                        position,
                        pointer,
                        program,
                    })
                }));
            }
        }
        found
    }

    fn handler_program(&self, handler: &Value) -> Option<String> {
        if handler["args"] == json!(["hook", self.agent]) {
            return handler["command"].as_str().map(str::to_owned);
        }
        COMMAND_KEYS.iter().find_map(|key| parse_hook_program(handler[key].as_str()?, self.agent))
    }

    /// The group of a handler that has it to itself.
    fn unshared_group<'a>(
        &self,
        json: &JsonDocument,
        found: &'a InstalledHandler,
    ) -> Option<&'a str> {
        let handlers = split_pointer(&found.pointer).0;
        let is_alone = json.get(handlers).as_array().is_some_and(|all| all.len() == 1);
        (self.layout == Layout::Grouped && is_alone).then(|| split_pointer(handlers).0)
    }

    fn remove_handler(
        &self,
        json: &mut JsonDocument,
        found: &InstalledHandler,
        original: &JsonDocument,
    ) -> Result<(), EditError> {
        let pointer = self.unshared_group(json, found).unwrap_or(&found.pointer);
        json.remove(pointer, original)
    }

    /// Changes a handler where it stands, since Codex ties its trust to positions.
    fn update_handler(
        &self,
        json: &mut JsonDocument,
        found: &InstalledHandler,
        event: &EventSpec,
        handler: &Value,
    ) -> Result<(), EditError> {
        for (key, value) in handler.as_object().into_iter().flatten() {
            json.set(&format!("{}/{key}", found.pointer), value)?;
        }
        if handler["args"].is_null() {
            json.remove(&format!("{}/args", found.pointer), &JsonDocument::default())?;
        }
        match self.unshared_group(json, found).zip(event.matcher) {
            Some((group, matcher)) => json.set(&format!("{group}/matcher"), &json!(matcher)),
            None => Ok(()),
        }
    }
}

impl SettingsEntry for HookTable {
    fn add(&self, text: &str, context: &EditContext) -> Result<String, EditError> {
        let (mut json, original) = (JsonDocument::parse(text)?, context.original_json()?);
        let events = (self.events)(context.machine);
        let found = self.find_handlers(&json, context.machine);
        // Last first, so that the pointers of the others stay true.
        for (index, one) in found.iter().enumerate().rev() {
            let is_double = found[..index].iter().any(|earlier| earlier.event == one.event);
            if is_double || !events.iter().any(|event| event.name == one.event) {
                self.remove_handler(&mut json, one, &original)?;
            }
        }
        if self.layout == Layout::Flat && json.get("/version").is_null() {
            json.set("/version", &json!(1))?;
        }
        let found = self.find_handlers(&json, context.machine);
        for event in &events {
            let handler = (self.handler)(context.machine, event);
            if let Some(found) = found.iter().find(|found| found.event == event.name) {
                self.update_handler(&mut json, found, event, &handler)?;
            } else if event.install_rule == InstallRule::Always {
                let item = match (&self.layout, event.matcher) {
                    (Layout::Flat, _) => handler,
                    (Layout::Grouped, None) => json!({"hooks": [handler]}),
                    (Layout::Grouped, Some(tool)) => json!({"matcher": tool, "hooks": [handler]}),
                };
                json.push(&format!("/hooks/{}", event.name), &item)?;
            }
        }
        Ok(json.into_text())
    }

    fn remove(&self, text: &str, context: &EditContext) -> Result<String, EditError> {
        let (mut json, original) = (JsonDocument::parse(text)?, context.original_json()?);
        let found = self.find_handlers(&json, context.machine);
        for one in found.iter().rev() {
            self.remove_handler(&mut json, one, &original)?;
        }
        // Hooks that the user has added since then need the version.
        let is_unneeded = json.get("/hooks") == original.get("/hooks");
        let is_ours = !found.is_empty() && original.get("/version").is_null();
        if self.layout == Layout::Flat && is_ours && is_unneeded {
            json.remove("/version", &original)?;
        }
        Ok(json.into_text())
    }
}

impl HooksEntry for HookTable {
    fn programs(&self, text: &str, machine: &Machine) -> Result<Vec<String>, EditError> {
        Ok(self
            .find_handlers(&JsonDocument::parse(text)?, machine)
            .into_iter()
            .map(|it| it.program)
            .collect())
    }

    fn missing_events(
        &self,
        text: &str,
        machine: &Machine,
    ) -> Result<Vec<&'static str>, EditError> {
        let found = self.find_handlers(&JsonDocument::parse(text)?, machine);
        let needed = (self.events)(machine)
            .into_iter()
            .filter(|event| event.install_rule == InstallRule::Always);
        let names = needed.map(|event| event.name);
        Ok(names.filter(|name| found.iter().all(|found| found.event != *name)).collect())
    }
}
