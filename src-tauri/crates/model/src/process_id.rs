//! Defines [`ProcessId`], which names one process even after its pid has been reused.

use serde::{Deserialize, Serialize};

/// Identifies a process. Pids are reused, but a pid together with its start time is unique.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ProcessId {
    /// The operating system's number for the process.
    pub pid: u32,
    /// When the process started, in the operating system's own unit.
    pub started: u64,
}
