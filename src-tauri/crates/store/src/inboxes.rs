//! Queries for each agent's own inbox: its entries, its wake-up state, and timers.
//!
//! Entries are ordered by a sequence number that only grows. An agent acknowledges ("acks") an
//! entry once it has handled it. An *item* is the event or message in an entry, and has the same id
//! in every inbox. A *wake-up* prompts the agent to read its entries.

use std::ops::RangeInclusive;

use agentnotify_model::Timestamp;
use agentnotify_model::agent::{AgentId, ItemCounts};
use agentnotify_model::inbox::Entry;
use agentnotify_model::timer::Timer;
use agentnotify_model::wake::{Backlog, WakeState};
use rusqlite::{Params, Row, params};

use crate::queries::{Db, Result};
use crate::rows::{self, to_json};

impl Db<'_> {
    /// Adds an entry to an agent's inbox. Returns false if the inbox already has that item.
    pub fn insert_entry(self, agent: &AgentId, entry: &Entry, at: Timestamp) -> Result<bool> {
        let sql = "INSERT OR IGNORE INTO entries (id, agent_id, item_id, received_at, body) \
            VALUES (?, ?, ?, ?, ?)";
        let values =
            params![entry.entry_id, agent.as_str(), entry.item_id, at.as_micros(), to_json(entry)?];
        Ok(self.execute(sql, values)? > 0)
    }

    /// Returns the agent's entry that has `id` as its own id or as its item's.
    pub fn entry(self, agent: &AgentId, id: &str) -> Result<Option<Entry>> {
        // The unary plus keeps SQLite from choosing the index on `agent_id` for that condition.
        let clauses = "WHERE (id = ?2 AND +agent_id = ?1) OR (agent_id = ?1 AND item_id = ?2)";
        Ok(self.select_entries(clauses, [agent.as_str(), id])?.pop())
    }

    /// Returns up to `limit` of an agent's entries after `sequence`, oldest first. Acknowledged
    /// entries are included only if `with_acked`.
    pub fn entries_after(
        self,
        agent: &AgentId,
        sequence: u64,
        with_acked: bool,
        limit: u32,
    ) -> Result<Vec<Entry>> {
        let condition = if with_acked { "true" } else { "acked_at IS NULL" };
        let clauses = format!(
            "WHERE agent_id = ? AND sequence > ? AND {condition} ORDER BY sequence LIMIT ?"
        );
        self.select_entries(&clauses, params![agent.as_str(), to_sql_integer(sequence), limit])
    }

    /// Returns the newest `limit` unacknowledged entries after `sequence`, newest first.
    pub fn newest_unacked_entries(
        self,
        agent: &AgentId,
        sequence: u64,
        limit: u32,
    ) -> Result<Vec<Entry>> {
        let clauses = "WHERE agent_id = ? AND sequence > ? AND acked_at IS NULL \
            ORDER BY sequence DESC LIMIT ?";
        self.select_entries(clauses, params![agent.as_str(), to_sql_integer(sequence), limit])
    }

    /// Acknowledges the agent's entries in a range, and returns how many were not acknowledged
    /// before.
    pub fn ack_entries(
        self,
        agent: &AgentId,
        sequences: RangeInclusive<u64>,
        at: Timestamp,
    ) -> Result<usize> {
        self.execute(
            "UPDATE entries SET acked_at = ? WHERE agent_id = ? AND sequence BETWEEN ? AND ? \
             AND acked_at IS NULL",
            params![
                at.as_micros(),
                agent.as_str(),
                to_sql_integer(*sequences.start()),
                to_sql_integer(*sequences.end())
            ],
        )
    }

    /// Counts an agent's unacknowledged entries, and those of them that came after the sequence
    /// number `announced_through`.
    pub fn backlog(self, agent: &AgentId, announced_through: u64) -> Result<Backlog> {
        let mut statement = self.0.prepare_cached(
            "SELECT count(*), count(*) FILTER (WHERE sequence > ?2), min(received_at) \
             FILTER (WHERE sequence > ?2)
             FROM entries WHERE agent_id = ?1 AND acked_at IS NULL",
        )?;
        Ok(statement.query_one(
            params![agent.as_str(), to_sql_integer(announced_through)],
            |row| {
                let since = row.get::<_, Option<i64>>(2)?.map(Timestamp::from_micros);
                Ok(Backlog {
                    unacked: read_u64(row, 0)?,
                    unannounced: read_u64(row, 1)?,
                    unannounced_since: since,
                })
            },
        )?)
    }

    /// Counts the entries in an agent's inbox: all, acknowledged and unacknowledged.
    pub fn item_counts(self, agent: &AgentId) -> Result<ItemCounts> {
        let mut statement = self
            .0
            .prepare_cached("SELECT count(*), count(acked_at) FROM entries WHERE agent_id = ?")?;
        let (total, acked) = statement
            .query_one([agent.as_str()], |row| Ok((read_u64(row, 0)?, read_u64(row, 1)?)))?;
        Ok(ItemCounts { total, acked, unacked: total - acked })
    }

    /// Returns the agents that have an unacknowledged entry.
    pub fn agents_with_unacked(self) -> Result<Vec<AgentId>> {
        // `json_quote` makes each id a JSON string, which is what `query_documents` parses.
        self.query_documents(
            "SELECT json_quote(id) FROM agents WHERE EXISTS (
                SELECT 1 FROM entries WHERE agent_id = agents.id AND acked_at IS NULL)",
            [],
        )
    }

    /// Deletes up to `limit` entries that were acknowledged before this time, and returns how many.
    pub fn prune_acked_entries(self, acked_before: Timestamp, limit: u32) -> Result<usize> {
        self.execute(
            "DELETE FROM entries WHERE sequence IN (SELECT sequence FROM entries \
             WHERE acked_at < ? LIMIT ?)",
            params![acked_before.as_micros(), limit],
        )
    }

    /// Returns the state of an agent's wake-ups, or the default if none is stored.
    pub fn wake_state(self, agent: &AgentId) -> Result<WakeState> {
        let found = self
            .query_documents("SELECT body FROM wake_states WHERE agent_id = ?", [agent.as_str()]);
        Ok(found?.pop().unwrap_or_default())
    }

    /// Replaces the state of an agent's wake-ups.
    pub fn save_wake_state(self, agent: &AgentId, state: &WakeState) -> Result<()> {
        self.execute("REPLACE INTO wake_states VALUES (?, ?)", [agent.as_str(), &to_json(state)?])
            .map(drop)
    }

    /// Returns one agent's timers, or all timers for `None`, oldest first.
    pub fn timers(self, agent: Option<&AgentId>) -> Result<Vec<Timer>> {
        let sql = "SELECT body FROM timers WHERE ?1 IS NULL OR agent_id = ?1 ORDER BY sequence";
        self.query_documents(sql, [agent.map(AgentId::as_str)])
    }

    /// Returns the timer with this id, if it exists.
    pub fn timer(self, id: &str) -> Result<Option<Timer>> {
        Ok(self.query_documents("SELECT body FROM timers WHERE id = ?", [id])?.pop())
    }

    /// Returns the timers that are due to fire, earliest first.
    pub fn due_timers(self, now: Timestamp) -> Result<Vec<Timer>> {
        self.query_documents(
            "SELECT body FROM timers WHERE next_fire_at <= ? ORDER BY next_fire_at",
            [now.as_micros()],
        )
    }

    /// Inserts or updates a timer.
    pub fn save_timer(self, timer: &Timer) -> Result<()> {
        self.execute(
            "INSERT INTO timers (id, agent_id, next_fire_at, body) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (id) DO UPDATE SET next_fire_at = ?3, body = ?4",
            params![
                timer.schedule_id,
                timer.agent_id.as_ref().map(AgentId::as_str),
                timer.next_fire_at.map(Timestamp::as_micros),
                to_json(timer)?
            ],
        )
        .map(drop)
    }

    /// Deletes the timer with this id, if it exists.
    pub fn delete_timer(self, id: &str) -> Result<()> {
        self.execute("DELETE FROM timers WHERE id = ?", [id]).map(drop)
    }

    /// Returns the entries that the SQL clauses select, with `sequence` and `acked_at` taken from
    /// their columns.
    fn select_entries(self, clauses: &str, values: impl Params) -> Result<Vec<Entry>> {
        let mut statement = self
            .0
            .prepare_cached(&format!("SELECT body, sequence, acked_at FROM entries {clauses}"))?;
        let found = statement.query_map(values, |row| {
            let acked_at = row.get::<_, Option<i64>>(2)?.map(Timestamp::from_micros);
            Ok(Entry { sequence: read_u64(row, 1)?, acked_at, ..rows::read_document(row)? })
        })?;
        Ok(found.collect::<rusqlite::Result<_>>()?)
    }
}

/// Converts a sequence number to SQLite's signed integer, capping it at the largest.
fn to_sql_integer(sequence: u64) -> i64 {
    sequence.try_into().unwrap_or(i64::MAX)
}

fn read_u64(row: &Row<'_>, column: usize) -> rusqlite::Result<u64> {
    row.get(column).map(i64::unsigned_abs)
}
