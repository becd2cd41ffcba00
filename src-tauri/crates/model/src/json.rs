//! Parses the JSON that agents write, and escapes JSON so that it is safe to print to a terminal.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use crate::text::is_hidden;

/// The length of an escape such as `\ud83d`.
const ESCAPE_BYTES: usize = 6;

/// Parses JSON, and reads half of a surrogate pair as `�`.
///
/// JavaScript and Python write such a half when they cut a string inside an emoji. JSON's grammar
/// allows it, but a Rust string cannot hold it.
pub fn from_slice<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(json).or_else(|error| match replace_lone_surrogates(json) {
        Cow::Owned(repaired) => serde_json::from_slice(&repaired),
        Cow::Borrowed(_) => Err(error),
    })
}

/// Replaces each escaped surrogate that lacks its other half with `\ufffd`. Every other byte keeps
/// its position, and the result is borrowed if nothing was replaced.
pub fn replace_lone_surrogates(json: &[u8]) -> Cow<'_, [u8]> {
    let mut repaired = Cow::Borrowed(json);
    let mut position = 0;
    while position < json.len() {
        if json[position] != b'\\' {
            position += 1;
            continue;
        }
        let end = position + ESCAPE_BYTES;
        position = match (escaped_unit(json, position), escaped_unit(json, end)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => end + ESCAPE_BYTES,
            (Some(0xd800..=0xdfff), _) => {
                repaired.to_mut()[position..end].copy_from_slice(br"\ufffd");
                end
            }
            // The escaped character may itself be a backslash.
            _ => position + 2,
        };
    }
    repaired
}

/// Returns the UTF-16 code unit of the `\u` escape at `position`, if one is there.
fn escaped_unit(json: &[u8], position: usize) -> Option<u16> {
    let digits = json.get(position..position + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

/// Escapes the characters in serialised JSON that a terminal would obey or hide, or that some
/// readers take for a line break. serde_json escapes only those below U+0020.
pub fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c >= '\x7f' && is_hidden(c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                escaped.push_str(&format!("\\u{unit:04x}"));
            }
        } else {
            escaped.push(c);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_escaped_backslash_starts_no_surrogate() {
        let text: String = from_slice(br#""\\ud83d \uD83D""#).unwrap();
        assert_eq!(text, "\\ud83d �");
    }

    proptest! {
        #[test]
        fn escaped_units_are_read_as_lossy_utf16(
            units in prop::collection::vec(prop_oneof![0xd800..0xe000_u16, any::<u16>()], 0..8),
        ) {
            let escapes: String = units.iter().map(|unit| format!("\\u{unit:04x}")).collect();
            let text: String = from_slice(format!("\"{escapes}\"").as_bytes()).unwrap();
            prop_assert_eq!(text, String::from_utf16_lossy(&units));
        }

        #[test]
        fn escaped_json_has_the_same_value_and_no_controls(chars: Vec<char>) {
            let text = String::from_iter(chars) + "\u{7f}\u{9b}\u{202e}\u{e0041}";
            let json = escape_controls(&serde_json::to_string(&text).unwrap());
            prop_assert!(!json.contains(is_hidden));
            prop_assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        }
    }
}
