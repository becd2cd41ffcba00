//! The `metadata` and `payload` parts of a filter.

use serde_json::Value;

use super::{Filter, child, values_equal};
use agentnotify_model::ValidationError;
use agentnotify_model::follow::Object;
use agentnotify_model::json_depth;

/// Members that an object must have. Their names may be dotted paths.
#[derive(Debug, Clone)]
pub struct Subset(Object);

impl Subset {
    pub fn parse(name: &str, json: &Value) -> Result<Self, ValidationError> {
        let problem = match json.as_object() {
            None => "must be a JSON object".into(),
            Some(members) if members.is_empty() => "is empty; leave it out".into(),
            Some(_) if json_depth(json) > Filter::MAX_DEPTH => {
                format!("must be at most {} levels deep", Filter::MAX_DEPTH)
            }
            Some(members) => return Ok(Self(members.clone())),
        };
        Err(ValidationError::new(format!("filter.{name} {problem}")))
    }

    pub fn matches(&self, actual: &Object) -> bool {
        object_matches(&self.0, actual)
    }
}

fn object_matches(expected: &Object, actual: &Object) -> bool {
    expected.iter().all(|(path, value)| {
        value_matches(value, lookup_path(actual, path).unwrap_or(&Value::Null))
    })
}

/// A member whose own name has dots comes before a path.
fn lookup_path<'a>(object: &'a Object, path: &str) -> Option<&'a Value> {
    object.get(path).or_else(|| {
        let (first, rest) = path.split_once('.')?;
        rest.split('.').try_fold(object.get(first)?, child)
    })
}

fn value_matches(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Array(all), Value::Array(_)) => all.iter().all(|one| value_matches(one, actual)),
        (Value::Array(choices), _) => choices.iter().any(|choice| value_matches(choice, actual)),
        (_, Value::Array(items)) => items.iter().any(|item| value_matches(expected, item)),
        (Value::Object(expected), Value::Object(actual)) => object_matches(expected, actual),
        _ => values_equal(expected, actual),
    }
}
