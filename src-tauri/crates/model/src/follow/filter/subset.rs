//! The `metadata` and `payload` parts of a filter.

use serde_json::Value;

use super::{Filter, child, same};
use crate::Invalid;
use crate::fields::depth;
use crate::follow::Object;

/// Members that an object must have. Their names may be dotted paths.
#[derive(Debug, Clone)]
pub struct Subset(Object);

impl Subset {
    pub fn parse(name: &str, json: &Value) -> Result<Self, Invalid> {
        let problem = match json.as_object() {
            None => "must be a JSON object".into(),
            Some(members) if members.is_empty() => "is empty; leave it out".into(),
            Some(_) if depth(json) > Filter::MAX_DEPTH => {
                format!("must be at most {} levels deep", Filter::MAX_DEPTH)
            }
            Some(members) => return Ok(Self(members.clone())),
        };
        Err(Invalid::new(format!("filter.{name} {problem}")))
    }

    pub fn is_in(&self, actual: &Object) -> bool {
        has_all(&self.0, actual)
    }
}

fn has_all(expected: &Object, actual: &Object) -> bool {
    expected.iter().all(|(path, value)| fits(value, find(actual, path).unwrap_or(&Value::Null)))
}

/// A member whose own name has dots comes before a path.
fn find<'a>(object: &'a Object, path: &str) -> Option<&'a Value> {
    object.get(path).or_else(|| {
        let (first, rest) = path.split_once('.')?;
        rest.split('.').try_fold(object.get(first)?, child)
    })
}

fn fits(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Array(all), Value::Array(_)) => all.iter().all(|one| fits(one, actual)),
        (Value::Array(choices), _) => choices.iter().any(|choice| fits(choice, actual)),
        (_, Value::Array(items)) => items.iter().any(|item| fits(expected, item)),
        (Value::Object(expected), Value::Object(actual)) => has_all(expected, actual),
        _ => same(expected, actual),
    }
}
