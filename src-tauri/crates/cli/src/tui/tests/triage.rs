//! Tests the keys that jump to the next wait, snooze and mute.

use agentnotify_model::api::JumpRequest;
use agentnotify_model::question::AnswerContent;
use agentnotify_model::{MINUTE, NotificationType};
use serde_json::json;

use super::{Card, Tui, finished_card, id, multiple_choice, now, permission};
use crate::tui::item::ItemId;
use crate::tui::silence::SilenceChange;
use crate::tui::worker::Task;

fn wait(number: u8) -> Card {
    let mut card = permission(number, "ls");
    card.0.kind = NotificationType::PERMISSION_REQUIRED;
    card.0.agent_id = "a".parse().ok();
    card
}

#[test]
fn a_snooze_selects_the_following_wait_and_the_same_key_ends_it() {
    let mut tui = Tui::with_cards(&[wait(1), wait(2)]);
    let tasks = tui.press("z").release_key().tasks();
    assert_eq!(tasks, [Task::ChangeSilence(SilenceChange::Snooze(id(1)))]);
    assert_eq!(tui.state.selected, Some(ItemId::Notification(id(2))));

    let mut snoozed = wait(1);
    snoozed.0.snoozed_until = Some(now() + 10 * MINUTE);
    tui.load(&[wait(2), snoozed]).assert_shows("SNOOZED AND MUTED").assert_shows("back in 10m");
    let tasks = tui.press("jz").release_key().tasks();
    assert_eq!(tasks, [Task::ChangeSilence(SilenceChange::EndSnooze(id(1)))]);
}

#[test]
fn a_question_with_several_choices_is_snoozed_and_keeps_its_ticks() {
    let mut card = multiple_choice(1, "x");
    card.0.kind = NotificationType::INPUT_REQUIRED;
    let mut tui = Tui::with_cards(&[card]);
    let tasks = tui.assert_shows("z snooze").press("az").release_key().tasks();
    assert_eq!(tasks, [Task::ChangeSilence(SilenceChange::Snooze(id(1)))]);
    assert_eq!(tui.press("s").answers(), [AnswerContent::choice("c10")]);
}

#[test]
fn one_key_mutes_an_agent_and_unmutes_it() {
    let mut tui = Tui::with_cards(&[finished_card(1, "Done")]);
    let tasks = tui.press("jm").release_key().tasks();
    assert_eq!(tasks, [Task::ChangeSilence(SilenceChange::Mute("a".parse().unwrap()))]);

    let mute = json!({"name": "shop", "waitsToo": false});
    tui.agent_fields = json!({"mute": mute});
    tui.load(&[finished_card(1, "Done")]).assert_shows("project shop is muted");
    let unmute = SilenceChange::Unmute(serde_json::from_value(mute).unwrap());
    assert_eq!(tui.press("m").release_key().tasks(), [Task::ChangeSilence(unmute)]);
}

#[test]
fn a_key_acts_alone_but_not_as_the_start_of_a_word() {
    for words in ["no, 1", "sure 1", "zero 1", "maybe 1"] {
        let mut tui = Tui::with_cards(&[wait(1)]);
        for letter in words.chars() {
            tui.press(&letter.to_string()).wait(200);
        }
        assert_eq!(tui.release_key().tasks(), [], "{words}");
    }
    let tasks = Tui::with_cards(&[wait(1)]).press("n").release_key().tasks();
    assert_eq!(tasks, [Task::Jump(JumpRequest { next: true, ..JumpRequest::default() })]);
}
