//! Text from outside: decoding it, measuring it, and making it safe to show anywhere.

use std::borrow::Cow;

/// Counts no further than it must, however long the text.
pub fn fits(text: &str, max_chars: usize) -> bool {
    text.chars().nth(max_chars).is_none()
}

/// At most `max_chars` characters, ending in `…` if any were cut.
pub fn shorten(text: &str, max_chars: usize) -> Cow<'_, str> {
    if fits(text, max_chars) {
        return Cow::Borrowed(text);
    }
    let kept: String = text.chars().take(max_chars.saturating_sub(1)).collect();
    Cow::Owned(format!("{}…", kept.trim_end()))
}

/// Replaces the characters that a terminal or a text engine would obey with ones that it shows.
/// Line breaks and tabs stay.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        match c {
            '\n' | '\t' => shown.push(c),
            // Unicode's Control Pictures block mirrors the C0 controls.
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + u32::from(c))),
            '\x7f' => shown.push('␡'),
            c if is_obeyed(c) => shown.push_str(&format!("⟨U+{:04X}⟩", u32::from(c))),
            c => shown.push(c),
        }
    }
    shown
}

/// C1 controls, overrides of the writing direction, and the two characters that XML forbids.
fn is_obeyed(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// [`visible`], on one line.
pub fn one_line(text: &str) -> String {
    visible(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A clause as a sentence. A program's name at its start keeps its lower case.
pub fn sentence(clause: &str) -> String {
    const OPENERS: [&str; 13] = [
        "on", "the", "this", "that", "it", "its", "no", "nothing", "nobody", "there", "you", "a",
        "could",
    ];
    let mut text = clause.trim_end_matches('.').to_owned();
    if text.split(' ').next().is_some_and(|word| OPENERS.contains(&word)) {
        text[..1].make_ascii_uppercase();
    }
    text + "."
}

/// Escapes text for the content of an XML or HTML element.
pub fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The last name in a path of any system.
pub fn last_part(path: &str) -> Option<&str> {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty())
}

/// SHA-256, as 64 hex digits.
pub fn sha256(content: impl AsRef<[u8]>) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `1 notification`, `2 notifications`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// UTF-8's byte order mark, with which some editors on Windows start a file.
pub const BOM: &[u8] = b"\xef\xbb\xbf";

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BOM).unwrap_or(bytes)
}

/// Decodes a file or a pipe as Notepad and PowerShell write them: UTF-8, or UTF-16 with a BOM.
/// The error holds the text with `�` for what could not be decoded.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest)
            .map(str::to_owned)
            .map_err(|_| String::from_utf8_lossy(rest).into_owned()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn controls_are_shown_and_ordinary_text_is_kept() {
        assert_eq!(visible("a\x1b[2J\r\nb\r\u{202e}c\0"), "a␛[2J\nb␍⟨U+202E⟩c␀");
        assert_eq!(visible("🔍 <Review> & שלום 👩‍💻"), "🔍 <Review> & שלום 👩‍💻");
        assert_eq!(one_line("a\n\n  b\tc"), "a b c");
    }

    #[test]
    fn decodes_what_windows_writes() {
        assert_eq!(decode(b"\xef\xbb\xbfok"), Ok("ok".into()));
        assert_eq!(decode(b"\xff\xfeo\0k\0"), Ok("ok".into()));
        assert_eq!(decode(b"\xfe\xff\0o\0k"), Ok("ok".into()));
        assert_eq!(decode(b"caf\xe9"), Err("caf�".into()));
    }

    proptest! {
        #[test]
        fn shortened_text_fits(text in ".{0,40}", max in 1usize..30) {
            let short = shorten(&text, max);
            prop_assert!(short.chars().count() <= max);
            prop_assert_eq!(short == text, text.chars().count() <= max);
        }

        #[test]
        fn one_line_holds_no_control(chars: Vec<char>) {
            let line = one_line(&String::from_iter(chars));
            prop_assert!(!line.chars().any(is_obeyed));
        }
    }
}
