//! Setting a damaged database aside, and filling a new one with what is still whole in it.

use std::path::{Path, PathBuf};

use agentnotify_platform::damage;
use rusqlite::{Connection, params_from_iter};

use crate::queries::Result;
use crate::schema;

/// Tables that make sense only together. A part is copied whole or not at all, so that no row
/// refers to one that is gone. The search index is made anew.
pub(crate) const PARTS: &[Part] = &[
    Part { name: "links", tables: &["links"], needs: &[] },
    Part { name: "channels", tables: &["vault", "secrets", "channels", "routes"], needs: &[] },
    Part {
        name: "notifications",
        tables: &["notifications", "questions", "decisions", "submissions"],
        needs: &[],
    },
    Part {
        name: "deliveries",
        tables: &["outbox", "prompts"],
        needs: &["channels", "notifications"],
    },
    Part {
        name: "agents and their inboxes",
        tables: &["agents", "agent_keys", "entries", "wake_states", "timers"],
        needs: &[],
    },
    Part {
        name: "subscriptions",
        tables: &["hosts", "streams", "events", "subscriptions"],
        // Hosts' secrets lie with those of the channels.
        needs: &["channels", "agents and their inboxes"],
    },
];

pub(crate) struct Part {
    name: &'static str,
    pub tables: &'static [&'static str],
    needs: &'static [&'static str],
}

/// What became of a damaged database.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Salvage {
    pub set_aside_as: PathBuf,
    /// The parts that the new database lacks, in words.
    pub lost: Vec<&'static str>,
}

pub fn replace(path: &Path) -> Result<(Connection, Salvage)> {
    let set_aside_as = damage::set_aside(path)?;
    schema::create_private(path)?;
    let mut new = schema::connect(path)?;
    let mut lost = Vec::new();
    if let Some((old, format)) = open_remains(&set_aside_as) {
        schema::migrate(&mut new, format)?;
        for part in PARTS {
            if part.needs.iter().any(|name| lost.contains(name))
                || copy(&old, &mut new, part).is_err()
            {
                lost.push(part.name);
            }
        }
    } else {
        lost.extend(PARTS.iter().map(|part| part.name));
    }
    schema::migrate(&mut new, schema::FORMAT)?;
    Ok((new, Salvage { set_aside_as, lost }))
}

fn open_remains(path: &Path) -> Option<(Connection, usize)> {
    // SQLite would delete the log of an empty file.
    path.metadata().ok().filter(|file| file.len() > 0)?;
    let old = schema::open_for_reading(path).ok()?;
    // Despite its name, this is what lets SQLite read a file that was cut short.
    old.pragma_update(None, "writable_schema", true).ok()?;
    let format = schema::format_of(&old).ok()?;
    (1..=schema::FORMAT).contains(&format).then_some((old, format))
}

fn copy(old: &Connection, new: &mut Connection, part: &Part) -> Result<()> {
    let transaction = new.transaction()?;
    for table in part.tables {
        if !transaction.table_exists(None, *table)? {
            continue;
        }
        let mut select = old.prepare(&format!("SELECT * FROM {table} NOT INDEXED"))?;
        let columns = select.column_count();
        let places = vec!["?"; columns].join(", ");
        let mut insert = transaction.prepare(&format!("INSERT INTO {table} VALUES ({places})"))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let values: rusqlite::Result<Vec<rusqlite::types::Value>> =
                (0..columns).map(|column| row.get(column)).collect();
            insert.execute(params_from_iter(values?))?;
        }
    }
    if part.tables.contains(&"entries") && transaction.table_exists(None, "entries")? {
        // Readers go by entries' numbers, so those of pruned ones must not be given out again.
        let last = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'entries'";
        let last: i64 = old.query_one(last, [], |row| row.get(0))?;
        transaction.execute("DELETE FROM sqlite_sequence WHERE name = 'entries'", [])?;
        transaction.execute("INSERT INTO sqlite_sequence VALUES ('entries', ?)", [last])?;
    }
    Ok(transaction.commit()?)
}
