//! Finds, in Copilot CLI's log, the prompt that a notification announces.
//!
//! A *prompt* is a request for permission, or a question. Parallel calls open several at once, each
//! with a notification that carries no id. So every hook replays the log, and pairs the prompts
//! with the notifications in the same way. A card then shows what the log says of its prompt, and
//! is withdrawn when that very prompt ends, whichever notification it was paired with.

use agentnotify_model::NotificationType;
use agentnotify_model::hook::Wait;
use agentnotify_model::question::ProposedAction;
use agentnotify_model::text::base_name;
use serde_json::Value;

use super::log::SessionLog;
use crate::protocol::prompts::{self, terminal_only_wait};

/// The tool with which the model asks the user a question.
pub const QUESTION_TOOL: &str = "ask_user";
/// The type of the notification that announces a request for permission.
pub const PERMISSION_NOTIFICATION: &str = "permission_prompt";
/// The type of the notification that announces a question, or an MCP server's form.
pub const QUESTION_NOTIFICATION: &str = "elicitation_dialog";
/// The call of a wait that no tool's end can be matched with. It lasts until the turn ends.
const UNKNOWN_CALL: &str = "unknown";

/// What the log says about the prompt of one notification.
#[derive(Debug)]
pub enum AnnouncedPrompt {
    /// The prompt is open, and this is its wait.
    Open(Box<Wait>),
    /// The prompt has been answered already.
    Settled,
    /// The log does not show the prompt, as with an MCP server's form.
    Unknown,
}

/// One prompt in the log.
struct Prompt {
    /// The id of the request, or of the question's call.
    id: String,
    /// What its notification says after the label, if it is known to say anything.
    subject: Option<String>,
    wait: Wait,
    /// The time and the message of the notification that it is paired with.
    notification: Option<(Value, String)>,
    is_settled: bool,
}

/// Returns the prompt of the notification with this type, `timestamp` and message.
pub fn find(log: &SessionLog, kind: &str, timestamp: &Value, message: &str) -> AnnouncedPrompt {
    let own = Some((timestamp.clone(), message.to_owned()));
    let mut prompts = replay(log, kind);
    // The log may lack this notification, but have the prompt that it names.
    if prompts.iter().all(|prompt| prompt.notification != own)
        && let Some(prompt) = prompts.iter_mut().find(|prompt| {
            prompt.notification.is_none() && !prompt.is_settled && prompt.is_named_by(message)
        })
    {
        prompt.notification.clone_from(&own);
    }
    if prompts.iter().all(|prompt| prompt.notification != own) {
        return AnnouncedPrompt::Unknown;
    }

    prompts.retain(|prompt| !prompt.is_settled);
    let (paired, others): (Vec<_>, Vec<_>) =
        prompts.into_iter().partition(|prompt| prompt.notification == own);
    // Notifications that are equal to the millisecond cannot be told apart. Each of their cards
    // shows all of their prompts, and stays until the last of those has ended.
    let mut messages: Vec<_> = paired.iter().map(|prompt| prompt.wait.message.clone()).collect();
    messages.dedup();
    if let Some(last) = paired.into_iter().next_back() {
        let Wait { call, subagent, action, kind, headline, .. } = last.wait;
        let wait = terminal_only_wait(kind, &headline, &messages.join("\n\n"));
        return AnnouncedPrompt::Open(Box::new(Wait { call, subagent, action, ..wait }));
    }
    // The paired prompt may have ended without ever showing, as an invalid question does.
    match others.into_iter().find(|prompt| prompt.notification.is_none()) {
        Some(unannounced) => AnnouncedPrompt::Open(Box::new(unannounced.wait)),
        None => AnnouncedPrompt::Settled,
    }
}

/// Returns the `call` for a prompt that the log does not show. The end of the next call shows that
/// such a prompt is over, unless several calls are running.
pub fn call_for_unknown_prompt(log: &SessionLog) -> Option<String> {
    let mut running = Vec::new();
    for line in log.lines_of_types(&["tool.execution_start", "tool.execution_complete", "abort"]) {
        let id = &line["data"]["toolCallId"];
        match line["type"].as_str() {
            Some("tool.execution_start") => running.push(id.clone()),
            Some("tool.execution_complete") => running.retain(|other| other != id),
            _ => running.clear(),
        }
    }
    if running.len() > 1 { Some(UNKNOWN_CALL.to_owned()) } else { None }
}

/// Returns the part of a call's input that goes into its key. A question's text tells its end from
/// that of another question. A request for permission ends by its id instead.
pub fn key_input<'a>(tool: &str, input: &'a Value) -> &'a Value {
    if tool == QUESTION_TOOL { &input["message"] } else { &Value::Null }
}

/// Lists the prompts that notifications of this type announce, oldest first.
fn replay(log: &SessionLog, kind: &str) -> Vec<Prompt> {
    let (start, end, id_field) = if kind == PERMISSION_NOTIFICATION {
        ("permission.requested", "permission.completed", "requestId")
    } else {
        ("tool.execution_start", "tool.execution_complete", "toolCallId")
    };
    let mut prompts: Vec<Prompt> = Vec::new();
    for line in log.lines_of_types(&[start, end, "hook.start", "abort", "session.resume"]) {
        let data = &line["data"];
        let input = &data["input"];
        match line["type"].as_str() {
            Some("permission.requested") => prompts.extend(Prompt::for_permission(&line)),
            Some("tool.execution_start") => prompts.extend(Prompt::for_question(&line)),
            Some("hook.start") if input["notificationType"] == kind => {
                let message = input["message"].as_str().unwrap_or_default();
                // A prompt that the message names comes first, then one that no message could
                // name, and then the oldest.
                let likeliest = prompts
                    .iter_mut()
                    .filter(|prompt| prompt.notification.is_none() && !prompt.is_settled)
                    .min_by_key(|prompt| (!prompt.is_named_by(message), prompt.subject.is_some()));
                if let Some(prompt) = likeliest {
                    prompt.notification = Some((input["timestamp"].clone(), message.to_owned()));
                }
            }
            Some("hook.start") => {}
            Some("abort" | "session.resume") => {
                // A stopped turn leaves the prompts of background subagents open.
                let subagent = line["agentId"].as_str();
                for prompt in &mut prompts {
                    prompt.is_settled |= line["type"] == "session.resume"
                        || prompt.wait.subagent.as_deref() == subagent;
                }
            }
            _ => {
                for prompt in prompts.iter_mut().filter(|prompt| data[id_field] == prompt.id) {
                    prompt.is_settled = true;
                }
            }
        }
    }
    prompts
}

impl Prompt {
    fn new(id: &str, line: &Value, subject: Option<String>, wait: Wait) -> Self {
        let wait = Wait { subagent: line["agentId"].as_str().map(str::to_owned), ..wait };
        Self { id: id.to_owned(), subject, wait, notification: None, is_settled: false }
    }

    /// Reads the start of a call, if that asks a question.
    fn for_question(line: &Value) -> Option<Self> {
        let data = &line["data"];
        if data["toolName"] != QUESTION_TOOL {
            return None;
        }
        let question = key_input(QUESTION_TOOL, &data["arguments"]);
        let text = question.as_str().unwrap_or_default();
        let wait = Wait {
            call: prompts::call_key(QUESTION_TOOL, question),
            ..terminal_only_wait(NotificationType::INPUT_REQUIRED, "has a question", text)
        };
        Some(Self::new(data["toolCallId"].as_str()?, line, None, wait))
    }

    /// Reads a request for permission. `permissionRequest` says what the call does, and
    /// `promptRequest` what the user is asked: one command can ask for a path, and then to run.
    fn for_permission(line: &Value) -> Option<Self> {
        let data = &line["data"];
        let id = data["requestId"].as_str()?;
        let request = &data["permissionRequest"];
        let field = |name: &str| request[name].as_str().map(str::to_owned);
        let command = field("fullCommandText");
        let file = field("fileName");
        let paths = data["promptRequest"]["paths"].as_array().into_iter().flatten();
        let paths: Vec<_> = paths.filter_map(Value::as_str).collect();

        let (headline, subject) = if !paths.is_empty() {
            ("wants to access a path".to_owned(), Some(paths.join(", ")))
        } else if let Some(url) = data["promptRequest"]["url"].as_str() {
            ("wants to access a URL".to_owned(), Some(url.to_owned()))
        } else if command.is_some() {
            ("wants to run a command".to_owned(), command.clone())
        } else if let Some(file) = &file {
            (format!("wants to edit {}", base_name(file).unwrap_or("a file")), Some(file.clone()))
        } else {
            ("needs permission".to_owned(), None)
        };
        let text = match (&subject, &command) {
            (Some(subject), Some(command)) if subject != command => {
                format!("{subject}\n\n{command}")
            }
            (Some(subject), _) => subject.clone(),
            (None, _) => ["toolName", "path", "fact", "extensionName", "name", "intention", "kind"]
                .into_iter()
                .find_map(field)
                .unwrap_or_default(),
        };
        let action = match (command, file) {
            (Some(command), _) => Some(prompts::run_action(&command)),
            (None, Some(file)) => Some(ProposedAction::Write { paths: vec![file] }),
            (None, None) => None,
        };
        let wait = Wait {
            call: Some(id.to_owned()),
            action,
            ..terminal_only_wait(NotificationType::PERMISSION_REQUIRED, &headline, &text)
        };
        Some(Self::new(id, line, subject, wait))
    }

    /// Returns whether a message such as `Run command: ls` names exactly this prompt's subject.
    fn is_named_by(&self, message: &str) -> bool {
        message.split_once(": ").is_some_and(|(_, named)| Some(named) == self.subject.as_deref())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    const ASKED: &str = "Information requested";

    fn log(lines: &[(&str, Value)]) -> SessionLog {
        let to_text =
            |(kind, data): &(&str, Value)| format!(r#"{{"type":"{kind}","data":{data}}}"#);
        SessionLog::from_text(&lines.iter().map(to_text).collect::<Vec<_>>().join("\n"))
    }

    fn notified(kind: &str, at: usize, message: &str) -> (&'static str, Value) {
        let input = json!({"notificationType": kind, "timestamp": at, "message": message});
        ("hook.start", json!({"input": input}))
    }

    fn asked(text: &str) -> (&'static str, Value) {
        let arguments = json!({"message": text});
        let data = json!({"toolCallId": text, "toolName": QUESTION_TOOL, "arguments": arguments});
        ("tool.execution_start", data)
    }

    fn question_at(lines: &[(&str, Value)], at: usize) -> String {
        match find(&log(lines), QUESTION_NOTIFICATION, &json!(at), ASKED) {
            AnnouncedPrompt::Open(wait) => wait.message,
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn each_open_question_is_shown_and_no_settled_one() {
        let notified = |at| notified(QUESTION_NOTIFICATION, at, ASKED);
        let ended = |id| ("tool.execution_complete", json!({"toolCallId": id}));
        let both = [asked("a"), asked("b"), notified(1), notified(2), notified(3), ended("a")];
        assert_eq!([1, 2].map(|at| question_at(&both[..4], at)), ["a", "b"]);
        assert_eq!([1, 2, 3].map(|at| question_at(&both, at)), ["Settled", "b", "Unknown"]);
        assert_eq!(question_at(&[asked("a"), asked("b"), notified(1), notified(1)], 1), "a\n\nb");
        assert_eq!(question_at(&[asked("bad"), asked("b"), notified(1), ended("bad")], 1), "b");
        assert_eq!(
            question_at(&[asked("a"), ("abort", json!({})), asked("b"), notified(1)], 1),
            "b"
        );

        assert_eq!(call_for_unknown_prompt(&log(&both)), None);
        assert_eq!(call_for_unknown_prompt(&log(&both[..2])).as_deref(), Some(UNKNOWN_CALL));
    }

    #[test]
    fn a_notification_that_is_not_logged_never_gets_another_calls_request() {
        let data = json!({"requestId": "1", "permissionRequest": {"fullCommandText": "ls"}});
        let log = log(&[("permission.requested", data)]);
        let find = |message| find(&log, PERMISSION_NOTIFICATION, &json!(1), message);
        assert!(matches!(find("Run command: ls"), AnnouncedPrompt::Open(_)));
        assert!(matches!(find("Run command: rm -r a; echo: ls"), AnnouncedPrompt::Unknown));
    }

    proptest! {
        #[test]
        fn each_request_gets_one_card_that_shows_it_in_any_order_of_notifications(
            order in Just(Vec::from_iter(0..6_usize)).prop_shuffle()
        ) {
            // Each row has the request, what the user is asked, the notification and the card.
            let run = || (json!({"fullCommandText": "ls"}), json!({}), "Run command: ls", "ls");
            let requests = [
                run(),
                run(),
                (run().0, json!({"paths": ["/a"]}), "Path: /a", "/a\n\nls"),
                (json!({"fileName": "/a"}), json!({}), "Edit file: /a", "/a"),
                (json!({"toolName": "search"}), json!({}), "Use a tool", "search"),
                (json!({"toolName": "delete"}), json!({}), "Use a tool", "delete"),
            ];
            let mut lines = Vec::new();
            for (id, (request, prompt, ..)) in requests.iter().enumerate() {
                let id = id.to_string();
                let data =
                    json!({"requestId": id, "permissionRequest": request, "promptRequest": prompt});
                lines.push(("permission.requested", data));
            }
            for &at in &order {
                lines.push(notified(PERMISSION_NOTIFICATION, at, requests[at].2));
            }

            let mut shown = Vec::new();
            for &at in &order {
                let found = find(&log(&lines), PERMISSION_NOTIFICATION, &json!(at), requests[at].2);
                let AnnouncedPrompt::Open(wait) = found else { panic!("{found:?}") };
                let id: usize = wait.call.unwrap().parse().unwrap();
                prop_assert_eq!(wait.message, requests[id].3);
                shown.push(id);
            }
            shown.sort_unstable();
            prop_assert_eq!(shown, [0, 1, 2, 3, 4, 5]);
        }
    }
}
