//! Carries out a jump request: finds the target, goes to its terminal and records the outcome.
//!
//! A jump brings an agent's terminal to the front.

use std::sync::Arc;

use agentnotify_broker::{CallerRole, JumpTarget, Result};
use agentnotify_model::api::JumpRequest;
use agentnotify_model::location::{Jump, TerminalLocation};
use agentnotify_platform::tool::ToolError;

use super::{Desktop, JUMP_TIMEOUT};

impl Desktop {
    /// Takes the user to the requested terminal, and returns how far the jump got.
    pub async fn jump(&self, request: JumpRequest, role: CallerRole) -> Result<Jump> {
        // The caller shows the outcome itself.
        let should_toast_failure = false;
        self.jump_and_record(request, role, should_toast_failure).await
    }

    /// Starts a jump to the terminal of notification `id`, for a toast or a menu. Those cannot show
    /// the outcome, so a jump that raises no window gets a toast.
    pub fn jump_in_background(&self, id: String) {
        self.spawn_jump(JumpRequest { id: Some(id), ..JumpRequest::default() });
    }

    /// Starts a jump to the next wait of the round, for a hotkey. A failure gets a toast.
    pub fn jump_to_next_wait_in_background(&self) {
        self.spawn_jump(JumpRequest { next: true, ..JumpRequest::default() });
    }

    fn spawn_jump(&self, request: JumpRequest) {
        let desktop = self.clone();
        tokio::spawn(async move {
            let should_toast_failure = true;
            let jump = desktop.jump_and_record(request, CallerRole::Operator, should_toast_failure);
            if let Err(error) = jump.await {
                tracing::warn!("could not jump: {error}");
            }
        });
    }

    async fn jump_and_record(
        &self,
        request: JumpRequest,
        role: CallerRole,
        should_toast_failure: bool,
    ) -> Result<Jump> {
        let (jump, notifications) = match self.broker.find_jump_target(request).await? {
            Ok(JumpTarget { location, notifications }) => {
                (self.jump_to_location(location).await.unwrap_or_else(Jump::failed), notifications)
            }
            Err(reason) => (Jump::failed(reason), Vec::new()),
        };
        self.broker.record_jump(notifications, jump.clone(), role, should_toast_failure).await?;
        Ok(jump)
    }

    async fn jump_to_location(
        &self,
        location: Arc<TerminalLocation>,
    ) -> std::result::Result<Jump, ToolError> {
        let should_select = true;
        let remote =
            tokio::time::timeout(JUMP_TIMEOUT, self.remote_route(&location, should_select)).await;
        let remote = remote.map_err(|_| ToolError::new("its machine did not answer in time"))??;
        let jump = self.with_tools(JUMP_TIMEOUT, move |manager, tools| match remote {
            Some((remote_shell, panes)) => {
                panes.first().map(|pane| remote_shell.jump(pane, manager, tools))
            }
            None => Some(agentnotify_terminal::jump(&location, manager, tools)),
        });
        jump.await.flatten().ok_or_else(|| ToolError::new("the jump was interrupted"))
    }
}
