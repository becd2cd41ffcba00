//! Creates, reads and replaces files and folders that only their owner can access.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use agentnotify_model::text::format_byte_size;
use tempfile::NamedTempFile;

use crate::{FileContext, FileError};

/// Creates the folder if need be, and closes it to other users.
pub fn create_dir(path: &Path) -> Result<(), FileError> {
    fs::create_dir_all(path).file_context("create", path)?;
    restrict(path).file_context("protect", path)
}

/// Takes away other users' access to a file or folder.
#[cfg(unix)]
pub fn restrict(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    const STICKY: u32 = 0o1000;
    let metadata = fs::metadata(path)?;
    let mode = metadata.permissions().mode();
    // The sticky bit marks a shared folder, such as `/tmp`, which must stay open to others.
    if mode & STICKY != 0 {
        return Err(io::Error::other("it is shared between users; choose a folder inside it"));
    }
    if mode & 0o077 == 0 {
        return Ok(());
    }
    fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700))
}

/// Takes away other users' access to a file or folder.
#[cfg(windows)]
pub fn restrict(path: &Path) -> io::Result<()> {
    crate::windows_security::SecurityDescriptor::owner_only()?.apply_to(path)
}

/// Returns whether other users have any access to a file or folder. A missing file gives false.
pub fn is_open_to_others(path: &Path) -> bool {
    #[cfg(unix)]
    return fs::metadata(path)
        .is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0);
    #[cfg(windows)]
    return crate::windows_security::grants_group_access(path).unwrap_or(false);
}

/// Returns options that create a file for its owner alone. On Windows the file inherits that from
/// its folder.
pub fn open_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).truncate(false);
    options
}

/// Replaces a file so that a crash leaves either the old content or the new.
pub fn replace(path: &Path, content: &[u8]) -> Result<(), FileError> {
    // A link, as dotfile managers make them, stays a link.
    let target = fs::canonicalize(path)
        .or_else(|_| fs::read_link(path).map(|to| path.with_file_name("").join(to)));
    let target = target.unwrap_or(path.to_owned());
    let write = || {
        let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        rename_over(file, &target)?;
        sync_dir(folder)
    };
    write().file_context("write", path)
}

/// Renames a finished file over `target`.
///
/// Windows refuses that while the target is open, as it often is for a moment: in a hook, an agent
/// or a virus scanner.
pub fn rename_over(file: NamedTempFile, target: &Path) -> io::Result<()> {
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        error.kind() == io::ErrorKind::PermissionDenied
            || error.raw_os_error() == Some(SHARING_VIOLATION)
    };
    let mut path = file.into_temp_path();
    let deadline = Instant::now() + Duration::from_secs(2);
    while let Err(refusal) = path.persist(target) {
        if !(cfg!(windows) && is_in_use(&refusal.error) && Instant::now() < deadline) {
            return Err(refusal.error);
        }
        path = refusal.path;
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}

/// Calls fsync on a folder, so that a rename in it survives a crash. Windows journals that by
/// itself.
pub fn sync_dir(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// Returns a file's content, or `None` if there is no such file. A file over `max_bytes` is an
/// error.
pub fn read(path: &Path, max_bytes: u64) -> Result<Option<Vec<u8>>, FileError> {
    let read = || {
        let mut content = Vec::new();
        // Reading one byte more than the limit shows whether the file exceeds it.
        File::open(path)?.take(max_bytes + 1).read_to_end(&mut content)?;
        if content.len() as u64 > max_bytes {
            return Err(io::Error::other(format!(
                "it is larger than {}",
                format_byte_size(max_bytes)
            )));
        }
        Ok(content)
    };
    match read() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).file_context("read", path),
    }
}

/// Checks that a folder takes a write of the size of a database commit. It leaves no file behind.
pub fn check_writable(folder: &Path) -> Result<(), FileError> {
    const PROBE_BYTES: usize = 64 << 10;
    let write = || {
        let mut file = tempfile::tempfile_in(folder)?;
        file.write_all(&vec![1; PROBE_BYTES])?;
        file.sync_data()
    };
    write().file_context("write in", folder)
}
