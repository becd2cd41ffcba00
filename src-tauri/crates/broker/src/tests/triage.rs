//! Tests snoozes, mutes, the order of the waits, and the choice of a jump's target.
//!
//! A wait is a notification that needs the user, and an update is any other.

use agentnotify_model::api::JumpRequest;
use agentnotify_model::channel::{Channel, ChannelTraits};
use agentnotify_model::hook::{Event, Receipt};
use agentnotify_model::location::{Jump, JumpReach, TerminalLocation};
use agentnotify_model::outbox::DeliveryReceipt;
use agentnotify_model::silence::{MuteRequest, SnoozeRequest, UnmuteRequest};
use agentnotify_model::{HOUR, MINUTE, NotificationId};
use proptest::prelude::*;

use super::activity::{report, report_for_step, state_and_titles};
use super::outbox::User;
use super::*;

impl Fixture {
    async fn send_wait(&self, title: &str) -> NotificationId {
        self.send(json!({"title": title, "type": "blocked", "project": "shop", "key": title}))
            .await
            .id
    }

    async fn snooze(&self, id: NotificationId) {
        self.broker.snooze(id.to_string(), SnoozeRequest::default()).await.unwrap();
    }

    async fn mute(&self, request: Value) {
        self.broker.mute(serde_json::from_value(request).unwrap()).await.unwrap();
    }

    async fn unmute_all(&self) {
        self.broker.unmute(UnmuteRequest { all: true, ..UnmuteRequest::default() }).await.unwrap();
    }

    async fn status_line(&self) -> String {
        self.broker.summary().await.unwrap().describe(self.broker.now(), &TimeZone::UTC)
    }

    /// Returns the titles of the notifications that have alerted since the last call.
    fn alerted_titles(&mut self) -> Vec<String> {
        let mut titles = Vec::new();
        for change in self.changes() {
            if let Change::Created(card) | Change::Updated(card) = change
                && card.is_alert
                && !card.notification.is_silenced()
            {
                titles.push(card.notification.title.clone());
            }
        }
        titles
    }

    /// Delivers everything that is due on the channel, and returns the titles.
    async fn deliver_due(&self, channel: &Channel) -> Vec<String> {
        let mut titles = Vec::new();
        // A claim that cancels a delivery returns nothing, so an empty claim is not the end.
        for _ in 0..5 {
            if let Some(message) = self.claim(channel, User::Away).await {
                let receipt = Ok(DeliveryReceipt::default());
                self.broker.finish_delivery_attempt(message.id, receipt).await.unwrap();
                titles.push(message.payload.title);
            }
        }
        titles
    }

    /// Reports a wait whose hook withholds the agent's own prompt.
    async fn report_withheld(&self, step: &str) -> Receipt {
        let mut report = report_for_step(step);
        let Event::Waiting(wait) = &mut report.event else { panic!("{step}") };
        wait.withholds_prompt = true;
        self.broker.handle_report(report).await.unwrap()
    }
}

#[tokio::test]
async fn a_snoozed_wait_leaves_the_count_and_alerts_again_on_every_surface() {
    let mut fixture = Fixture::new();
    let channel = fixture.channel("chat", ChannelTraits::default(), json!({})).await;
    let first = fixture.send_wait("First").await;
    fixture.send_wait("Second").await;
    assert_eq!(fixture.deliver_due(&channel).await, ["First", "Second"]);
    fixture.changes();

    fixture.snooze(first).await;
    // The sender repeats itself, which is nothing new.
    fixture.send_wait("First").await;
    assert_eq!(fixture.status_line().await, "1 waiting, 1 snoozed");
    assert_eq!(state_and_titles(&fixture).await.1, "Second, First");
    let end = fixture.broker.now() + 10 * MINUTE;
    assert_eq!(fixture.broker.end_due_snoozes().await.unwrap(), Some(end));
    assert!(fixture.alerted_titles().is_empty());

    fixture.advance(10 * MINUTE);
    assert_eq!(fixture.broker.end_due_snoozes().await.unwrap(), None);
    assert_eq!(fixture.status_line().await, "2 waiting");
    assert_eq!(fixture.alerted_titles(), ["First"]);
    assert_eq!(fixture.deliver_due(&channel).await, ["First"]);

    fixture.snooze(first).await;
    fixture.send(json!({"title": "Worse", "type": "blocked", "key": "First"})).await;
    assert_eq!(fixture.alerted_titles(), ["Worse"]);
}

#[tokio::test]
async fn ending_a_snooze_early_sends_only_what_the_snooze_kept_back() {
    let mut fixture = Fixture::new();
    let channel = fixture.channel("chat", ChannelTraits::default(), json!({})).await;
    let sent = fixture.send_wait("Sent").await;
    fixture.deliver_due(&channel).await;
    let kept_back = fixture.send_wait("Kept back").await;
    fixture.changes();
    for id in [sent, kept_back] {
        fixture.snooze(id).await;
    }
    assert!(fixture.deliver_due(&channel).await.is_empty());

    for id in [sent, kept_back] {
        fixture.broker.end_snooze(id.to_string()).await.unwrap();
    }
    assert_eq!(fixture.deliver_due(&channel).await, ["Kept back"]);
    assert!(fixture.alerted_titles().is_empty());
}

#[tokio::test]
async fn a_mute_silences_waits_only_if_asked_and_they_alert_when_it_runs_out() {
    let mut fixture = Fixture::new();
    let channel = fixture.channel("chat", ChannelTraits::default(), json!({})).await;
    fixture.mute(json!({"project": "SHOP"})).await;
    let update = fixture.send(json!({"title": "Update", "cwd": "/src/shop"})).await;
    fixture.send(json!({"title": "Elsewhere", "project": "docs"})).await;
    fixture.send_wait("Wait").await;
    assert_eq!(fixture.alerted_titles(), ["Elsewhere", "Wait"]);
    assert_eq!(fixture.deliver_due(&channel).await, ["Elsewhere", "Wait"]);
    let why = fixture.broker.explain(update.id.to_string()).await.unwrap();
    assert_eq!(why.decisions[1].reason, "project SHOP is muted, except for its waits");

    fixture.mute(json!({"project": "shop", "waitsToo": true, "seconds": 3600})).await;
    assert_eq!(fixture.status_line().await, "1 muted, 2 updates · project shop is muted");
    fixture.advance(HOUR);
    assert_eq!(fixture.broker.refresh_mutes().await.unwrap(), []);
    assert_eq!(fixture.status_line().await, "1 waiting, 2 updates");
    assert_eq!(fixture.alerted_titles(), ["Wait"]);
    assert!(!fixture.broker.card(update.id).await.unwrap().notification.is_muted);
}

#[tokio::test]
async fn no_hook_withholds_a_prompt_for_a_silenced_card() {
    let fixture = Fixture::new();
    fixture.broker.surfaces().set_has_desktop(true);
    let is_pending = async |receipt: &Receipt| {
        let id = receipt.interaction.as_ref().unwrap().id;
        fixture.broker.question(id).await.unwrap().is_pending()
    };
    let card = |receipt: &Receipt| receipt.interaction.as_ref().unwrap().notification_id;
    let shown = report(&fixture, "wait a").await;
    let snoozed = fixture.report_withheld("wait b").await;
    let muted = fixture.report_withheld("wait c").await;

    fixture.snooze(card(&shown)).await;
    fixture.snooze(card(&snoozed)).await;
    assert!(!is_pending(&snoozed).await && is_pending(&muted).await);
    fixture.mute(json!({"agent": "agent-1", "waitsToo": true})).await;
    assert!(!is_pending(&muted).await && is_pending(&shown).await);

    let later = fixture.report_withheld("wait d").await;
    assert_eq!((later.interaction, later.alerted), (None, false));
    assert_eq!(fixture.status_line().await, "2 snoozed, 2 muted · agent agent-1 is muted");
}

#[tokio::test]
async fn an_agents_mute_follows_its_name_and_ends_with_its_session() {
    let fixture = Fixture::new();
    let id = report(&fixture, "prompt").await.agent_id.unwrap();
    fixture.mute(json!({"agent": id})).await;
    fixture.broker.rename_agent(id.clone(), "cart".to_owned()).await.unwrap();
    assert_eq!(fixture.broker.refresh_mutes().await.unwrap()[0].name, "cart");
    assert!(!report(&fixture, "stop").await.alerted);
    assert!(fixture.broker.overview(None, 9).await.unwrap().agents[0].mute.is_some());

    report(&fixture, "end").await;
    assert_eq!(fixture.broker.refresh_mutes().await.unwrap(), []);
    let request = MuteRequest { agent: Some(id.to_string()), ..MuteRequest::default() };
    assert!(matches!(fixture.broker.mute(request).await, Err(BrokerError::NotFound(_))));
}

#[tokio::test]
async fn a_blocked_agent_counts_as_waiting_without_its_card_unless_it_is_muted() {
    let fixture = Fixture::new();
    let mut wait = report_for_step("wait a");
    let machine = agentnotify_platform::host_name();
    wait.location = Some(TerminalLocation { machine, ..TerminalLocation::default() });
    let agent = fixture.broker.handle_report(wait).await.unwrap().agent_id;
    let card = fixture.broker.overview(None, 9).await.unwrap().waiting.remove(0);
    let can_jump = async || {
        let request = JumpRequest { next: true, ..JumpRequest::default() };
        fixture.broker.find_jump_target(request).await.unwrap().is_ok()
    };
    drop(fixture.set_status(&card, Status::Resolved).await);
    assert_eq!((&*fixture.status_line().await, can_jump().await), ("1 waiting", true));
    fixture.broker.delete_notification(card.id.to_string()).await.unwrap();
    assert_eq!((&*fixture.status_line().await, can_jump().await), ("1 waiting", true));

    fixture.mute(json!({"agent": agent, "waitsToo": true})).await;
    assert_eq!((fixture.broker.summary().await.unwrap().waiting, can_jump().await), (0, false));
    fixture.unmute_all().await;
    report(&fixture, "stop").await;
    assert_eq!(fixture.status_line().await, "nothing waiting, 1 update");
}

#[tokio::test]
async fn a_usage_limit_sorts_below_later_waits_until_it_resets() {
    let fixture = Fixture::new();
    let agent = report(&fixture, "fail").await.agent_id.unwrap();
    fixture.advance(MINUTE);
    fixture.send_wait("Later").await;
    fixture.broker.set_quota_resets([(agent, fixture.broker.now() + HOUR)].into());
    assert_eq!(state_and_titles(&fixture).await.1, "Later, failed");
    assert_eq!(fixture.broker.overview(None, 1).await.unwrap().waiting[0].title, "Later");
    fixture.advance(HOUR);
    assert_eq!(state_and_titles(&fixture).await.1, "failed, Later");
}

#[tokio::test]
async fn only_a_jump_that_arrives_marks_a_turn_done_and_never_a_failed_one() {
    for (step, reached, titles) in [
        ("stop", JumpReach::Nothing, "finished"),
        ("stop", JumpReach::Window, ""),
        ("fail", JumpReach::Pane, "failed"),
    ] {
        let fixture = Fixture::new();
        report(&fixture, "prompt").await;
        let mut report = report_for_step(step);
        let machine = agentnotify_platform::host_name();
        report.location = Some(TerminalLocation { machine, ..TerminalLocation::default() });
        let agent_id = fixture.broker.handle_report(report).await.unwrap().agent_id;

        let request = JumpRequest { agent_id, ..JumpRequest::default() };
        let target = fixture.broker.find_jump_target(request).await.unwrap().unwrap();
        let jump = Jump { reached, ..Jump::failed("") };
        fixture
            .broker
            .record_jump(target.notifications, jump, CallerRole::Operator, false)
            .await
            .unwrap();
        assert_eq!(state_and_titles(&fixture).await.1, titles, "{step} {reached}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn no_wait_is_hidden_or_left_silenced(
        steps in prop::collection::vec((0..8, 0..3_usize), 1..20),
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let fixture = Fixture::new();
            for (step, number) in steps {
                let waiting = fixture.broker.overview(None, 9).await.unwrap().waiting;
                match (step, waiting.get(number)) {
                    (0, Some(wait)) => fixture.snooze(wait.id).await,
                    (1, Some(wait)) => drop(fixture.broker.end_snooze(wait.id.to_string()).await),
                    (2, Some(wait)) => drop(fixture.set_status(wait, Status::Resolved).await),
                    (3, _) => {
                        let mute = json!({"project": "shop", "waitsToo": number > 0});
                        fixture.mute(mute).await;
                    }
                    (4, _) => fixture.unmute_all().await,
                    _ => _ = fixture.send_wait(&number.to_string()).await,
                }
                let overview = fixture.broker.overview(None, 9).await.unwrap();
                let (summary, waits) = (overview.summary, overview.waiting);
                assert_eq!(summary.waiting + summary.silenced(), waits.len() as u64);
                assert!(waits.is_sorted_by_key(Notification::is_silenced));
                let are_waits_muted = summary.mutes.iter().any(|mute| mute.waits_too);
                assert!(waits.iter().all(|wait| wait.is_muted == are_waits_muted));
                let is_calm = fixture.status_line().await.contains("nothing waiting");
                assert_eq!(is_calm, waits.is_empty());
            }
            fixture.unmute_all().await;
            fixture.advance(10 * MINUTE);
            fixture.broker.end_due_snoozes().await.unwrap();
            assert_eq!(fixture.broker.summary().await.unwrap().silenced(), 0);
        });
    }
}
