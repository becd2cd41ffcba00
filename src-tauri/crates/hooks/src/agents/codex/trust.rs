//! Computes the hash by which Codex knows whether a hook has changed since the user trusted it.
//!
//! The method is one of Codex's internals, so a mismatch is a reason to warn and no more.

use agentnotify_model::text::sha256_hex;
use serde_json::{Value, json};

/// The timeout that Codex gives a hook that states none.
const DEFAULT_TIMEOUT_SECONDS: u64 = 600;
/// The events whose hooks have a short timeout.
const BRIEF_EVENTS: [&str; 2] = ["interrupt", "session_end"];
/// The default and the longest timeout of those events' hooks.
const BRIEF_DEFAULT_SECONDS: u64 = 1;
const BRIEF_MAX_SECONDS: u64 = 3;
/// The events for which Codex ignores a matcher.
const UNMATCHED_EVENTS: [&str; 3] = ["interrupt", "stop", "user_prompt_submit"];
/// The fields of a handler whose place in the hash is known.
const KNOWN_FIELDS: [&str; 4] = ["type", "command", "timeout", "statusMessage"];

/// Returns the `trusted_hash` that Codex records for a handler, or `None` if the handler has a
/// field whose effect is unknown. `event` is in snake case, and `matcher` is that of its group.
///
/// Codex fills in the defaults, and hashes compact JSON with sorted keys.
pub(super) fn hook_hash(event: &str, matcher: &Value, handler: &Value) -> Option<String> {
    if handler.as_object()?.keys().any(|field| !KNOWN_FIELDS.contains(&field.as_str())) {
        return None;
    }
    let stated_timeout = handler["timeout"].as_u64();
    let timeout = if BRIEF_EVENTS.contains(&event) {
        stated_timeout.unwrap_or(BRIEF_DEFAULT_SECONDS).min(BRIEF_MAX_SECONDS)
    } else {
        stated_timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS)
    };
    let mut handler = handler.clone();
    handler["timeout"] = json!(timeout.max(1));
    handler["async"] = json!(false);

    let mut hook = json!({"event_name": event, "hooks": [handler]});
    if matcher.is_string() && !UNMATCHED_EVENTS.contains(&event) {
        hook["matcher"] = matcher.clone();
    }
    hook.sort_all_objects();
    Some(format!("sha256:{}", sha256_hex(hook.to_string())))
}
