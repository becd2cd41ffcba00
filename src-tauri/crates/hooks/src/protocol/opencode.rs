//! OpenCode has no command hooks. Our plugin passes on its events, and takes the replies back.

use agentnotify_model::agent::RuntimeKind;
use agentnotify_model::hook::{Event, Wait};
use agentnotify_model::question::DetailFormat;
use agentnotify_model::{Invalid, Question};
use serde_json::{Value, json};

use super::prompts::{self, OwnPrompt, Subject, Verdict};
use super::{Heard, Protocol, REHEARSED, failure, summary};

pub const PROTOCOL: Protocol = Protocol {
    kind: RuntimeKind::Opencode,
    program: "opencode",
    variables: &["OPENCODE"],
    hear,
    reply,
    rehearsal: |session| {
        ["session.idle", "session.deleted"]
            .map(|name| (name, json!({"properties": {"sessionID": session}, "summary": REHEARSED})))
    },
    ..Protocol::PLAIN
};

fn hear(name: &str, json: &Value) -> Result<Option<Heard>, Invalid> {
    let properties = &json["properties"];
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let mut session = text(&properties["sessionID"]).or_else(|| text(&properties["info"]["id"]));
    // A child session belongs to whichever agent has this process.
    let subagent = session.take_if(|_| json["subagent"] == true);
    let message = summary(json["summary"].as_str());
    let mut further_questions = Vec::new();
    let event = match (name, subagent) {
        ("permission.asked", subagent) => Event::Waiting(Box::new(Wait {
            call: text(&properties["id"]),
            subagent,
            ..permission(properties)
        })),
        ("question.asked", subagent) => {
            let wait;
            (wait, further_questions) =
                prompts::questions(properties, text(&properties["id"]), OwnPrompt::Shown);
            Event::Waiting(Box::new(Wait { subagent, ..wait }))
        }
        ("permission.replied" | "question.replied" | "question.rejected", _) => Event::Unblocked {
            call: text(&properties["requestID"]).or_else(|| text(&properties["permissionID"])),
        },
        ("session.idle", Some(id)) => Event::SubagentEnded { id, message, resumes: true },
        ("session.created", None) => Event::Started,
        ("session.deleted", None) => Event::Ended,
        ("session.status", None) if properties["status"]["type"] == "busy" => Event::Prompted,
        ("session.idle", None) => Event::TurnEnded { message, subagents: None },
        ("session.error", None) if properties["error"]["name"] == "MessageAbortedError" => {
            Event::Interrupted
        }
        ("session.error", None) => failure(properties["error"]["data"]["message"].as_str()),
        _ => return Ok(None),
    };
    Ok(Some(Heard {
        session,
        cwd: text(&json["cwd"]),
        status_file: None,
        event,
        further_questions,
    }))
}

fn permission(request: &Value) -> Wait {
    let joined = |name: &str, separator| {
        request[name]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(separator)
    };
    let (kind, metadata, patterns) = (
        request["permission"].as_str().unwrap_or("a tool"),
        &request["metadata"],
        joined("patterns", "\n"),
    );
    let subject = match (kind, metadata["diff"].as_str()) {
        ("bash", _) => Subject::command(metadata["command"].as_str().unwrap_or(&patterns)),
        (_, Some(diff)) => Subject::change("edit", &patterns, diff),
        _ => Subject::new(format!("wants to use {kind}"), &patterns, DetailFormat::Code, &patterns),
    };
    let always = Some(joined("always", ", ")).filter(|patterns| !patterns.is_empty());
    subject.permission(
        always.map(|patterns| format!("Allow {patterns} until OpenCode restarts")).as_deref(),
        OwnPrompt::Shown,
    )
}

fn reply(payload: &Value, answered: &[Question]) -> Option<Value> {
    Some(match prompts::verdict(answered) {
        Some(Verdict::Allow) => json!({"reply": "once"}),
        Some(Verdict::Always) => json!({"reply": "always"}),
        Some(Verdict::Deny(reason)) => json!({"reply": "reject", "message": reason}),
        None => {
            let answers = prompts::answers(&payload["properties"], answered)?;
            json!({"answers": Vec::from_iter(answers.into_iter().map(|(_, words)| words))})
        }
    })
}
