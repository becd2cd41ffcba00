//! Reads and writes GNOME's settings, through the program `gsettings`.

use std::path::Path;

use crate::tool::{ToolCall, ToolError, ToolRunner};

/// Returns a setting that is true or false.
pub fn read_flag(schema: &str, key: &str, tools: &dyn ToolRunner) -> Result<bool, ToolError> {
    let value = tools.run(&call(&["get", schema, key]))?;
    value.trim().parse().map_err(|_| not_understood(key))
}

/// Returns a setting that is a list of names.
pub fn read_names(
    schema: &str,
    key: &str,
    tools: &dyn ToolRunner,
) -> Result<Vec<String>, ToolError> {
    parse_names(&tools.run(&call(&["get", schema, key]))?).ok_or_else(|| not_understood(key))
}

/// Adds `name` to a list of names or removes it, and leaves the other names as they are.
pub fn set_listed(
    [schema, key]: [&str; 2],
    name: &str,
    should_list: bool,
    tools: &dyn ToolRunner,
) -> Result<(), ToolError> {
    let mut names = read_names(schema, key, tools)?;
    if names.iter().any(|listed| listed == name) == should_list {
        return Ok(());
    }
    names.retain(|listed| listed != name);
    if should_list {
        names.push(name.to_owned());
    }
    // A JSON list of strings is also valid in GLib's notation.
    tools.run(&call(&["set", schema, key, &serde_json::json!(names).to_string()])).map(drop)
}

fn call(arguments: &[&str]) -> ToolCall {
    // The `gsettings` of conda or Homebrew may come first on the PATH, and keeps its own settings.
    const SYSTEMS_OWN: &str = "/usr/bin/gsettings";
    ToolCall::new(
        if Path::new(SYSTEMS_OWN).exists() { SYSTEMS_OWN } else { "gsettings" },
        arguments,
    )
}

/// Parses a list such as `['a', 'b']`. It refuses escapes, so that no name is written back changed.
fn parse_names(text: &str) -> Option<Vec<String>> {
    let list = text.trim().trim_start_matches("@as ").strip_prefix('[')?.strip_suffix(']')?;
    let mut names = Vec::new();
    for quoted in list.split_terminator(", ") {
        let name = quoted.strip_prefix('\'')?.strip_suffix('\'')?;
        if name.contains(['\'', '\\']) {
            return None;
        }
        names.push(name.to_owned());
    }
    Some(names)
}

fn not_understood(key: &str) -> ToolError {
    ToolError::new(format!("GNOME's setting {key} was not understood"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_whole_or_not_at_all() {
        assert_eq!(parse_names("@as []\n"), Some(Vec::new()));
        assert_eq!(parse_names("['a@b.c', 'd e']\n"), Some(vec!["a@b.c".into(), "d e".into()]));
        for odd in ["", "true", "['a, b']", r#"["it's"]"#, r"['a\n']", "['a'"] {
            assert_eq!(parse_names(odd), None, "{odd}");
        }
    }
}
