//! Reading a request's body to its end, also when the reply does not need it.
//!
//! hyper closes a connection, unannounced, when a body is dropped early. A client that is still
//! sending then never reads its refusal, and one that keeps the connection loses its next request.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use http_body_util::{BodyExt, Limited};
use hyper::body::{Body, Bytes, Frame, Incoming};
use tokio::runtime::Handle;
use tokio::time::{Instant, timeout_at};

pub const BODY_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_DISCARDED_BYTES: usize = 32 << 20;

/// A body whose rest is discarded in the background when it is dropped.
pub struct DrainOnDrop {
    unread: Option<Incoming>,
    deadline: Instant,
}

impl DrainOnDrop {
    pub fn new(body: Incoming) -> Self {
        let unread = Some(body).filter(|body| !body.is_end_stream());
        Self { unread, deadline: Instant::now() + BODY_TIMEOUT }
    }
}

impl Body for DrainOnDrop {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let Some(body) = &mut self.unread else { return Poll::Ready(None) };
        let frame = ready!(Pin::new(body).poll_frame(context));
        self.unread.take_if(|_| !matches!(frame, Some(Ok(_))));
        Poll::Ready(frame)
    }
}

impl Drop for DrainOnDrop {
    fn drop(&mut self) {
        if let Some(body) = self.unread.take()
            && let Ok(runtime) = Handle::try_current()
        {
            runtime.spawn(discard(body, self.deadline));
        }
    }
}

async fn discard(body: Incoming, deadline: Instant) {
    let mut body = Limited::new(body, MAX_DISCARDED_BYTES);
    let _ = timeout_at(deadline, async { while let Some(Ok(_)) = body.frame().await {} }).await;
}
