//! Finds the secrets that the `redact-secret` crate knows: services' API keys by their shape, such
//! as GitHub's `ghp_…`, and some others by their context, such as `Bearer …`.

use std::ops::Range;
use std::sync::LazyLock;

use redact_secret::{Action, BuiltInRegistry, DefaultPolicy};

use crate::values::looks_random;

/// The types of finding that rely on the words around a value, so that the value itself may be
/// anything.
const FOUND_BY_CONTEXT: &[&str] = &[
    "authorization_credential",
    "bearer_token",
    "connection_string_password",
    "contextual_secret",
    "otpauth_secret",
];

/// Finds every secret that the rule set is certain of.
pub fn find(text: &str) -> Vec<Range<usize>> {
    // Text that cannot be scanned is not known to be free of secrets.
    match scan(text, &[]) {
        Some(secrets) => secrets,
        None => std::iter::once(0..text.len()).collect(),
    }
}

/// Finds only the keys that are recognised by their own shape, such as `ghp_…` and `AKIA…`.
pub fn find_api_keys(text: &str) -> Vec<Range<usize>> {
    let mut keys = scan(text, FOUND_BY_CONTEXT).unwrap_or_default();
    keys.retain(|key| looks_random(&text[key.clone()]));
    keys
}

/// Returns the certain findings of all but the skipped types, or `None` if the scan fails.
fn scan(text: &str, skipped_types: &[&str]) -> Option<Vec<Range<usize>>> {
    static REGISTRY: LazyLock<BuiltInRegistry> = LazyLock::new(|| {
        BuiltInRegistry::with_built_in().expect("the built-in detectors are valid")
    });

    let mut ranges = Vec::new();
    for finding in REGISTRY.scan(text, &DefaultPolicy).ok()? {
        // A mere warning is often prose, as in "the password: validation". Private keys are left to
        // `private_keys`, because the crate's finding covers whatever is between a key's first and
        // last line, commands included.
        let is_certain = matches!(finding.action(), Action::Redact | Action::Block);
        let type_name = finding.type_name();
        if is_certain && type_name != "private_key" && !skipped_types.contains(&type_name) {
            ranges.push(finding.range().start()..finding.range().end());
        }
    }
    Some(ranges)
}
