//! One HTTP/1.1 request, on a connection of its own.

use std::time::{Duration, UNIX_EPOCH};

use agentnotify_model::{Timestamp, VERSION};
use http::header::{HOST, RETRY_AFTER, USER_AGENT};
use http::{HeaderMap, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::task::AbortOnDropHandle;
use url::{Position, Url};

use crate::{
    AddressPolicy, NetError, Network, Request, Stream, address, dial, look_up, proxy,
    with_connect_timeout,
};

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// A reply that is read as it comes.
pub struct LineStream {
    pub status: u16,
    body: Incoming,
    buffer: Vec<u8>,
    max_line_bytes: usize,
    _connection: Connection,
}

/// Dropping it closes the connection.
pub(crate) type Connection = AbortOnDropHandle<hyper::Result<()>>;

impl Network {
    pub async fn send(&self, request: Request, reach: AddressPolicy) -> Result<Reply, NetError> {
        let (deadline, max_bytes) = (Instant::now() + request.timeout, request.max_reply_bytes);
        let (response, _connection) = self.start_request(request, reach).await?;
        let (head, mut incoming) = response.into_parts();
        let mut body = Vec::new();
        while body.len() < max_bytes {
            let reading = timeout_at(deadline, read_more(&mut incoming, &mut body));
            if !reading.await.map_err(|_| NetError::Timeout)?? {
                break;
            }
        }
        body.truncate(max_bytes);
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, body })
    }

    /// The request's time limit is for the head of the reply, and its size limit for each line.
    pub async fn stream_lines(
        &self,
        request: Request,
        reach: AddressPolicy,
    ) -> Result<LineStream, NetError> {
        let max_bytes = request.max_reply_bytes;
        let (response, _connection) = self.start_request(request, reach).await?;
        let (status, body) = (response.status().as_u16(), response.into_body());
        Ok(LineStream { status, body, buffer: Vec::new(), max_line_bytes: max_bytes, _connection })
    }

    async fn start_request(
        &self,
        request: Request,
        reach: AddressPolicy,
    ) -> Result<(Response<Incoming>, Connection), NetError> {
        let Request { method, url, headers, body, timeout, .. } = request;
        let deadline = Instant::now() + timeout;
        let mut message = http::Request::builder()
            .method(method)
            .uri(&url[Position::BeforePath..Position::AfterQuery])
            .header(HOST, &url[Position::BeforeHost..Position::AfterPort])
            .header(USER_AGENT, format!("AgentNotify/{VERSION}"))
            .body(Full::from(body))
            .map_err(|_| NetError::Unreachable)?;
        message.headers_mut().extend(headers);
        let stream = with_connect_timeout(self.connect(&url, reach)).await?;
        timeout_at(deadline, send_on_stream(stream, message))
            .await
            .unwrap_or(Err(NetError::Timeout))
    }

    async fn connect(&self, url: &Url, reach: AddressPolicy) -> Result<Box<dyn Stream>, NetError> {
        let (host, port) =
            url.host().zip(url.port_or_known_default()).ok_or(NetError::ReservedAddress)?;
        let (host, is_encrypted) = (host.to_owned(), url.scheme() == "https");
        let found = look_up(&host, port).await;
        let vetted = found.and_then(|found| address::filter_allowed(found, reach, is_encrypted));
        // Behind a proxy, outside names often do not resolve. Private hosts never go through it.
        let is_outside = match &vetted {
            Ok(addresses) => !addresses.iter().any(address::is_private),
            Err(error) => *error == NetError::Unreachable,
        };
        let stream =
            match (is_encrypted && is_outside).then(|| proxy::find_for_host(&host, port)).flatten()
            {
                Some(proxy) => proxy::tunnel(&proxy, &host, port).await?,
                None => dial(&vetted?).await?,
            };
        if is_encrypted { self.start_tls(stream, &host, None).await } else { Ok(stream) }
    }
}

pub(crate) async fn send_on_stream(
    stream: Box<dyn Stream>,
    request: http::Request<Full<Bytes>>,
) -> Result<(Response<Incoming>, Connection), NetError> {
    let handshake = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await;
    let (mut sender, connection) = handshake.map_err(|_| NetError::Unreachable)?;
    let connection = AbortOnDropHandle::new(tokio::spawn(connection.with_upgrades()));
    Ok((sender.send_request(request).await.map_err(|_| NetError::ConnectionLost)?, connection))
}

/// False at the end.
async fn read_more(body: &mut Incoming, into: &mut Vec<u8>) -> Result<bool, NetError> {
    let Some(frame) = body.frame().await else { return Ok(false) };
    into.extend(frame.map_err(|_| NetError::ConnectionLost)?.into_data().unwrap_or_default());
    Ok(true)
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Null if the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// `Retry-After`, whether in seconds or as a date.
    pub fn retry_after(&self, now: Timestamp) -> Option<Duration> {
        let text = self.headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
        if let Ok(seconds) = text.parse() {
            return Duration::try_from_secs_f64(seconds).ok();
        }
        let date = httpdate::parse_http_date(text).ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some((Timestamp::from_micros(0) + date).since(now))
    }
}

impl LineStream {
    /// The end of the reply is [`NetError::Broken`]. Cancelling the wait loses nothing.
    pub async fn next_line(&mut self, patience: Duration) -> Result<Vec<u8>, NetError> {
        loop {
            if let Some(end) = self.buffer.iter().position(|byte| *byte == b'\n') {
                return Ok(self.buffer.drain(..=end).collect());
            }
            let has_room = self.buffer.len() <= self.max_line_bytes;
            let reading = timeout(patience, read_more(&mut self.body, &mut self.buffer));
            if !has_room || !reading.await.map_err(|_| NetError::Timeout)?? {
                return Err(NetError::ConnectionLost);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2026-05-26T12:00:00Z".parse().unwrap();
        for (text, millis) in [
            ("7", Some(7000)),
            ("0.5", Some(500)),
            ("Tue, 26 May 2026 12:01:00 GMT", Some(60_000)),
            ("Tue, 26 May 2026 11:00:00 GMT", Some(0)),
            ("-1", None),
            ("NaN", None),
            ("soon", None),
        ] {
            let headers = [(RETRY_AFTER, text.parse().unwrap())].into_iter().collect();
            let reply = Reply { status: 429, headers, body: Vec::new() };
            assert_eq!(reply.retry_after(now), millis.map(Duration::from_millis), "{text}");
        }
    }
}
