//! TOML. Places are named by their keys, from the root down.

use std::ops::Range;

use toml_edit::{Document, DocumentMut, InlineTable, Item, Key, Table, Value};

use super::{line_ending, line_start, split_bom};
use crate::install::error::EditError;

pub struct TomlDocument {
    bom: String,
    document: Document<String>,
}

impl TomlDocument {
    pub fn parse(text: &str) -> Result<Self, EditError> {
        let (bom, text) = split_bom(text);
        let document = Document::parse(text.to_owned()).map_err(|error| {
            let offset = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
            EditError::malformed_after(&text[..offset], error.message())
        })?;
        Ok(Self { bom: bom.to_owned(), document })
    }

    pub fn into_text(self) -> String {
        self.bom + self.document.raw()
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    /// Replaces a value that is there.
    pub fn replace(&mut self, keys: &[&str], value: Value) -> Result<(), EditError> {
        let range = self.get(keys).and_then(Item::span);
        self.splice(range.into_iter().collect(), &value.to_string())
    }

    /// Adds `[parent.name]` at the end, under a header of its own.
    pub fn add_table(&mut self, parent: &str, name: &str, table: Table) -> Result<(), EditError> {
        let text = self.document.raw();
        match self.get(&[parent]) {
            None | Some(Item::Table(_)) => {}
            // No header may add to an inline table.
            Some(Item::Value(Value::InlineTable(_))) => {
                return self.edit_inline(&[parent], |inline| {
                    inline.insert(name, table.into_inline_table().into());
                });
            }
            Some(other) => {
                let before = &text[..other.span().map_or(0, |span| span.start)];
                return Err(EditError::malformed_after(
                    before,
                    format!("{parent} must be a table"),
                ));
            }
        }
        let gap = match text.chars().next_back() {
            None => "",
            Some('\n') => "\n",
            Some(_) => "\n\n",
        };
        let section = format!("{gap}[{parent}.{name}]\n{}", DocumentMut::from(table));
        let end = text.len()..text.len();
        self.splice(vec![end], &section.replace('\n', line_ending(text)))
    }

    /// Removes an item with all that is under it. Comments on lines of their own stay.
    pub fn remove(&mut self, parents: &[&str], name: &str) -> Result<(), EditError> {
        match self.get(parents) {
            Some(Item::Table(parent)) => {
                let found = parent.get_key_value(name);
                self.splice(found.map_or(Vec::new(), |(key, item)| self.line_ranges(key, item)), "")
            }
            Some(Item::Value(Value::InlineTable(_))) => self.edit_inline(parents, |inline| {
                inline.remove(name);
            }),
            _ => Ok(()),
        }
    }

    /// The text, without the last line end if that is all it has over the `original`.
    pub fn into_text_like(self, original: &str) -> String {
        let text = self.into_text();
        let is_original = text.strip_suffix(line_ending(&text)) == Some(original);
        if is_original && !original.ends_with('\n') { original.to_owned() } else { text }
    }

    fn line_ranges(&self, key: &Key, item: &Item) -> Vec<Range<usize>> {
        let text = self.document.raw();
        let line_end = |offset| text[offset..].find('\n').map_or(text.len(), |n| offset + n + 1);
        let Item::Table(table) = item else {
            let spans = key.span().zip(item.span());
            let lines = spans.map(|(key, value)| line_start(text, key.start)..line_end(value.end));
            return lines.into_iter().collect();
        };
        let header = table.span().filter(|_| !table.is_implicit() && !table.is_dotted());
        let header = header.map(|span| {
            let start = line_start(text, span.start);
            let previous = line_start(text, start.saturating_sub(1));
            let first = if text[previous..start].trim().is_empty() { previous } else { start };
            first..line_end(span.start)
        });
        let children = table.iter().filter_map(|(name, _)| table.get_key_value(name));
        header
            .into_iter()
            .chain(children.flat_map(|(key, item)| self.line_ranges(key, item)))
            .collect()
    }

    fn edit_inline(
        &mut self,
        keys: &[&str],
        edit: impl FnOnce(&mut InlineTable),
    ) -> Result<(), EditError> {
        let span = self.get(keys).and_then(Item::span);
        let value = span.and_then(|span| self.document.raw()[span].parse().ok());
        let Some(Value::InlineTable(mut inline)) = value else { return Ok(()) };
        edit(&mut inline);
        self.replace(keys, inline.into())
    }

    fn splice(&mut self, mut ranges: Vec<Range<usize>>, new: &str) -> Result<(), EditError> {
        let mut text = self.document.raw().to_owned();
        ranges.sort_by_key(|range| range.start);
        ranges.into_iter().rev().for_each(|range| text.replace_range(range, new));
        self.document = Self::parse(&text)?.document;
        Ok(())
    }
}
