//! Describes the form for setting up each kind of channel (an outside service, such as Slack, that
//! gets copies of notifications). The CLI and the web page get these descriptions from the broker,
//! and so need no code for any one kind.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ValidationError;

/// A kind of channel, such as Slack or email, with the fields that set it up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChannelKind {
    /// The id to give as `kind` when adding a channel, such as `google_chat`.
    pub id: String,
    /// The name to display, such as "Google Chat".
    pub name: String,
    /// A few words that describe the kind.
    pub summary: String,
    /// Whether the provider charges for each message.
    pub billed: bool,
    /// Whether a channel of this kind can be paired with a phone and carry answers.
    pub pairs: bool,
    /// The settings and secrets, in the order in which a form shows them.
    pub fields: Vec<FormField>,
}

/// One setting or secret of a kind of channel.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FormField {
    /// The field's key in `config` or `secrets`.
    pub name: String,
    /// The label to show beside the input.
    pub label: String,
    /// An explanation to show with the input. It may be empty.
    pub help: String,
    /// The type of value that the field takes.
    pub input: InputType,
    /// Whether the value belongs in `secrets` rather than in `config`.
    pub secret: bool,
    /// Whether the field must be filled in.
    pub need: FieldRequirement,
    /// The values that a choice or a list allows. Empty if any value is allowed.
    pub choices: Vec<String>,
    /// The default value, written as the user would type it.
    pub default: Option<String>,
}

word_enum!(
    /// The type of value that a field takes.
    InputType as "input" {
        /// One line of text.
        #[default]
        Text = "text",
        /// Several lines of text, such as a PEM certificate.
        Lines = "lines",
        /// True or false.
        Flag = "flag",
        /// A whole number.
        Number = "number",
        /// One of the field's choices.
        Choice = "choice",
        /// An array of strings.
        List = "list",
        /// A JSON object.
        Json = "json",
        /// A JSON object whose values name further secrets.
        SecretNames = "secret_names",
    }
);

word_enum!(
    /// Whether a field must be filled in.
    FieldRequirement as "need" {
        /// The channel cannot be saved without the field.
        Required = "required",
        /// Pairing a phone sets the field, unless the user gives it.
        Paired = "paired",
        /// The field may be left out.
        #[default]
        Optional = "optional",
        /// The field may be left out, and is seldom needed.
        Advanced = "advanced",
    }
);

impl InputType {
    /// Parses text that the user typed into a JSON value of this type. An error starts with the
    /// field's `name`.
    pub fn parse_value(self, name: &str, typed: &str) -> Result<Value, ValidationError> {
        let wrong = |wanted: &str| ValidationError::new(format!("{name} must be {wanted}"));
        let text = typed.trim();
        match self {
            // Text keeps its outer spaces, which matter in a value such as a subject's prefix.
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
    fn typed_text_is_parsed_as_the_fields_type() {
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
