//! Finds the bodies of private keys in PEM and PGP form, such as the lines of Base64 after
//! `BEGIN RSA PRIVATE KEY`. A key may be whole, cut short, in a diff or in JSON.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

/// Matches a key's first line and any headers, and captures the lines of Base64 after them. Only
/// the last of those may be short, so a command between the first and the last line stays in view.
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    // A line break, also as JSON escapes it, with any indent and a diff's minus sign. A diff's plus
    // sign is a digit of Base64.
    const BREAK: &str = r"(?:(?:\s|\\[rn])+(?:-[ \t]*|\+\s+)?)";
    const HEADER: &str = r"\+?(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*";
    const DIGIT: &str = "[A-Za-z0-9+/=]";
    // The BEGIN line with any headers, the full lines, and up to two short ones before the end.
    let opening =
        format!(r"(?:BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:{BREAK}+{HEADER})*{BREAK}*\+?)");
    let full_lines = format!(r"({DIGIT}{{20,}}(?:{BREAK}{DIGIT}{{20,}})*)");
    let last_lines = format!(r"(?:((?:{BREAK}{DIGIT}+){{1,2}}?)(?:{BREAK}\+?-----END|…))?");
    Regex::new(&format!("{opening}{full_lines}{last_lines}")).expect("the pattern has a test")
});

/// Finds the body of each private key in the text.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut bodies = Vec::new();
    if !text.contains("PRIVATE KEY") {
        return bodies;
    }
    for captures in PRIVATE_KEY.captures_iter(text) {
        if let Some(full_lines) = captures.get(1) {
            let last_lines = captures.get(2).unwrap_or(full_lines);
            bodies.push(full_lines.start()..last_lines.end());
        }
    }
    bodies
}
