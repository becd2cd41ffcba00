//! Editing settings files as their owners keep them.
//!
//! A parser finds the place, and only that range of the text is replaced. The parsers' own
//! editors would be shorter to use, but they reflow one-line containers and change line ends, and
//! then removing an entry no longer undoes adding it.

pub mod json;
pub mod toml;

use std::path::Path;

use agentnotify_platform::private;

use super::error::{EditError, InstallError};

/// Claude Code's state file grows to tens of megabytes.
const MAX_BYTES: u64 = 64 << 20;

/// A file's text with any BOM, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>, InstallError> {
    let text = private::read(path, MAX_BYTES)?.map(String::from_utf8).transpose();
    text.map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        EditError::malformed_after(&valid, "it is not UTF-8; save it as that").in_file(path)
    })
}

/// Reads a file for `look`, to which a missing one is empty.
pub fn parse_file<T>(
    path: &Path,
    look: impl FnOnce(&str) -> Result<T, EditError>,
) -> Result<T, InstallError> {
    look(&read_text(path)?.unwrap_or_default()).map_err(|flaw| flaw.in_file(path))
}

fn split_bom(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len())
}

fn line_ending(text: &str) -> &'static str {
    if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) {
        "\r\n"
    } else {
        "\n"
    }
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}
