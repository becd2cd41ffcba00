//! Notifies the user that a damaged database was set aside and replaced.

use std::path::Path;

use agentnotify_model::{Draft, NotificationType, Priority};
use agentnotify_store::SalvageReport;

use crate::{Broker, Origin};

impl Broker {
    /// Notifies the user if the main database had to be replaced when this broker opened it.
    pub async fn notify_if_salvaged(&self) {
        if let Some(SalvageReport { set_aside_as, lost }) = self.0.store.salvage() {
            let outcome = if lost.is_empty() {
                "Everything in it was recovered.".to_owned()
            } else {
                let lost = lost.join("; ");
                format!("What could be read was recovered. Some or all of these are lost: {lost}.")
            };
            self.notify_database_damage(set_aside_as, &outcome).await;
        }
    }

    /// Raises an error notification about a damaged database, which is now kept at `set_aside_as`.
    /// `outcome` is a sentence that says what was recovered.
    pub async fn notify_database_damage(&self, set_aside_as: &Path, outcome: &str) {
        let message = format!("It is kept as {}. {outcome}", set_aside_as.display());
        tracing::error!("a database was damaged. {message}");
        let draft = Draft {
            title: "A database of AgentNotify was damaged".to_owned(),
            message,
            kind: Some(NotificationType::ERROR),
            priority: Some(Priority::High),
            agent: Some("agentnotify".to_owned()),
            ..Draft::default()
        };
        if let Err(error) = self.notify(draft, None, Origin::default()).await {
            tracing::warn!("could not announce the damage: {error}");
        }
    }
}
