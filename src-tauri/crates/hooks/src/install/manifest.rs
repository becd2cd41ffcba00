//! Keeps the manifest, `installed.json`, which records what each file was like before `install`.
//!
//! With it, `uninstall` can distinguish an empty list or folder that we created from one that was
//! there before. Our entries themselves are recognised without it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use agentnotify_platform::{FileContext, private};
use serde::{Deserialize, Serialize};

use super::{InstallError, Machine, PartRole};

const FILE_NAME: &str = "installed.json";
const MAX_BYTES: u64 = 256 << 20;

/// The record of every file and folder that `install` has written.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InstallManifest {
    /// The files that hold entries of ours, by path.
    pub files: BTreeMap<PathBuf, InstalledFile>,
    /// The folders that we created.
    pub folders: BTreeSet<PathBuf>,
}

/// The record of one file that holds entries of ours.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InstalledFile {
    /// The short names of the agents that the file was written for. Some share a folder of skills.
    pub agents: BTreeSet<String>,
    /// The role of the first part that was put into the file.
    pub role: PartRole,
    /// The file's text without our entries. `None` if the file would not exist.
    pub original: Option<String>,
    /// The text that we wrote, if the file is a skill.
    pub written: Option<String>,
}

impl InstallManifest {
    /// Reads the manifest. A missing or damaged one counts as empty, so that uninstalling still
    /// works.
    pub fn load(machine: &Machine) -> Result<Self, InstallError> {
        let bytes = private::read(&machine.data_dir.path().join(FILE_NAME), MAX_BYTES)?;
        Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
    }

    /// Writes the manifest into the data folder.
    pub fn save(&self, machine: &Machine) -> Result<(), InstallError> {
        let path = machine.data_dir.path().join(FILE_NAME);
        let bytes =
            serde_json::to_vec(self).map_err(std::io::Error::other).file_context("write", &path)?;
        machine.data_dir.create()?;
        Ok(private::replace(&path, &bytes)?)
    }

    /// Removes the folders that we created and that are now empty.
    pub fn remove_empty_folders(&mut self) {
        // Children sort after their parents.
        for folder in self.folders.clone().iter().rev() {
            if fs::remove_dir(folder).is_ok() || !folder.exists() {
                self.folders.remove(folder);
            }
        }
    }
}
