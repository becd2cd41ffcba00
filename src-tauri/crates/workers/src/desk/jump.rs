//! Taking the person to a terminal.

use std::sync::Arc;

use agentnotify_broker::{Destination, Result};
use agentnotify_model::api::JumpRequest;
use agentnotify_model::seat::{Jump, Seat};
use agentnotify_platform::tool::Obstacle;

use super::{Desk, JUMP};

impl Desk {
    pub async fn jump(&self, request: JumpRequest) -> Result<Jump> {
        self.go(request, false).await
    }

    /// For a toast or a menu, which cannot show an outcome: a poor one gets a toast.
    pub fn jump_and_tell(&self, id: String) {
        let (desk, request) = (self.clone(), JumpRequest { id: Some(id), agent_id: None });
        tokio::spawn(async move {
            desk.go(request, true)
                .await
                .inspect_err(|error| tracing::warn!("could not jump: {error}"))
        });
    }

    async fn go(&self, request: JumpRequest, is_unreported: bool) -> Result<Jump> {
        let (jump, notifications) = match self.broker.destination(request).await? {
            Ok(Destination { seat, notifications }) => {
                (self.go_to(seat).await.unwrap_or_else(Jump::nowhere), notifications)
            }
            Err(reason) => (Jump::nowhere(reason), Vec::new()),
        };
        self.broker.record_jump(notifications, jump.clone(), is_unreported).await?;
        Ok(jump)
    }

    async fn go_to(&self, seat: Arc<Seat>) -> std::result::Result<Jump, Obstacle> {
        let beyond = tokio::time::timeout(JUMP, self.beyond(&seat, true)).await;
        let beyond = beyond.map_err(|_| Obstacle::new("its machine did not answer in time"))??;
        let jump = self.with_tools(JUMP, move |manager, tools| match beyond {
            Some((bridge, panes)) => panes.first().map(|pane| bridge.jump(pane, manager, tools)),
            None => Some(agentnotify_terminal::jump(&seat, manager, tools)),
        });
        jump.await.flatten().ok_or_else(|| Obstacle::new("the jump broke off"))
    }
}
