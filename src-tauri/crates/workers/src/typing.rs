//! Submits a reply or a wake-up to an agent that has no plugin: through the agent's server, or by
//! typing into its terminal.

use agentnotify_broker::Broker;
use agentnotify_hooks::agents::codex;
use agentnotify_hooks::conversation;
use agentnotify_hooks::session_files::SessionFiles;
use agentnotify_model::link::LinkName;
use agentnotify_model::wake::{TypingRequest, WakeError};
use agentnotify_platform::tool::DeadlineRunner;
use agentnotify_terminal::{TYPING_TIMEOUT, type_if_idle};

use crate::links::Links;

/// Submits the request's text on the machine of `link`, or else on this machine.
pub async fn submit(
    broker: &Broker,
    links: &Links,
    link: Option<LinkName>,
    typing: TypingRequest,
) -> Result<(), WakeError> {
    if let Some(link) = link {
        return links.type_if_idle(&link, typing).await;
    }
    let files = SessionFiles::for_data_dir(broker.dir());
    let typed = tokio::task::spawn_blocking(move || {
        // Codex's shared server is tried first, since typing would reach whichever conversation
        // the terminal shows at the moment.
        match codex::turns::start_if_idle(&typing) {
            Some(outcome) => outcome,
            None => {
                let tools = DeadlineRunner::with_timeout(TYPING_TIMEOUT);
                type_if_idle(&typing, &tools, &|| conversation::check_unchanged(&typing, &files))
            }
        }
    });
    typed.await.map_err(|error| WakeError::Failed(error.to_string()))?
}
