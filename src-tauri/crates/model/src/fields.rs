use std::str::FromStr;

use serde_json::{Map, Value};

use crate::text::{fits_in_chars, shorten};

/// Why an input was refused, in words that name the field.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ValidationError(String);

impl ValidationError {
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

/// A JSON object from outside. Names ignore case, and null counts as absent.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a>(&'a Map<String, Value>);

impl<'a> Fields<'a> {
    pub fn from_value(value: &'a Value, what: &str) -> Result<Self, ValidationError> {
        value
            .as_object()
            .map(Self)
            .ok_or_else(|| ValidationError(format!("{what} must be a JSON object")))
    }

    /// Of two spellings the later wins, as it does when JSON repeats a name exactly.
    pub fn get(self, name: &str) -> Option<&'a Value> {
        let (_, value) = self.0.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(value).filter(|value| !value.is_null())
    }

    /// The trimmed text; a blank one is absent.
    pub fn text(self, name: &str, max_chars: usize) -> Result<Option<&'a str>, ValidationError> {
        let Some(value) = self.get(name) else { return Ok(None) };
        let text = value
            .as_str()
            .ok_or_else(|| ValidationError(format!("{name} must be a string")))?
            .trim();
        if !fits_in_chars(text, max_chars) {
            return Err(ValidationError(format!("{name} must be at most {max_chars} characters")));
        }
        Ok(Some(text).filter(|text| !text.is_empty()))
    }

    pub fn string(self, name: &str, max_chars: usize) -> Result<Option<String>, ValidationError> {
        Ok(self.text(name, max_chars)?.map(str::to_owned))
    }

    pub fn parsed<T: FromStr<Err = ValidationError>>(
        self,
        name: &str,
    ) -> Result<Option<T>, ValidationError> {
        self.text(name, usize::MAX)?.map(str::parse).transpose()
    }

    pub fn whole_number(
        self,
        name: &str,
        min: i64,
        max: i64,
    ) -> Result<Option<i64>, ValidationError> {
        self.get(name).map(|value| whole_number(value, name, min, max)).transpose()
    }

    pub fn flag(self, name: &str) -> Result<Option<bool>, ValidationError> {
        let wrong = || ValidationError(format!("{name} must be true or false"));
        self.get(name).map(|value| value.as_bool().ok_or_else(wrong)).transpose()
    }

    /// A number outside the range becomes the nearer end.
    pub fn clamped_number(
        self,
        name: &str,
        min: i64,
        max: i64,
    ) -> Result<Option<i64>, ValidationError> {
        let wrong = || ValidationError(format!("{name} must be a number"));
        let number = self.get(name).map(|value| value.as_f64().ok_or_else(wrong)).transpose()?;
        Ok(number.map(|number| (number as i64).clamp(min, max)))
    }

    pub fn object(self, name: &str) -> Result<Option<Self>, ValidationError> {
        self.get(name).map(|value| Self::from_value(value, name)).transpose()
    }

    /// Refuses any field but these.
    pub fn deny_unknown_fields(self, what: &str, names: &[&str]) -> Result<Self, ValidationError> {
        match self.0.keys().find(|key| !names.iter().any(|name| key.eq_ignore_ascii_case(name))) {
            Some(key) => {
                Err(ValidationError(format!("{what} has the unknown field {:?}", shorten(key, 60))))
            }
            None => Ok(self),
        }
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a String, &'a Value)> {
        self.0.iter()
    }
}

pub(crate) fn whole_number(
    value: &Value,
    name: &str,
    min: i64,
    max: i64,
) -> Result<i64, ValidationError> {
    // Some JSON writers turn 5 into 5.0. From 2^53 on, a float has lost digits.
    let is_exact = |n: &f64| n.fract() == 0.0 && n.abs() < 2f64.powi(53);
    let from_float = || value.as_f64().filter(is_exact).map(|n| n as i64);
    value.as_i64().or_else(from_float).filter(|number| (min..=max).contains(number)).ok_or_else(
        || ValidationError(format!("{name} must be a whole number from {min} to {max}")),
    )
}

pub(crate) fn required<T>(name: &str, value: Option<T>) -> Result<T, ValidationError> {
    value.ok_or_else(|| ValidationError(format!("{name} is required")))
}

/// Of JSON that is kept. Replies nest it further, and readers give up at 64 or 128 levels.
pub(crate) const MAX_JSON_DEPTH: usize = 32;

pub fn json_depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(json_depth).max().unwrap_or(0),
        Value::Object(object) => 1 + object.values().map(json_depth).max().unwrap_or(0),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_number_that_is_too_large_does_not_become_the_largest() {
        let read = |value| whole_number(&value, "pid", 0, i64::MAX).ok();
        assert_eq!([json!(5.0), json!(i64::MAX)].map(read), [Some(5), Some(i64::MAX)]);
        assert_eq!([json!(1e300), json!(u64::MAX)].map(read), [None, None]);
    }
}
