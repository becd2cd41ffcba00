//! Reports that are lost, late or unanswered, against a broker that hears each in turn.

use agentnotify_model::agent::{AgentState, HookState, SessionState, Snapshot};
use agentnotify_model::hook::{CatchUp, Report};
use agentnotify_model::question::{Answer, Reply};
use agentnotify_model::{DAY, MINUTE};
use agentnotify_platform::random;
use proptest::prelude::*;

use super::activity::{report, report_for_step, session, state_and_titles};
use super::*;

#[derive(Debug, Clone, Copy)]
enum ReportOutcome {
    Delivered,
    Lost,
    ReplyLost,
    /// It arrives after the next one.
    Overtaken,
}

/// An agent's machine, whose clock is a day behind the broker's.
struct Machine(SessionState);

impl Machine {
    fn new(f: &Fixture) -> Self {
        Self(SessionState::new(random::id(), session(), f.clock.now() - DAY))
    }

    fn apply_step(&mut self, f: &Fixture, step: &str) -> Report {
        let report = report_for_step(step);
        let revisions = self.0.apply(&report, HookState::Gone, f.clock.now() - DAY).revisions;
        Report { revisions: Some(revisions), ..report }
    }

    fn snapshot(&self, f: &Fixture) -> Snapshot {
        Snapshot::new(self.0.clone(), None, f.clock.now() - DAY)
    }

    async fn deliver(&self, f: &Fixture, report: Report) {
        if f.broker.handle_report(report.clone()).await.unwrap().wants_catch_up {
            let catch_up = CatchUp { snapshot: self.snapshot(f), events_to_notify: Vec::new() };
            let report = Report { catch_up: Some(Box::new(catch_up)), ..report };
            assert!(!f.broker.handle_report(report).await.unwrap().wants_catch_up);
        }
    }
}

/// The agent's state, and its waits' cards in order.
async fn waits(f: &Fixture) -> (Option<AgentState>, Vec<String>) {
    let (state, cards) = state_and_titles(f).await;
    let mut waits: Vec<_> =
        cards.split(", ").filter(|card| card.starts_with("wants")).map(str::to_owned).collect();
    waits.sort();
    (state, waits)
}

#[tokio::test]
async fn a_wait_keeps_its_age_across_two_clocks() {
    let f = Fixture::new();
    let (mut machine, began) = (Machine::new(&f), f.clock.now());
    machine.apply_step(&f, "wait a");
    f.advance(MINUTE * 10);
    f.broker.handle_snapshots(vec![machine.snapshot(&f)]).await.unwrap();
    assert_eq!(f.broker.overview(None, 9).await.unwrap().agents[0].since, began);
}

#[tokio::test]
async fn a_wait_whose_answer_never_reached_its_hook_is_shown_again() {
    let f = Fixture::new();
    let mut machine = Machine::new(&f);
    let asked = f.broker.handle_report(machine.apply_step(&f, "wait a")).await.unwrap();
    let id = asked.interaction.unwrap().id;
    // The broker takes the hook for present, as behind a link that has gone silent.
    let _holder = f.broker.register_waiter(id, true);
    let reply = Reply { text: Some("a".into()), ..Reply::default() };
    let question = f.broker.question(id).await.unwrap();
    let answer = Answer::for_question(&question, "r".into(), reply, "test");
    f.broker.respond(id, answer, CallerRole::Operator).await.unwrap();
    assert_eq!(state_and_titles(&f).await.0, Some(AgentState::Working));

    for _ in 0..2 {
        f.broker.handle_snapshots(vec![machine.snapshot(&f)]).await.unwrap();
        assert_eq!(state_and_titles(&f).await, (Some(AgentState::Waiting), "wants a".into()));
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(60))]

    #[test]
    fn after_a_snapshot_it_is_as_if_every_report_had_arrived(
        story in prop::collection::vec(
            (
                "prompt|resume|stop|fail|esc|(tool|wait|wait|nag|subwait|spawn|join) [ab]",
                prop::sample::select(&[ReportOutcome::Delivered, ReportOutcome::Lost, ReportOutcome::ReplyLost, ReportOutcome::Overtaken][..]),
            ),
            1..14,
        )
    ) {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            let (mut f, reference) = (Fixture::new(), Fixture::new());
            let (mut machine, mut late, mut opened) = (Machine::new(&f), None, 0);
            for (step, fate) in &story {
                f.advance(MINUTE);
                reference.advance(MINUTE);
                opened += usize::from(report(&reference, step).await.interaction.is_some());
                let (report, overtaken) = (machine.apply_step(&f, step), late.take());
                match fate {
                    ReportOutcome::Delivered => machine.deliver(&f, report).await,
                    ReportOutcome::Overtaken => late = Some(report),
                    ReportOutcome::Lost => machine.0.overrule_broker(),
                    ReportOutcome::ReplyLost => {
                        f.broker.handle_report(report).await.unwrap();
                        machine.0.overrule_broker();
                    }
                }
                if let Some(report) = overtaken {
                    machine.deliver(&f, report).await;
                }
            }
            f.broker.handle_snapshots(vec![machine.snapshot(&f)]).await.unwrap();
            assert_eq!(waits(&f).await, waits(&reference).await, "{story:?}");
            let is_a_waits_alert = |change: &Change| {
                matches!(change, Change::Created(card) if card.notification.title.contains("wants"))
            };
            assert!(f.changes().into_iter().filter(is_a_waits_alert).count() <= opened, "{story:?}");
        });
    }
}
