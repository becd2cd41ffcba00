use agentnotify_model::agent::{
    Activity, AgentState, EventContext, Identity, ProjectInfo, Runtime, RuntimeKind,
};
use agentnotify_model::hook::{Event, MAX_LONG_HOLD_SECONDS, Receipt, Report, Wait};
use agentnotify_model::question::{Answer, QuestionContent, QuestionKind, Reply};
use agentnotify_model::{DAY, HOUR, MINUTE, NotificationType};
use agentnotify_platform::random;
use proptest::prelude::*;

use super::*;

pub fn session() -> Identity {
    let runtime =
        Runtime { kind: RuntimeKind::Codex, session: Some("s".into()), ..Runtime::default() };
    Identity { runtime, ..Identity::default() }
}

/// From a word and its argument, such as `wait a` or `stop`.
fn event(step: &str) -> Event {
    let (word, name) = step.split_once(' ').unwrap_or((step, ""));
    let (call, message) = (Some(name.to_owned()), Some("done".to_owned()));
    match word {
        "prompt" => Event::Prompted,
        "resume" => Event::Resumed,
        "tool" => Event::ToolEnded { tool: "Bash".into(), call, subagent: None },
        "wait" | "nag" | "subwait" | "lastingwait" | "sidewait" | "guess" => {
            Event::Waiting(Box::new(Wait {
                kind: NotificationType::PERMISSION_REQUIRED,
                headline: format!("wants {name}"),
                message: name.into(),
                call,
                subagent: (word == "subwait").then(|| name.into()),
                command: None,
                may_repeat: word == "nag",
                question: Some(QuestionContent::new(QuestionKind::Text, "?", vec![])),
                hold_seconds: if word == "lastingwait" { MAX_LONG_HOLD_SECONDS } else { 20 },
                withholds_prompt: false,
                outlasts_outages: false,
                ends_with_hook: false,
                is_a_guess: word == "guess",
                outlasts_turns: word == "sidewait",
            }))
        }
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
        location: None,
        event,
        notify,
        revisions: None,
        catch_up: None,
    }
}

pub async fn report(f: &Fixture, step: &str) -> Receipt {
    f.broker.handle_report(report_for_step(step)).await.unwrap()
}

/// The agent's state, and the titles of the open cards without the agent's name.
pub async fn state_and_titles(f: &Fixture) -> (Option<AgentState>, String) {
    let overview = f.broker.overview(None, 99).await.unwrap();
    let titles: Vec<_> = overview
        .waiting
        .iter()
        .chain(&overview.recent)
        .map(|n| n.title.replace("Codex ", ""))
        .collect();
    (overview.agents.first().map(|row| row.state), titles.join(", "))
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
        ("sidewait a,prompt,esc,prompt,stop", Some(Waiting), "wants a, finished", 2),
        ("fail,idle", Some(Failed), "failed", 1),
        ("wait a,end,end", None, "", 1),
        ("stop,end", None, "finished", 1),
    ] {
        let f = Fixture::new();
        let mut alerted = 0;
        for step in story.split(',') {
            alerted += u32::from(report(&f, step).await.alerted);
        }
        assert_eq!(
            (state_and_titles(&f).await, alerted),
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
        let (mut activity, mut finishes) = (Activity::new(now), 0);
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
async fn a_guess_at_a_wait_holds_only_in_the_middle_of_a_turn() {
    for (step, state) in [("prompt", AgentState::Waiting), ("stop", AgentState::Finished)] {
        let f = Fixture::new();
        let id = report(&f, step).await.agent_id.unwrap();
        f.broker.apply_observation(id, event("guess a"), f.broker.now()).await.unwrap();
        assert_eq!(state_and_titles(&f).await.0, Some(state));
    }
}

#[tokio::test]
async fn a_prompt_has_one_card_whether_its_hook_or_its_status_file_tells_first() {
    let f = Fixture::new();
    let id = report(&f, "prompt").await.agent_id.unwrap();
    let Event::Waiting(wait) = event("nag file") else { unreachable!() };
    let shown = Event::Waiting(Box::new(Wait { question: None, ..*wait }));
    f.broker.apply_observation(id.clone(), shown.clone(), f.broker.now()).await.unwrap();
    assert_eq!(state_and_titles(&f).await, (Some(AgentState::Waiting), "wants file".into()));
    report(&f, "wait hook").await;
    f.broker.apply_observation(id, shown, f.broker.now()).await.unwrap();
    assert_eq!(state_and_titles(&f).await, (Some(AgentState::Waiting), "wants hook".into()));
}

#[tokio::test]
async fn a_tool_call_long_after_an_interruption_is_new_work() {
    let f = Fixture::new();
    report(&f, "esc").await;
    f.advance(MINUTE);
    report(&f, "tool a").await;
    assert_eq!(state_and_titles(&f).await.0, Some(AgentState::Working));
}

#[tokio::test]
async fn a_tool_call_changes_nothing_that_is_stored() {
    let mut f = Fixture::new();
    report(&f, "prompt").await;
    // The store empties its log after replying to its first write, and before it takes a second.
    report(&f, "tool a").await;
    f.changes();
    let log = f.broker.dir().database_path().with_extension("db-wal");
    let before = std::fs::read(&log).unwrap();
    f.advance(MINUTE);
    report(&f, "tool a").await;
    assert!(f.changes().is_empty() && std::fs::read(&log).unwrap() == before);
    assert_eq!(f.broker.agents(None, 1).await.unwrap().agents[0].last_seen_at, f.clock.now());
}

#[tokio::test]
async fn when_the_hook_lets_go_the_card_stays_and_closing_it_ends_no_wait() {
    let f = Fixture::new();
    let question = report(&f, "wait a").await.interaction.unwrap();
    f.advance(MINUTE);
    f.broker.expire_questions().await.unwrap();
    assert_eq!(f.broker.card(question.notification_id).await.unwrap().question, None);
    assert_eq!(state_and_titles(&f).await, (Some(AgentState::Waiting), "wants a".into()));
    f.broker.set_status(question.notification_id.to_string(), Status::Resolved).await.unwrap();
    assert_eq!(state_and_titles(&f).await, (Some(AgentState::Waiting), String::new()));
}

#[tokio::test]
async fn an_answer_ends_the_wait_only_once_a_hook_has_it_and_a_late_reminder_adds_nothing() {
    let f = Fixture::new();
    let id = report(&f, "wait a").await.interaction.unwrap().id;
    let question = f.broker.question(id).await.unwrap();
    let answer = Answer::for_question(
        &question,
        "r".into(),
        Reply { text: Some("a".into()), ..Reply::default() },
        "test",
    );
    let answered = f.broker.respond(id, answer, CallerRole::Operator).await.unwrap();
    assert_eq!(state_and_titles(&f).await, (Some(AgentState::Waiting), "wants a".into()));
    f.broker.mark_answer_collected(&answered).await.unwrap();
    report(&f, "nag a").await;
    assert_eq!(state_and_titles(&f).await, (Some(AgentState::Working), String::new()));
}

#[tokio::test]
async fn an_observation_touches_nothing_that_came_after_it() {
    let f = Fixture::new();
    let before = f.clock.now();
    let id = report(&f, "wait a").await.agent_id.unwrap();
    f.advance(MINUTE);
    report(&f, "wait b").await;
    f.broker.apply_observation(id.clone(), Event::Unblocked { call: None }, before).await.unwrap();
    assert_eq!(state_and_titles(&f).await, (Some(AgentState::Waiting), "wants b".into()));
    report(&f, "prompt").await;
    f.broker.apply_observation(id, Event::Interrupted, before).await.unwrap();
    assert_eq!(state_and_titles(&f).await.0, Some(AgentState::Working));
}

#[tokio::test]
async fn what_it_sends_itself_counts_as_waiting_until_the_person_prompts_it() {
    let f = Fixture::new();
    report(&f, "prompt").await;
    f.broker
        .notify(
            draft(json!({"title": "stuck", "type": "blocked"})),
            None,
            Origin { session: Some(session()), ..Origin::default() },
        )
        .await
        .unwrap();
    report(&f, "tool a").await;
    assert_eq!(state_and_titles(&f).await, (Some(AgentState::Waiting), "stuck".into()));
    report(&f, "prompt").await;
    assert_eq!(state_and_titles(&f).await, (Some(AgentState::Working), String::new()));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    #[test]
    fn it_waits_exactly_while_a_card_says_so_and_has_one_outcome_at_most(
        story in prop::collection::vec("prompt|resume|stop|fail|esc|end|(tool|wait|nag|subwait|spawn|join) [ab]", 1..16)
    ) {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            let f = Fixture::new();
            for step in &story {
                report(&f, step).await;
                let (state, cards) = state_and_titles(&f).await;
                assert_eq!(state == Some(AgentState::Waiting), cards.contains("wants"), "{story:?}");
                assert!(cards.matches("finished").count() + cards.matches("failed").count() <= 1, "{story:?}");
            }
        });
    }
}

#[tokio::test]
async fn a_hook_that_its_agent_has_timed_out_leaves_the_wait_open() {
    for (age, state, cards) in
        [(MINUTE, AgentState::Idle, ""), (HOUR, AgentState::Waiting, "wants a")]
    {
        let f = Fixture::new();
        let question = report(&f, "lastingwait a").await.interaction.unwrap();
        f.advance(age);
        f.broker.handle_holder_exit(question.id).await.unwrap();
        assert_eq!(state_and_titles(&f).await, (Some(state), cards.to_owned()));
    }
}

#[tokio::test]
async fn an_agent_with_no_known_process_is_retired_after_a_day_unless_its_hook_still_waits() {
    for (step, remains) in [("prompt", false), ("wait a", false), ("lastingwait a", true)] {
        let f = Fixture::new();
        let id = report(&f, step).await.agent_id.unwrap();
        let is_live = async || {
            f.broker.expire_questions().await.unwrap();
            f.broker.run_housekeeping().await.unwrap();
            f.broker.agent(id.clone()).await.unwrap().0.offline_since.is_none()
        };
        f.advance(DAY - MINUTE);
        assert!(is_live().await, "{step}");
        f.advance(MINUTE);
        assert_eq!(is_live().await, remains, "{step}");
        assert_eq!(state_and_titles(&f).await.1.is_empty(), !remains, "{step}");
    }
}
