//! Reads and edits settings files without disturbing their layout.
//!
//! A parser finds the place, and only that range of the text is replaced. The parsers' own editors
//! would take less code, but they reflow one-line containers and change line ends, and then
//! removing an entry no longer undoes adding it.

pub mod json;
pub mod toml;

use std::path::Path;

use agentnotify_platform::private;

use super::error::{EditError, InstallError};

/// The largest settings file that is read. Claude Code's state file grows to tens of megabytes.
const MAX_BYTES: u64 = 64 << 20;

/// Reads a file's text. Returns `None` if there is no such file.
///
/// This does not use `model::text::decode`, which drops a byte order mark and converts UTF-16: the
/// text is written back, so it must be exactly the file's bytes.
pub fn read_text(path: &Path) -> Result<Option<String>, InstallError> {
    let Some(bytes) = private::read(path, MAX_BYTES)? else { return Ok(None) };
    String::from_utf8(bytes).map(Some).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        EditError::malformed_after(&valid, "it is not UTF-8; save it as that").in_file(path)
    })
}

/// Reads a file and passes its text to `parse`. A missing file counts as empty.
pub fn parse_file<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, EditError>,
) -> Result<T, InstallError> {
    parse(&read_text(path)?.unwrap_or_default()).map_err(|error| error.in_file(path))
}

/// Splits a text into its byte order mark, which may be empty, and the rest. The editors keep the
/// mark aside, and put it back when the text is written.
fn split_bom(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len())
}

/// Returns the line ending of the text's first line, which new lines copy.
fn line_ending(text: &str) -> &'static str {
    if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) {
        "\r\n"
    } else {
        "\n"
    }
}

/// Returns the offset at which the line that contains `offset` starts.
fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}
