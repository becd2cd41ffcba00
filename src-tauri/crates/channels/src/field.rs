//! A kind's settings and secrets. Checks, the CLI, the form and the docs all follow from these.

use std::ops::RangeInclusive;

use agentnotify_model::ValidationError;
use agentnotify_model::channel::{FieldRequirement, FormField, InputType};
use agentnotify_model::secret::Secret;
use agentnotify_net::{AddressPolicy, parse_url};
use serde_json::Value;

pub const PRIVATE_NETWORK: Field = Field::flag("allowPrivateNetwork", "Allow private addresses")
    .help("For a server on this machine or your own network, which may then use plain HTTP.");
/// For a provider with a host of its own.
pub const GATEWAY: Field =
    Field::url("apiBaseUrl", "Gateway").help("Takes the place of the provider's host.").advanced();
pub const PRIVATE_GATEWAY: Field = PRIVATE_NETWORK.help("Needed for a gateway.").advanced();
pub const ANSWERS: Field = Field::flag("answers", "Answer from the phone");
pub const PAID_SEND_CONSENT: Field = Field::flag("paidSendConsent", "I accept the cost")
    .help("The provider bills each message, tests included.")
    .required();
pub const MINIMUM_PRIORITY: Field =
    Field::choice("minimumPriority", "Never below", &["low", "normal", "high", "critical"])
        .help("Holds whatever a route says.")
        .default("critical");

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    label: &'static str,
    help: &'static str,
    field_type: FieldType,
    pub is_secret: bool,
    pub requirement: FieldRequirement,
    default: Option<&'static str>,
    pattern: Option<Pattern>,
}

#[derive(Clone, Copy)]
enum FieldType {
    Text {
        max_chars: usize,
    },
    Lines,
    Url,
    Flag,
    Number {
        min: i64,
        max: i64,
    },
    Choice(&'static [&'static str]),
    /// Of any text, if there are no choices.
    List {
        max_items: usize,
        choices: &'static [&'static str],
    },
    Json,
    SecretNames,
}

/// What text must be like: in words that follow "must be", and as a test.
pub type Pattern = (&'static str, fn(&str) -> bool);

impl Field {
    const MAX_URL_CHARS: usize = 8192;

    const fn new(name: &'static str, label: &'static str, shape: FieldType) -> Self {
        let need = FieldRequirement::Optional;
        Self {
            name,
            label,
            help: "",
            field_type: shape,
            is_secret: false,
            requirement: need,
            default: None,
            pattern: None,
        }
    }

    pub const fn text(name: &'static str, label: &'static str, max_chars: usize) -> Self {
        Self::new(name, label, FieldType::Text { max_chars })
    }

    /// Required, unless it is made optional.
    pub const fn secret(name: &'static str, label: &'static str) -> Self {
        Self { is_secret: true, ..Self::text(name, label, Secret::MAX_CHARS) }.required()
    }

    pub const fn secret_url(name: &'static str, label: &'static str) -> Self {
        Self { field_type: FieldType::Url, ..Self::secret(name, label) }
    }

    pub const fn pem(name: &'static str, label: &'static str) -> Self {
        Self { field_type: FieldType::Lines, ..Self::secret(name, label) }
    }

    pub const fn url(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, FieldType::Url)
    }

    pub const fn flag(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, FieldType::Flag)
    }

    pub const fn number(
        name: &'static str,
        label: &'static str,
        range: RangeInclusive<i64>,
    ) -> Self {
        Self::new(name, label, FieldType::Number { min: *range.start(), max: *range.end() })
    }

    /// The first is the default.
    pub const fn choice(
        name: &'static str,
        label: &'static str,
        choices: &'static [&'static str],
    ) -> Self {
        Self::new(name, label, FieldType::Choice(choices)).default(choices[0])
    }

    pub const fn list(
        name: &'static str,
        label: &'static str,
        most: usize,
        choices: &'static [&'static str],
    ) -> Self {
        Self::new(name, label, FieldType::List { max_items: most, choices })
    }

    pub const fn json(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, FieldType::Json)
    }

    pub const fn secret_names(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, FieldType::SecretNames)
    }

    pub const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    /// As it would be typed.
    pub const fn default(self, typed: &'static str) -> Self {
        Self { default: Some(typed), ..self }
    }

    pub const fn pattern(self, pattern: Pattern) -> Self {
        Self { pattern: Some(pattern), ..self }
    }

    pub const fn required(self) -> Self {
        Self { requirement: FieldRequirement::Required, ..self }
    }

    pub const fn set_by_pairing(self) -> Self {
        Self { requirement: FieldRequirement::Paired, ..self }
    }

    pub const fn optional(self) -> Self {
        Self { requirement: FieldRequirement::Optional, ..self }
    }

    pub const fn advanced(self) -> Self {
        Self { requirement: FieldRequirement::Advanced, ..self }
    }

    pub fn input(&self) -> InputType {
        match self.field_type {
            FieldType::Text { .. } | FieldType::Url => InputType::Text,
            FieldType::Lines => InputType::Lines,
            FieldType::Flag => InputType::Flag,
            FieldType::Number { .. } => InputType::Number,
            FieldType::Choice(_) => InputType::Choice,
            FieldType::List { .. } => InputType::List,
            FieldType::Json => InputType::Json,
            FieldType::SecretNames => InputType::SecretNames,
        }
    }

    pub fn default_value(&self) -> Option<Value> {
        self.input().parse_value(self.name, self.default?).ok()
    }

    pub fn form_field(&self) -> FormField {
        let choices = match self.field_type {
            FieldType::Choice(choices) | FieldType::List { choices, .. } => choices,
            _ => &[],
        };
        FormField {
            name: self.name.to_owned(),
            label: self.label.to_owned(),
            help: self.help.to_owned(),
            input: self.input(),
            secret: self.is_secret,
            need: self.requirement,
            choices: choices.iter().map(ToString::to_string).collect(),
            default: self.default.map(str::to_owned),
        }
    }

    /// A value that is blank, or of another type, reads as unset.
    pub fn is_set_by(&self, value: &Value) -> bool {
        match self.input() {
            InputType::Text | InputType::Lines | InputType::Choice => {
                value.as_str().is_some_and(|text| !text.trim().is_empty())
            }
            InputType::Flag => value.is_boolean(),
            InputType::Number => value.is_i64(),
            InputType::List => value.as_array().is_some_and(|items| !items.is_empty()),
            InputType::Json | InputType::SecretNames => value.is_object(),
        }
    }

    /// The error never quotes the value.
    pub fn validate(&self, value: &Value, reach: AddressPolicy) -> Result<(), ValidationError> {
        let text = value.as_str().unwrap_or_default();
        let require = |holds: bool, wanted: String| match holds {
            true => Ok(()),
            false => Err(ValidationError::new(format!("{} must be {wanted}", self.name))),
        };
        let one_line = |max_chars| {
            let fits = text.chars().count() <= max_chars && !text.contains(char::is_control);
            require(fits, format!("one line of at most {max_chars} characters"))
        };
        match self.field_type {
            FieldType::Text { max_chars } => one_line(max_chars),
            FieldType::Url => {
                one_line(Self::MAX_URL_CHARS).and(parse_url(self.name, text, reach).map(drop))
            }
            FieldType::Flag => require(
                self.requirement != FieldRequirement::Required || value == true,
                "true".into(),
            ),
            FieldType::Number { min, max } => require(
                value.as_i64().is_some_and(|number| (min..=max).contains(&number)),
                format!("a whole number from {min} to {max}"),
            ),
            FieldType::Choice(choices) => {
                require(choices.contains(&text), format!("one of {}", choices.join(", ")))
            }
            FieldType::List { max_items: most, choices } => {
                let items = value.as_array().map_or(&[][..], Vec::as_slice);
                let is_offered = |item: &str| choices.is_empty() || choices.contains(&item);
                let are_offered = items.iter().all(|item| item.as_str().is_some_and(is_offered));
                let of = if choices.is_empty() {
                    "texts".into()
                } else {
                    format!("of {}", choices.join(", "))
                };
                require(
                    are_offered && items.len() <= most,
                    format!("a list of at most {most} {of}"),
                )
            }
            FieldType::Lines | FieldType::Json | FieldType::SecretNames => Ok(()),
        }?;
        self.pattern.map_or(Ok(()), |(wanted, test)| require(test(text), wanted.to_owned()))
    }
}

pub const DIGITS: Pattern = ("digits only", is_digits);
pub const PHONE: Pattern = ("a number in international form, such as +14155550100", is_phone);
pub const WORD: Pattern = ("up to 64 letters, digits, _ or -", |text| is_word(text, 1..=64));

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// E.164.
pub fn is_phone(text: &str) -> bool {
    let is_number = |digits: &str| is_digits(digits) && (7..=15).contains(&digits.len());
    text.strip_prefix('+').is_some_and(is_number) && !text.starts_with("+0")
}

pub fn is_word(text: &str, length: RangeInclusive<usize>) -> bool {
    length.contains(&text.len())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b))
}
