//! Reading what an agent writes to a hook's standard input.

use std::fmt;
use std::io::Read;

use agentnotify_model::Invalid;
use agentnotify_model::text::{BOM, without_bom};
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

pub const MAX_BYTES: usize = 64 << 20;
const CHUNK_BYTES: usize = 64 << 10;
/// Tools' results, which can be megabytes and which nothing here needs.
const SKIPPED: &[&str] = &["tool_response", "tool_calls", "tool_output", "toolResult"];

/// Stops at the end of the first JSON object, since some agents never close the pipe.
pub fn read(input: &mut dyn Read) -> Result<Value, Invalid> {
    let (mut bytes, mut chunk) = (Vec::new(), vec![0; CHUNK_BYTES]);
    let mut next_attempt = 0;
    loop {
        let count = input
            .read(&mut chunk)
            .map_err(|error| Invalid::new(format!("the input could not be read: {error}")))?;
        bytes.extend_from_slice(&chunk[..count]);
        if bytes.len() > MAX_BYTES {
            return Err(Invalid::new(format!("the input is over {} MiB", MAX_BYTES >> 20)));
        }
        // Parsing after every chunk of a large input would take quadratic time.
        if count > 0 && bytes.len() < next_attempt && !bytes.trim_ascii_end().ends_with(b"}") {
            continue;
        }
        next_attempt = if bytes.len() < CHUNK_BYTES { 0 } else { usize::MAX };
        match parse(&bytes) {
            Err(error) if count > 0 && (error.is_eof() || ends_inside_a_number(&bytes)) => {}
            // The error's own text could quote the input.
            Err(error) if error.is_eof() => {
                return Err(Invalid::new("the input is empty or cut off"));
            }
            Err(error) => {
                return Err(Invalid::new(format!(
                    "the input is not a JSON object (line {}, column {})",
                    error.line(),
                    error.column()
                )));
            }
            Ok(Payload(fields)) => return Ok(Value::Object(fields)),
        }
    }
}

fn parse(bytes: &[u8]) -> serde_json::Result<Payload> {
    // The mark itself may arrive in pieces.
    let bytes = if BOM.starts_with(bytes) { &[] } else { without_bom(bytes) };
    Payload::deserialize(&mut serde_json::Deserializer::from_slice(bytes))
}

/// In a value that it skips, serde_json calls that a bad number.
fn ends_inside_a_number(bytes: &[u8]) -> bool {
    bytes.last().is_some_and(|last| b"-+.eE".contains(last))
}

struct Payload(Map<String, Value>);

impl<'de> Deserialize<'de> for Payload {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self(Map::new()))
    }
}

impl<'de> Visitor<'de> for Payload {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            if SKIPPED.contains(&&*name) {
                fields.next_value::<IgnoredAny>()?;
            } else {
                self.0.insert(name, fields.next_value()?);
            }
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    /// Gives its bytes a few at a time, and then would block.
    struct OpenPipe<'a>(std::slice::Chunks<'a, u8>);

    impl Read for OpenPipe<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.next().expect("it read past the object").read(buffer)
        }
    }

    proptest! {
        #[test]
        fn an_object_is_read_however_it_arrives_and_a_part_of_it_is_refused(text in ".{0,20}", size in 1usize..40, cut in 1usize..30) {
            let json = format!("\u{feff}{:#}", json!({"a": text, "n": -1.5, "tool_response": {"b": text, "c": -1.5e300}}));
            let pipe = &mut OpenPipe(json.as_bytes().chunks(size));
            prop_assert_eq!(read(pipe), Ok(json!({"a": text, "n": -1.5})));
            prop_assert!(read(&mut &json.as_bytes()[..json.len() - cut]).is_err());
        }
    }
}
