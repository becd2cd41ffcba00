//! Sends a broker on another machine what it has missed while it was out of reach.
//!
//! That is the offline queue, and a snapshot of each agent session's state, which the hooks keep in
//! files on this machine. The offline queue is the file of undelivered notifications.

use agentnotify_client::{Client, Queue};
use agentnotify_hooks::session_files::SessionFiles;
use agentnotify_platform::DataDir;

use crate::error::{CliError, Result};

/// How many snapshots go in one request.
const BATCH_SIZE: usize = 50;

/// Delivers the offline queue, and then the state of each session.
pub fn send_all(dir: &DataDir, client: &Client) -> Result {
    Queue::new(dir).drain_to::<CliError>(client)?;
    let files = SessionFiles::for_data_dir(dir);
    for batch in files.collect_snapshots().chunks(BATCH_SIZE) {
        if let Err(error) = client.send_snapshots(batch) {
            // The flag is a file that asks for another catch-up later, which is pointless after a
            // refusal.
            if client.should_queue(&error) {
                files.set_missed_flag()?;
            }
            return Err(error.into());
        }
        files.remove_ended(batch);
    }
    Ok(())
}
