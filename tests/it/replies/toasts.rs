//! Tests replies that are typed into toasts, against a stand-in for KDE's notification daemon.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc;

use agentnotify_tests::desktop::Desktop;
use zbus::message::Header;
use zbus::zvariant::OwnedValue;

use super::*;

const SERVICE: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";

/// A toast as the stand-in got it.
struct Toast {
    id: u32,
    /// The unique name of the connection that sent it.
    sender: String,
    title: String,
    body: String,
    /// The hint in its text field, if it has one.
    placeholder: Option<String>,
    timeout_ms: i32,
}

/// Stands in for Plasma's daemon, which has text fields, unlike XFCE's.
struct Plasma {
    last_id: AtomicU32,
    toasts: mpsc::Sender<Toast>,
}

type NotifyArguments =
    (String, u32, String, String, String, Vec<String>, HashMap<String, OwnedValue>, i32);

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl Plasma {
    fn get_capabilities(&self) -> Vec<&'static str> {
        vec!["actions", "body", "inline-reply"]
    }

    fn get_server_information(&self) -> (String, String, String, String) {
        ("Plasma".into(), "KDE".into(), "6".into(), "1.2".into())
    }

    fn notify(&self, arguments: NotifyArguments, #[zbus(header)] header: Header<'_>) -> u32 {
        let (_, _, _, title, body, actions, hints, timeout_ms) = arguments;
        let mut placeholder = None;
        if actions.iter().any(|action| action == "inline-reply") {
            placeholder = hints["x-kde-reply-placeholder-text"].downcast_ref().ok();
        }
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let sender = header.sender().unwrap().to_string();
        // Nobody receives once the test has ended.
        let _ = self.toasts.send(Toast { id, sender, title, body, placeholder, timeout_ms });
        id
    }
}

/// Sends a toast's text as Plasma does: only to the program that showed the toast.
fn type_into(bus: &zbus::blocking::Connection, toast: &Toast, text: &str) {
    let arguments = (toast.id, text);
    bus.emit_signal(Some(&*toast.sender), PATH, SERVICE, "NotificationReplied", &arguments)
        .unwrap();
}

#[test]
fn text_in_a_toast_reaches_its_agent_or_is_kept() {
    let (_agent, home) = quiet_home();
    let desktop = Desktop::bare(home);
    let (sender, toasts) = mpsc::channel();
    let plasma = desktop.new_connection();
    plasma.object_server().at(PATH, Plasma { last_id: AtomicU32::new(0), toasts: sender }).unwrap();
    plasma.request_name(SERVICE).unwrap();
    let _app = desktop.start_tray_app();
    let next_toast = |title: &str| {
        wait_for(title, || toasts.try_iter().find(|toast| toast.title.contains(title)))
    };
    let hook = |name: &str, fields| desktop.run_hook("claude", &claude_payload_with(name, fields));
    let finish_turn = |message: &str| {
        hook("UserPromptSubmit", json!({"prompt": "Fix the cart"}));
        hook("Stop", json!({"last_assistant_message": message}));
        next_toast("finished")
    };

    // There is no field while no reply can reach the agent.
    let toast = finish_turn("## Done\n\nI changed `total`. **Push?**");
    assert_eq!(toast.title, "project-1: Claude Code finished");
    assert_eq!(toast.body, "Done\nI changed total. Push?\nTask: Fix the cart");
    assert_eq!((toast.placeholder, toast.timeout_ms), (None, 5000));

    let api = desktop.operator_api();
    let body = json!({"caller": session_identity(&desktop), "method": "plugin"});
    let taker = thread::spawn(move || api.post(NEXT_PROMPT, body).expect_status(200));
    wait_until("the taker", || row(&desktop)["replyAvailability"]["method"] == "plugin");
    let finished = finish_turn("Shall I add a test?");
    assert_eq!(finished.placeholder.as_deref(), Some("Type a reply"));
    assert_eq!(finished.timeout_ms, 25_000);

    // Another program's signal, and text for a prompt's toast, do nothing. Text that is sent as its
    // toast is withdrawn waits for the turn's end, and does not answer the prompt.
    hook("UserPromptSubmit", json!({"prompt": "Go on"}));
    let plan = json!({"tool_input": {"plan": "# Plan\n\n- Edit `a`"}});
    let plan = claude_payload_with("PermissionRequest.ExitPlanMode", plan);
    let permission = desktop.start_hook("claude", &plan);
    let prompt = next_toast("has a plan");
    assert!(prompt.body.starts_with("Plan\n• Edit a\n"), "{}", prompt.body);
    assert_eq!(prompt.placeholder, None);
    type_into(&desktop.bus, &finished, "from another program");
    type_into(&plasma, &prompt, "allow");
    type_into(&plasma, &finished, "yes, \"now\" 🎉");
    wait_until("the queued reply", || row(&desktop)["replies"][0]["state"] == "queued");
    assert_eq!(row(&desktop)["replies"].as_array().unwrap().len(), 1);
    let [question] = desktop.api().wait_for_pending();
    desktop.cli(&["answer", text(&question["id"]), "deny"]).text();
    permission.finish();
    hook("Stop", json!({}));
    let prompt = taker.join().unwrap()["prompt"].take();
    assert_eq!(prompt["text"], "yes, \"now\" 🎉");
    hook("UserPromptSubmit", json!({"prompt": prompt["text"]}));

    // A reply that ends a wait is counted for the place where it was written.
    let api = desktop.operator_api();
    let body = json!({"caller": session_identity(&desktop), "method": "plugin"});
    let taker = thread::spawn(move || api.post(NEXT_PROMPT, body).expect_status(200));
    hook("Stop", json!({"last_assistant_message": "Push?"}));
    let asking = wait_for("its toast", || toasts.try_iter().find(|it| it.body.contains("Push?")));
    type_into(&plasma, &asking, "Push");
    hook("UserPromptSubmit", json!({"prompt": taker.join().unwrap()["prompt"]["text"]}));
    let sources = desktop.cli(&["waits", "--json"]).json()["sources"].take();
    assert!(sources.as_array().unwrap().iter().any(|row| row["source"] == "toast"), "{sources}");

    // A refused reply says why, and keeps its text.
    hook("SessionEnd", json!({}));
    type_into(&plasma, &finished, "too late");
    let Toast { title, body: failure, .. } = next_toast("Your reply to");
    assert_eq!(title.matches("project-1").count(), 1, "{title}");
    assert_contains(&failure, "has ended");
    let id = failure.split_once("--show ").unwrap().1.lines().next().unwrap();
    assert_eq!(desktop.cli(&["reply", "--show", id]).text().trim_end(), "too late");
}
