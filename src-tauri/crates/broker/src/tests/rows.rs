//! Tests agents' names, what their rows show, their stalls, and the cards of their finished turns.

use agentnotify_model::MINUTE;
use agentnotify_model::agent::{AgentId, AgentRow, Progress, Registration};
use agentnotify_model::hook::{Details, Event, Receipt, Report};
use agentnotify_model::question::{Answer, AnswerContent, Choice, DENY, QuestionKind};
use agentnotify_model::turn::{LastMessage, TurnSummary};
use proptest::prelude::*;

use super::activity::report_for_step;
use super::*;

/// Builds the report of a step in a session that works in the project `shop`. Beyond the steps of
/// [`report_for_step`], `start CALL` starts a call.
fn report(session: &str, step: &str) -> Report {
    let mut report = match step.strip_prefix("start ") {
        Some(call) => {
            let description = format!("Running {call}");
            let event = Event::ToolStarted { description, call: Some(call.into()), subagent: None };
            Report { event, ..report_for_step("idle") }
        }
        None => report_for_step(step),
    };
    report.caller.runtime.session = Some(session.into());
    report.project_info.project = Some("shop".into());
    report
}

fn id(text: &str) -> AgentId {
    text.parse().unwrap()
}

impl Fixture {
    async fn step(&self, session: &str, step: &str, details: Details) -> Receipt {
        self.broker.handle_report(Report { details, ..report(session, step) }).await.unwrap()
    }

    /// Reports steps of the session `a`, which are separated by commas.
    async fn steps(&self, steps: &str) {
        for step in steps.split(',') {
            self.step("a", step, Details::default()).await;
        }
    }

    async fn only_row(&self) -> AgentRow {
        self.broker.overview(None, 9).await.unwrap().agents.remove(0)
    }

    async fn live_names(&self) -> Vec<String> {
        let rows = self.broker.overview(None, 9).await.unwrap().agents;
        let mut names: Vec<_> = rows.into_iter().map(|row| row.name).collect();
        names.sort();
        names
    }

    async fn updates(&self) -> Vec<Notification> {
        self.broker.overview(None, 9).await.unwrap().recent
    }
}

fn titled(title: &str) -> Details {
    Details { title: Some(title.into()), ..Details::default() }
}

fn editing(path: &str) -> Details {
    Details { edited_files: vec![path.into()], ..Details::default() }
}

#[tokio::test]
async fn the_users_name_beats_the_title_which_beats_the_project() {
    let fixture = Fixture::new();
    let broker = &fixture.broker;
    fixture.steps("prompt,stop").await;
    fixture.step("b", "prompt", Details::default()).await;
    assert_eq!(fixture.live_names().await, ["shop-1", "shop-2"]);

    fixture.step("b", "prompt", titled("API")).await;
    broker.rename_agent(id("shop-1"), "Cart".into()).await.unwrap();
    assert_eq!(fixture.updates().await[0].agent_name.as_deref(), Some("Cart"));
    fixture.step("a", "prompt", titled("api")).await;
    assert_eq!(fixture.live_names().await, ["Cart", "api"]);

    let taken = broker.rename_agent(id("cart"), "Api".into()).await;
    assert!(matches!(taken, Err(BrokerError::Conflict(_))));
    let registration =
        Registration { agent_id: Some(id("api")), detached: true, ..Registration::default() };
    let impostor = broker.register(registration, CallerRole::Agent).await;
    assert!(matches!(impostor, Err(BrokerError::Conflict(_))));

    broker.rename_agent(id("cart"), String::new()).await.unwrap();
    assert_eq!(fixture.live_names().await, ["api", "api-2"]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]
    #[test]
    fn each_name_finds_exactly_its_own_agent(
        steps in prop::collection::vec(("[abc]", 0..5, "api|api-2|shop-1|shop-2"), 1..20),
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let fixture = Fixture::new();
            let broker = &fixture.broker;
            for (session, action, name) in steps {
                let details = if action == 0 { titled(&name) } else { Details::default() };
                let agent = fixture.step(&session, "prompt", details).await.agent_id.unwrap();
                // A name that is taken is refused, which the checks below allow for.
                match action {
                    1 => drop(broker.rename_agent(agent, name.to_uppercase()).await),
                    2 => drop(broker.rename_agent(agent, String::new()).await),
                    3 => fixture.broker.remove_agent(agent, CallerRole::Agent).await.unwrap(),
                    _ => {}
                }
                for row in broker.overview(None, 9).await.unwrap().agents {
                    for reference in [&row.name, row.agent_id.without_prefix()] {
                        assert_eq!(broker.agent(id(reference)).await.unwrap().0.id, row.agent_id);
                    }
                }
            }
        });
    }
}

#[tokio::test]
async fn the_row_shows_the_call_that_runs_and_no_other() {
    for (steps, activity) in [
        ("start a", Some("Running a")),
        ("start a,tool a", None),
        ("start a,start b,tool a", Some("Running b")),
        ("start a,start b,tool b", None),
        ("start a,wait a", None),
        ("start a,esc,prompt", None),
        ("start a,prompt", None),
        ("spawn s,start a,stop", None),
        ("start TOKEN=abc123\nls", Some("Running TOKEN=[masked] ls")),
    ] {
        let fixture = Fixture::new();
        for step in ["prompt"].into_iter().chain(steps.split(',')) {
            fixture.advance(MINUTE);
            fixture.steps(step).await;
        }
        assert_eq!(fixture.only_row().await.work.activity.as_deref(), activity, "{steps}");
    }
}

#[tokio::test]
async fn a_denied_call_is_not_shown_as_running() {
    let fixture = Fixture::new();
    fixture.steps("prompt,start a").await;
    let mut asking = report("a", "wait a");
    if let Event::Waiting(wait) = &mut asking.event {
        let content = wait.question.as_mut().unwrap();
        content.kind = QuestionKind::Permission;
        content.choices =
            vec![Choice::new("allow", "Allow", None), Choice::new(DENY, "Deny", None)];
    }
    let asked = fixture.broker.handle_report(asking).await.unwrap().interaction.unwrap();
    let question = fixture.broker.question(asked.id).await.unwrap();
    let answer = Answer::for_question(&question, "r".into(), AnswerContent::choice(DENY), "test");
    let answered = fixture.broker.respond(question.id, answer, CallerRole::Operator).await.unwrap();
    fixture.broker.mark_answer_collected(&answered).await.unwrap();

    let row = fixture.only_row().await;
    assert_eq!((row.state.as_str(), row.work.activity), ("working", None));
}

#[tokio::test]
async fn a_tool_call_changes_the_row_but_nothing_that_is_stored() {
    let mut fixture = Fixture::new();
    fixture.steps("prompt").await;
    fixture.changes();
    // The writer empties the log after its first commit, and is done when a later one is.
    fixture.broker.agents(None, 1).await.unwrap();
    let log = fixture.broker.dir().database_path().with_extension("db-wal");
    let log_before = std::fs::read(&log).unwrap();

    fixture.advance(MINUTE);
    let progress = Some(Progress { done: 1, total: 2, current: Some("Test".into()) });
    fixture.step("a", "tool a", Details { progress: progress.clone(), ..editing("a.rs") }).await;
    fixture.steps("start b").await;

    let row = fixture.only_row().await;
    assert_eq!((row.work.progress, row.work.activity.as_deref()), (progress, Some("Running b")));
    assert_eq!(fixture.changes(), []);
    assert!(std::fs::read(&log).unwrap() == log_before);
}

#[tokio::test]
async fn a_finished_card_covers_its_own_turn_through_the_subagents_end() {
    let fixture = Fixture::new();
    fixture.steps("prompt").await;
    fixture.step("a", "tool a", editing("earlier.rs")).await;
    fixture.advance(MINUTE);
    fixture.steps("stop,prompt,spawn s").await;
    for number in (0..52).chain([0]) {
        fixture.step("a", "tool a", editing(&format!("{number}.rs"))).await;
    }
    fixture.advance(MINUTE * 2);
    assert_eq!(fixture.only_row().await.work.subagents, Some(1));
    fixture.steps("stop,resume,join s").await;

    let whole = format!("{} TOKEN=abc123", "word ".repeat(300));
    let event = Event::TurnEnded { message: Some(whole.clone()), subagents: None };
    fixture.broker.handle_report(Report { event, ..report("a", "stop") }).await.unwrap();

    let card = fixture.updates().await.remove(0);
    let files = (0..50).map(|number| format!("{number}.rs")).collect();
    let expected =
        TurnSummary { duration_ms: Some(120_000), files, more_files: 2, is_message_cut: true };
    assert_eq!(card.turn, Some(expected));
    assert_eq!(card.message.chars().count(), LastMessage::MAX_SHORT_CHARS);
    let message = fixture.broker.last_message(card.id.to_string()).await.unwrap();
    assert_eq!(message, LastMessage { text: whole.replace("abc123", "[masked]"), is_cut: false });

    // A later outcome on the same card does not keep the earlier message.
    fixture.steps("resume,fail").await;
    assert_eq!(fixture.broker.last_message(card.id.to_string()).await.unwrap().text, "429");
}

#[tokio::test]
async fn a_silent_agent_notifies_once_until_it_shows_life() {
    let fixture = Fixture::new();
    let start = fixture.broker.now();
    let check = || fixture.broker.mark_stalled_agents(start);
    fixture.steps("prompt").await;
    fixture.advance(MINUTE * 15);
    fixture.steps("start a").await;
    assert_eq!(check().await.unwrap(), Some(start + MINUTE * 35));

    for _ in 0..2 {
        fixture.advance(MINUTE * 20);
        assert_eq!(check().await.unwrap(), None);
        assert_eq!(fixture.only_row().await.work.stalled_since, Some(start + MINUTE * 15));
        assert_eq!(fixture.rows().await, ["Codex may have stalled active"]);
    }
    fixture.steps("start b").await;
    assert_eq!(fixture.only_row().await.work.stalled_since, None);
    assert_eq!(fixture.rows().await, ["Codex may have stalled resolved"]);
}

#[tokio::test]
async fn time_at_a_prompt_is_no_stall_and_neither_is_any_time_with_the_setting_off() {
    let fixture = Fixture::new();
    let start = fixture.broker.now();
    fixture.steps("prompt").await;
    let agent = fixture.step("a", "wait a", Details::default()).await.agent_id.unwrap();
    fixture.advance(MINUTE * 30);
    assert_eq!(fixture.broker.mark_stalled_agents(start).await.unwrap(), None);
    let approval = Event::Unblocked { call: None };
    fixture.broker.apply_observation(agent, approval, fixture.broker.now()).await.unwrap();
    assert_eq!(fixture.broker.mark_stalled_agents(start).await.unwrap(), Some(start + MINUTE * 50));

    let fixture = Fixture::with_config(json!({"stalledAfterMinutes": 0}));
    fixture.steps("prompt").await;
    fixture.advance(MINUTE * 600);
    assert_eq!(fixture.broker.mark_stalled_agents(start).await.unwrap(), None);
    assert_eq!(fixture.rows().await, [""; 0]);
}
