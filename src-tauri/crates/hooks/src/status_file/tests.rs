//! Tests which events each agent's status file yields, and when.

use serde_json::json;

use super::*;

/// Returns the event that is ready after the file has held each of the texts in turn.
fn observe(kind: RuntimeKind, texts: &[&str]) -> Option<Event> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut status = StatusFile::new(kind, file.path()).unwrap();
    for text in texts {
        std::fs::write(file.path(), text).unwrap();
        status.refresh();
    }
    status.pop_settled().map(|observation| observation.event)
}

#[test]
fn claude_is_unblocked_only_by_leaving_a_prompt_for_good() {
    let [busy, waiting, idle] =
        [r#"{"status":"busy"}"#, r#"{"status":"waiting"}"#, r#"{"status":"idle"}"#];
    for (texts, event) in [
        (&[busy, waiting, "{\"sta", busy, busy][..], Some(Event::Unblocked { call: None })),
        (&[waiting, busy, waiting], None),
        (&[idle, busy], Some(Event::Resumed)),
        (&[busy, idle, waiting], Some(Event::Interrupted)),
        (&[busy, r#"{"status":"shell"}"#], Some(Event::Interrupted)),
        (&[idle], None),
        (&[busy, idle], Some(Event::Interrupted)),
    ] {
        assert_eq!(observe(RuntimeKind::ClaudeCode, texts), event, "{texts:?}");
    }
}

#[test]
fn the_end_of_codexs_turn_hides_no_subagent_that_failed_before_it() {
    let line =
        |payload| format!("{}\n", json!({"timestamp": "2026-05-26T12:00:00Z", "payload": payload}));
    let failed = |id: &str| {
        let note = json!({"agent_path": id, "status": {"errored": "Limit"}});
        let text = format!("<subagent_notification>\n{note}\n</subagent_notification>");
        line(json!({"type": "message", "role": "user", "content": [{"text": text}]}))
    };
    let end = line(json!({"type": "task_complete", "last_agent_message": "Done"}));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), [failed("a"), failed("b"), end].concat()).unwrap();
    let mut status = StatusFile::new(RuntimeKind::Codex, file.path()).unwrap();
    status.refresh();
    let events: Vec<_> =
        std::iter::from_fn(|| status.pop_settled()).map(|observation| observation.event).collect();
    let ended = |id: &str| Event::SubagentEnded { id: id.into(), message: None, resumes: false };
    let turn = Event::TurnEnded { message: Some("Done".into()), subagents: None };
    assert_eq!(events, [turn, ended("b"), ended("a")]);
}

#[test]
fn a_turn_between_two_reads_is_noticed_and_a_prompt_waits_for_its_hook() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut status = StatusFile::new(RuntimeKind::ClaudeCode, file.path()).unwrap();
    let mut write_and_read = |text: &str| {
        std::fs::write(file.path(), text).unwrap();
        status.refresh();
        status.pop_settled().map(|observation| observation.event)
    };
    for (time, event) in [(1, Some(Event::Interrupted)), (1, None), (2, Some(Event::Interrupted))] {
        assert_eq!(
            write_and_read(&format!(r#"{{"status":"idle","statusUpdatedAt":{time}}}"#)),
            event
        );
    }
    assert_eq!(write_and_read(r#"{"status":"waiting","waitingFor":"permission prompt"}"#), None);
    // Backdating the status stands in for waiting out the delay.
    status.status_changed_at -= PROMPT_DELAY;
    assert!(matches!(status.pop_settled().unwrap().event, Event::Waiting(_)));
}

#[test]
fn a_log_line_counts_once_it_is_whole() {
    let line = concat!(
        r#"{"timestamp":"2026-05-26T12:00:00Z","#,
        r#""payload":{"type":"task_complete","error":{"message":"Limit"}}}"#,
    );
    assert_eq!(observe(RuntimeKind::Codex, &[&line[..40], line]), None);
    assert_eq!(
        observe(RuntimeKind::Codex, &[&line[..40], &format!("{line}\n")]),
        Some(Event::Failed { reason: "Limit".into() })
    );
}

#[test]
fn the_end_of_one_prompt_hides_neither_another_nor_an_interruption() {
    let line = |kind: &str, id: &str| {
        let at = "2026-05-26T12:00:00Z";
        format!("{}\n", json!({"type": kind, "data": {"requestId": id}, "timestamp": at}))
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let done = "permission.completed";
    let log = [line(done, "old"), line("abort", ""), line(done, "a"), line(done, "b")].concat();
    std::fs::write(file.path(), log).unwrap();
    let mut status = StatusFile::new(RuntimeKind::Copilot, file.path()).unwrap();
    status.refresh();
    let events: Vec<_> =
        std::iter::from_fn(|| status.pop_settled()).map(|observation| observation.event).collect();
    let unblocked = |call: &str| Event::Unblocked { call: Some(call.into()) };
    assert_eq!(events, [unblocked("b"), unblocked("a"), Event::Interrupted]);
}

#[test]
fn a_silence_in_geminis_chat_counts_only_once_it_has_lasted() {
    let line = |kind: &str, text: &str, seconds_ago| {
        let at = agentnotify_platform::now() - Duration::from_secs(seconds_ago);
        format!("{}\n", json!({"type": kind, "content": text, "timestamp": at}))
    };
    let events = |lines: &[String]| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), lines.concat()).unwrap();
        let mut status = StatusFile::new(RuntimeKind::Gemini, file.path()).unwrap();
        status.refresh();
        status.status_changed_at -= PROMPT_DELAY;
        Vec::from_iter(
            std::iter::from_fn(|| status.pop_settled()).map(|observation| observation.event),
        )
    };
    // The numbers are seconds ago. A request counts as a wait after 120 seconds without a
    // reply.
    let request = line("user", "", 300);
    let blocked = line("warning", "Agent execution blocked", 9);
    let switched = line("info", "Switched to fallback model", 9);
    assert!(matches!(events(&[request.clone(), switched])[..], [Event::Waiting(_)]));
    assert_eq!(events(&[line("user", "", 9)]), []);
    assert_eq!(events(&[request.clone(), line("gemini", "", 290)]), []);
    assert_eq!(
        events(&[request.clone(), line("gemini", "", 9)]),
        [Event::Unblocked { call: None }]
    );
    assert_eq!(events(&[request, line("info", "Request cancelled.", 9)]), [Event::Interrupted]);
    assert_eq!(events(&[blocked.clone(), line("user", "", 8)]), []);
    assert_eq!(events(&[blocked]), [Event::Interrupted]);
}

#[test]
fn a_prompt_that_never_reaches_geminis_chat_may_be_a_wait() {
    let ago = |seconds| agentnotify_platform::now() - Duration::from_secs(seconds);
    for (replied_at, is_a_wait) in [(ago(400), true), (ago(200), false)] {
        let file = tempfile::NamedTempFile::new().unwrap();
        let reply = json!({"type": "gemini", "timestamp": replied_at});
        std::fs::write(file.path(), format!("{reply}\n")).unwrap();
        let mut status = StatusFile::new(RuntimeKind::Gemini, file.path()).unwrap();
        status.refresh();
        status.note_prompt(ago(300));
        status.status_changed_at -= PROMPT_DELAY;
        assert_eq!(status.pop_settled().is_some(), is_a_wait);
    }
}

#[test]
fn only_a_subagents_unanswered_request_may_be_a_wait_while_gemini_delegates() {
    let line = |kind: &str, seconds_ago| {
        let at = agentnotify_platform::now() - Duration::from_secs(seconds_ago);
        let calls = json!([{"name": "invoke_agent"}]);
        format!("{}\n", json!({"type": kind, "timestamp": at, "toolCalls": calls}))
    };
    let folder = tempfile::tempdir().unwrap();
    let chat = folder.path().join("session-2026-05-26T12-00-624ec765.jsonl");
    let subagent = folder.path().join("624ec765-ed12/a9db.jsonl");
    std::fs::create_dir(subagent.parent().unwrap()).unwrap();
    std::fs::write(&chat, line("gemini", 600)).unwrap();
    let mut status = StatusFile::new(RuntimeKind::Gemini, &chat).unwrap();
    status.status_changed_at -= PROMPT_DELAY;
    let mut event_after = |text: String| {
        std::fs::write(&subagent, text).unwrap();
        status.refresh();
        assert!(status.time_until_next_change().is_some());
        status.pop_settled().map(|observation| observation.event)
    };
    assert_eq!(event_after(line("gemini", 500)), None);
    assert_eq!(event_after(line("user", 9)), None);
    assert!(matches!(event_after(line("user", 300)), Some(Event::Waiting(_))));
    assert_eq!(event_after(line("gemini", 0)), Some(Event::Unblocked { call: None }));
}

#[test]
fn a_log_that_shrinks_means_an_interruption_only_for_copilot() {
    let texts = ["{}\n{}\n", "{}\n"];
    assert_eq!(observe(RuntimeKind::Copilot, &texts), Some(Event::Interrupted));
    assert_eq!(observe(RuntimeKind::Codex, &texts), None);
}
