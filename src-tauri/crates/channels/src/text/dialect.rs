//! Escapes and cuts text by the rules of a channel's provider.

use unicode_segmentation::UnicodeSegmentation;

const ELLIPSIS: &str = "…";

/// A provider's rules for text: how it measures length, and which characters it reads as markup.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// The unit of the provider's size limits.
    pub unit: LengthUnit,
    /// The characters that are escaped with a backslash.
    pub escaped_chars: &'static str,
    /// The characters that a backslash cannot escape, each with the text to send in its place.
    pub replacements: &'static [(char, &'static str)],
    /// Whether the provider turns URLs into links, and so would keep a backslash inside one.
    pub autolinks_urls: bool,
}

/// The unit in which a provider measures text.
#[derive(Clone, Copy)]
pub enum LengthUnit {
    /// UTF-16 units. Where a provider says characters, it counts these or fewer.
    Utf16,
    /// Bytes of UTF-8.
    Bytes,
    /// Bytes of the text once it is escaped as a JSON string, without the quotes.
    JsonBytes,
}

/// The dialect without markup, measured in UTF-16 units.
pub const PLAIN: Dialect = Dialect {
    unit: LengthUnit::Utf16,
    escaped_chars: "",
    replacements: &[],
    autolinks_urls: false,
};

impl LengthUnit {
    /// Returns the length of the text in this unit.
    pub fn measure(self, text: &str) -> usize {
        match self {
            Self::Utf16 => text.encode_utf16().count(),
            Self::Bytes => text.len(),
            Self::JsonBytes => serde_json::Value::from(text).to_string().len() - 2,
        }
    }
}

impl Dialect {
    /// Escapes the text, and cuts it with an ellipsis if it exceeds `limit`. A cut splits neither
    /// an escape nor an emoji.
    pub fn fit(self, text: &str, limit: usize) -> String {
        let whole = self.escape(text);
        if self.unit.measure(&whole) <= limit {
            return whole;
        }
        let Some(mut remaining) = limit.checked_sub(self.unit.measure(ELLIPSIS)) else {
            return String::new();
        };
        let mut kept = String::new();
        for piece in self.escaped_graphemes(text) {
            let length = self.unit.measure(&piece);
            if length > remaining {
                break;
            }
            remaining -= length;
            kept.push_str(&piece);
        }
        kept + ELLIPSIS
    }

    /// Escapes the text, whatever its length.
    pub fn escape(self, text: &str) -> String {
        self.escaped_graphemes(text).collect()
    }

    /// Splits text into its graphemes, and escapes each.
    fn escaped_graphemes(self, text: &str) -> impl Iterator<Item = String> {
        let mut is_in_url = false;
        text.grapheme_indices(true).map(move |(index, grapheme)| {
            // A URL runs from its scheme to the first character that cannot be in one. It gets no
            // backslashes, since they would become part of the link.
            is_in_url |= self.autolinks_urls && is_url_start(text, index);
            let mut piece = String::new();
            for c in grapheme.chars() {
                is_in_url &= c.is_ascii_alphanumeric() || "-._~:/?#!$&'()*+,;=%@".contains(c);
                match self.replacements.iter().find(|(markup, _)| *markup == c) {
                    Some((_, harmless)) => piece.push_str(harmless),
                    None if self.escaped_chars.contains(c) && !is_in_url => piece.extend(['\\', c]),
                    None => piece.push(c),
                }
            }
            piece
        })
    }
}

/// Returns whether a web address begins at this byte, and its `http` is not the end of a longer
/// word.
fn is_url_start(text: &str, index: usize) -> bool {
    let (before, rest) = text.split_at(index);
    (rest.starts_with("https://") || rest.starts_with("http://"))
        && !before.ends_with(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_cut_fits_and_falls_between_whole_pieces(
            pieces in prop::collection::vec(
                prop::sample::select(&["a", "*", "<", "\"", "é", "👩‍💻", "🇵🇹"][..]),
                0..30,
            ),
            limit in 0usize..80,
            unit_index in 0usize..3,
        ) {
            let unit = [LengthUnit::Utf16, LengthUnit::Bytes, LengthUnit::JsonBytes][unit_index];
            let dialect =
                Dialect { unit, escaped_chars: "*", replacements: &[('<', "&lt;")], ..PLAIN };
            let fitted = dialect.fit(&pieces.concat(), limit);
            prop_assert!(unit.measure(&fitted) <= limit);
            let start = |count: usize| dialect.escape(&pieces[..count].concat());
            let is_cut = (0..pieces.len()).any(|count| start(count) + ELLIPSIS == fitted);
            // Below 3, even the ellipsis may not fit (it takes 3 bytes), and the result is empty.
            prop_assert!(is_cut || fitted == start(pieces.len()) || limit < 3);
        }
    }
}
