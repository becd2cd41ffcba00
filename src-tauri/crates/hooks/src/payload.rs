//! Reads the JSON payload that an agent writes to a hook's standard input.

use std::io::Read;

use agentnotify_model::text::BOM;
use agentnotify_model::{ValidationError, json};
use agentnotify_platform::interrupts;
use serde_json::{Map, Value};

/// The largest payload that is accepted.
pub const MAX_BYTES: usize = 64 << 20;
/// The size of one read. Every hook clears a buffer of this size, at a page fault for each 4 KiB.
const CHUNK_BYTES: usize = 8 << 10;
/// The fields that hold tools' results, which can be megabytes long and which we never use.
const SKIPPED_FIELDS: &[&str] = &["tool_response", "tool_calls", "tool_output", "toolResult"];

/// Reads one JSON object, without its tools' results. It stops at the object's end, since some
/// agents never close the pipe.
pub fn read(input: &mut dyn Read) -> Result<Value, ValidationError> {
    let mut scanner = Scanner::default();
    let mut chunk = vec![0; CHUNK_BYTES];
    let mut total = 0;
    while !scanner.is_complete {
        let count = interrupts::retry(|| input.read(&mut chunk)).map_err(|error| {
            ValidationError::new(format!("the input could not be read: {error}"))
        })?;
        if count == 0 {
            return Err(ValidationError::new("the input is empty or cut off"));
        }
        total += count;
        if total > MAX_BYTES {
            return Err(ValidationError::new(format!("the input is over {} MiB", MAX_BYTES >> 20)));
        }
        scanner.feed(&chunk[..count])?;
    }
    // The parser's own error is dropped, because it could quote the input into the log.
    let mut fields: Map<String, Value> =
        json::from_slice(&scanner.output).map_err(|_| not_an_object())?;
    fields.retain(|name, _| !SKIPPED_FIELDS.contains(&name.as_str()));
    Ok(Value::Object(fields))
}

fn not_an_object() -> ValidationError {
    ValidationError::new("the input is not a JSON object")
}

/// Finds the end of a JSON object that arrives in pieces, looking at each byte once.
///
/// It follows only strings and brackets, and leaves the rest of the grammar to the parser.
/// serde_json can read from a stream itself, but only a byte at a time, which is far slower.
#[derive(Default)]
struct Scanner {
    /// The object so far, with `null` for each skipped value.
    output: Vec<u8>,
    /// The offset in `output` at which the outermost object's current member starts.
    member_start: usize,
    /// How many objects and arrays are open.
    depth: usize,
    in_string: bool,
    after_backslash: bool,
    /// Whether the scanner is inside the value of a skipped field.
    is_skipping: bool,
    is_complete: bool,
}

impl Scanner {
    /// Takes the next piece of the input, and ignores whatever follows the object.
    fn feed(&mut self, mut bytes: &[u8]) -> Result<(), ValidationError> {
        while !bytes.is_empty() && !self.is_complete {
            let mut taken = 1;
            if self.in_string {
                taken = self.scan_string(bytes);
            } else if self.depth > 0 {
                self.scan_syntax(bytes[0]);
            } else {
                self.scan_opening(bytes[0])?;
            }
            bytes = &bytes[taken..];
        }
        Ok(())
    }

    /// Scans a byte before or at the object's opening brace. The input arrives in pieces, so a byte
    /// order mark is skipped here byte by byte.
    fn scan_opening(&mut self, byte: u8) -> Result<(), ValidationError> {
        if byte == b'{' {
            self.output.push(byte);
            self.member_start = self.output.len();
            self.depth = 1;
        } else if !byte.is_ascii_whitespace() && !BOM.contains(&byte) {
            return Err(not_an_object());
        }
        Ok(())
    }

    /// Scans a string up to the next quote or backslash, and returns how many bytes it consumed.
    fn scan_string(&mut self, bytes: &[u8]) -> usize {
        let count = if self.after_backslash {
            self.after_backslash = false;
            1
        } else if let Some(position) = memchr::memchr2(b'"', b'\\', bytes) {
            self.after_backslash = bytes[position] == b'\\';
            // A backslash keeps the string open. The only other match is its closing quote.
            self.in_string = self.after_backslash;
            position + 1
        } else {
            bytes.len()
        };
        if !self.is_skipping {
            self.output.extend_from_slice(&bytes[..count]);
        }
        count
    }

    /// Scans a byte that is inside the object and outside any string.
    fn scan_syntax(&mut self, byte: u8) {
        let is_outermost = self.depth == 1;
        match byte {
            b'"' => self.in_string = true,
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' if is_outermost => {
                self.is_skipping = false;
                self.is_complete = true;
            }
            b'}' | b']' => self.depth -= 1,
            b',' if is_outermost => {
                self.is_skipping = false;
                self.member_start = self.output.len() + 1;
            }
            b':' if is_outermost && self.is_at_skipped_name() => {
                self.output.extend_from_slice(b":null");
                self.is_skipping = true;
            }
            _ => {}
        }
        if !self.is_skipping {
            self.output.push(byte);
        }
    }

    /// Returns whether the current member so far is just the name of a skipped field.
    fn is_at_skipped_name(&self) -> bool {
        match self.output[self.member_start..].trim_ascii() {
            [b'"', name @ .., b'"'] => {
                SKIPPED_FIELDS.iter().any(|skipped| skipped.as_bytes() == name)
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    /// A pipe that yields a few bytes at a time and is never closed. Reading past its end panics.
    struct OpenPipe<'a>(std::slice::Chunks<'a, u8>);

    impl Read for OpenPipe<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.next().expect("it read past the object").read(buffer)
        }
    }

    #[test]
    fn a_large_object_is_read_though_each_piece_could_be_its_last() {
        // A reader that tried to parse the input after each piece that ends in `}` would take
        // quadratic time here.
        let braces = "}".repeat(2 << 20);
        let json = json!({"tool_response": [braces], "message": braces}).to_string();
        let pipe = &mut OpenPipe(json.as_bytes().chunks(32));
        assert!(read(pipe) == Ok(json!({"message": braces})));
    }

    #[test]
    fn only_the_outermost_objects_results_are_skipped() {
        let json = br#"{"tool_output" : "\\", "a": {"tool_output": "},\""}, "toolResult": 1} x"#;
        assert_eq!(read(&mut &json[..]), Ok(json!({"a": {"tool_output": "},\""}})));
    }

    #[test]
    fn the_two_byte_order_marks_of_cursors_wrapper_on_windows_are_skipped() {
        let json = "\u{feff}\u{feff}{\"a\": 1}\r\n";
        assert_eq!(read(&mut OpenPipe(json.as_bytes().chunks(2))), Ok(json!({"a": 1})));
    }

    proptest! {
        #[test]
        fn an_object_is_read_however_it_arrives_and_a_part_of_it_is_refused(
            text in ".{0,20}",
            size in 1usize..40,
            cut in 1usize..30,
        ) {
            let object = json!({"a": text, "n": -1.5, "tool_response": {"b": text, "c": -1.5e300}});
            let json = format!("\u{feff}{object:#}");
            let pipe = &mut OpenPipe(json.as_bytes().chunks(size));
            prop_assert_eq!(read(pipe), Ok(json!({"a": text, "n": -1.5})));
            prop_assert!(read(&mut &json.as_bytes()[..json.len() - cut]).is_err());
        }
    }
}
