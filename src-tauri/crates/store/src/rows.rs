//! Values as rows, and back.

use std::str::FromStr;

use agentnotify_model::remote::RemoteId;
use agentnotify_model::{Notification, Timestamp, ValidationError};
use rusqlite::types::Type;
use rusqlite::{CachedStatement, Error, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub const NOTIFICATION_COLUMNS: &str = "id, key, agent, agent_instance, project, type, priority, title, message, \
    cwd, pid, status, created_at, updated_at, resolved_at, metadata, source, needs_attention, scope, agent_id, branch, \
    host, seat, provenance, remote";
pub const NOTIFICATION_PLACEHOLDERS: &str = "?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, \
    ?22, ?23, ?24, ?25";

/// Executes a statement whose parameters are [`VALUES`].
pub fn execute_with_notification(
    mut statement: CachedStatement<'_>,
    n: &Notification,
) -> rusqlite::Result<()> {
    statement.execute(params![
        n.id.to_string(),
        n.key,
        n.agent,
        n.agent_instance,
        n.project,
        n.kind.as_str(),
        n.priority.as_str(),
        n.title,
        n.message,
        n.cwd,
        n.pid,
        n.status.as_str(),
        n.created_at.as_micros(),
        n.updated_at.as_micros(),
        n.resolved_at.map(Timestamp::as_micros),
        n.metadata.as_ref().map(to_json).transpose()?,
        n.source.as_str(),
        n.kind.needs_attention(),
        n.scope.as_str(),
        n.agent_id.as_ref().map(|id| id.as_str()),
        n.branch,
        n.host,
        n.location.as_ref().map(to_json).transpose()?,
        n.provenance.as_ref().map(to_json).transpose()?,
        remote_text(n.remote.as_ref()),
    ])?;
    Ok(())
}

/// Reads a row that starts with [`COLUMNS`].
pub fn read_notification(row: &Row<'_>) -> rusqlite::Result<Notification> {
    let seat = read_optional_document(row, 22)?;
    Ok(Notification {
        id: parse_column(row, 0)?,
        key: row.get(1)?,
        agent: row.get(2)?,
        agent_instance: row.get(3)?,
        project: row.get(4)?,
        kind: parse_column(row, 5)?,
        priority: parse_column(row, 6)?,
        title: row.get(7)?,
        message: row.get(8)?,
        cwd: row.get(9)?,
        pid: row.get(10)?,
        status: parse_column(row, 11)?,
        created_at: Timestamp::from_micros(row.get(12)?),
        updated_at: Timestamp::from_micros(row.get(13)?),
        resolved_at: row.get::<_, Option<i64>>(14)?.map(Timestamp::from_micros),
        metadata: read_optional_document(row, 15)?,
        source: parse_column(row, 16)?,
        scope: parse_column(row, 18)?,
        agent_id: row.get::<_, Option<String>>(19)?.map(|_| parse_column(row, 19)).transpose()?,
        branch: row.get(20)?,
        host: row.get(21)?,
        can_jump: seat.is_some(),
        location: seat,
        provenance: read_optional_document(row, 23)?,
        remote: (!row.get_ref(24)?.as_str()?.is_empty())
            .then(|| parse_column(row, 24))
            .transpose()?,
    })
}

/// Not NULL for this machine's own, which a unique index would take as all different.
pub fn remote_text(remote: Option<&RemoteId>) -> String {
    remote.map(RemoteId::to_string).unwrap_or_default()
}

pub fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| Error::ToSqlConversionFailure(error.into()))
}

/// Reads a row whose first column is JSON.
pub fn read_document<T: DeserializeOwned>(row: &Row<'_>) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(0)?.as_str()?)
        .map_err(|error| conversion_error(0, error.into()))
}

fn read_optional_document<T: DeserializeOwned>(
    row: &Row<'_>,
    column: usize,
) -> rusqlite::Result<Option<T>> {
    let parsed = row.get_ref(column)?.as_str_or_null()?.map(serde_json::from_str).transpose();
    parsed.map_err(|error| conversion_error(column, error.into()))
}

pub fn parse_column<T: FromStr<Err = ValidationError>>(
    row: &Row<'_>,
    column: usize,
) -> rusqlite::Result<T> {
    row.get::<_, String>(column)?
        .parse()
        .map_err(|error: ValidationError| conversion_error(column, error.into()))
}

fn conversion_error(column: usize, error: Box<dyn std::error::Error + Send + Sync>) -> Error {
    Error::FromSqlConversionFailure(column, Type::Text, error)
}
