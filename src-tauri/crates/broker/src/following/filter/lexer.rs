//! An expression's text, as tokens.

use serde_json::{Number, Value};

use agentnotify_model::ValidationError;

#[derive(Debug, Clone, PartialEq)]
pub enum Token<'a> {
    Literal(Value),
    Word(&'a str),
    Symbol(&'static str),
    End,
}

/// Each comes before those that it starts with.
const SYMBOLS: [&str; 15] =
    ["==", "!=", "<=", ">=", "&&", "||", "<", ">", "!", "(", ")", "[", "]", ",", "."];

/// Each token with its offset in bytes. The last is [`Token::End`].
pub fn tokenize(text: &str) -> Result<Vec<(usize, Token<'_>)>, ValidationError> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let offset = text.len() - rest.len();
        let (token, length) =
            lex_token(rest).map_err(|problem| syntax_error(text, offset, &problem))?;
        tokens.push((offset, token));
        rest = rest[length..].trim_start();
    }
    tokens.push((text.len(), Token::End));
    Ok(tokens)
}

pub fn syntax_error(text: &str, offset: usize, problem: &str) -> ValidationError {
    let position = text[..offset].chars().count() + 1;
    ValidationError::new(format!("filter.expr, at character {position}: {problem}"))
}

/// The first token, and its length.
fn lex_token(text: &str) -> Result<(Token<'_>, usize), String> {
    if let Some(sign) = SYMBOLS.into_iter().find(|sign| text.starts_with(sign)) {
        return Ok((Token::Symbol(sign), sign.len()));
    }
    let run = |is_part: fn(char) -> bool| &text[..text.find(|c| !is_part(c)).unwrap_or(text.len())];
    match text.chars().next().unwrap_or_default() {
        quote @ ('"' | '\'') => lex_string(text, quote),
        '-' | '0'..='9' => {
            let digits = run(|c| c.is_ascii_digit() || c == '-' || c == '.');
            let number: Number = digits.parse().map_err(|_| "this is not a number")?;
            Ok((Token::Literal(number.into()), digits.len()))
        }
        c if is_word_char(c) => {
            let word = run(is_word_char);
            Ok((Token::Word(word), word.len()))
        }
        c @ ('=' | '&' | '|') => Err(format!("{c} is not an operator; write {c}{c}")),
        c => Err(format!("{c:?} has no meaning here")),
    }
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// A backslash escapes only the quote and itself, so that a pattern's `\d` needs no second one.
fn lex_string(text: &str, quote: char) -> Result<(Token<'_>, usize), String> {
    let mut content = String::new();
    let mut chars = text.char_indices().skip(1).peekable();
    while let Some((offset, c)) = chars.next() {
        if c == quote {
            return Ok((Token::Literal(content.into()), offset + 1));
        }
        let escaped = chars.next_if(|&(_, next)| c == '\\' && (next == quote || next == '\\'));
        content.push(escaped.map_or(c, |(_, next)| next));
    }
    Err("this string is not closed".into())
}
