//! Shows the approvals that an agent asks for in one dialog on one card.
//!
//! Gemini CLI announces all the approvals of one reply at once, and then steps through them as
//! "1 of 2" and "2 of 2". Nothing shows an answer until the last, when all the calls run. A card
//! for each approval would therefore count answered prompts as waiting. Each approval is still a
//! wait of its own, and the card stays until the last of them has ended.

use std::time::Duration;

use agentnotify_model::agent::{OpenWait, RuntimeKind};
use agentnotify_model::hook::Wait;
use agentnotify_model::{Notification, NotificationId, NotificationType, Timestamp};

use super::update::ActivityUpdate;
use crate::Result;
use crate::attention::masked_draft::MaskedDraft;
use crate::sender::Sender;

/// The longest time between the announcements of two approvals of one dialog.
const MAX_ANNOUNCEMENT_GAP: Duration = Duration::from_secs(5);

impl ActivityUpdate<'_, '_> {
    /// Adds a wait that began at `began_at` to the card of its dialog, and returns that card.
    /// Returns `None` if the wait needs a card of its own.
    pub(super) fn add_to_shared_card(
        &mut self,
        wait: &Wait,
        began_at: Timestamp,
    ) -> Result<Option<NotificationId>> {
        let Some(card) = self.find_card_for_same_dialog(wait, began_at)? else { return Ok(None) };
        let combined_wait = Wait {
            headline: "needs several approvals".to_owned(),
            message: format!("{}\n\n{}", card.message, wait.message),
            ..wait.clone()
        };
        let Some(draft) = self.draft_card(&combined_wait) else { return Ok(None) };
        let draft = MaskedDraft::new(draft);
        let mut cautions = card.cautions.clone();
        cautions.extend(wait.cautions.iter().filter(|caution| !card.cautions.contains(caution)));
        let sender = Sender { cautions, ..self.sender.clone() };
        let changed =
            self.tx.compose_notification(card.id, draft, &sender, Some(&card), self.tx.now);
        // The user is not alerted again for a card that has only changed.
        Ok(Some(self.tx.save_changed_notification(changed)?.id))
    }

    /// Resolves the cards of waits that have ended, except a card that still shows another wait.
    pub(super) fn resolve_ended_waits(&mut self, ended_waits: &[OpenWait]) -> Result<()> {
        for ended in ended_waits {
            if self.activity.waits.iter().all(|open| open.notification != ended.notification) {
                self.tx.resolve_notification(ended.notification)?;
            }
        }
        Ok(())
    }

    /// Returns the active card of an approval that was announced together with this wait.
    fn find_card_for_same_dialog(
        &self,
        wait: &Wait,
        began_at: Timestamp,
    ) -> Result<Option<Notification>> {
        let approval = NotificationType::PERMISSION_REQUIRED;
        if self.identity.runtime.kind != RuntimeKind::Gemini || wait.kind != approval {
            return Ok(None);
        }
        let Some(previous) = self.activity.waits.last() else { return Ok(None) };
        if began_at.since(previous.since) > MAX_ANNOUNCEMENT_GAP {
            return Ok(None);
        }
        let card = self.tx.db.notification(previous.notification)?;
        Ok(card.filter(|card| card.is_active() && card.kind == approval))
    }
}
