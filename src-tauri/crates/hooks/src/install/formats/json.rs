//! JSON, with or without comments. Places are named by JSON pointers, such as `/hooks/Stop/0`.

use std::ops::Range;

use agentnotify_model::json::replace_lone_surrogates;
use agentnotify_platform::config_file::COMMENTS_AND_TRAILING_COMMAS;
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, Scanner, ScannerOptions};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use super::{line_ending, line_start, split_bom};
use crate::install::error::EditError;

const BLANKS: [char; 2] = [' ', '\t'];

type Splice = (Range<usize>, String);

#[derive(Default)]
pub struct JsonDocument {
    bom: String,
    text: String,
    /// The text as the parser gets it. See [`parsable`].
    parsable: String,
    /// Null if the text is only blanks and comments.
    value: Value,
}

impl JsonDocument {
    pub fn parse(text: &str) -> Result<Self, EditError> {
        let (bom, text) = split_bom(text);
        let parsable = without_lone_surrogates(text);
        let root = parse_ast(&parsable)?;
        if let Some(root) = root.as_ref().filter(|root| root.as_object().is_none()) {
            return Err(EditError::malformed_after(&text[..root.start()], "it must be an object"));
        }
        let value = root.map_or(Value::Null, Value::from);
        Ok(Self { bom: bom.into(), text: text.into(), value, parsable })
    }

    pub fn into_text(self) -> String {
        self.bom + &self.text
    }

    /// Null if there is nothing there.
    pub fn get(&self, pointer: &str) -> &Value {
        self.value.pointer(pointer).unwrap_or(&Value::Null)
    }

    /// Puts a value back as the `original` file spelled it.
    pub fn restore(&mut self, pointer: &str, original: &Self) -> Result<(), EditError> {
        let place = |text| Ok::<_, EditError>(find_node(&parse_ast(text)?, pointer).map(span));
        let Some((now, then)) = place(&self.parsable)?.zip(place(&original.parsable)?) else {
            return Ok(());
        };
        self.apply_splices(vec![(now, original.text[then].to_owned())])
    }

    /// The strings in an array.
    pub fn strings(&self, pointer: &str) -> impl Iterator<Item = &str> {
        self.get(pointer).as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    /// Sets a property, and makes the objects that lead to it.
    pub fn set(&mut self, pointer: &str, value: &Value) -> Result<(), EditError> {
        if self.get(pointer) == value {
            return Ok(());
        }
        let root = parse_ast(&self.parsable)?;
        let (parent, key) = split_pointer(pointer);
        let splices = match (find_node(&root, pointer), find_node(&root, parent)) {
            (Some(old), _) => {
                let indent = self.is_multiline().then(|| self.indent_at(old.start()));
                vec![(span(old), self.render(value, indent))]
            }
            (None, Some(object @ Node::Object(_))) => {
                self.splices_to_append(object, Some(key), value)
            }
            (None, Some(other)) if other.as_null_keyword().is_none() => {
                return Err(self.type_error(other, parent, "an object"));
            }
            (None, _) if pointer.is_empty() => {
                let end = line_ending(&self.text);
                let gap = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { end };
                let text = format!("{gap}{}{end}", self.render(value, Some("")));
                vec![(self.text.len()..self.text.len(), text)]
            }
            (None, _) => return self.set(parent, &json!({key: value})),
        };
        self.apply_splices(splices)
    }

    /// Adds to the end of an array, which is made if need be.
    pub fn push(&mut self, pointer: &str, value: &Value) -> Result<(), EditError> {
        let splices = match find_node(&parse_ast(&self.parsable)?, pointer) {
            Some(array @ Node::Array(_)) => self.splices_to_append(array, None, value),
            None | Some(Node::NullKeyword(_)) => return self.set(pointer, &json!([value])),
            Some(other) => return Err(self.type_error(other, pointer, "an array")),
        };
        self.apply_splices(splices)
    }

    /// Removes a value. What that leaves empty goes too, unless the `original` file had it, and a
    /// null that the value replaced comes back.
    pub fn remove(&mut self, pointer: &str, original: &Self) -> Result<(), EditError> {
        let root = parse_ast(&self.parsable)?;
        let (parent, key) = split_pointer(pointer);
        let Some(container) = find_node(&root, parent) else { return Ok(()) };
        let Some(index) = member_index(container, key) else { return Ok(()) };
        if container.as_object().is_some() && original.value.pointer(pointer) == Some(&Value::Null)
        {
            return self.restore(pointer, original);
        }
        self.apply_splices(self.splices_to_remove(&member_spans(container), index))?;
        self.remove_if_emptied(parent, original)
    }

    fn remove_if_emptied(&mut self, pointer: &str, original: &Self) -> Result<(), EditError> {
        let root = parse_ast(&self.parsable)?;
        let emptied =
            find_node(&root, pointer).filter(|node| is_null_or_empty(&self.text[span(*node)]));
        let Some(range) = emptied.map(span) else { return Ok(()) };
        match find_node(&parse_ast(&original.parsable)?, pointer)
            .map(|node| &original.text[span(node)])
        {
            Some(old) if is_null_or_empty(old) => self.apply_splices(vec![(range, old.to_owned())]),
            Some(_) => self.apply_splices(vec![(range.start + 1..range.end - 1, String::new())]),
            None if pointer.is_empty() => {
                let rest =
                    [&self.text[..range.start], self.text[range.end..].trim_start()].concat();
                let is_original = rest.trim() == original.text.trim();
                let text = if is_original { original.text.clone() } else { rest };
                self.apply_splices(vec![(0..self.text.len(), text)])
            }
            None => self.remove(pointer, original),
        }
    }

    /// Adds a last member, laid out like its neighbours.
    fn splices_to_append(&self, container: &Node, key: Option<&str>, value: &Value) -> Vec<Splice> {
        let inside = container.start() + 1..container.end() - 1;
        let tail = inside.start + self.text[inside.clone()].trim_end().len();
        let last = member_spans(container).pop();
        let (end, outer) = (line_ending(&self.text), self.indent_at(container.start()));
        let indent = match &last {
            Some(last) => self.indent_at(last.start).to_owned(),
            None => format!("{outer}{}", self.indent_unit()),
        };
        let label = key.map_or(String::new(), |key| format!("{}: ", json!(key)));
        let inline = format!("{label}{}", self.render(value, None));
        let own_line = format!("{end}{indent}{label}{}", self.render(value, Some(&indent)));
        if tail == inside.start {
            let text = if self.is_multiline() { format!("{own_line}{end}{outer}") } else { inline };
            return vec![(inside, text)];
        }
        let (at, text) = match self.text[tail..inside.end].find(['\r', '\n']) {
            Some(line_end) => (tail + line_end, own_line),
            None => (tail, format!(" {inline}")),
        };
        match last {
            None => vec![(at..at, text)],
            Some(last) if self.comma_after(last.end).is_some() => vec![(at..at, text + ",")],
            Some(last) => vec![(last.end..last.end, ",".to_owned()), (at..at, text)],
        }
    }

    /// Takes out a member, one comma and its line: the inverse of [`Self::append`].
    fn splices_to_remove(&self, members: &[Range<usize>], index: usize) -> Vec<Splice> {
        let member = &members[index];
        let own_comma = self.comma_after(member.end);
        let end = own_comma.filter(|at| *at == member.end).map_or(member.end, |at| at + 1);
        let before = self.text[..member.start].trim_end_matches(BLANKS);
        let after = self.text[end..].trim_start_matches(BLANKS);
        let range = match before.strip_suffix('\n') {
            Some(line) if after.starts_with(['\r', '\n']) => {
                line.strip_suffix('\r').unwrap_or(line).len()..end
            }
            None if index > 0 || own_comma.is_none() => before.len()..end,
            _ => member.start..self.text.len() - after.len(),
        };
        let comma = own_comma.or_else(|| self.comma_after(members[..index].last()?.end));
        let comma = comma.filter(|at| !range.contains(at)).map(|at| at..at + 1);
        comma.into_iter().chain([range]).map(|range| (range, String::new())).collect()
    }

    fn apply_splices(&mut self, mut splices: Vec<Splice>) -> Result<(), EditError> {
        splices.sort_by_key(|(range, _)| range.start);
        for (range, text) in splices.into_iter().rev() {
            self.text.replace_range(range, &text);
        }
        self.parsable = without_lone_surrogates(&self.text);
        self.value = parse_ast(&self.parsable)?.map_or(Value::Null, Value::from);
        Ok(())
    }

    /// On one line, or on several that continue at `indent`.
    fn render(&self, value: &Value, indent: Option<&str>) -> String {
        let Some(indent) = indent else { return value.to_string() };
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.indent_unit().as_bytes());
        let written = value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter));
        written.expect("a JSON value can be written to memory");
        String::from_utf8_lossy(&bytes)
            .replace('\n', &format!("{}{indent}", line_ending(&self.text)))
    }

    /// False for a file that its owner keeps on one line.
    fn is_multiline(&self) -> bool {
        self.text.trim().contains('\n') || self.value.as_object().is_none_or(|root| root.is_empty())
    }

    fn indent_at(&self, offset: usize) -> &str {
        indent_of(&self.text[line_start(&self.text, offset)..])
    }

    fn indent_unit(&self) -> &str {
        let properties = self.text.lines().filter(|line| line.trim_start().starts_with('"'));
        properties.map(indent_of).find(|indent| !indent.is_empty()).unwrap_or("  ")
    }

    fn comma_after(&self, offset: usize) -> Option<usize> {
        let mut scanner = Scanner::new(&self.text[offset..], &ScannerOptions::default());
        loop {
            match scanner.scan().ok()?? {
                Token::CommentLine(_) | Token::CommentBlock(_) => {}
                Token::Comma => return Some(offset + scanner.token_start()),
                _ => return None,
            }
        }
    }

    fn type_error(&self, node: &Node, pointer: &str, expected: &str) -> EditError {
        let reason = format!("\"{}\" must be {expected}", split_pointer(pointer).1);
        EditError::malformed_after(&self.text[..node.start()], reason)
    }
}

/// What we read and keep, though it is not JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JsonExtension {
    Bom,
    Comment,
    TrailingComma,
}

impl JsonExtension {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bom => "a byte order mark",
            Self::Comment => "a comment",
            Self::TrailingComma => "a trailing comma",
        }
    }

    /// For a text that [`Json::parse`] accepts.
    pub fn is_used_in(self, text: &str) -> bool {
        let (bom, text) = split_bom(text);
        let mut options = COMMENTS_AND_TRAILING_COMMAS;
        match self {
            Self::Bom => return !bom.is_empty(),
            Self::Comment => options.allow_comments = false,
            Self::TrailingComma => options.allow_trailing_commas = false,
        }
        jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).is_err()
    }
}

/// A pointer's parent and its last step.
pub fn split_pointer(pointer: &str) -> (&str, &str) {
    pointer.rsplit_once('/').unwrap_or_default()
}

/// Returns the text without halves of surrogate pairs, which agents write and the parser refuses.
/// Positions stay the same, so edits apply to the original text.
fn without_lone_surrogates(text: &str) -> String {
    String::from_utf8_lossy(&replace_lone_surrogates(text.as_bytes())).into_owned()
}

fn parse_ast(text: &str) -> Result<Option<Node<'_>>, EditError> {
    jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &COMMENTS_AND_TRAILING_COMMAS)
        .map(|parsed| parsed.value)
        .map_err(|error| {
            EditError::malformed_after(
                &text[..text.floor_char_boundary(error.range().start)],
                error.kind(),
            )
        })
}

fn find_node<'a>(root: &'a Option<Node<'a>>, pointer: &str) -> Option<&'a Node<'a>> {
    pointer.split('/').skip(1).try_fold(root.as_ref()?, |node, step| {
        let index = member_index(node, step)?;
        match node {
            Node::Object(object) => Some(&object.properties[index].value),
            _ => node.as_array()?.elements.get(index),
        }
    })
}

/// Of a key that occurs twice, the agents read the last.
fn member_index(container: &Node, step: &str) -> Option<usize> {
    match container {
        Node::Object(object) => object.properties.iter().rposition(|it| it.name.as_str() == step),
        Node::Array(array) => step.parse().ok().filter(|index| *index < array.elements.len()),
        _ => None,
    }
}

fn member_spans(container: &Node) -> Vec<Range<usize>> {
    match container {
        Node::Object(object) => object.properties.iter().map(span).collect(),
        Node::Array(array) => array.elements.iter().map(span).collect(),
        _ => Vec::new(),
    }
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

/// Null, or a container without so much as a comment.
fn is_null_or_empty(text: &str) -> bool {
    let inside = text.strip_prefix(['{', '[']).and_then(|rest| rest.strip_suffix(['}', ']']));
    inside.map_or(text == "null", |inside| inside.trim().is_empty())
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}
