//! Opening the database, and bringing its format up to date.

use std::fs;
use std::path::Path;

use agentnotify_model::text::base_name;
use agentnotify_platform::{FileContext, damage, private};
use agentnotify_sqlite::{first_integrity_error, has_partial_last_page};
use rusqlite::config::DbConfig;
use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{M, Migrations};

use crate::queries::Result;
use crate::{StoreError, erasure, search};

/// Format N is the result of the first N. A released migration never changes.
const MIGRATIONS: &[M<'_>] = &[
    M::up(include_str!("migrations/001-notifications.sql")),
    M::up(include_str!("migrations/002-questions-and-agents.sql")),
    M::up(include_str!("migrations/003-search.sql")),
    M::up(include_str!("migrations/004-seats-and-decisions.sql")),
    M::up(include_str!("migrations/005-remote-senders.sql")),
    M::up(include_str!("migrations/006-channels.sql")),
    M::up(include_str!("migrations/007-following.sql")),
    M::up(include_str!("migrations/008-masked-secrets.sql")),
];
pub const CURRENT_FORMAT: usize = MIGRATIONS.len();

/// A file that is damaged, or of a newer format, is left as it is.
pub fn open_and_migrate(path: &Path) -> Result<Connection> {
    agentnotify_sqlite::create_if_missing(path)?;
    create_private(path)?;
    verify_and_back_up(path)?;
    let mut connection = open_read_write(path)?;
    migrate(&mut connection, CURRENT_FORMAT)?;
    Ok(connection)
}

/// One that is kept open. Every write empties its page cache, so a large one would be wasted.
pub fn open_pooled_reader(path: &Path) -> Result<Connection> {
    const CACHE_KIB: i32 = 256;
    let connection = open_read_only(path)?;
    connection.pragma_update(None, "cache_size", -CACHE_KIB)?;
    Ok(connection)
}

/// It reads nothing yet, and so also opens a damaged file.
pub fn open_read_only(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    enable_stable_query_plans(&connection)?;
    // SQLite's own `lower` and `LIKE` fold only ASCII.
    let pure = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("has_words", 2, pure, |call| {
        Ok(search::has_words(&call.get::<String>(0)?, &call.get::<String>(1)?))
    })?;
    connection.create_scalar_function("fold_case", 1, pure, |call| {
        Ok(call.get::<Option<String>>(0)?.as_deref().map(search::fold_case))
    })?;
    // It gives the name that `Notification::place` shows.
    connection.create_scalar_function("place_of", 2, pure, |call| {
        let (project, cwd) = (call.get::<Option<String>>(0)?, call.get::<Option<String>>(1)?);
        Ok(project.or_else(|| base_name(cwd.as_deref()?).map(str::to_owned)))
    })?;
    Ok(connection)
}

/// SQLite gives its side files the mode of this one.
fn create_private(path: &Path) -> Result<()> {
    private::open_options().write(true).open(path).file_context("open", path)?;
    Ok(private::restrict(path).file_context("protect", path)?)
}

pub fn open_read_write(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;
         PRAGMA secure_delete = ON",
    )?;
    enable_stable_query_plans(&connection)?;
    // More than the writer has, so that none is ever prepared twice.
    connection.set_prepared_statement_cache_capacity(128);
    Ok(connection)
}

pub fn read_format(db: &Connection) -> Result<usize> {
    Ok(db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize)
}

pub fn migrate(connection: &mut Connection, format: usize) -> Result<()> {
    // Before the format's number changes, so that a crash leaves it to be done again.
    if (1..erasure::FIRST_MASKED_FORMAT).contains(&read_format(connection)?) {
        erasure::mask_history(connection)?;
    }
    Migrations::from_slice(MIGRATIONS).to_version(connection, format).map_err(|error| match error {
        rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
        other => StoreError::NotSaved(other.to_string()),
    })
}

/// SQLite otherwise compiles a statement again for each value, in case that allows a better plan.
fn enable_stable_query_plans(connection: &Connection) -> rusqlite::Result<bool> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)
}

/// On a connection that cannot write. An older format is backed up, since it is about to change.
fn verify_and_back_up(path: &Path) -> Result<()> {
    if damage::is_truncated(path) {
        // SQLite would take it for a new one, and delete its log.
        return Err(StoreError::Damaged("it has been emptied".to_owned()));
    }
    let db = open_read_only(path)?;
    let found = read_format(&db)?;
    if found > CURRENT_FORMAT {
        return Err(StoreError::TooNew { path: path.to_owned(), found, known: CURRENT_FORMAT });
    }
    let is_older = (1..CURRENT_FORMAT).contains(&found);
    // Reads the schema.
    db.prepare("SELECT 1 FROM sqlite_schema")?;
    if is_older || damage::is_suspect(path) || has_partial_last_page(&db, path)? {
        if let Some(fault) = first_integrity_error(&db)? {
            return Err(StoreError::Damaged(fault));
        }
        damage::clear_suspect_mark(path);
    }
    if is_older {
        let backup_of = |format| path.with_extension(format!("format-{format}.db"));
        back_up(&db, &backup_of(found))?;
        for earlier in (1..found.min(erasure::FIRST_MASKED_FORMAT)).map(backup_of) {
            if earlier.exists() {
                // An old backup that cannot be read is no reason to refuse the upgrade.
                let _ = erasure::mask_backup(&earlier);
            }
        }
    }
    Ok(())
}

/// The backup gets its name only once it is whole, and its secrets are masked.
fn back_up(db: &Connection, backup: &Path) -> Result<()> {
    let partial = backup.with_extension("partial");
    let _ = fs::remove_file(&partial);
    create_private(&partial)?;
    let copy = || {
        db.execute("VACUUM INTO CAST(? AS TEXT)", [partial.as_os_str().as_encoded_bytes()])
            .map_err(std::io::Error::other)?;
        erasure::mask_backup(&partial).map_err(std::io::Error::other)?;
        fs::File::options().write(true).open(&partial)?.sync_all()?;
        fs::rename(&partial, backup)?;
        backup.parent().map_or(Ok(()), private::sync_dir)
    };
    let outcome = copy().file_context("back up the database, before upgrading it, to", backup);
    let _ = fs::remove_file(&partial);
    Ok(outcome?)
}
