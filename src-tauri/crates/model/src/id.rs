//! Defines the 128-bit ids of notifications, questions and deliveries, and the short ids that carry
//! a prefix.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::ValidationError;

/// The number of hex digits in the text form of an id.
const HEX_DIGITS: usize = 32;

/// A 128-bit id, written as 32 lowercase hex digits. Each kind of id wraps it in its own type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id128(u128);

impl Id128 {
    /// Makes an id from 16 bytes, which are usually random.
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(u128::from_be_bytes(bytes))
    }
}

impl FromStr for Id128 {
    type Err = ValidationError;

    fn from_str(text: &str) -> Result<Self, ValidationError> {
        // `from_str_radix` alone would accept a sign.
        let is_hex = text.len() == HEX_DIGITS && text.bytes().all(|b| b.is_ascii_hexdigit());
        match u128::from_str_radix(text, 16) {
            Ok(number) if is_hex => Ok(Self(number)),
            _ => Err(ValidationError::new("an id must be 32 hex digits")),
        }
    }
}

impl fmt::Display for Id128 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for Id128 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

serde_as_text!(Id128);

/// Identifies a notification. It is written as 32 lowercase hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(value_type = String, pattern = "^[0-9a-f]{32}$"))]
pub struct NotificationId(Id128);

impl NotificationId {
    /// Makes an id from 16 bytes, which are usually random.
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(Id128::from_bytes(bytes))
    }

    /// Returns the range of the ids that start with `prefix`, or `None` unless `prefix` is 1 to 32
    /// hex digits.
    pub fn starting_with(prefix: &str) -> Option<RangeInclusive<Self>> {
        if prefix.is_empty() {
            return None;
        }
        // Padding the prefix with `0` gives the lowest id, and with `f` the highest.
        let first = format!("{prefix:0<HEX_DIGITS$}").parse().ok()?;
        let last = format!("{prefix:f<HEX_DIGITS$}").parse().ok()?;
        Some(first..=last)
    }
}

impl FromStr for NotificationId {
    type Err = ValidationError;

    fn from_str(text: &str) -> Result<Self, ValidationError> {
        text.parse().map(Self)
    }
}

impl fmt::Display for NotificationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for NotificationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

hex_id!(
    /// Identifies a question, which the API calls an interaction.
    QuestionId
);

hex_id!(
    /// Identifies one delivery of a notification to a channel.
    DeliveryId
);

/// Derives a short id such as `sub_7kq2m9xw4hpa` from a seed. The same seed gives the same id.
pub fn tagged_id(prefix: &str, seed: &str) -> String {
    // Characters that are easily misread, such as 0, 1, l and o, are left out.
    const DIGITS: &[u8] = b"23456789abcdefghjkmnpqrstvwxyz";
    let hash = crate::text::sha256_hex(seed);
    // Each of the twelve characters is picked by four hex digits of the hash.
    let number = |index: usize| usize::from_str_radix(&hash[index * 4..][..4], 16).unwrap_or(0);
    let digits = (0..12).map(|index| char::from(DIGITS[number(index) % DIGITS.len()]));
    format!("{prefix}_{}", String::from_iter(digits))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_hex_digits_make_a_prefix() {
        for text in ["", "+1", "xyz", "é", &"a".repeat(33)] {
            assert_eq!(NotificationId::starting_with(text), None, "{text:?}");
        }
    }

    proptest! {
        #[test]
        fn a_prefix_covers_exactly_the_ids_that_start_with_it(
            bytes: [u8; 16],
            prefix in "[0-9a-f]{1,2}",
        ) {
            let id = NotificationId::from_bytes(bytes);
            let range = NotificationId::starting_with(&prefix).unwrap();
            prop_assert_eq!(range.contains(&id), id.to_string().starts_with(&prefix));
            prop_assert_eq!(id.to_string().parse::<NotificationId>().unwrap(), id);
        }
    }
}
