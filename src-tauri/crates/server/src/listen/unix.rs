use std::io;
use std::path::{Path, PathBuf};

use agentnotify_platform::{DataDir, ipc, socket};
use tokio::net::{UnixListener, UnixStream};

use super::{Listener, Peer};

pub struct SocketListener {
    socket: UnixListener,
    path: PathBuf,
}

pub fn bind_private(dir: &DataDir) -> io::Result<SocketListener> {
    let path = ipc::address(dir);
    // The caller holds the broker's lock, so whatever is there is stale. If it stays, binding fails.
    let _ = std::fs::remove_file(&path);
    SocketListener::bind(&path)
}

impl SocketListener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let socket = socket::listen(path)?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket: UnixListener::from_std(socket.into())?, path: path.to_owned() })
    }
}

impl Listener for SocketListener {
    type Stream = UnixStream;

    async fn next(&mut self) -> io::Result<UnixStream> {
        Ok(self.socket.accept().await?.0)
    }

    fn peer(stream: &UnixStream) -> Peer {
        Peer(stream.peer_cred().ok().and_then(|peer| peer.pid()?.try_into().ok()))
    }
}

impl Drop for SocketListener {
    fn drop(&mut self) {
        // One that stays is replaced by the next broker.
        let _ = std::fs::remove_file(&self.path);
    }
}
