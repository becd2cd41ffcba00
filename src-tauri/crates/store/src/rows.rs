//! Converts values to columns and back: notifications field by field, and everything else as JSON.

use std::str::FromStr;

use agentnotify_model::remote::RemoteId;
use agentnotify_model::{Notification, Timestamp, ValidationError};
use rusqlite::types::Type;
use rusqlite::{CachedStatement, Error, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The columns of a notification, in the order that the functions below rely on.
pub const NOTIFICATION_COLUMNS: &str = "id, key, agent, agent_instance, project, type, priority, \
    title, message, cwd, pid, status, created_at, updated_at, resolved_at, metadata, source, \
    needs_attention, scope, agent_id, branch, host, seat, provenance, remote, agent_name, task, \
    turn, snoozed_until, is_muted, cautions";
/// One SQL parameter for each of the [`NOTIFICATION_COLUMNS`].
pub const NOTIFICATION_PLACEHOLDERS: &str = "?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, \
    ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, ?22, ?23, ?24, ?25, ?26, ?27, ?28, ?29, ?30, ?31";

/// Executes a statement whose parameters are the [`NOTIFICATION_PLACEHOLDERS`].
pub fn execute_with_notification(
    mut statement: CachedStatement<'_>,
    notification: &Notification,
) -> rusqlite::Result<()> {
    statement.execute(params![
        notification.id.to_string(),
        notification.key,
        notification.agent,
        notification.agent_instance,
        notification.project,
        notification.kind.as_str(),
        notification.priority.as_str(),
        notification.title,
        notification.message,
        notification.cwd,
        notification.pid,
        notification.status.as_str(),
        notification.created_at.as_micros(),
        notification.updated_at.as_micros(),
        notification.resolved_at.map(Timestamp::as_micros),
        to_optional_json(notification.metadata.as_ref())?,
        notification.source.as_str(),
        notification.kind.needs_attention(),
        notification.scope.as_str(),
        notification.agent_id.as_ref().map(|id| id.as_str()),
        notification.branch,
        notification.host,
        to_optional_json(notification.location.as_ref())?,
        to_optional_json(notification.provenance.as_ref())?,
        remote_text(notification.remote.as_ref()),
        notification.agent_name,
        notification.task,
        to_optional_json(notification.turn.as_ref())?,
        notification.snoozed_until.map(Timestamp::as_micros),
        notification.is_muted,
        to_optional_json(Some(&notification.cautions).filter(|cautions| !cautions.is_empty()))?,
    ])?;
    Ok(())
}

/// Reads a row that starts with the [`NOTIFICATION_COLUMNS`].
pub fn read_notification(row: &Row<'_>) -> rusqlite::Result<Notification> {
    // The column `seat` holds the terminal's location.
    let location = read_optional_document(row, 22)?;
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
        // Column 17, `needs_attention`, follows from the type and is stored only for queries.
        scope: parse_column(row, 18)?,
        agent_id: match row.get::<_, Option<String>>(19)? {
            Some(_) => Some(parse_column(row, 19)?),
            None => None,
        },
        agent_name: row.get(25)?,
        task: row.get(26)?,
        turn: read_optional_document(row, 27)?,
        snoozed_until: row.get::<_, Option<i64>>(28)?.map(Timestamp::from_micros),
        is_muted: row.get(29)?,
        cautions: read_optional_document(row, 30)?.unwrap_or_default(),
        branch: row.get(20)?,
        host: row.get(21)?,
        can_jump: location.is_some(),
        location,
        provenance: read_optional_document(row, 23)?,
        remote: match row.get_ref(24)?.as_str()? {
            "" => None,
            _ => Some(parse_column(row, 24)?),
        },
    })
}

/// Returns the value of a `remote` column. For this machine it is empty rather than NULL, because a
/// unique index treats all NULLs as different.
pub fn remote_text(remote: Option<&RemoteId>) -> String {
    remote.map(RemoteId::to_string).unwrap_or_default()
}

/// Serialises a value as JSON for a column.
pub fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| Error::ToSqlConversionFailure(error.into()))
}

/// Serialises a value as JSON for a column that may be NULL.
pub fn to_optional_json(value: Option<&impl Serialize>) -> rusqlite::Result<Option<String>> {
    let Some(value) = value else { return Ok(None) };
    Ok(Some(to_json(value)?))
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
    let Some(json) = row.get_ref(column)?.as_str_or_null()? else { return Ok(None) };
    serde_json::from_str(json).map(Some).map_err(|error| conversion_error(column, error.into()))
}

/// Reads a text column and parses it, as for an id or an enum's word.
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
