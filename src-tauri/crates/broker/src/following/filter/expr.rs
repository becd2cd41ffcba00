//! A parsed expression, and its value for an event.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde_json::Value;

use super::function::{Function, contains};
use super::{FilterInput, child, compare_numbers, values_equal};

#[derive(Debug, Clone)]
pub enum Expr {
    Literal(Value),
    List(Vec<Expr>),
    Path(PathRoot, Vec<String>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Compare(Comparison, Box<[Expr; 2]>),
    Call(Function, Vec<Expr>),
}

impl Expr {
    /// A list of literals is built once, not for each event.
    pub fn from_items(items: Vec<Self>) -> Self {
        let literals: Option<Value> = items.iter().map(|item| item.as_literal().cloned()).collect();
        literals.map_or(Self::List(items), Self::Literal)
    }

    pub fn as_literal(&self) -> Option<&Value> {
        if let Self::Literal(value) = self { Some(value) } else { None }
    }

    pub fn matches(&self, subject: &FilterInput<'_>) -> bool {
        self.evaluate(subject).is_some_and(|value| is_truthy(&value))
    }

    /// None is an error, such as a comparison of text with a number. What is missing is null.
    fn evaluate<'a>(&'a self, subject: &FilterInput<'a>) -> Option<Cow<'a, Value>> {
        let values = |items: &'a [Self]| items.iter().map(|item| item.evaluate(subject));
        let computed = match self {
            Self::Literal(value) => return Some(Cow::Borrowed(value)),
            Self::Path(root, steps) => {
                return Some(root.resolve(steps, subject).unwrap_or_default());
            }
            Self::And(operands) => return short_circuit(false, values(operands)),
            Self::Or(operands) => return short_circuit(true, values(operands)),
            Self::List(items) => {
                values(items).map(|item| item.map(Cow::into_owned)).collect::<Option<_>>()?
            }
            Self::Not(operand) => (!is_truthy(&*operand.evaluate(subject)?)).into(),
            Self::Compare(comparison, operands) => {
                let [left, right] = &**operands;
                comparison.evaluate(&*left.evaluate(subject)?, &*right.evaluate(subject)?)?.into()
            }
            Self::Call(function, arguments) => {
                function.apply(&values(arguments).collect::<Option<Vec<_>>>()?)?
            }
        };
        Some(Cow::Owned(computed))
    }
}

/// Or else the last, as with JavaScript's `&&` and `||`.
fn short_circuit<'a>(
    truth: bool,
    values: impl Iterator<Item = Option<Cow<'a, Value>>>,
) -> Option<Cow<'a, Value>> {
    let mut last = None;
    for value in values {
        if is_truthy(last.insert(value?)) == truth {
            break;
        }
    }
    last
}

fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(_) | Value::Object(_) => true,
    }
}

#[derive(Debug, Clone, Copy)]
pub enum PathRoot {
    Metadata,
    Payload,
    EventVariant,
    SourceType,
    SourceKey,
}

impl PathRoot {
    pub const NAMES: &str = "metadata, payload, eventVariant, sourceType or sourceKey";

    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "metadata" => Self::Metadata,
            "payload" => Self::Payload,
            "eventVariant" => Self::EventVariant,
            "sourceType" => Self::SourceType,
            "sourceKey" => Self::SourceKey,
            _ => return None,
        })
    }

    fn resolve<'a>(self, steps: &[String], subject: &FilterInput<'a>) -> Option<Cow<'a, Value>> {
        let descend = |from: &'a Value, steps: &[String]| {
            steps.iter().map(String::as_str).try_fold(from, child).map(Cow::Borrowed)
        };
        match (self, steps) {
            (Self::Metadata, [first, rest @ ..]) => descend(subject.metadata.get(first)?, rest),
            (Self::Metadata, []) => Some(Cow::Owned(subject.metadata.clone().into())),
            (Self::Payload, _) => descend(subject.payload, steps),
            (Self::EventVariant, []) => Some(Cow::Owned(subject.event_variant.into())),
            (Self::SourceType, []) => Some(Cow::Owned(subject.source_type.into())),
            (Self::SourceKey, []) => Some(Cow::Owned(subject.source_key.into())),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
}

impl Comparison {
    fn evaluate(self, left: &Value, right: &Value) -> Option<bool> {
        let accepts = match self {
            Self::Equal => return Some(values_equal(left, right)),
            Self::NotEqual => return Some(!values_equal(left, right)),
            Self::In => return contains(right, left),
            Self::Less => Ordering::is_lt,
            Self::LessOrEqual => Ordering::is_le,
            Self::Greater => Ordering::is_gt,
            Self::GreaterOrEqual => Ordering::is_ge,
        };
        match (left, right) {
            (Value::Number(left), Value::Number(right)) => {
                compare_numbers(left, right).map(accepts)
            }
            (Value::String(left), Value::String(right)) => Some(accepts(left.cmp(right))),
            (Value::Null, _) | (_, Value::Null) => Some(false),
            _ => None,
        }
    }
}
