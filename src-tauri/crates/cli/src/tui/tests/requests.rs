//! Tests a request's cautions and suggested rules, and answering identical requests together.

use agentnotify_model::question::Caution;

use super::*;

fn named_permission(number: u8, command: &str) -> Card {
    let (mut notification, question) = permission(number, command);
    notification.agent_name = Some(format!("agent-{number}"));
    (notification, question)
}

fn with_content(mut card: Card, change: impl FnOnce(&mut QuestionContent)) -> Card {
    change(&mut card.1.as_mut().unwrap().content);
    card
}

/// Takes the queued tasks, and returns the cards that they answer.
fn answered_cards(tui: &mut Tui) -> Vec<NotificationId> {
    let mut cards = Vec::new();
    for task in tui.tasks() {
        if let Task::Answer { question, .. } = task {
            cards.push(question.notification_id);
        }
    }
    cards.sort_by_key(ToString::to_string);
    cards
}

#[test]
fn one_answer_goes_to_the_ticked_requests_and_not_to_a_later_or_another_one() {
    let mut cards = vec![named_permission(1, "make"), named_permission(2, "make")];
    cards.push(named_permission(3, "make install"));
    let mut tui = Tui::with_cards(&cards);
    tui.press("1");
    assert_eq!(answered_cards(&mut tui), [id(1)]);

    let mut tui = Tui::with_cards(&cards);
    tui.assert_shows("[ ] agent-2").press("i").assert_shows("[✓] agent-2");
    cards.push(named_permission(4, "make"));
    tui.load(&cards).settle().assert_shows("[ ] agent-4").press("1");
    assert_eq!(answered_cards(&mut tui), [id(1), id(2)]);
}

#[test]
fn a_rule_that_differs_between_ticked_requests_answers_none() {
    let cards = [1, 2].map(|number| {
        with_content(named_permission(number, "make"), |content| {
            let label = format!("Always allow access to /{number}");
            let choice = Choice::new("suggestion_1", &label, Some("From now on"));
            content.choices.push(Choice { suggested: true, ..choice });
        })
    });
    let mut tui = Tui::with_cards(&cards);
    tui.assert_shows("Always allow access to /1").assert_shows("From now on").press("i3");
    assert_eq!(answered_cards(&mut tui), []);
    tui.assert_shows("Not all of them offer that");
}

#[test]
fn a_request_shows_its_cautions_and_its_reason_and_is_then_answered_alone() {
    let cards = [1, 2].map(|number| {
        with_content(named_permission(number, "rm -r build"), |content| {
            content.cautions = vec![Caution::DeletesRecursively];
            content.justification = Some("Start afresh".to_owned());
        })
    });
    let mut tui = Tui::with_cards(&cards);
    tui.assert_shows("! Deletes recursively").assert_shows("Its reason: Start afresh");
    assert!(!tui.screen.contains("same answer"));
}
