//! Manages the files around a damaged SQLite database.
//!
//! A database that may be damaged gets a marker file beside it. One that is damaged is renamed
//! ("set aside"), so that its rows can be rescued into a new one.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{FileContext, FileError, private};

const DAMAGED_INFIX: &str = "damaged-";

/// Renames a database such as `broker.db` to the first free `broker.damaged-N.db`, and returns the
/// new path.
pub fn set_aside(database: &Path) -> Result<PathBuf, FileError> {
    let numbered = |number: u32| database.with_extension(format!("{DAMAGED_INFIX}{number}.db"));
    let number = (1..u32::MAX).find(|number| !numbered(*number).exists());
    let aside = numbered(number.unwrap_or_default());
    // The journals move first, since SQLite deletes any that it finds beside a new database.
    for suffix in ["-wal", "-shm", "-journal", ""] {
        let file = sidecar_path(database, suffix);
        if file.exists() {
            fs::rename(&file, sidecar_path(&aside, suffix)).file_context("set aside", &file)?;
        }
    }
    clear_suspect_mark(database);
    Ok(aside)
}

/// Lists the databases in `folder` that were set aside, sorted by name.
pub fn list_set_aside(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let is_set_aside = |name: &str| name.contains(DAMAGED_INFIX) && name.ends_with(".db");
    let mut found: Vec<_> = files
        .filter(|file| file.file_name().to_str().is_some_and(is_set_aside))
        .map(|file| file.path())
        .collect();
    found.sort();
    found
}

/// Marks a database so that the next open checks all of it, which takes too long for every start.
pub fn mark_suspect(database: &Path) {
    // If this fails, the next query that meets the damage tries again.
    let _ = private::open_options().write(true).open(suspect_mark_path(database));
}

/// Returns whether a database was cut to less than one page. SQLite would take an empty file for a
/// new database.
pub fn is_truncated(database: &Path) -> bool {
    const SMALLEST_PAGE_BYTES: u64 = 512;
    fs::metadata(database).is_ok_and(|file| file.is_file() && file.len() < SMALLEST_PAGE_BYTES)
}

/// Returns whether [`mark_suspect`] has marked the database.
pub fn is_suspect(database: &Path) -> bool {
    suspect_mark_path(database).exists()
}

/// Removes the mark of [`mark_suspect`], if there is one.
pub fn clear_suspect_mark(database: &Path) {
    let _ = fs::remove_file(suspect_mark_path(database));
}

/// Returns the path of a file that is kept beside a database, such as its `-wal`.
pub fn sidecar_path(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn suspect_mark_path(database: &Path) -> PathBuf {
    sidecar_path(database, "-suspect")
}
