//! Tests what hooks' reports and observations do to an agent's state and its cards.
//!
//! A story is a list of steps, such as `prompt,wait a,tool a,stop`. [`event`] defines the steps.

use agentnotify_model::agent::{
    Activity, AgentState, EventContext, Identity, ProjectInfo, Registration, Runtime, RuntimeKind,
};
use agentnotify_model::hook::{Details, Event, MAX_LONG_HOLD_SECONDS, Receipt, Report, Wait};
use agentnotify_model::question::{
    Answer, AnswerContent, QuestionContent, QuestionKind, QuestionStatus,
};
use agentnotify_model::{DAY, HOUR, MINUTE, NotificationType};
use agentnotify_platform::random;
use proptest::prelude::*;

use super::*;

/// Returns the identity of the Codex session that all the reports come from.
pub fn session() -> Identity {
    let runtime =
        Runtime { kind: RuntimeKind::Codex, session: Some("s".into()), ..Runtime::default() };
    Identity { runtime, ..Identity::default() }
}

/// Builds the event for one step. A step is a word and perhaps a name, which is that of the call or
/// the subagent.
///
/// - `prompt`, `resume`, `stop`, `fail`, `idle`, `esc` (an interruption) and `end` (of the session)
///   concern the turn.
/// - `tool` ends a call. `spawn` starts a subagent, and `join` ends it.
/// - `wait` opens a wait. Its variants are `nag` (may repeat a known wait), `subwait` (a
///   subagent's), `lastingwait` (held for a week) and `guess`.
fn event(step: &str) -> Event {
    let (word, name) = step.split_once(' ').unwrap_or((step, ""));
    let call = Some(name.to_owned());
    let message = Some("done".to_owned());
    match word {
        "prompt" => Event::Prompted,
        "resume" => Event::Resumed,
        "tool" => Event::ToolEnded { tool: "Bash".into(), call, subagent: None },
        "wait" | "nag" | "subwait" | "lastingwait" | "guess" => Event::Waiting(Box::new(Wait {
            kind: NotificationType::PERMISSION_REQUIRED,
            headline: format!("wants {name}"),
            message: name.into(),
            call,
            subagent: if word == "subwait" { Some(name.into()) } else { None },
            command: None,
            action: None,
            cautions: Vec::new(),
            may_repeat: word == "nag",
            question: Some(QuestionContent::new(QuestionKind::Text, "?", vec![])),
            hold_seconds: if word == "lastingwait" { MAX_LONG_HOLD_SECONDS } else { 20 },
            withholds_prompt: false,
            outlasts_outages: false,
            ends_with_hook: false,
            is_a_guess: word == "guess",
            outlasts_hook: false,
        })),
        "stop" => Event::TurnEnded { message, subagents: None },
        "spawn" => Event::SubagentStarted { id: name.into() },
        "join" => Event::SubagentEnded { id: name.into(), message, resumes: false },
        "fail" => Event::Failed { reason: "429".into() },
        "idle" => Event::Idle,
        "esc" => Event::Interrupted,
        "end" => Event::Ended,
        _ => panic!("{step}"),
    }
}

/// Builds a hook's report for a step. The ends of tools and subagents do not notify, as by default.
pub fn report_for_step(step: &str) -> Report {
    let event = event(step);
    let notify = !matches!(event, Event::ToolEnded { .. } | Event::SubagentEnded { .. });
    Report {
        may_continue: false,
        will_confirm_end: false,
        id: random::notification_id().into(),
        caller: session(),
        project_info: ProjectInfo::default(),
        status_file: None,
        details: Details::default(),
        location: None,
        event,
        prompt_digest: None,
        can_take_reply: false,
        notify,
        revisions: None,
        deadline: None,
        sent_at: None,
        is_resent: false,
        catch_up: None,
    }
}

/// Sends the report for a step to the broker.
pub async fn report(fixture: &Fixture, step: &str) -> Receipt {
    fixture.broker.handle_report(report_for_step(step)).await.unwrap()
}

/// Returns the agent's state, and the titles of the active cards without the agent's name.
pub async fn state_and_titles(fixture: &Fixture) -> (Option<AgentState>, String) {
    let overview = fixture.broker.overview(None, 99).await.unwrap();
    let titles: Vec<_> = overview
        .waiting
        .iter()
        .chain(&overview.recent)
        .map(|notification| notification.title.replace("Codex ", ""))
        .collect();
    (overview.agents.first().map(|row| row.state), titles.join(", "))
}

#[tokio::test]
async fn the_approvals_of_one_gemini_dialog_share_a_card_until_the_last_has_ended() {
    const SHARED: &str = "Gemini CLI needs several approvals";
    let fixture = Fixture::new();
    for (step, cards) in [
        ("wait a", "Gemini CLI wants a"),
        ("wait b", SHARED),
        ("tool b", SHARED),
        ("tool a", ""),
        ("wait c", "Gemini CLI wants c"),
        ("wait d", SHARED),
        ("esc", ""),
    ] {
        let mut report = report_for_step(step);
        report.caller.runtime.kind = RuntimeKind::Gemini;
        if let Event::Waiting(wait) = &mut report.event {
            wait.question = None;
        }
        fixture.broker.handle_report(report).await.unwrap();
        assert_eq!(state_and_titles(&fixture).await.1, cards, "{step}");
    }
}

#[tokio::test]
async fn each_story_ends_in_the_right_state_with_the_right_cards() {
    use AgentState::*;
    for (story, state, cards, alerts) in [
        ("prompt,tool a,stop", Some(Finished), "finished", 1),
        ("stop,stop,resume,stop", Some(Finished), "finished", 1),
        ("stop,prompt", Some(Working), "", 1),
        ("stop,fail", Some(Failed), "failed", 2),
        ("wait a,wait b,wait c,tool b,tool x", Some(Waiting), "wants a, wants c", 3),
        ("wait a,nag a", Some(Waiting), "wants a", 1),
        ("prompt,wait a,esc", Some(Idle), "", 1),
        ("prompt,esc,tool a", Some(Idle), "", 0),
        ("prompt,esc,prompt,idle,tool a", Some(Working), "", 1),
        ("spawn x,subwait x,prompt,stop", Some(Waiting), "wants x", 1),
        ("prompt,spawn x,spawn y,spawn z,stop,join x,join y", Some(Working), "", 0),
        ("prompt,spawn x,spawn y,stop,join x,join y", Some(Finished), "finished", 1),
        ("prompt,spawn x,stop,prompt,stop", Some(Finished), "finished", 1),
        ("fail,idle", Some(Failed), "failed", 1),
        ("wait a,end,end", None, "", 1),
        ("stop,end", None, "finished", 1),
    ] {
        let fixture = Fixture::new();
        let mut alerted = 0;
        for step in story.split(',') {
            alerted += u32::from(report(&fixture, step).await.alerted);
        }
        assert_eq!(
            (state_and_titles(&fixture).await, alerted),
            ((state, cards.to_owned()), alerts),
            "{story}"
        );
    }
}

#[test]
fn an_unconfirmed_end_is_announced_once_the_agent_is_seen_to_stop() {
    use AgentState::*;
    let now = Timestamp::from_micros(0);
    for (story, state, alerts) in [
        ("stop", Working, 0),
        ("stop,esc,esc", Finished, 1),
        ("stop,stop,esc", Finished, 1),
        ("stop,idle", Finished, 1),
        ("stop,tool a,esc", Idle, 0),
        ("stop,prompt,esc", Idle, 0),
        ("stop,fail,esc", Failed, 0),
        ("spawn x,stop,esc", Idle, 0),
    ] {
        let mut activity = Activity::new(now);
        let mut finishes = 0;
        for event in story.split(',').map(event) {
            let ends_turn = matches!(event, Event::TurnEnded { .. });
            let context = EventContext { now, notify: ends_turn, held_cards: &[] };
            let effects = if ends_turn {
                activity.apply_unconfirmed(&event, context)
            } else {
                activity.apply(&event, context)
            };
            finishes += effects.events_to_notify.len();
        }
        assert_eq!((activity.state, finishes), (state, alerts), "{story}");
    }
}

#[tokio::test]
async fn a_guessed_wait_counts_only_in_the_middle_of_a_turn() {
    for (step, state) in [("prompt", AgentState::Waiting), ("stop", AgentState::Finished)] {
        let fixture = Fixture::new();
        let id = report(&fixture, step).await.agent_id.unwrap();
        fixture.broker.apply_observation(id, event("guess a"), fixture.broker.now()).await.unwrap();
        assert_eq!(state_and_titles(&fixture).await.0, Some(state));
    }
}

#[tokio::test]
async fn a_prompt_has_one_card_whether_its_hook_or_its_status_file_reports_it_first() {
    let fixture = Fixture::new();
    let id = report(&fixture, "prompt").await.agent_id.unwrap();
    let Event::Waiting(wait) = event("nag file") else { unreachable!() };
    let shown = Event::Waiting(Box::new(Wait { question: None, ..*wait }));
    fixture
        .broker
        .apply_observation(id.clone(), shown.clone(), fixture.broker.now())
        .await
        .unwrap();
    assert_eq!(state_and_titles(&fixture).await, (Some(AgentState::Waiting), "wants file".into()));
    report(&fixture, "wait hook").await;
    fixture.broker.apply_observation(id, shown, fixture.broker.now()).await.unwrap();
    assert_eq!(state_and_titles(&fixture).await, (Some(AgentState::Waiting), "wants hook".into()));
}

#[tokio::test]
async fn a_tool_call_long_after_an_interruption_is_new_work() {
    let fixture = Fixture::new();
    report(&fixture, "esc").await;
    fixture.advance(MINUTE);
    report(&fixture, "tool a").await;
    assert_eq!(state_and_titles(&fixture).await.0, Some(AgentState::Working));
}

#[tokio::test]
async fn a_tool_call_changes_nothing_that_is_stored() {
    let mut fixture = Fixture::new();
    report(&fixture, "prompt").await;
    // The store empties SQLite's write-ahead log after replying to its first write, and before it
    // takes a second. This second report makes sure that the log is at rest before it is read.
    report(&fixture, "tool a").await;
    fixture.changes();
    let log = fixture.broker.dir().database_path().with_extension("db-wal");
    let before = std::fs::read(&log).unwrap();
    fixture.advance(MINUTE);
    report(&fixture, "tool a").await;
    assert!(fixture.changes().is_empty() && std::fs::read(&log).unwrap() == before);
    assert_eq!(
        fixture.broker.agents(None, 1).await.unwrap().agents[0].last_seen_at,
        fixture.clock.now()
    );
}

#[tokio::test]
async fn a_card_outlives_its_expired_question_and_closing_it_does_not_end_the_wait() {
    let fixture = Fixture::new();
    let question = report(&fixture, "wait a").await.interaction.unwrap();
    fixture.advance(MINUTE);
    fixture.broker.expire_questions().await.unwrap();
    assert_eq!(fixture.broker.card(question.notification_id).await.unwrap().question, None);
    assert_eq!(state_and_titles(&fixture).await, (Some(AgentState::Waiting), "wants a".into()));
    fixture
        .broker
        .set_status(question.notification_id.to_string(), Status::Resolved)
        .await
        .unwrap();
    assert_eq!(state_and_titles(&fixture).await, (Some(AgentState::Waiting), String::new()));
}

#[tokio::test]
async fn an_answer_ends_the_wait_only_once_a_hook_has_it_and_a_late_reminder_adds_nothing() {
    let fixture = Fixture::new();
    let id = report(&fixture, "wait a").await.interaction.unwrap().id;
    let question = fixture.broker.question(id).await.unwrap();
    let answer = Answer::for_question(
        &question,
        "r".into(),
        AnswerContent { text: Some("a".into()), ..AnswerContent::default() },
        "test",
    );
    let answered = fixture.broker.respond(id, answer, CallerRole::Operator).await.unwrap();
    assert_eq!(state_and_titles(&fixture).await, (Some(AgentState::Waiting), "wants a".into()));
    fixture.broker.mark_answer_collected(&answered).await.unwrap();
    report(&fixture, "nag a").await;
    assert_eq!(state_and_titles(&fixture).await, (Some(AgentState::Working), String::new()));
}

#[tokio::test]
async fn an_observation_touches_nothing_that_came_after_it() {
    let fixture = Fixture::new();
    let before = fixture.clock.now();
    let id = report(&fixture, "wait a").await.agent_id.unwrap();
    fixture.advance(MINUTE);
    report(&fixture, "wait b").await;
    fixture
        .broker
        .apply_observation(id.clone(), Event::Unblocked { call: None }, before)
        .await
        .unwrap();
    assert_eq!(state_and_titles(&fixture).await, (Some(AgentState::Waiting), "wants b".into()));
    report(&fixture, "prompt").await;
    fixture.broker.apply_observation(id, Event::Interrupted, before).await.unwrap();
    assert_eq!(state_and_titles(&fixture).await.0, Some(AgentState::Working));
}

#[tokio::test]
async fn an_agent_that_sent_blocked_counts_as_waiting_until_the_user_prompts_it() {
    let fixture = Fixture::new();
    report(&fixture, "prompt").await;
    fixture
        .broker
        .notify(
            draft(json!({"title": "stuck", "type": "blocked"})),
            None,
            Origin { session: Some(session()), ..Origin::default() },
        )
        .await
        .unwrap();
    report(&fixture, "tool a").await;
    assert_eq!(state_and_titles(&fixture).await, (Some(AgentState::Waiting), "stuck".into()));
    report(&fixture, "prompt").await;
    assert_eq!(state_and_titles(&fixture).await, (Some(AgentState::Working), String::new()));
}

#[tokio::test]
async fn an_agent_that_is_registered_away_from_its_session_loses_its_waits_but_not_its_outcome() {
    let mut other_session = session();
    other_session.runtime.session = Some("other".into());
    let forced = Registration { force_rebind: true, ..Registration::default() };
    for registration in [
        Registration { webhook_url: Some("http://127.0.0.1:9".into()), ..Registration::default() },
        Registration { detached: true, ..forced.clone() },
        Registration { caller: Some(other_session), ..forced },
    ] {
        let fixture = Fixture::new();
        report(&fixture, "fail").await;
        fixture.advance(MINUTE);
        let receipt = report(&fixture, "wait a").await;
        assert_eq!(fixture.rows().await, ["Codex failed active", "Codex wants a active"]);

        let registration = Registration { agent_id: receipt.agent_id, ..registration };
        fixture.broker.register(registration, CallerRole::Operator).await.unwrap();
        assert_eq!(fixture.rows().await, ["Codex failed active", "Codex wants a resolved"]);
        let question = fixture.broker.question(receipt.interaction.unwrap().id).await.unwrap();
        assert_eq!(question.status, QuestionStatus::Cancelled);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    #[test]
    fn an_agent_waits_exactly_while_it_has_a_wait_card_and_has_at_most_one_outcome_card(
        story in prop::collection::vec(
            "prompt|resume|stop|fail|esc|end|(tool|wait|nag|subwait|spawn|join) [ab]",
            1..16,
        )
    ) {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            let fixture = Fixture::new();
            for step in &story {
                report(&fixture, step).await;
                let (state, cards) = state_and_titles(&fixture).await;
                let is_waiting = state == Some(AgentState::Waiting);
                assert_eq!(is_waiting, cards.contains("wants"), "{story:?}");
                let outcomes = cards.matches("finished").count() + cards.matches("failed").count();
                assert!(outcomes <= 1, "{story:?}");
            }
        });
    }
}

#[tokio::test]
async fn a_hook_that_its_agent_has_timed_out_leaves_the_wait_open() {
    // A hook that exits early means that the user refused in the terminal. One that exits after an
    // hour was timed out by its agent, whose own prompt is still open.
    for (age, state, cards) in
        [(MINUTE, AgentState::Idle, ""), (HOUR, AgentState::Waiting, "wants a")]
    {
        let fixture = Fixture::new();
        let question = report(&fixture, "lastingwait a").await.interaction.unwrap();
        fixture.advance(age);
        fixture.broker.handle_holder_exit(question.id).await.unwrap();
        assert_eq!(state_and_titles(&fixture).await, (Some(state), cards.to_owned()));
    }
}

#[tokio::test]
async fn an_agent_with_no_known_process_is_retired_after_a_day_unless_its_hook_still_waits() {
    for (step, remains) in [("prompt", false), ("wait a", false), ("lastingwait a", true)] {
        let fixture = Fixture::new();
        let id = report(&fixture, step).await.agent_id.unwrap();
        let is_live = async || {
            fixture.broker.expire_questions().await.unwrap();
            fixture.broker.run_housekeeping().await.unwrap();
            fixture.broker.agent(id.clone()).await.unwrap().0.offline_since.is_none()
        };
        fixture.advance(DAY - MINUTE);
        assert!(is_live().await, "{step}");
        fixture.advance(MINUTE);
        assert_eq!(is_live().await, remains, "{step}");
        assert_eq!(state_and_titles(&fixture).await.1.is_empty(), !remains, "{step}");
    }
}

#[tokio::test]
async fn a_late_report_is_ignored_and_a_fresh_one_applied_whatever_its_machines_clock_says() {
    let fixture = Fixture::new();
    let link = agentnotify_model::remote::RemoteId::Link("box".parse().unwrap());
    let sender = fixture.broker.remote_sender(link);
    let timeout = Duration::from_millis(500);
    let is_applied = async |sent_at: Timestamp, broker_time: Option<Timestamp>| {
        let report = Report {
            sent_at: Some(sent_at),
            deadline: Some(broker_time.unwrap_or(sent_at) + timeout),
            is_resent: broker_time.is_some(),
            ..report_for_step("prompt")
        };
        sender.handle_report(report).await.unwrap().ignored_at.is_none()
    };
    let now = fixture.broker.now();
    assert!(is_applied(now, None).await);
    for sender_now in [now + HOUR, now + DAY, now - HOUR] {
        assert!(!is_applied(sender_now - MINUTE, None).await);
        assert!(!is_applied(sender_now - MINUTE, Some(now - MINUTE)).await);
        // Only the first fresh report has to be sent twice.
        assert!(!is_applied(sender_now, None).await);
        assert!(is_applied(sender_now, Some(now)).await);
        assert!(is_applied(sender_now, None).await);
        assert!(!is_applied(sender_now - MINUTE, None).await);
        assert!(!is_applied(sender_now - HOUR, None).await);
    }
}
