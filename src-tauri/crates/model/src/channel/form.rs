//! What a kind of channel asks for, as the CLI and the page learn it from the broker.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ValidationError;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ChannelKind {
    pub id: String,
    pub name: String,
    pub summary: String,
    pub billed: bool,
    /// It can be paired with a phone, and carry answers.
    pub pairs: bool,
    pub fields: Vec<FormField>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FormField {
    pub name: String,
    pub label: String,
    pub help: String,
    pub input: InputType,
    /// It belongs in `secrets`, not in `config`.
    pub secret: bool,
    pub need: FieldRequirement,
    /// What a choice or a list is limited to.
    pub choices: Vec<String>,
    /// As it would be typed.
    pub default: Option<String>,
}

word_enum!(InputType as "input" {
    #[default]
    Text = "text",
    Lines = "lines",
    Flag = "flag",
    Number = "number",
    Choice = "choice",
    List = "list",
    Json = "json",
    /// A JSON object whose values name further secrets.
    SecretNames = "secret_names",
});

word_enum!(FieldRequirement as "need" {
    Required = "required",
    /// Pairing sets it, unless it is given.
    Paired = "paired",
    #[default]
    Optional = "optional",
    /// Optional, and seldom wanted.
    Advanced = "advanced",
});

impl InputType {
    /// The value that typed text stands for. The field's `name` is for the error.
    pub fn parse_value(self, name: &str, typed: &str) -> Result<Value, ValidationError> {
        let wrong = |wanted: &str| ValidationError::new(format!("{name} must be {wanted}"));
        let text = typed.trim();
        match self {
            Self::Text | Self::Lines | Self::Choice => Ok(typed.into()),
            Self::Flag => match &*text.to_ascii_lowercase() {
                "true" | "yes" | "on" | "1" => Ok(true.into()),
                "false" | "no" | "off" | "0" => Ok(false.into()),
                _ => Err(wrong("true or false")),
            },
            Self::Number => {
                text.parse::<i64>().map(Value::from).map_err(|_| wrong("a whole number"))
            }
            Self::List if !text.starts_with('[') => {
                Ok(text.split([',', ';']).map(str::trim).filter(|item| !item.is_empty()).collect())
            }
            Self::List | Self::Json | Self::SecretNames => match serde_json::from_str(text) {
                Ok(value @ Value::Array(_)) if self == Self::List => Ok(value),
                Ok(value @ Value::Object(_)) => Ok(value),
                Ok(_) => Err(wrong("a JSON object")),
                Err(error) => Err(wrong(&format!("JSON: {error}"))),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn typed_text_becomes_what_the_field_holds() {
        for (input, typed, value) in [
            (InputType::Text, "0123", json!("0123")),
            (InputType::Flag, " True", json!(true)),
            (InputType::Number, "587 ", json!(587)),
            (InputType::List, "a, b;c,", json!(["a", "b", "c"])),
            (InputType::List, r#"["a,b"]"#, json!(["a,b"])),
            (InputType::Json, r#"{"a": 1}"#, json!({"a": 1})),
        ] {
            assert_eq!(input.parse_value("x", typed), Ok(value));
        }
        for input in [InputType::Flag, InputType::Number, InputType::Json] {
            assert!(
                input.parse_value("x", "1.5").unwrap_err().to_string().starts_with("x must be ")
            );
        }
    }
}
