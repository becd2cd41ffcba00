//! Tries the desktop out, step by step, for `doctor --interactive` and `doctor --unattended`.
//!
//! A step watches the broker for what the person does, and asks only for what no program can see.
//! It returns a [`Finding`], or a [`Halt`] that [`run`] turns into one.
//!
//! A finding goes into the public report. Text that can name a session or a channel, or quote
//! another program, is therefore printed with [`Guide::say`] and kept out of the finding.

use std::sync::mpsc;
use std::time::Duration;

use agentnotify_client::Client;
use agentnotify_model::Question;
use agentnotify_model::api::{Check, JumpRequest, PopoverActivity, Verdict};
use agentnotify_model::decision::Outcome;
use agentnotify_model::location::JumpReach;
use agentnotify_model::question::AnswerContent;

use super::finding::Finding;
use super::guide::{Guide, Halt};
use super::test_card::{TestCard, TestQuestion};
use crate::output::format_duration;

/// How long to wait for the keychain's test. It is a little longer than the broker's own limit.
const KEYCHAIN_TIMEOUT: Duration = Duration::from_secs(30);
const REPORT_IT: &str = "Please file a bug with this report.";
const NOTHING_REACHED: &str = "it reached neither this window nor this pane";
const TOAST_REMEDY: &str =
    "Turn Do Not Disturb off, and allow AgentNotify's notifications in the system's settings.";
const OTHER_WAITS_NOTE: &str =
    "Other notifications are waiting. GNOME shows this toast only after you have closed theirs.";
const OTHER_WAITS_REMEDY: &str =
    "It may have been queued behind the other waits. Answer or dismiss those, and try again.";

type StepResult = Result<Finding, Halt>;

/// One thing to try, with its name in the report.
pub struct Step {
    name: &'static str,
    run: fn(&mut Tour<'_>, &str) -> StepResult,
}

/// The steps that a person goes through.
pub const INTERACTIVE: &[Step] = &[
    Step { name: "toast", run: see_toast },
    Step { name: "button", run: press_button },
    Step { name: "tray click", run: click_tray },
    Step { name: "hotkey press", run: press_hotkey },
    Step { name: "jump back", run: jump_back },
    Step { name: "keychain", run: try_keychain },
    Step { name: "sleep", run: sleep_and_wake },
];

/// The steps that need no person.
pub const UNATTENDED: &[Step] = &[
    Step { name: "question", run: answer_own_question },
    Step { name: "popover", run: open_popover },
    Step { name: "keychain", run: try_keychain },
];

/// What the steps share.
struct Tour<'a> {
    client: &'a Client,
    guide: &'a Guide,
    /// The question whose toast the person has seen, and its settled form once there is one.
    seen_toast: Option<(TestQuestion, Option<Question>)>,
}

/// Runs the steps, and returns a finding for each. Without a client, all are skipped.
pub fn run(steps: &[Step], client: Option<&Client>, guide: &Guide) -> Vec<Finding> {
    let Some(client) = client else {
        let skip = |step: &Step| Finding::skipped(step.name, "no broker answers on this machine");
        return steps.iter().map(skip).collect();
    };
    guide.heading("This tries AgentNotify on your desktop, and takes about two minutes.");
    guide.say("It sees what you do, and moves on by itself. Ctrl+C goes to the report.");
    let mut tour = Tour { client, guide, seen_toast: None };
    let mut findings = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        guide.discard_keys();
        if guide.is_interrupted() {
            findings.push(describe_halt(step.name, Halt::Interrupted, guide));
            continue;
        }
        guide.heading(&format!("{}/{}  {}", index + 1, steps.len(), step.name));
        let finding = (step.run)(&mut tour, step.name)
            .unwrap_or_else(|halt| describe_halt(step.name, halt, guide));
        guide.show(&finding);
        findings.push(finding);
    }
    findings
}

fn describe_halt(name: &str, halt: Halt, guide: &Guide) -> Finding {
    let late = format!("nothing happened in {}", format_duration(guide.time_limit()));
    match halt {
        Halt::Skipped => Finding::skipped(name, "skipped"),
        Halt::Interrupted => Finding::skipped(name, "stopped early"),
        // The person may have been called away, which is no fault of the desktop.
        Halt::TimedOut if guide.is_attended() => Finding::skipped(name, late),
        Halt::TimedOut => Check::failed(name, late, REPORT_IT).into(),
        Halt::Denied => Check::failed(name, "you said that it does not work", REPORT_IT).into(),
        Halt::Broker(error) => {
            guide.say(&error.to_string());
            let detail = match error.status() {
                Some(status) => format!("the broker refused a request with {status}"),
                None => "the broker gave no usable reply".to_owned(),
            };
            Check::failed(name, detail, "See agentnotify logs.").into()
        }
    }
}

/// Asks a question, and finds out whether its toast shows. An answer from the toast proves that.
fn see_toast(tour: &mut Tour<'_>, name: &str) -> StepResult {
    let Tour { client, guide, .. } = *tour;
    // Toasts are hidden while the popover is open.
    client.close_popover()?;
    let summary = client.summary()?;
    let may_be_queued = cfg!(target_os = "linux") && summary.waiting > summary.without_card;
    let test = TestQuestion::ask(client)?;
    if may_be_queued {
        guide.say(OTHER_WAITS_NOTE);
    }
    guide.ask("A toast should appear now. Click one of its buttons.", "y I see it · n no toast");
    let mut settled = None;
    let finding = guide.wait(|tick| {
        settled = test.take_settled()?;
        if let Some(question) = &settled {
            return Ok(Some(match answer_source(question) {
                Some("toast") => Check::ok(name, "it appeared").into(),
                _ => Finding::skipped(name, describe_ending(question)),
            }));
        }
        if tick.is_confirmed {
            return Ok(Some(Check::ok(name, "you saw it").into()));
        }
        let Some(decision) = test.card.last_decision("toast")? else { return Ok(None) };
        let finding = match decision.outcome {
            Outcome::Failed => Check::failed(name, "the system took none", TOAST_REMEDY).into(),
            Outcome::Skipped => Finding::skipped(name, "AgentNotify sent none"),
            _ => return Ok(None),
        };
        guide.say(&format!("No toast was shown: {}", decision.reason));
        Ok(Some(finding))
    });
    let finding: Finding = match finding {
        Err(Halt::Denied) => {
            let detail = "the system took it, but you saw none";
            if may_be_queued {
                let remedy = format!("{OTHER_WAITS_REMEDY} If none shows then: {TOAST_REMEDY}");
                Check::failed(name, format!("{detail}, with other waits open"), &remedy).into()
            } else {
                Check::failed(name, detail, TOAST_REMEDY).into()
            }
        }
        other => other?,
    };
    if finding.verdict == Some(Verdict::Ok) {
        tour.seen_toast = Some((test, settled));
    }
    Ok(finding)
}

/// Checks that a button of the previous step's toast answers its question. It asks for a click only
/// if the person has not clicked yet.
fn press_button(tour: &mut Tour<'_>, name: &str) -> StepResult {
    let Some((test, settled)) = tour.seen_toast.take() else {
        return Ok(Finding::skipped(name, "no toast was seen"));
    };
    let question = match settled {
        Some(question) => question,
        None => {
            let text = "Click one of the toast's buttons. They may show only under the pointer.";
            tour.guide.ask(text, "n no buttons, or nothing happens");
            tour.guide.wait(|_| Ok(test.take_settled()?))?
        }
    };
    Ok(match answer_source(&question) {
        Some("toast") => Check::ok(name, "the answer came from the toast").into(),
        _ => Finding::skipped(name, describe_ending(&question)),
    })
}

fn click_tray(tour: &mut Tour<'_>, name: &str) -> StepResult {
    if let Some(reason) = tour.obstacle("tray")? {
        return Ok(Finding::skipped(name, reason));
    }
    let text = "Click AgentNotify's tray icon. If a menu opens, choose Open popover.";
    tour.watch_popover(name, text, |activity| activity.tray_clicks)
}

fn press_hotkey(tour: &mut Tour<'_>, name: &str) -> StepResult {
    if let Some(reason) = tour.obstacle("hotkey")? {
        return Ok(Finding::skipped(name, reason));
    }
    let Some(hotkey) = tour.client.settings()?.hotkey else {
        return Ok(Finding::skipped(name, "no hotkey is set"));
    };
    tour.watch_popover(name, &format!("Press {hotkey}."), |activity| activity.hotkey_presses)
}

fn jump_back(tour: &mut Tour<'_>, name: &str) -> StepResult {
    let Tour { client, guide, .. } = *tour;
    let card = TestCard::from_this_terminal(client)?;
    let text = "Switch to another window. Then choose Jump on the toast, or in the popover.";
    guide.ask(text, "n nothing happens");
    let decision = guide.wait(|_| Ok(card.last_decision("jump")?))?;
    if decision.outcome != Outcome::Done {
        guide.say(&decision.reason);
        return Ok(Check::failed(name, NOTHING_REACHED, REPORT_IT).into());
    }
    // The decision's text names the window and the session, so it cannot go into the report. Only a
    // jump's caller gets a `JumpReach`, which names neither, so the jump is repeated from here.
    let request = JumpRequest { id: Some(card.id().to_string()), ..JumpRequest::default() };
    let jump = client.jump(&request)?;
    guide.say(&jump.detail);
    let remedy = "The guide to jumps says what each terminal and desktop allows.";
    let check = match (jump.reached, jump.raised) {
        (JumpReach::Pane, true) => Check::ok(name, "it reached this window and pane"),
        (JumpReach::Pane, false) => Check::warning(name, "it raised no window", remedy),
        (JumpReach::Window, _) => Check::warning(name, "it reached only the window", remedy),
        (JumpReach::Nothing, _) => Check::failed(name, NOTHING_REACHED, REPORT_IT),
    };
    Ok(check.into())
}

fn try_keychain(tour: &mut Tour<'_>, _: &str) -> StepResult {
    tour.guide.ask("If the system asks to unlock the keychain, do that.", "n it does not work");
    let client = tour.client.with_timeout(KEYCHAIN_TIMEOUT);
    let (sender, outcome) = mpsc::channel();
    std::thread::spawn(move || {
        let _ = sender.send(client.test_keychain());
    });
    Ok(tour.guide.wait(|_| Ok(outcome.try_recv().ok().transpose()?))?.into())
}

/// Checks that a question from before the computer slept can be answered after it.
fn sleep_and_wake(tour: &mut Tour<'_>, name: &str) -> StepResult {
    let Tour { client, guide, .. } = *tour;
    let pid = client.health()?.pid;
    let test = TestQuestion::ask(client)?;
    let text = "Leave the new toast alone. Put the computer to sleep, and wake it after 10 s.";
    guide.ask(text, "n it cannot sleep");
    // Sleep is noticed only during a poll of the keyboard, so this wait spends no time on calls to
    // the broker.
    let slept = guide.wait(|tick| {
        Ok(match test.take_settled()? {
            Some(_) if tick.slept.is_none() => Some(Err("the question was closed too early")),
            Some(_) => Some(Err("the question was closed while the computer slept")),
            None => tick.slept.map(Ok),
        })
    });
    let slept = match slept {
        Ok(Ok(slept)) => format_duration(slept),
        Ok(Err(reason)) => return Ok(Finding::skipped(name, reason)),
        Err(Halt::Denied) => return Ok(Finding::skipped(name, "this computer cannot sleep")),
        Err(halt) => return Err(halt),
    };
    guide.discard_keys();
    guide.ask("Welcome back. Now answer it, on the toast or in the popover.", "n it does not work");
    let question = guide.wait(|_| Ok(test.take_settled()?))?;
    let detail = format!("after {slept} asleep, {}", describe_ending(&question));
    let check = if client.health()?.pid != pid {
        Check::failed(name, format!("{detail}, but AgentNotify had restarted"), REPORT_IT)
    } else if answer_source(&question).is_none() {
        Check::failed(name, detail, REPORT_IT)
    } else {
        Check::ok(name, detail)
    };
    Ok(check.into())
}

/// Asks a question and answers it, as an agent and its user would.
fn answer_own_question(tour: &mut Tour<'_>, name: &str) -> StepResult {
    let test = TestQuestion::ask(tour.client)?;
    // Wait until the toast has been tried, so that a failure shows in the broker's `toasts` check.
    tour.guide.wait(|_| Ok(test.card.last_decision("toast")?))?;
    tour.client.answer(&test.question, AnswerContent::choice(TestQuestion::CHOICE), "doctor")?;
    let question = tour.guide.wait(|_| Ok(test.take_settled()?))?;
    let check = match answer_source(&question) {
        Some(_) => Check::ok(name, "it was stored, and its answer reached the asker"),
        None => Check::failed(name, describe_ending(&question), REPORT_IT),
    };
    Ok(check.into())
}

/// Opens the popover, which shows only once the system's webview has loaded its page.
fn open_popover(tour: &mut Tour<'_>, name: &str) -> StepResult {
    let Tour { client, guide, .. } = *tour;
    if !client.diagnostics()?.iter().any(|check| check.name == "tray") {
        return Ok(Finding::skipped(name, "the tray app is not running"));
    }
    let before = tour.close_popover()?;
    client.open_popover()?;
    let opened =
        guide.wait(|_| Ok((client.popover_activity()?.openings > before.openings).then_some(())));
    client.close_popover()?;
    opened?;
    Ok(Check::ok(name, "its page loaded, and it opened").into())
}

impl Tour<'_> {
    /// Returns why a part of the tray app cannot be tried, judging by the broker's check of that
    /// name. Returns `None` if it can.
    fn obstacle(&self, check_name: &str) -> Result<Option<String>, Halt> {
        let checks = self.client.diagnostics()?;
        if !checks.iter().any(|check| check.name == "tray") {
            return Ok(Some("the tray app is not running".to_owned()));
        }
        let check = checks.into_iter().find(|check| check.name == check_name);
        // Even a warning means that there is no icon, or that the chosen key is not known to work.
        Ok(check.filter(|check| check.verdict != Verdict::Ok).map(|check| check.detail))
    }

    /// Closes the popover, and returns its activity once it has gone.
    fn close_popover(&self) -> Result<PopoverActivity, Halt> {
        self.client.close_popover()?;
        self.guide.wait(|_| Ok(Some(self.client.popover_activity()?).filter(|now| !now.is_showing)))
    }

    /// Has the person open the popover and close it again. `count` picks the counter that must
    /// rise: that of tray clicks, or that of hotkey presses.
    fn watch_popover(
        &self,
        name: &str,
        instruction: &str,
        count: fn(&PopoverActivity) -> u64,
    ) -> StepResult {
        let Self { client, guide, .. } = *self;
        let before = self.close_popover()?;
        guide.ask(instruction, "n nothing opens");
        let mut has_arrived = false;
        let opened = guide.wait(|_| {
            let now = client.popover_activity()?;
            has_arrived = count(&now) > count(&before);
            Ok((has_arrived && now.openings > before.openings).then_some(()))
        });
        match opened {
            Err(Halt::Denied | Halt::TimedOut) if has_arrived => {
                let detail = "it reached AgentNotify, but the popover did not open";
                return Ok(Check::failed(name, detail, REPORT_IT).into());
            }
            Err(Halt::Denied) => {
                return Ok(Check::failed(name, "it did not reach AgentNotify", REPORT_IT).into());
            }
            other => other?,
        }

        guide.ask("The popover is open. Press Esc to close it.", "n it stays, or is misplaced");
        let closed = guide.wait(|_| Ok((!client.popover_activity()?.is_showing).then_some(())));
        client.close_popover()?;
        let check = match closed {
            Ok(()) => Check::ok(name, "the popover opened and closed"),
            Err(Halt::Denied) => {
                Check::failed(name, "the popover opened, but stayed or was misplaced", REPORT_IT)
            }
            Err(Halt::Broker(error)) => return Err(error.into()),
            Err(_) => Check::ok(name, "the popover opened"),
        };
        Ok(check.into())
    }
}

/// Returns where the question was answered, such as `toast`, or `None` if it was not.
fn answer_source(question: &Question) -> Option<&str> {
    question.response.as_ref().map(|response| response.source.as_str())
}

fn describe_ending(question: &Question) -> String {
    match answer_source(question) {
        Some("toast") => "the question was answered through toast".to_owned(),
        // A source is free text from whoever answered, so the report does not quote it.
        Some(_) => "the question was answered outside its toast".to_owned(),
        None => format!("the question was {}", question.status),
    }
}
