//! Reading the agents' logs into requests. A new agent is a file here and an arm of [`State`].
//!
//! Each request has a key that is the same wherever and however often its line occurs. Reading a
//! log twice therefore does no harm, which is how rewritten, moved and copied logs are handled.

mod claude;
mod codex;
mod files;
mod gemini;
mod lines;

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;

use agentnotify_model::quota::Provider;
pub use files::{FileStamp, LogFile, find};
use lines::LineReader;
use memchr::memmem;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::service_options::ServiceOptions;

/// The version of these readers. A log that an earlier one has read is read again from its start.
const PARSER_VERSION: u32 = 1;
/// No request is this large, and sums of such counts cannot overflow.
const MAX_TOKENS: u64 = 1 << 36;
const MAX_NAME_BYTES: usize = 4096;
const UNKNOWN: &str = "unknown";

/// The counts do not overlap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct TokenCounts {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub cache_write_1h: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ModelRequest {
    pub key: i64,
    /// Tells apart responses to which a gateway gave one id. [`Request::ECHO`] yields to any other.
    pub variant: i64,
    /// In seconds since 1970.
    pub at: i64,
    /// When its log was made, in milliseconds. Of two copies, that in the older log owns it.
    pub log_created_at: i64,
    /// A place in [`Batch::contexts`], or in the index a row of `contexts`.
    pub context_id: i64,
    pub tokens: TokenCounts,
    /// It may correct a response that the index has, but adds none.
    pub is_update_only: bool,
}

/// What requests are grouped and priced by.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct RequestContext {
    pub account: String,
    pub session: String,
    pub project: String,
    pub model: String,
    pub service: ServiceOptions,
    pub is_uncertain: bool,
    pub size_tier: u64,
}

/// How far a log has been read.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LogCheckpoint {
    offset: u64,
    /// Of what came before the offset, to notice that the log was rewritten.
    fingerprint: u64,
    state: ParserState,
    pub skipped_lines: u64,
    /// The [`READER`] that made it.
    #[serde(default)]
    reader: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum ParserState {
    Claude,
    Codex(Box<codex::SessionParser>),
    Gemini(gemini::SessionParser),
}

/// What has been read, on its way to the index.
#[derive(Default)]
pub struct Batch<'a> {
    pub requests: Vec<ModelRequest>,
    pub contexts: HashMap<RequestContext, i64>,
    pub checkpoints: Vec<(&'a LogFile, LogCheckpoint)>,
    /// Kept so that looking a context up allocates nothing.
    scratch: RequestContext,
}

/// One response, as a line tells it.
#[derive(Clone, Copy, Default)]
struct ParsedResponse<'a> {
    key: i64,
    variant: i64,
    time: &'a str,
    session: &'a str,
    project: &'a str,
    model: &'a str,
    service: ServiceOptions,
    is_uncertain: bool,
    tokens: TokenCounts,
    /// The largest of its calls to the model, if `tokens` is the sum of several.
    largest_call: Option<TokenCounts>,
    is_update_only: bool,
}

/// A line that should have had usage in it, and cannot be read.
struct MalformedLineError;

/// Where a line's entry goes.
struct ResponseSink<'a, 'b> {
    log: &'a LogFile,
    /// All the logs, among which a fork's parent may be.
    all_logs: &'a [LogFile],
    batch: &'b mut Batch<'a>,
    /// An earlier scan has read this line.
    is_rereading: bool,
}

/// Text that is borrowed from its line, unless it has escapes.
#[derive(Default, Deserialize)]
struct CowStr<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Batch<'a> {
    /// Reads on from the bookmark. `after_line` gets the line's length, and may empty the batch.
    pub fn read_log(
        &mut self,
        log: &'a LogFile,
        others: &'a [LogFile],
        bookmark: Option<LogCheckpoint>,
        after_line: &mut dyn FnMut(&mut Self, u64) -> io::Result<()>,
    ) -> io::Result<()> {
        if log.is_single_json() {
            gemini::parse_document(&mut ResponseSink {
                log,
                all_logs: others,
                batch: self,
                is_rereading: false,
            })?;
            self.checkpoints.push((log, LogCheckpoint::at_start(log)));
            return after_line(self, log.stamp.length);
        }
        let (mut bookmark, reread_until) = LogCheckpoint::resume(log, bookmark);
        let mut lines = LineReader::new(log.open(bookmark.offset)?);
        let markers = bookmark.state.markers().iter().map(memmem::Finder::new).collect::<Vec<_>>();
        while let Some(line) = lines.next()? {
            let is_rereading = bookmark.offset < reread_until;
            let mut sink = ResponseSink { log, all_logs: others, batch: self, is_rereading };
            // Most of a log's bytes are tools' output, which a search passes faster than a parser.
            let mut take = |state: &mut ParserState| match line.text {
                Some(text) if markers.iter().all(|marker| marker.find(text).is_none()) => Ok(()),
                Some(text) => state.parse_or_salvage(text, &mut sink),
                None => Err(MalformedLineError),
            };
            if line.is_terminated {
                bookmark.skipped_lines += u64::from(take(&mut bookmark.state).is_err());
                bookmark.offset += line.length;
            } else {
                // It counts if it lacks only its line end. Either way it is read again next time.
                let _ = take(&mut bookmark.state.clone());
            }
            after_line(self, line.length)?;
        }
        if !log.is_compressed() {
            bookmark.fingerprint = log.fingerprint(bookmark.offset)?;
        }
        self.checkpoints.push((log, bookmark));
        Ok(())
    }
}

impl LogCheckpoint {
    /// Returns where to read on, and the offset up to which that repeats an earlier scan.
    fn resume(log: &LogFile, saved: Option<Self>) -> (Self, u64) {
        let mut start = Self::at_start(log);
        let Some(saved) = saved else { return (start, 0) };
        if !log.is_compressed() && log.fingerprint(saved.offset).ok() != Some(saved.fingerprint) {
            return (start, 0);
        }
        if saved.reader == PARSER_VERSION && !log.is_compressed() {
            return (saved, 0);
        }
        if let (ParserState::Codex(session), ParserState::Codex(earlier)) =
            (&mut start.state, &saved.state)
        {
            session.is_uncertain = earlier.is_uncertain;
        }
        (start, saved.offset)
    }

    fn at_start(log: &LogFile) -> Self {
        let state = match log.folder.provider {
            Provider::Claude => ParserState::Claude,
            Provider::Codex => ParserState::Codex(Box::new(codex::SessionParser::for_log(log))),
            Provider::Gemini => ParserState::Gemini(gemini::SessionParser::for_log(log)),
        };
        Self { offset: 0, fingerprint: 0, state, skipped_lines: 0, reader: PARSER_VERSION }
    }
}

impl ParserState {
    /// A line that has none of these is of no interest.
    fn markers(&self) -> &'static [&'static str] {
        match self {
            Self::Claude => claude::MARKERS,
            Self::Codex(_) => codex::MARKERS,
            Self::Gemini(_) => gemini::MARKERS,
        }
    }

    fn parse_line(
        &mut self,
        line: &[u8],
        sink: &mut ResponseSink<'_, '_>,
    ) -> Result<(), MalformedLineError> {
        self.parse_verbatim(line, sink).or_else(|malformed| {
            match agentnotify_model::json::replace_lone_surrogates(line) {
                Cow::Owned(repaired) => self.parse_verbatim(&repaired, sink),
                Cow::Borrowed(_) => Err(malformed),
            }
        })
    }

    fn parse_verbatim(
        &mut self,
        line: &[u8],
        sink: &mut ResponseSink<'_, '_>,
    ) -> Result<(), MalformedLineError> {
        match self {
            Self::Claude => claude::parse_line(line, sink),
            Self::Codex(session) => session.parse_line(line, sink),
            Self::Gemini(session) => session.parse_line(line, sink),
        }
    }

    /// After a crash, an agent appends its next line to the half of one.
    fn parse_or_salvage(
        &mut self,
        line: &[u8],
        sink: &mut ResponseSink<'_, '_>,
    ) -> Result<(), MalformedLineError> {
        self.parse_line(line, sink).inspect_err(|_| {
            let opening = match self {
                Self::Claude => r#"{"parentUuid":"#,
                Self::Codex(_) => r#"{"timestamp":"#,
                Self::Gemini(_) => r#"{"id":"#,
            };
            let starts = memmem::rfind_iter(line, opening).filter(|start| *start > 0);
            starts.take(8).find(|start| self.parse_line(&line[*start..], sink).is_ok());
        })
    }
}

impl ResponseSink<'_, '_> {
    fn add(&mut self, entry: &ParsedResponse<'_>) -> Result<(), MalformedLineError> {
        let ParsedResponse { key, variant, tokens, is_update_only: only_if_known, .. } = *entry;
        let at = entry.time.parse::<jiff::Timestamp>().map_err(|_| MalformedLineError)?.as_second();
        if at < 0 || !tokens.is_plausible() {
            return Err(MalformedLineError);
        }
        if tokens.total() == 0 {
            return Ok(());
        }
        let Batch { requests, contexts, scratch, .. } = self.batch;
        for (field, text) in [
            (&mut scratch.account, &*self.log.account),
            (&mut scratch.session, entry.session),
            (&mut scratch.project, entry.project),
            (&mut scratch.model, entry.model),
        ] {
            let text = &text[..text.floor_char_boundary(MAX_NAME_BYTES)];
            if text.is_empty() { UNKNOWN } else { text }.clone_into(field);
        }
        (scratch.service, scratch.is_uncertain) = (entry.service, entry.is_uncertain);
        scratch.size_tier = crate::prices::size_tier(&entry.largest_call.unwrap_or(tokens));
        let context = contexts.get(scratch).copied().unwrap_or_else(|| {
            let next = contexts.len() as i64;
            *contexts.entry(scratch.clone()).or_insert(next)
        });
        let log_made = self.log.created_at;
        let request = ModelRequest {
            key,
            variant,
            at,
            log_created_at: log_made,
            context_id: context,
            tokens,
            is_update_only: only_if_known,
        };
        match requests.last_mut() {
            // A response has a line for each of its blocks.
            Some(last) if (last.key, last.variant) == (key, variant) => *last = last.merge(request),
            _ => requests.push(request),
        }
        Ok(())
    }
}

impl ModelRequest {
    /// The variant of a subagent's line, which may only repeat its parent's response.
    pub const SUBAGENT_VARIANT: i64 = 0;

    /// Two lines about one response: the larger counts, and the earlier owns it.
    pub fn merge(self, other: Self) -> Self {
        let larger = if other.tokens.total() > self.tokens.total() { other } else { self };
        let earlier = if (other.at, other.log_created_at) < (self.at, self.log_created_at) {
            other
        } else {
            self
        };
        // The context has the tier, which must suit the counts.
        let tier = |request: &Self| crate::prices::size_tier(&request.tokens);
        if tier(&larger) == tier(&earlier) {
            Self { tokens: larger.tokens, ..earlier }
        } else {
            larger
        }
    }

    /// For when its key is taken by another response.
    pub fn with_variant_key(self) -> Self {
        Self { key: hash_key(&[&self.key.to_le_bytes(), &self.variant.to_le_bytes()]), ..self }
    }
}

impl TokenCounts {
    pub fn counts(&self) -> [u64; 5] {
        [self.input, self.output, self.cache_read, self.cache_write, self.cache_write_1h]
    }

    /// Tells whether a real request could have these counts.
    fn is_plausible(&self) -> bool {
        self.counts().iter().all(|count| *count <= MAX_TOKENS)
    }

    pub fn total(&self) -> u64 {
        self.counts().iter().sum()
    }
}

impl From<[u64; 5]> for TokenCounts {
    fn from([input, output, cache_read, cache_write, cache_write_1h]: [u64; 5]) -> Self {
        Self { input, output, cache_read, cache_write, cache_write_1h }
    }
}

impl From<serde_json::Error> for MalformedLineError {
    fn from(_: serde_json::Error) -> Self {
        Self
    }
}

/// The index keeps these, so the function must never change.
fn hash_key(parts: &[&[u8]]) -> i64 {
    parts.iter().fold(0, |seed, part| xxh3_64_with_seed(part, seed)).cast_signed()
}

/// Empty if it is absent.
fn str_or_empty<'a>(field: &'a Option<CowStr<'_>>) -> &'a str {
    field.as_ref().map_or("", |text| &text.0)
}
