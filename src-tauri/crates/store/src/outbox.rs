use agentnotify_model::channel::ChannelId;
use agentnotify_model::outbox::{Delivery, DeliveryFilter, DeliveryId, DeliveryState};
use agentnotify_model::{NotificationId, Timestamp};
use rusqlite::{Params, named_params, params};

use crate::queries::{Db, Result};
use crate::rows;

impl Db<'_> {
    pub fn save_delivery(self, delivery: &Delivery) -> Result<()> {
        self.execute(
            "INSERT INTO outbox VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
             ON CONFLICT (id) DO UPDATE
             SET state = ?5, due_at = ?6, only_when_away = ?7, holds_line = ?8, body = ?9",
            params![
                delivery.id.to_string(),
                delivery.notification_id.to_string(),
                delivery.route_id.to_string(),
                delivery.channel_id.to_string(),
                delivery.state.as_str(),
                delivery.due_at.as_micros(),
                delivery.only_when_away,
                delivery.is_blocking_queue(),
                rows::to_json(delivery)?
            ],
        )
        .map(drop)
    }

    pub fn delivery(self, id: DeliveryId) -> Result<Option<Delivery>> {
        Ok(self.query_documents("SELECT body FROM outbox WHERE id = ?", [id.to_string()])?.pop())
    }

    pub fn deliveries_for_notification(
        self,
        notification: NotificationId,
    ) -> Result<Vec<Delivery>> {
        let sql = "SELECT body FROM outbox WHERE notification_id = ?";
        self.query_documents(sql, [notification.to_string()])
    }

    /// Newest first.
    pub fn deliveries(self, filter: &DeliveryFilter) -> Result<Vec<Delivery>> {
        // Two texts, since SQLite uses no index for a condition that may be void.
        let state = if filter.state.is_some() { "state = :state" } else { ":state IS NULL" };
        let sql = format!(
            "SELECT body FROM outbox WHERE {state} AND (:channel IS NULL OR channel_id = :channel)
             AND (:prefix IS NULL OR instr(id, :prefix) = 1) ORDER BY sequence DESC LIMIT :limit"
        );
        let values = named_params! {
            ":state": filter.state.map(DeliveryState::as_str),
            ":channel": filter.channel.map(|id| id.to_string()),
            ":prefix": filter.id_prefix,
            ":limit": i64::try_from(filter.limit).unwrap_or(i64::MAX),
        };
        self.query_documents(&sql, values)
    }

    /// The one that holds the channel's line, due or not, or else the oldest that is due.
    pub fn next_delivery(
        self,
        channel: ChannelId,
        now: Timestamp,
        is_away: bool,
    ) -> Result<Option<Delivery>> {
        let sql = "SELECT body FROM outbox INDEXED BY waiting_deliveries
            WHERE state IN ('pending', 'retry') AND channel_id = ?
            AND (holds_line OR due_at <= ?) AND (? OR NOT only_when_away)
            ORDER BY holds_line DESC, sequence LIMIT 1";
        Ok(self.query_documents(sql, params![channel.to_string(), now.as_micros(), is_away])?.pop())
    }

    /// When time alone next makes one of the channel's deliveries due.
    pub fn next_delivery_due_at(
        self,
        channel: ChannelId,
        now: Timestamp,
    ) -> Result<Option<Timestamp>> {
        self.query_timestamp(
            "SELECT min(due_at) FROM outbox INDEXED BY waiting_deliveries
             WHERE state IN ('pending', 'retry') AND channel_id = ? AND due_at > ?",
            params![channel.to_string(), now.as_micros()],
        )
    }

    /// The channel's deliveries whose wait began after `time`.
    pub fn deliveries_waiting_since_after(
        self,
        channel: ChannelId,
        time: Timestamp,
    ) -> Result<Vec<Delivery>> {
        let sql = "SELECT body FROM outbox INDEXED BY waiting_deliveries
            WHERE state IN ('pending', 'retry') AND channel_id = ?
            AND due_at > ? AND body ->> 'updatedAt' > ?";
        self.query_documents(sql, params![channel.to_string(), time.as_micros(), time.to_string()])
    }

    /// From when on one of the channel's deliveries waits only for the person to leave.
    pub fn earliest_away_only_due_at(self, channel: ChannelId) -> Result<Option<Timestamp>> {
        self.query_timestamp(
            "SELECT min(due_at) FROM outbox INDEXED BY deliveries_for_absence
             WHERE state IN ('pending', 'retry') AND only_when_away AND channel_id = ?",
            [channel.to_string()],
        )
    }

    fn query_timestamp(self, sql: &str, values: impl Params) -> Result<Option<Timestamp>> {
        let mut statement = self.0.prepare_cached(sql)?;
        let micros = statement.query_one(values, |row| row.get::<_, Option<i64>>(0))?;
        Ok(micros.map(Timestamp::from_micros))
    }
}
