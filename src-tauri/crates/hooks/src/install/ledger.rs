//! What `install` found, so that `uninstall` can tell an empty list or folder of ours from one
//! that was there before. Our entries are recognised without it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use agentnotify_platform::{FileContext, private};
use serde::{Deserialize, Serialize};

use super::{InstallError, Machine, Role};

const FILE: &str = "installed.json";
const MAX_BYTES: u64 = 256 << 20;

#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    pub files: BTreeMap<PathBuf, Footprint>,
    /// The folders that we made.
    pub folders: BTreeSet<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    /// The agents that it was written for. Some share a folder of skills.
    pub agents: BTreeSet<String>,
    /// What was first put into it.
    pub role: Role,
    /// The file without us. `None` if there would be no file.
    pub original: Option<String>,
    /// For a skill, what we wrote.
    pub written: Option<String>,
}

impl Ledger {
    /// A damaged ledger counts as a lost one, which must not keep anybody from uninstalling.
    pub fn load(machine: &Machine) -> Result<Self, InstallError> {
        let bytes = private::read(&machine.data.path().join(FILE), MAX_BYTES)?;
        Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
    }

    pub fn save(&self, machine: &Machine) -> Result<(), InstallError> {
        let path = machine.data.path().join(FILE);
        let bytes = serde_json::to_vec(self).map_err(std::io::Error::other).when("write", &path)?;
        machine.data.create()?;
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
