//! The template variables that both WhatsApp channels share. A WhatsApp message is a template that
//! was approved beforehand, with its variables filled in.

use agentnotify_model::outbox::Payload;

use crate::ChannelSetup;
use crate::field::Field;
use crate::text::PLAIN;

/// Declares the setting that lists which parts of a notification fill the template's variables.
pub const fn variables_field(name: &'static str) -> Field {
    Field::list(name, "Variables", 5, &["title", "message", "priority", "type", "agent", "project"])
        .help("What fills the template's {{1}}, {{2}} and so on, in order.")
}

/// Returns the values of the variables that the setting `field` lists.
///
/// WhatsApp refuses a variable that is empty, or has a line break or a run of spaces. So each value
/// is one line, and an empty one becomes a dash.
pub fn variables(setup: &ChannelSetup, field: &str, payload: &Payload) -> Vec<String> {
    let value = |name| match name {
        "title" => PLAIN.fit_line(&payload.title, 250),
        "message" => PLAIN.fit_line(payload.message.as_deref().unwrap_or("Details withheld"), 1024),
        "priority" => payload.priority.to_string(),
        "type" => payload.kind.to_string(),
        "agent" => PLAIN.fit_line(&payload.agent, 250),
        // The only choice that is left is `project`.
        _ => PLAIN.fit_line(payload.project.as_deref().unwrap_or_default(), 250),
    };
    let or_dash = |text: String| if text.is_empty() { "-".to_owned() } else { text };
    setup.list(field).map(value).map(or_dash).collect()
}
