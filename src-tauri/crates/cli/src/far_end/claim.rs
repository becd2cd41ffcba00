//! A machine has one link at a time.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use agentnotify_model::ValidationError;
use agentnotify_platform::socket::{self, Socket};
use agentnotify_platform::{DataDir, Lock, private};

/// Enough for the holder to notice that it is wanted back.
const ACQUIRE_TIMEOUT: Duration = super::POLL_INTERVAL.saturating_mul(4);

/// Dropping it removes the socket.
pub struct LinkClaim {
    link_id: String,
    socket: PathBuf,
    /// Holds the id of the link that last asked for the place.
    takeover_file: PathBuf,
    _lock: Lock,
}

impl LinkClaim {
    /// A far end can outlive its connection, as when a laptop changes networks. It makes way for
    /// its own link, and for no other.
    pub fn acquire(dir: &DataDir, link: String) -> Result<(Self, Socket), ValidationError> {
        let failed =
            |error: agentnotify_platform::FileError| ValidationError::new(error.to_string());
        let (request, socket) = (dir.state_file("link.wanted"), dir.link_socket_path());
        request.parent().map(private::create_dir).transpose().map_err(failed)?;
        let began = Instant::now();
        let lock = loop {
            match Lock::try_acquire(&dir.link_lock_path()).map_err(failed)? {
                Some(lock) => break lock,
                None if began.elapsed() > ACQUIRE_TIMEOUT => {
                    return Err(ValidationError::new("another link to that machine is live"));
                }
                None => private::replace(&request, link.as_bytes()).map_err(failed)?,
            }
            std::thread::sleep(Duration::from_millis(100));
        };
        let _ = fs::remove_file(&request);
        let listener = socket::listen(&socket).map_err(|error| {
            ValidationError::new(format!("could not listen on {}: {error}", socket.display()))
        })?;
        Ok((Self { link_id: link, socket, takeover_file: request, _lock: lock }, listener))
    }

    pub fn is_takeover_requested(&self) -> bool {
        fs::read(&self.takeover_file).is_ok_and(|link| link == self.link_id.as_bytes())
    }
}

impl Drop for LinkClaim {
    fn drop(&mut self) {
        // One that stays is dead, which senders and the next far end can tell.
        let _ = fs::remove_file(&self.socket);
    }
}
