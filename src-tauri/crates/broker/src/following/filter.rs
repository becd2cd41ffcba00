//! Which of a stream's events a subscription wants.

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

/// Every part must hold. The default has none, and matches everything.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    metadata: Option<Subset>,
    payload: Option<Subset>,
    expr: Option<Expr>,
}

/// What a filter sees of an event.
#[derive(Debug, Clone, Copy)]
pub struct FilterInput<'a> {
    pub metadata: &'a Object,
    pub payload: &'a Value,
    pub event_variant: &'a str,
    pub source_type: &'a str,
    pub source_key: &'a str,
}

impl Filter {
    /// Of the whole filter, as JSON.
    pub const MAX_BYTES: usize = 16 << 10;
    pub const MAX_EXPR_CHARS: usize = 4096;
    /// Of objects and lists in a subset, and of brackets, calls and `!` in an expression.
    pub const MAX_DEPTH: usize = 16;

    /// Null matches everything.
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

    pub fn matches(&self, subject: &FilterInput<'_>) -> bool {
        self.metadata.as_ref().is_none_or(|subset| subset.matches(subject.metadata))
            && self.payload.as_ref().is_none_or(|subset| {
                subject.payload.as_object().is_some_and(|payload| subset.matches(payload))
            })
            && self.expr.as_ref().is_none_or(|expr| expr.matches(subject))
    }
}

/// As `==`, except that 5 is 5.0.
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

/// Whole numbers are compared exactly, since ids outgrow a float.
fn compare_numbers(left: &Number, right: &Number) -> Option<Ordering> {
    match left.as_i128().zip(right.as_i128()) {
        Some((left, right)) => Some(left.cmp(&right)),
        None => left.as_f64()?.partial_cmp(&right.as_f64()?),
    }
}

/// An object's member, or a list's item by its position.
fn child<'a>(parent: &'a Value, name: &str) -> Option<&'a Value> {
    match parent {
        Value::Array(items) => items.get(name.parse::<usize>().ok()?),
        _ => parent.get(name),
    }
}
