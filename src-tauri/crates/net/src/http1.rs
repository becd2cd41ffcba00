//! Runs hyper's HTTP/1.1 client on a byte stream that is already open, for requests and proxy
//! tunnels.

use http::Response;
use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper_util::rt::TokioIo;
use tokio_util::task::AbortOnDropHandle;

use crate::{NetError, Stream};

/// The task that drives an HTTP connection. Dropping it closes the connection.
pub(crate) type Connection = AbortOnDropHandle<hyper::Result<()>>;

/// Sends a request on an open stream. Returns the head of the reply, and the connection, which must
/// be kept while the body is read.
pub(crate) async fn send_on_stream(
    stream: Box<dyn Stream>,
    request: http::Request<Full<Bytes>>,
) -> Result<(Response<Incoming>, Connection), NetError> {
    let handshake = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await;
    let (mut sender, connection) = handshake.map_err(|_| NetError::Unreachable)?;
    // `with_upgrades` lets a proxy's CONNECT hand the stream over as a tunnel.
    let connection = AbortOnDropHandle::new(tokio::spawn(connection.with_upgrades()));
    Ok((sender.send_request(request).await.map_err(|_| NetError::ConnectionLost)?, connection))
}
