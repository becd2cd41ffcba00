//! What `install` found, so that `uninstall` can tell an empty list or folder of ours from one
//! that was there before. Our entries are recognised without it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use agentnotify_platform::{FileContext, private};
use serde::{Deserialize, Serialize};

use super::{InstallError, Machine, PartRole};

const FILE_NAME: &str = "installed.json";
const MAX_BYTES: u64 = 256 << 20;

#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InstallManifest {
    pub files: BTreeMap<PathBuf, InstalledFile>,
    /// The folders that we made.
    pub folders: BTreeSet<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InstalledFile {
    /// The agents that it was written for. Some share a folder of skills.
    pub agents: BTreeSet<String>,
    /// What was first put into it.
    pub role: PartRole,
    /// The file without us. `None` if there would be no file.
    pub original: Option<String>,
    /// For a skill, what we wrote.
    pub written: Option<String>,
}

impl InstallManifest {
    /// A damaged ledger counts as a lost one, which must not keep anybody from uninstalling.
    pub fn load(machine: &Machine) -> Result<Self, InstallError> {
        let bytes = private::read(&machine.data_dir.path().join(FILE_NAME), MAX_BYTES)?;
        Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
    }

    pub fn save(&self, machine: &Machine) -> Result<(), InstallError> {
        let path = machine.data_dir.path().join(FILE_NAME);
        let bytes =
            serde_json::to_vec(self).map_err(std::io::Error::other).file_context("write", &path)?;
        machine.data_dir.create()?;
        Ok(private::replace(&path, &bytes)?)
    }

    /// Removes the folders that we made, where nothing is left in them.
    pub fn remove_empty_folders(&mut self) {
        // Children sort after their parents.
        for folder in self.folders.clone().iter().rev() {
            if fs::remove_dir(folder).is_ok() || !folder.exists() {
                self.folders.remove(folder);
            }
        }
    }
}
