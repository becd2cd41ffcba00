//! Taking the person to a terminal.

use std::sync::Arc;

use agentnotify_broker::{JumpTarget, Result};
use agentnotify_model::api::JumpRequest;
use agentnotify_model::location::{Jump, TerminalLocation};
use agentnotify_platform::tool::ToolError;

use super::{Desktop, JUMP_TIMEOUT};

impl Desktop {
    pub async fn jump(&self, request: JumpRequest) -> Result<Jump> {
        self.jump_and_record(request, false).await
    }

    /// For a toast or a menu, which cannot show an outcome: a poor one gets a toast.
    pub fn jump_in_background(&self, id: String) {
        let (desk, request) = (self.clone(), JumpRequest { id: Some(id), agent_id: None });
        tokio::spawn(async move {
            desk.jump_and_record(request, true)
                .await
                .inspect_err(|error| tracing::warn!("could not jump: {error}"))
        });
    }

    async fn jump_and_record(&self, request: JumpRequest, is_unreported: bool) -> Result<Jump> {
        let (jump, notifications) = match self.broker.find_jump_target(request).await? {
            Ok(JumpTarget { location: seat, notifications }) => {
                (self.jump_to_location(seat).await.unwrap_or_else(Jump::failed), notifications)
            }
            Err(reason) => (Jump::failed(reason), Vec::new()),
        };
        self.broker.record_jump(notifications, jump.clone(), is_unreported).await?;
        Ok(jump)
    }

    async fn jump_to_location(
        &self,
        seat: Arc<TerminalLocation>,
    ) -> std::result::Result<Jump, ToolError> {
        let beyond = tokio::time::timeout(JUMP_TIMEOUT, self.remote_route(&seat, true)).await;
        let beyond = beyond.map_err(|_| ToolError::new("its machine did not answer in time"))??;
        let jump = self.with_tools(JUMP_TIMEOUT, move |manager, tools| match beyond {
            Some((bridge, panes)) => panes.first().map(|pane| bridge.jump(pane, manager, tools)),
            None => Some(agentnotify_terminal::jump(&seat, manager, tools)),
        });
        jump.await.flatten().ok_or_else(|| ToolError::new("the jump broke off"))
    }
}
