//! Reads and saves `config.json` as people keep it: with comments, a byte order mark, or keys in
//! any letter case.

use std::path::{Path, PathBuf};

use agentnotify_model::config::Edit;
use agentnotify_model::{Config, ValidationError, text};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::{Map, Value, json};

use crate::{FileError, json_edit, private};

/// The largest settings file that is read.
pub(crate) const MAX_BYTES: u64 = 1 << 20;

/// Parser options that accept the JSON which people write by hand, and nothing looser.
pub const COMMENTS_AND_TRAILING_COMMAS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Why `config.json` could not be read or saved.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    /// The file could not be opened, read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The file is not text, not JSON, or not a JSON object.
    #[error("{} is broken at line {line}, column {column}: {reason}", path.display())]
    Broken {
        /// The settings file.
        path: PathBuf,
        /// The line of the mistake, counted from 1.
        line: usize,
        /// The column of the mistake, counted from 1.
        column: usize,
        /// What is wrong there.
        reason: String,
    },
}

/// The settings in a file, with whatever in it was ignored.
#[derive(Debug, Clone, Default)]
pub struct LoadedConfig {
    /// The settings, with a default for each one that is absent or invalid.
    pub config: Config,
    /// The values that were invalid, and so took their defaults.
    pub warnings: Vec<ValidationError>,
    /// The top-level keys that have no effect.
    pub unknown_keys: Vec<String>,
}

/// Reads the settings in a file. A missing or empty file gives the defaults.
pub fn load(path: &Path) -> Result<LoadedConfig, ConfigError> {
    load_document(path, &parse(path)?)
}

/// Returns the file's JSON as it is written, including any invalid values.
pub fn read_json(path: &Path) -> Result<Value, ConfigError> {
    let document = parse(path)?;
    // This call only checks that the file holds a JSON object.
    load_document(path, &document)?;
    Ok(document.to_serde_value().unwrap_or_else(|| json!({})))
}

/// Sets or removes top-level keys, and leaves the rest of the file as it is. Returns the new
/// settings. A broken file is never overwritten.
pub fn update(path: &Path, changes: &[Edit]) -> Result<LoadedConfig, ConfigError> {
    let document = parse(path)?;
    // This call only checks that the file holds a JSON object.
    load_document(path, &document)?;
    let object = document.object_value_or_set();
    for (key, value) in changes {
        json_edit::set(&object, key, value.as_ref());
    }
    private::replace(path, document.to_string().as_bytes())?;
    load_document(path, &document)
}

fn parse(path: &Path) -> Result<CstRootNode, ConfigError> {
    let bytes = private::read(path, MAX_BYTES)?.unwrap_or_default();
    let text = text::decode(&bytes)
        .map_err(|error| syntax_error(path, error.line, error.column, &error.reason))?;
    CstRootNode::parse(&text, &COMMENTS_AND_TRAILING_COMMAS).map_err(|error| {
        syntax_error(path, error.line_display(), error.column_display(), error.kind())
    })
}

fn load_document(path: &Path, document: &CstRootNode) -> Result<LoadedConfig, ConfigError> {
    match document.to_serde_value().unwrap_or_else(|| json!({})) {
        Value::Object(settings) => Ok(load_settings(&settings)),
        _ => Err(syntax_error(path, 1, 1, &"the file must be a JSON object")),
    }
}

/// Parses the top-level keys of a settings file into settings.
pub(crate) fn load_settings(settings: &Map<String, Value>) -> LoadedConfig {
    let json = Value::Object(settings.clone());
    // Only JSON that is no object is refused as a whole.
    let (mut config, warnings) = Config::from_json(&json).unwrap_or_default();
    config.quota.normalize_account_ids(std::env::home_dir().as_deref());
    LoadedConfig { unknown_keys: config.unknown_keys(&json), config, warnings }
}

fn syntax_error(path: &Path, line: usize, column: usize, reason: &dyn ToString) -> ConfigError {
    ConfigError::Broken { path: path.to_owned(), line, column, reason: reason.to_string() }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn file(content: &[u8]) -> (tempfile::TempDir, PathBuf) {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("config.json");
        fs::write(&path, content).unwrap();
        (dir, path)
    }

    #[test]
    fn files_as_people_save_them_read_like_clean_ones() {
        let utf16: Vec<u8> =
            "\u{feff}{\"port\":5}".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for content in [
            &b"\xef\xbb\xbf{\r\n  \"port\": 5\r\n}\r\n"[..],
            b"// mine\n{\"Port\": 5.0, /* later */}",
            &utf16,
        ] {
            let loaded = load(&file(content).1).unwrap();
            assert_eq!((loaded.config.port, loaded.warnings), (5, vec![]));
        }
    }

    #[test]
    fn a_save_keeps_comments_unknown_keys_spelling_and_line_ends() {
        let (_dir, path) =
            file(b"{\r\n  // why\r\n  \"PORT\": 1,\r\n  \"old\": 1,\r\n  \"x\": [1.50]\r\n}\r\n");
        update(
            &path,
            &[
                ("port".into(), Some(json!(2))),
                ("old".into(), None),
                ("new".into(), Some(json!("a\"b"))),
            ],
        )
        .unwrap();
        assert_eq!(
            fs::read_to_string(&path).unwrap(),
            "{\r\n  // why\r\n  \"PORT\": 2,\r\n  \"x\": [1.50],\r\n  \"new\": \"a\\\"b\"\r\n}\r\n"
        );
    }

    #[test]
    fn a_broken_file_is_located_and_never_overwritten() {
        let deep = "[".repeat(100_000);
        for (content, place) in [
            (&b"{\n  \"port\": ?\n}"[..], "line 2, column 11"),
            (b"{\n  \"caf\xe9\": 1}", "line 2, column 7"),
            (b"[1]", "line 1, column 1"),
            (deep.as_bytes(), "line 1, column"),
        ] {
            let (_dir, path) = file(content);
            let error = update(&path, &[("port".into(), Some(json!(2)))]).unwrap_err().to_string();
            assert!(error.contains(place), "{error}");
            assert_eq!(fs::read(&path).unwrap(), content);
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_save_goes_through_a_symbolic_link() {
        let (dir, real) = file(b"");
        let link = dir.path().join("link.json");
        std::os::unix::fs::symlink(&real, &link).unwrap();
        update(&link, &[("port".into(), Some(json!(2)))]).unwrap();
        assert!(link.is_symlink());
        assert_eq!(load(&real).unwrap().config.port, 2);
    }
}
