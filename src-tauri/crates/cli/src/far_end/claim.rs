//! Makes sure that only one far end runs on a machine at a time.
//!
//! A far end is the `agentnotify link serve` process, which another machine's broker starts here
//! through a link such as ssh.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use agentnotify_model::ValidationError;
use agentnotify_platform::socket::{self, Socket};
use agentnotify_platform::{DataDir, Lock, private};

/// How long to wait for the lock. It is enough for an older far end to see the takeover request.
const ACQUIRE_TIMEOUT: Duration = super::POLL_INTERVAL.saturating_mul(4);

/// The exclusive right to listen on this machine's link socket. Dropping it removes the socket.
pub struct LinkClaim {
    link_id: String,
    socket: PathBuf,
    /// The file in which a waiting far end writes its link's id, to ask for the lock.
    takeover_file: PathBuf,
    lock: Lock,
}

impl LinkClaim {
    /// Takes the lock for the link that has the id `link_id`, and listens on the link socket.
    ///
    /// A far end can outlive its connection, as when a laptop changes networks. It gives up the
    /// lock to a newer far end of the same link, but not to one of another link.
    pub fn acquire(dir: &DataDir, link_id: String) -> Result<(Self, Socket), ValidationError> {
        let failed =
            |error: agentnotify_platform::FileError| ValidationError::new(error.to_string());
        let takeover_file = dir.state_file("link.wanted");
        let socket = dir.link_socket_path();
        if let Some(folder) = takeover_file.parent() {
            private::create_dir(folder).map_err(failed)?;
        }

        let began = Instant::now();
        let lock = loop {
            match Lock::try_acquire(&dir.link_lock_path()).map_err(failed)? {
                Some(lock) => break lock,
                None if began.elapsed() > ACQUIRE_TIMEOUT => {
                    return Err(ValidationError::new("another link to that machine is live"));
                }
                // Ask the holder to exit. It does so only if it serves the same link.
                None => private::replace(&takeover_file, link_id.as_bytes()).map_err(failed)?,
            }
            std::thread::sleep(Duration::from_millis(100));
        };
        // Withdraw the request, if one was made, or this process would take it for a newer far
        // end's and exit.
        let _ = fs::remove_file(&takeover_file);
        let listener = socket::listen(&socket).map_err(|error| {
            ValidationError::new(format!("could not listen on {}: {error}", socket.display()))
        })?;
        // The time only chooses the advice that commands give while the link is down.
        let _ = lock.mark_used();
        Ok((Self { link_id, socket, takeover_file, lock }, listener))
    }

    /// Returns whether a newer far end of the same link is waiting for the lock.
    pub fn is_takeover_requested(&self) -> bool {
        fs::read(&self.takeover_file).is_ok_and(|id| id == self.link_id.as_bytes())
    }
}

impl Drop for LinkClaim {
    fn drop(&mut self) {
        // If this fails, senders and the next far end can still tell that the socket is dead.
        let _ = fs::remove_file(&self.socket);
        let _ = self.lock.mark_used();
    }
}
