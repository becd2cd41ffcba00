//! Parses and evaluates the filters that select which events a subscription receives from its
//! stream (a feed of outside events, such as a repository's activity).
//!
//! A filter is a JSON object with up to three parts. `metadata` and `payload` list members that the
//! event must have (see [`subset`]). `expr` is an expression in a small language that resembles
//! JavaScript, such as `metadata.number == 167 && !metadata.draft`. The expression goes through
//! [`lexer`] and [`parser`] once, and [`expr`] evaluates it for each event.

mod expr;
mod function;
mod lexer;
mod parser;
mod subset;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

use serde_json::{Number, Value};

use self::expr::Expr;
use self::subset::Subset;
use agentnotify_model::ValidationError;
use agentnotify_model::follow::Object;
use agentnotify_model::text::shorten;

/// A parsed filter, which matches an event when all its parts do. The default has no parts, and
/// matches everything.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    metadata: Option<Subset>,
    payload: Option<Subset>,
    expr: Option<Expr>,
}

/// The parts of an event, and of its stream, that a filter can read.
#[derive(Debug, Clone, Copy)]
pub struct FilterInput<'a> {
    /// The event's short fields, such as its author.
    pub metadata: &'a Object,
    /// The event's full content.
    pub payload: &'a Value,
    /// The kind of event, which expressions call `eventVariant`.
    pub event_variant: &'a str,
    /// The kind of stream, such as `github_repo`, which expressions call `sourceType`.
    pub source_type: &'a str,
    /// What the stream is about, such as `acme/shop`, which expressions call `sourceKey`.
    pub source_key: &'a str,
}

impl Filter {
    /// The largest filter that is accepted, measured as JSON.
    pub const MAX_BYTES: usize = 16 << 10;
    /// The longest expression that is accepted.
    pub const MAX_EXPR_CHARS: usize = 4096;
    /// The deepest nesting of objects and lists in a subset, and of brackets, calls and `!` in an
    /// expression.
    pub const MAX_DEPTH: usize = 16;

    /// Validates and parses a filter. Null gives the filter that matches everything.
    pub fn parse(json: &Value) -> Result<Self, ValidationError> {
        let parts = match json {
            Value::Null => return Ok(Self::default()),
            Value::Object(parts) => parts,
            _ => return Err(ValidationError::new("filter must be a JSON object")),
        };
        if parts.is_empty() {
            return Err(ValidationError::new("filter is empty; leave it out to match everything"));
        }
        if json.to_string().len() > Self::MAX_BYTES {
            return Err(ValidationError::new(format!(
                "filter must be at most {} bytes",
                Self::MAX_BYTES
            )));
        }
        let mut filter = Self::default();
        for (name, part) in parts {
            match (name.as_str(), part) {
                ("metadata", _) => filter.metadata = Some(Subset::parse(name, part)?),
                ("payload", _) => filter.payload = Some(Subset::parse(name, part)?),
                ("expr", Value::String(text)) => filter.expr = Some(parser::parse(text)?),
                ("expr", _) => return Err(ValidationError::new("filter.expr must be a string")),
                _ => {
                    return Err(ValidationError::new(format!(
                        "filter has the unknown field {:?}; it takes metadata, payload and expr",
                        shorten(name, 60)
                    )));
                }
            }
        }
        Ok(filter)
    }

    /// Returns whether an event passes the filter. An expression that fails to evaluate does not
    /// match.
    pub fn matches(&self, input: &FilterInput<'_>) -> bool {
        self.metadata.as_ref().is_none_or(|subset| subset.matches(input.metadata))
            && self.payload.as_ref().is_none_or(|subset| {
                input.payload.as_object().is_some_and(|payload| subset.matches(payload))
            })
            && self.expr.as_ref().is_none_or(|expr| expr.matches(input))
    }
}

/// Compares two values as `==` does, except that 5 equals 5.0.
fn values_equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => {
            compare_numbers(left, right) == Some(Ordering::Equal)
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| values_equal(a, b))
        }
        _ => left == right,
    }
}

/// Orders two numbers. Whole numbers are compared exactly, since ids can be too large for a float.
fn compare_numbers(left: &Number, right: &Number) -> Option<Ordering> {
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => left.as_f64()?.partial_cmp(&right.as_f64()?),
    }
}

/// Returns an object's member by its name, or a list's item by its position.
fn child<'a>(parent: &'a Value, name: &str) -> Option<&'a Value> {
    match parent {
        Value::Array(items) => items.get(name.parse::<usize>().ok()?),
        _ => parent.get(name),
    }
}
