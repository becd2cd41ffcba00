//! Marks a terminal so that a script can find it in a program that tells no ttys, such as Ghostty.
//!
//! For a moment, the terminal is told that its shell is in a folder with a unique name. A folder
//! makes a better marker than a title: the real one is known and so can be restored, and no agent
//! overwrites it meanwhile.

use std::path::Path;

use agentnotify_platform::random;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::osc;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-');

/// A unique folder name for one terminal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FolderMarker {
    /// The text with which the marked terminal's folder ends.
    pub name: String,
    tty: String,
    /// The folder that the terminal's shell is really in.
    folder: String,
}

/// A marker that is in place. Dropping it restores the real folder.
pub struct ShownMarker<'a>(&'a FolderMarker);

impl FolderMarker {
    /// Makes a marker for the terminal on `tty`, whose shell is in `folder`.
    pub fn new(tty: &str, folder: &Path) -> Self {
        Self {
            name: format!("AgentNotify-{}", random::notification_id()),
            tty: tty.to_owned(),
            folder: folder.to_string_lossy().into_owned(),
        }
    }

    /// Puts the marker in place.
    pub fn show(&self) -> ShownMarker<'_> {
        let marked = format!("{}/{}", self.folder.trim_end_matches('/'), self.name);
        osc::write_nonblocking(&self.tty, &folder_sequence(&marked));
        ShownMarker(self)
    }
}

impl Drop for ShownMarker<'_> {
    fn drop(&mut self) {
        osc::write_nonblocking(&self.0.tty, &folder_sequence(&self.0.folder));
    }
}

/// Returns the sequence (OSC 7) with which a shell reports its folder.
fn folder_sequence(folder: &str) -> String {
    format!("\x1b]7;file://localhost{}\x07", utf8_percent_encode(folder, ESCAPED))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folders_name_cannot_end_the_sequence() {
        assert_eq!(
            folder_sequence("/a-b/é ?\x07\x1b]2;"),
            "\x1b]7;file://localhost/a-b/%C3%A9%20%3F%07%1B%5D2%3B\x07"
        );
    }
}
