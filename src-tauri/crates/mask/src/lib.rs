//! Finds the passwords, tokens and keys in commands and messages, and masks them.
//!
//! The shapes of services' API keys come from the `redact-secret` crate, which maintains them. This
//! crate adds the ways in which a command line passes a secret, such as `PGPASSWORD=…` or
//! `mysql -p…`, and judges whether a mask could hide what a command does. It does no I/O, and knows
//! none of AgentNotify's types. It runs in hooks, which a coding agent waits for, so its own rules
//! take time in proportion to the text.

// Judges whether a masked command is still safe to approve.
mod approval;
// Finds the secrets that follow their name, as in `TOKEN=…`.
mod assignments;
// Finds the secrets that `redact-secret` knows.
mod known_formats;
// Judges whether a name, such as `DB_PASSWORD`, suggests a secret.
mod names;
// Finds the secrets after fixed phrases, such as "the password is".
mod phrases;
mod private_keys;
// Finds the secrets in the arguments of well-known programs.
mod programs;
// Splits command lines into words.
mod shell;
mod urls;
// Finds where a value ends, and judges whether it is a secret.
mod values;
mod yaml;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

/// The text that replaces a secret.
pub const MASK: &str = "[masked]";

/// Returns the text with [`MASK`] in place of each secret.
pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = find_secrets(text);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(mask_ranges(text, &secrets))
}

/// Masks the secrets in a string, and leaves it untouched if it has none.
pub fn mask_in_place(text: &mut String) {
    if let Cow::Owned(masked) = mask(text) {
        *text = masked;
    }
}

/// Joins a program's arguments into one line, with its secrets masked.
///
/// A line with a secret is quoted as a shell would need it, since only quotes show where a password
/// with a space in it ends.
pub fn mask_arguments(arguments: &[String]) -> String {
    // An owned result means that a secret was found. Otherwise the arguments are joined without
    // quotes, and that text is checked too.
    match mask(&shell::join(arguments)) {
        Cow::Owned(masked) => masked,
        Cow::Borrowed(_) => mask(&arguments.join(" ")).into_owned(),
    }
}

/// Masks the secrets in the value of a JSON object's field, at any depth.
///
/// A string under a name such as `password` is masked whole.
pub fn mask_json_field(name: &str, value: &mut Value) {
    match value {
        Value::String(text) if assignments::is_secret_field(name, text) => {
            MASK.clone_into(text);
        }
        Value::String(text) => mask_in_place(text),
        Value::Array(items) => {
            for item in items {
                mask_json_field(name, item);
            }
        }
        Value::Object(fields) => {
            for (name, value) in fields {
                mask_json_field(name, value);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// Returns whether masking this text could hide some of what it does when it is run.
///
/// The answer is yes unless each secret is certainly a credential that the command presents. A
/// needless yes only means that the user must approve at the computer rather than on a phone.
pub fn could_hide_code(text: &str) -> bool {
    let secrets = find_secrets(text);
    !secrets.is_empty() && !approval::are_only_credentials(text, &secrets)
}

/// Returns the byte ranges of the text's secrets, in order and without overlaps.
fn find_secrets(text: &str) -> Vec<Range<usize>> {
    let mut found = known_formats::find(text);
    found.extend(urls::find(text));
    found.extend(assignments::find(text));
    found.extend(phrases::find(text));
    found.extend(programs::find(text));
    found.extend(yaml::find(text));
    found.extend(private_keys::find(text));
    // Ignore a mask that is already there, so that masking twice changes nothing.
    found.retain(|range| !range.is_empty() && &text[range.clone()] != MASK);
    found.sort_by_key(|range| range.start);

    // Merge the ranges that overlap or touch.
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for range in found {
        match secrets.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => secrets.push(range),
        }
    }
    secrets
}

/// Returns the text with each of the ranges replaced by [`MASK`].
fn mask_ranges(text: &str, ranges: &[Range<usize>]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for range in ranges {
        result.push_str(&text[copied..range.start]);
        result.push_str(MASK);
        copied = range.end;
    }
    result.push_str(&text[copied..]);
    result
}

#[cfg(test)]
mod tests;
