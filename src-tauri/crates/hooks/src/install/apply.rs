//! Carrying out a plan.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use agentnotify_platform::foreign_file::{Replacement, resolve_symlinks};
use agentnotify_platform::{FileContext, FileError, private};

use super::manifest::InstallManifest;
use super::{InstallError, InstallPlan, Machine, PlannedChange, formats};

/// For each agent.
const MAX_BACKUPS: usize = 10;

impl InstallPlan {
    /// Makes the changes. Returns the folder with copies of the files as they were, if any existed.
    ///
    /// Every new file is written out before the first is put in place, so a full disk or a
    /// read-only folder changes nothing.
    pub fn apply(&self, machine: &Machine) -> Result<Option<PathBuf>, InstallError> {
        let mut ledger = InstallManifest::load(machine)?;
        let mut saved = ledger.clone();
        let mut save = |ledger: &InstallManifest| {
            if *ledger != saved {
                ledger.save(machine)?;
                saved = ledger.clone();
            }
            Ok::<_, InstallError>(())
        };
        let result = self.write_changes(machine, &mut ledger, &mut save);
        ledger.remove_empty_folders();
        let backup = result?;
        for (path, _) in self.manifest_updates.iter().filter(|(_, footprint)| footprint.is_none()) {
            ledger.files.remove(path);
        }
        save(&ledger)?;
        Ok(backup)
    }

    fn write_changes(
        &self,
        machine: &Machine,
        ledger: &mut InstallManifest,
        save: &mut dyn FnMut(&InstallManifest) -> Result<(), InstallError>,
    ) -> Result<Option<PathBuf>, InstallError> {
        let mut staged = Vec::new();
        for change in &self.changes {
            staged.push(StagedFile::new(change, ledger).file_context("write", &change.path)?);
        }
        let backup = self.back_up(machine)?;
        // Before the files, so that a crash in between leaves nothing of ours off the record.
        let footprints = self.manifest_updates.iter().cloned();
        ledger.files.extend(footprints.filter_map(|(path, footprint)| Some((path, footprint?))));
        save(ledger)?;
        // As late as can be: a running agent saves its settings whenever it likes.
        for change in &self.changes {
            if formats::read_text(&change.path)? != change.before {
                return Err(InstallError::ConcurrentChange(change.path.clone()));
            }
        }
        staged.into_iter().try_for_each(StagedFile::commit)?;
        Ok(backup)
    }

    fn back_up(&self, machine: &Machine) -> Result<Option<PathBuf>, FileError> {
        if self.changes.iter().all(|change| change.before.is_none()) {
            return Ok(None);
        }
        machine.data_dir.create()?;
        let backups = machine.data_dir.path().join("backups").join(self.agent);
        let folder =
            backups.join(jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.6fZ").to_string());
        private::create_dir(&folder)?;
        for (index, PlannedChange { path, before, .. }) in self.changes.iter().enumerate() {
            let (Some(text), Some(name)) = (before, path.file_name()) else { continue };
            let mut copy = folder.join(name);
            if copy.exists() {
                copy.add_extension(index.to_string());
            }
            private::replace(&copy, text.as_bytes())?;
        }
        let entries = fs::read_dir(&backups).file_context("read", &backups)?.flatten();
        let mut all: Vec<_> = entries.map(|it| it.path()).filter(|it| it.is_dir()).collect();
        all.sort();
        for old in all.iter().rev().skip(MAX_BACKUPS).filter(|old| **old != folder) {
            fs::remove_dir_all(old).file_context("remove", old)?;
        }
        Ok(Some(folder))
    }
}

/// A file's new content, ready beside it.
struct StagedFile {
    target: PathBuf,
    /// `None` if the file is to go.
    content: Option<Replacement>,
}

impl StagedFile {
    fn new(change: &PlannedChange, ledger: &mut InstallManifest) -> io::Result<Self> {
        let target = resolve_symlinks(&change.path)?;
        let Some(text) = &change.after else { return Ok(Self { target, content: None }) };
        let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
        let missing = folder.ancestors().take_while(|it| it.symlink_metadata().is_err());
        ledger.folders.extend(missing.map(Path::to_owned));
        fs::create_dir_all(folder)?;
        let content = Some(Replacement::prepare(&target, text.as_bytes())?);
        Ok(Self { target, content })
    }

    fn commit(self) -> Result<(), FileError> {
        let Self { target, content } = self;
        match content {
            Some(replacement) => replacement.commit().file_context("write", &target),
            None => fs::remove_file(&target).file_context("remove", &target),
        }
    }
}
