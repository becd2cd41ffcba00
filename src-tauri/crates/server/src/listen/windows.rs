//! Listens on the broker's private named pipe, which is Windows' stand-in for the private socket.

use std::io;
use std::path::{Path, PathBuf};

use agentnotify_platform::windows_security::{SecurityDescriptor, is_owned_by_current_user};
use agentnotify_platform::{DataDir, ipc};
use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};

use super::Listener;

/// A listening named pipe. Each instance of a pipe serves one client, so a new instance is created
/// for every connection.
pub struct PipeListener {
    name: PathBuf,
    /// The instance to which the next client will connect.
    next_instance: NamedPipeServer,
}

/// Listens on the data folder's named pipe, which only this user can open.
pub fn bind_private(dir: &DataDir) -> io::Result<PipeListener> {
    let name = ipc::address(dir);
    Ok(PipeListener { next_instance: claim_pipe(&name)?, name })
}

impl Listener for PipeListener {
    type Stream = NamedPipeServer;

    async fn next(&mut self) -> io::Result<NamedPipeServer> {
        let connected = self.next_instance.connect().await;
        // Replaced after a failure too: an instance whose client has left accepts no other.
        let stream =
            std::mem::replace(&mut self.next_instance, create_instance(&self.name, false)?);
        connected.map(|()| stream)
    }
}

/// Creates the first instance of the pipe, and fails if another user owns a pipe of that name.
///
/// An earlier broker's pipe lasts until its last client disconnects. That pipe belongs to this
/// user, so it is joined.
fn claim_pipe(name: &Path) -> io::Result<NamedPipeServer> {
    // Try to be the first instance (`true`), and otherwise join the existing pipe (`false`).
    create_instance(name, true).or_else(|_| {
        let joined = create_instance(name, false)?;
        if !is_owned_by_current_user(&joined)? {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "another user owns it"));
        }
        Ok(joined)
    })
}

/// Creates an instance of the pipe. With `first`, it fails if the pipe exists already.
#[expect(unsafe_code, reason = "tokio takes a pipe's access list only as a raw pointer")]
fn create_instance(name: &Path, first: bool) -> io::Result<NamedPipeServer> {
    let descriptor = SecurityDescriptor::owner_only()?;
    let mut attributes = descriptor.attributes();
    let mut options = ServerOptions::new();
    options.first_pipe_instance(first).reject_remote_clients(true);
    // SAFETY: `attributes` is valid, and the descriptor that it points to outlives the call.
    unsafe { options.create_with_security_attributes_raw(name, (&raw mut attributes).cast()) }
}
