//! Reads the value that follows a lead-in such as `password=`, and judges whether it is a secret.

use std::ops::Range;

use crate::MASK;
use crate::names::{contains_word, is_upper_case};

/// A value is judged by this many of its first bytes, so that a text of nothing but lead-ins is not
/// read to its end for each of them.
const MAX_INSPECTED_BYTES: usize = 256;

/// Values that are settings or types, in lower case.
const NON_SECRET_VALUES: &str = "true false null none nil undefined yes no on off enabled disabled 0 1 \
    str string required optional - | |- … bearer";
/// How a value begins that says where the secret is.
const REFERENCE_PREFIXES: &[&str] =
    &["$", "`", "{", "<", "=", "./", "../", "~/", "self.", "this.", "process.env", MASK];
/// The folders that most absolute paths begin with.
const ROOT_FOLDERS: &str = "home Users root etc run var tmp opt usr srv mnt dev private";

/// What a value must be like to count as a secret. The vaguer its lead-in, the more is asked.
#[derive(Clone, Copy)]
pub enum ValueRule {
    /// Any word or quoted text.
    Word,
    /// The same, unless it is the next option.
    Argument,
    /// Any text up to this quote, which was opened before the lead-in.
    RestOfQuote(&'static str),
    /// A word that no person would have chosen.
    RandomWord,
    /// Quoted text.
    Quoted,
    /// A word or quoted text that mixes letters and digits, and so is not prose.
    WithDigit,
    /// Either of those two.
    QuotedOrWithDigit,
    /// The same, or any word that ends its line.
    Setting,
    /// Quoted text or a word with a digit, with no more on its line.
    AloneOnLine,
    /// One word, up to the backtick that ends a span of code in Markdown.
    CodeSpan,
    /// Any text up to a closing tag of XML.
    ElementText,
    /// `name=value` pairs, up to the end of the header.
    Cookies,
}

/// Returns where the value that begins at `start` stands, without its quotes, if it is a secret.
pub fn read_secret(text: &str, start: usize, expect: ValueRule) -> Option<Range<usize>> {
    read_secret_if(text, start, expect, |_| true)
}

/// Does the same, for a value that must also pass a test.
pub fn read_secret_if(
    text: &str,
    start: usize,
    expect: ValueRule,
    test: impl Fn(&str) -> bool,
) -> Option<Range<usize>> {
    let start = start + string_prefix_length(&text[start..]);
    let rest = &text[start..];
    let judged = &rest[..rest.floor_char_boundary(MAX_INSPECTED_BYTES)];
    let (range, quote) = value_bounds(judged, expect);
    let value = &judged[range.clone()];
    if !is_secret(value, &judged[range.end..], quote, expect) || !test(value) {
        return None;
    }
    let (range, _) = value_bounds(rest, expect);
    Some(start + range.start..start + range.end)
}

/// Returns the quote that a text begins with, which may be escaped as in JSON.
pub fn opening_quote(text: &str) -> Option<&'static str> {
    ["\\\"", "\"", "'"].into_iter().find(|quote| text.starts_with(quote))
}

/// Returns the length of what stands before a string's last opening quote: `$'…'`, `b"…"`, `"""…"""`.
fn string_prefix_length(text: &str) -> usize {
    const OPENINGS: [&str; 7] = ["$'", "b'", "b\"", "r'", "r\"", "'''", "\"\"\""];
    for opening in OPENINGS {
        if text.strip_prefix(opening).is_some_and(|rest| rest.starts_with(char::is_alphanumeric)) {
            return opening.len() - 1;
        }
    }
    0
}

/// Returns where the value at the start stands, and the quote that is round it.
fn value_bounds(text: &str, expect: ValueRule) -> (Range<usize>, Option<&'static str>) {
    let until = |ends: &[char]| text.find(ends).unwrap_or(text.len());
    let length = match (expect, opening_quote(text)) {
        (ValueRule::RestOfQuote(quote), _) => return (0..quoted_length(text, quote), Some(quote)),
        (ValueRule::CodeSpan, _) => until(&['`', ' ', '\n']),
        (ValueRule::ElementText, _) => until(&['<', '\n']),
        (_, Some(quote)) => {
            let inside = &text[quote.len()..];
            // Here the quote closed an earlier one, as in `grep "password=" .`
            let first_word = inside.split([' ', '\n', '"', '\'']).next().unwrap_or(inside);
            let is_closing = inside.starts_with([' ', '\t', ')', ';', ',', '|', '&'])
                && !mixes_letters_and_digits(first_word);
            let length = if is_closing { 0 } else { quoted_length(inside, quote) };
            return (quote.len()..quote.len() + length, Some(quote));
        }
        (ValueRule::Cookies, None) => until(&['"', '\'', '\\', '\n', '`']),
        (ValueRule::Setting, None) => {
            // No shell reads a file of settings, so there a password can have any punctuation.
            let word = &text[..until(&[' ', '\t', '\r', '\n'])];
            let is_code = word.ends_with([')', ']', ';', ',', '.', '"', '\'']);
            if !is_code && mixes_letters_and_digits(word) { word.len() } else { word_length(text) }
        }
        (_, None) => word_length(text),
    };
    (0..length, None)
}

fn is_secret(value: &str, after: &str, quote: Option<&str>, expect: ValueRule) -> bool {
    let has_digit = value.len() >= 6 && mixes_letters_and_digits(value);
    let is_quoted_or_has_digit = has_digit || (quote.is_some() && value.len() >= 4);
    let ends_line = after.is_empty() || after.starts_with(['\n', '\r']) || after.starts_with(" #");
    let is_expected = match expect {
        ValueRule::Word | ValueRule::RestOfQuote(_) => true,
        ValueRule::Argument => quote.is_some() || !value.starts_with('-'),
        ValueRule::RandomWord => looks_random(value),
        ValueRule::Quoted => quote.is_some() && !value.starts_with("--"),
        ValueRule::WithDigit => has_digit,
        ValueRule::QuotedOrWithDigit => is_quoted_or_has_digit,
        ValueRule::Setting => is_quoted_or_has_digit || ends_line,
        ValueRule::AloneOnLine => {
            let rest_of_line = after.trim_start_matches(['"', '\'', ',', ';']).lines().next();
            is_quoted_or_has_digit
                && !value.ends_with(':')
                && rest_of_line.is_none_or(str::is_empty)
        }
        ValueRule::CodeSpan => after.is_empty() || after.starts_with('`'),
        ValueRule::ElementText => after.is_empty() || after.starts_with("</"),
        ValueRule::Cookies => value.contains('=') && !value.contains("$("),
    };
    let is_call = quote.is_none() && after.starts_with('(');
    let is_unexpanded =
        quote == Some("'") || matches!(expect, ValueRule::CodeSpan | ValueRule::ElementText);
    let is_literal =
        if is_unexpanded { is_literal_in_single_quotes(value) } else { is_literal(value) };
    is_expected && !is_call && is_literal
}

/// Tells whether a value is a secret itself, as opposed to a variable, a path or a placeholder.
pub fn is_literal(value: &str) -> bool {
    let is_path = value.strip_prefix('/').is_some_and(|path| {
        contains_word(ROOT_FOLDERS, path.split('/').next().unwrap_or(path))
            || !looks_generated(path)
    });
    let is_windows_variable = value.len() > 2 && value.starts_with('%') && value.ends_with('%');
    let is_blanked = value.chars().all(|c| matches!(c, '*' | '.' | 'x' | 'X' | '•'));
    !(is_path
        || is_windows_variable
        || is_blanked
        || REFERENCE_PREFIXES.iter().any(|start| value.starts_with(start))
        || contains_word(NON_SECRET_VALUES, &value.to_ascii_lowercase()))
}

/// Tells the same where a shell takes every character as it stands, so that a password can begin
/// with any. What is written like a variable or a placeholder is still one, for another program.
pub fn is_literal_in_single_quotes(value: &str) -> bool {
    if let Some(name) = value.strip_prefix('$') {
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && (is_upper_case(name) || !mixes_letters_and_digits(name));
        return !is_name && !name.starts_with(['{', '(']) && !name.starts_with("env:");
    }
    is_literal(value) || (value.starts_with(['{', '<', '=']) && !value.contains(['}', '>', ' ']))
}

/// Tells whether a word is long and mixed enough to be a generated key, and no name or path.
pub fn looks_random(word: &str) -> bool {
    word.len() >= 16 && has_mixed_part(word, 12)
}

/// Tells whether a value is unlike a word, a number or a name. It asks less than [`looks_random`].
pub fn looks_generated(value: &str) -> bool {
    let count = |is_wanted: fn(&u8) -> bool| value.bytes().filter(is_wanted).count();
    let rarer_case = count(u8::is_ascii_uppercase).min(count(u8::is_ascii_lowercase));
    let mixes_cases = value.len() >= 16 && rarer_case * 3 >= value.len();
    !value.contains(' ') && (has_mixed_part(value, 8) || mixes_cases)
}

fn has_mixed_part(word: &str, least_length: usize) -> bool {
    let mut parts = word.split(['-', '_', '.', '/']);
    parts.any(|part| part.len() >= least_length && mixes_letters_and_digits(part))
}

fn mixes_letters_and_digits(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit()) && word.contains(|c: char| c.is_alphabetic())
}

/// Returns the length of the text before the closing quote. A command that a shell would run inside
/// the quotes ends it early, and so stays in view.
fn quoted_length(text: &str, quote: &str) -> usize {
    let mut characters = text.char_indices();
    while let Some((index, character)) = characters.next() {
        let rest = &text[index..];
        // The shell's ways to put a single quote between single quotes.
        let escape = [r"'\''", r#"'"'"'"#].into_iter().find(|escape| rest.starts_with(escape));
        if let Some(escape) = escape.filter(|_| quote == "'") {
            characters.nth(escape.len() - 2);
            continue;
        }
        if rest.starts_with(quote)
            || character == '\n'
            || (quote != "'" && starts_substitution(rest))
        {
            return index;
        }
        if character == '\\' && quote == "\"" {
            characters.next();
        }
    }
    text.len()
}

/// Returns the length of the shell word at the start, less the punctuation of a sentence round it.
fn word_length(text: &str) -> usize {
    let mut length = text.len();
    let mut characters = text.char_indices();
    while let Some((index, character)) = characters.next() {
        let rest = &text[index..];
        let ends_string = ["\\\"", "\\n", "\\\n"].iter().any(|escape| rest.starts_with(escape));
        if character.is_whitespace()
            || ";&|<>()\"'".contains(character)
            || starts_substitution(rest)
            || ends_string
        {
            length = index;
            break;
        }
        if character == '\\' {
            characters.next();
        }
    }
    text[..length].trim_end_matches([',', '.', '}']).len()
}

fn starts_substitution(text: &str) -> bool {
    text.starts_with('`') || text.starts_with("$(") || text.starts_with("${")
}
