//! Finds what deserves a second look in a request for permission, such as a recursive deletion.
//!
//! Only the request's text is read. No file is opened, since the agent may be on another machine,
//! so the content of a script and the target of a link are unknown. A request without a caution is
//! therefore never called safe.

mod arguments;
mod effects;
mod folders;
mod launchers;
mod script;
#[cfg(test)]
mod tests;

use std::thread;
use std::time::Duration;

use agentnotify_model::agent::ProjectInfo;
use agentnotify_model::hook::{Event, Report, Snapshot, Wait};
use agentnotify_model::question::{Caution, ProposedAction};
use tokio::sync::{Semaphore, oneshot};

use self::folders::Folders;

/// The stack of the thread that parses. It holds the deepest script within the limits in `script`,
/// and only the pages that are touched take memory.
const PARSER_STACK_BYTES: usize = 128 << 20;
/// How long a command may take to check. An ordinary one takes less than a millisecond.
const TIMEOUT: Duration = Duration::from_secs(2);

/// Limits the threads that parse, because one that has missed its deadline cannot be stopped.
static PARSER_THREADS: Semaphore = Semaphore::const_new(4);

/// Sets the cautions of the waits in a report, in place of any that its question came with.
pub(crate) async fn add_to_report(report: &mut Report) {
    if let Some(catch_up) = &mut report.catch_up {
        add_to_snapshot(&mut catch_up.snapshot).await;
    }
    if let Event::Waiting(wait) = &mut report.event {
        add_to_wait(wait, &report.project_info).await;
    }
}

/// Sets the cautions of the waits that are open in a snapshot.
pub(crate) async fn add_to_snapshot(Snapshot { state, .. }: &mut Snapshot) {
    for prompt in &mut state.prompts {
        add_to_wait(&mut prompt.wait, &state.activity.project_info).await;
    }
}

async fn add_to_wait(wait: &mut Wait, project: &ProjectInfo) {
    wait.cautions = match wait.action.take().or_else(|| action_from_older_hook(wait)) {
        Some(action) => find(action, project).await,
        None => Vec::new(),
    };
    if let Some(question) = &mut wait.question {
        question.cautions.clone_from(&wait.cautions);
    }
}

/// Returns the action of a wait from a machine that runs version 0.1.0, whose hooks describe none.
fn action_from_older_hook(wait: &Wait) -> Option<ProposedAction> {
    if !wait.headline.starts_with("wants to run a command") {
        return None;
    }
    let command = wait.question.as_ref()?.detail.as_ref()?.text.clone();
    Some(ProposedAction::Run { command, folder: None })
}

/// Returns the cautions of an action of an agent that works in `project`.
pub(crate) async fn find(action: ProposedAction, project: &ProjectInfo) -> Vec<Caution> {
    let mut folders = Folders::new(project);
    match action {
        ProposedAction::Write { paths } if paths.iter().any(|path| folders.is_outside(path)) => {
            vec![Caution::WritesOutsideProject]
        }
        ProposedAction::Write { .. } => Vec::new(),
        ProposedAction::Run { command, folder } => {
            if let Some(folder) = folder {
                folders.enter(&folder);
            }
            match tokio::time::timeout(TIMEOUT, check_on_own_thread(command, folders)).await {
                Ok(Some(cautions)) => cautions,
                Ok(None) | Err(_) => vec![Caution::Unchecked],
            }
        }
    }
}

/// Checks a command where neither deep nesting nor a panic of the parser can harm the broker.
async fn check_on_own_thread(command: String, folders: Folders) -> Option<Vec<Caution>> {
    let permit = PARSER_THREADS.acquire().await.ok()?;
    let (sender, receiver) = oneshot::channel();
    let check = move || {
        let _permit = permit;
        // Nobody receives a result that comes after the deadline.
        let _ = sender.send(script::find_cautions(&command, folders));
    };
    let builder = thread::Builder::new().name("shell parser".to_owned());
    builder.stack_size(PARSER_STACK_BYTES).spawn(check).ok()?;
    receiver.await.ok()
}
