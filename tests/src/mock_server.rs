//! An HTTP server on loopback, in the place of a service that tests cannot reach.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

use crate::wait_for;

#[derive(Debug, Clone)]
pub struct RecordedCall {
    pub path: String,
    /// As it was sent, with the request line.
    pub head: String,
    pub body: String,
}

/// It keeps each call that it gets.
#[derive(Clone)]
pub struct MockServer {
    pub url: String,
    calls: Arc<Mutex<Vec<RecordedCall>>>,
}

impl RecordedCall {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

impl MockServer {
    /// `reply` gives a status and a body, or `None` to keep the caller waiting.
    pub fn start(
        reply: impl Fn(&RecordedCall) -> Option<(u16, Value)> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (this, reply) = (Self { url, calls: Arc::default() }, Arc::new(reply));
        let calls = Arc::clone(&this.calls);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (calls, reply) = (Arc::clone(&calls), Arc::clone(&reply));
                thread::spawn(move || {
                    let call = read_call(&mut stream)?;
                    calls.lock().unwrap().push(call.clone());
                    let Some((status, body)) = reply(&call) else {
                        return stream.read(&mut [0]).ok().map(drop);
                    };
                    let body = body.to_string();
                    let head = format!(
                        "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}",
                        body.len()
                    );
                    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).ok()
                });
            }
        });
        this
    }

    /// Those so far whose paths end like this.
    pub fn calls(&self, ending: &str) -> Vec<RecordedCall> {
        self.calls
            .lock()
            .unwrap()
            .iter()
            .filter(|call| call.path.ends_with(ending))
            .cloned()
            .collect()
    }

    /// Waits for the one of those at this index.
    #[track_caller]
    pub fn wait_for_call(&self, ending: &str, index: usize) -> RecordedCall {
        wait_for(&format!("call {index} of {ending}"), || self.calls(ending).into_iter().nth(index))
    }
}

fn read_call(stream: &mut TcpStream) -> Option<RecordedCall> {
    let (mut received, mut chunk) = (Vec::new(), [0; 4096]);
    loop {
        let count = stream.read(&mut chunk).ok().filter(|count| *count > 0)?;
        received.extend(&chunk[..count]);
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(end) = request.parse(&received).ok()? else { continue };
        let [head, body] =
            [&received[..end], &received[end..]].map(|it| String::from_utf8_lossy(it).into());
        let call = RecordedCall { path: request.path?.to_owned(), head, body };
        if received.len() - end >= call.header("content-length").map_or(Ok(0), str::parse).ok()? {
            return Some(call);
        }
    }
}
