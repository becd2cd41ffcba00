//! Parses Cursor's hook payloads. Cursor takes replies, but no answers.
//!
//! It has no hook for a prompt that waits, and its permission hooks run for every call.

mod installer;

use agentnotify_model::agent::RuntimeKind;
use agentnotify_model::hook::Event;
use agentnotify_model::{ValidationError, reply};
use serde::Deserialize;
use serde_json::{Value, json};

use super::CodingAgent;
use crate::protocol::arguments::{find_subcommand, has_flag};
use crate::protocol::reply_hook::ReplyHook;
use crate::protocol::{
    ParsedHook, Protocol, deserialize_payload, failed_event, prompts, shorten_message,
};

/// The registry's entry for Cursor.
pub(super) static AGENT: CodingAgent =
    CodingAgent { protocol: &PROTOCOL, installer: &installer::INSTALLER, status_format: None };

const PROTOCOL: Protocol = Protocol {
    kind: RuntimeKind::Cursor,
    program: "cursor-agent",
    marker_variables: &["CURSOR_AGENT"],
    // If no CLI process is found, this is the editor, which has many conversations and no terminal.
    is_shared: |cli| cli.is_none(),
    // Cursor also runs the hooks in Claude Code's settings, which call `hook claude`.
    claims_payload: |payload| payload.get("cursor_version").is_some(),
    parse,
    test_events: |session| {
        ["stop", "sessionEnd"].map(|name| (name, json!({"conversation_id": session})))
    },
    reply_hook: Some(ReplyHook {
        output: |text| json!({"followup_message": reply::as_prompt(text)}),
        is_unattended_command: |words| {
            let flags_with_value = ["--model", "--resume", "--workspace"];
            has_flag(words, &["-p", "--print"])
                || find_subcommand(words, &["acp"], &flags_with_value).is_some()
        },
        is_shared_in_editor: true,
        ..ReplyHook::BLOCKING
    }),
    ..Protocol::DEFAULT
};

/// The fields of Cursor's payloads that we use.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    conversation_id: Option<String>,
    workspace_roots: Vec<String>,
    /// How the turn ended, in `stop`.
    status: String,
    text: Option<String>,
    tool_name: String,
}

/// Reduces a payload to an event. Returns `None` for an event that we do not use.
fn parse(name: &str, json: &Value) -> Result<Option<ParsedHook>, ValidationError> {
    let payload: Payload = deserialize_payload(json)?;
    // Through Claude Code's settings, an event may come under Claude Code's name.
    let event = match (&*name.to_ascii_lowercase(), &*payload.status) {
        ("sessionstart", _) => Event::Started,
        ("sessionend", _) => Event::Ended,
        ("beforesubmitprompt" | "userpromptsubmit", _) => Event::Prompted,
        ("posttooluse", _) => prompts::tool_ended(&payload.tool_name, &json["tool_input"], None),
        ("afteragentresponse", _) => {
            Event::Said { message: shorten_message(payload.text.as_deref()).unwrap_or_default() }
        }
        // Users report that Esc can send a `stop` with an error before this one. `Cancelled` takes
        // that failure back.
        ("stop", "aborted") => Event::Cancelled,
        ("stop", "error") => failed_event(None),
        ("stop", _) => Event::TurnEnded { message: None, subagents: None },
        _ => return Ok(None),
    };
    let cwd = payload.workspace_roots.first().map(|root| workspace_path(root).to_owned());
    Ok(Some(ParsedHook {
        session: payload.conversation_id,
        cwd,
        status_file: None,
        event,
        remaining_questions: Vec::new(),
    }))
}

/// Turns a workspace root into a path. On Windows it comes as a URL's path, such as `/c:/shop`.
fn workspace_path(root: &str) -> &str {
    match root.as_bytes() {
        [b'/', drive, b':'] | [b'/', drive, b':', b'/' | b'\\', ..]
            if drive.is_ascii_alphabetic() =>
        {
            &root[1..]
        }
        _ => root,
    }
}
