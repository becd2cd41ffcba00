//! Parses the coding agents' logs into requests to a model.
//!
//! One call to a model's API is one record. It is called a *response* while it is parsed
//! (`ParsedResponse`), and a *request* once it is ready to store (`ModelRequest`). The records go
//! into the *index*, the database of token usage. Each has a key, which is a hash that is the same
//! wherever and however often its line occurs. Reading a log twice therefore does no harm, which is
//! how rewritten, moved and copied logs are handled. A record's *context* is not the model's
//! context window, but the account, session, project, model and price options.
//!
//! To support another agent, add a module here and a variant of [`ParserState`].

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
use crate::token_counts::TokenCounts;

/// The version of the parsers. A log that an earlier version has read is read again from its start.
const PARSER_VERSION: u32 = 1;
/// The length at which an account, session, project or model name is cut.
const MAX_NAME_BYTES: usize = 4096;
const UNKNOWN: &str = "unknown";

/// One request to a model, as the index stores it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ModelRequest {
    /// A hash that identifies the response in whichever log it occurs.
    pub key: i64,
    /// Tells apart records that share a key. A gateway (a proxy for the model's API) can give
    /// different responses one id, so records with different variants both count. The exception is
    /// [`Self::SUBAGENT_VARIANT`]: the index drops such a record if another has its key.
    pub variant: i64,
    /// When the response was given, in seconds since 1970.
    pub at: i64,
    /// When its log was made, in milliseconds. Of two copies, the one in the older log counts.
    pub log_created_at: i64,
    /// Which `RequestContext` the request has. Within a batch this is the context's number in
    /// [`Batch::contexts`]. Storing replaces it with the row id in the index's `contexts` table.
    pub context_id: i64,
    pub tokens: TokenCounts,
    /// Whether the request may only correct a response that the index has, and not add one. It is
    /// set when Codex's running totals are read a second time: those may be a fork's copies of its
    /// parent's totals, and the parent's log, which would show that, may be gone by then.
    pub is_update_only: bool,
}

/// The properties by which requests are grouped and priced.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct RequestContext {
    pub account: String,
    pub session: String,
    pub project: String,
    pub model: String,
    /// The options that multiply the price, such as fast mode.
    pub service: ServiceOptions,
    /// Whether this is a forked Codex session whose parent's log was missing. Its counts may then
    /// include the parent's, and reports mark its rows as uncertain.
    pub is_uncertain: bool,
    /// The highest of the price list's size thresholds that the input exceeds, or zero.
    pub size_tier: u64,
}

/// How far a log has been read.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LogCheckpoint {
    offset: u64,
    /// A hash of the log before the offset, which shows whether the log was rewritten.
    fingerprint: u64,
    state: ParserState,
    /// How many lines so far were malformed or too long. Reports show the sum over all logs.
    pub skipped_lines: u64,
    /// The [`PARSER_VERSION`] that made this checkpoint, or 0 if it predates this field. The name
    /// is part of the stored JSON.
    #[serde(default)]
    reader: u32,
}

/// What a parser remembers of a log's earlier lines.
#[derive(Debug, Clone, Serialize, Deserialize)]
enum ParserState {
    Claude,
    Codex(Box<codex::SessionParser>),
    Gemini(gemini::SessionParser),
}

/// The requests that have been parsed and are not yet stored.
#[derive(Default)]
pub struct Batch<'a> {
    pub requests: Vec<ModelRequest>,
    /// Each distinct context, with the number by which this batch's requests refer to it.
    pub contexts: HashMap<RequestContext, i64>,
    pub checkpoints: Vec<(&'a LogFile, LogCheckpoint)>,
    /// A reused context, so that looking one up allocates nothing.
    scratch: RequestContext,
}

/// One response, as a line of a log describes it. The fields mean the same as in `ModelRequest` and
/// `RequestContext`, into which `ResponseSink::add` turns it.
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
    /// Claude can call the model several times for one response, and `tokens` is then the sum.
    /// Long-context prices go by the size of a single call, so this holds the largest call's
    /// counts, which decide the size tier. `None` if the line lists no calls.
    largest_call: Option<TokenCounts>,
    is_update_only: bool,
}

/// A line that should have had usage in it, and cannot be read.
struct MalformedLineError;

/// The destination of the responses that are parsed from one log.
struct ResponseSink<'a, 'b> {
    log: &'a LogFile,
    /// All the logs, in which to look for the session that a forked one was copied from.
    all_logs: &'a [LogFile],
    batch: &'b mut Batch<'a>,
    /// Whether an earlier scan has already read this line, as happens after the parsers' version
    /// changes or when a compressed log changes. Only Codex's parser uses it, so as not to decide
    /// again which of a fork's totals are its parent's.
    is_rereading: bool,
}

/// Text that is borrowed from its line, unless it has escapes.
#[derive(Default, Deserialize)]
struct CowStr<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Batch<'a> {
    /// Parses a log from its checkpoint on. `after_line` is called after every line, with the
    /// line's length in bytes. Through it the scan counts its progress, hands a full batch to the
    /// writer (which empties the batch), or stops the reading by returning an error.
    pub fn read_log(
        &mut self,
        log: &'a LogFile,
        all_logs: &'a [LogFile],
        checkpoint: Option<LogCheckpoint>,
        after_line: &mut dyn FnMut(&mut Self, u64) -> io::Result<()>,
    ) -> io::Result<()> {
        if log.is_single_json() {
            gemini::parse_document(&mut ResponseSink {
                log,
                all_logs,
                batch: self,
                is_rereading: false,
            })?;
            self.checkpoints.push((log, LogCheckpoint::at_start(log)));
            return after_line(self, log.stamp.length);
        }
        let (mut checkpoint, reread_until) = LogCheckpoint::resume(log, checkpoint);
        let mut lines = LineReader::new(log.open(checkpoint.offset)?);
        let markers =
            checkpoint.state.markers().iter().map(memmem::Finder::new).collect::<Vec<_>>();
        while let Some(line) = lines.next()? {
            let is_rereading = checkpoint.offset < reread_until;
            let mut sink = ResponseSink { log, all_logs, batch: self, is_rereading };
            // Most of a log's bytes are tools' output, which a substring search skips faster than a
            // parser.
            let mut take = |state: &mut ParserState| match line.text {
                Some(text) if markers.iter().all(|marker| marker.find(text).is_none()) => Ok(()),
                Some(text) => state.parse_or_salvage(text, &mut sink),
                // The line is longer than `MAX_LINE_BYTES`, so its text was not kept.
                None => Err(MalformedLineError),
            };
            if line.is_terminated {
                checkpoint.skipped_lines += u64::from(take(&mut checkpoint.state).is_err());
                checkpoint.offset += line.length;
            } else {
                // The last line may still be being written. It counts if it is complete JSON, and
                // an error is ignored. The checkpoint stays before it, so the next scan reads it
                // again.
                let _ = take(&mut checkpoint.state.clone());
            }
            after_line(self, line.length)?;
        }
        // A fingerprint only shows whether reading can resume at the offset. A compressed log is
        // always read from its start, so it needs none.
        if !log.is_compressed() {
            checkpoint.fingerprint = log.fingerprint(checkpoint.offset)?;
        }
        self.checkpoints.push((log, checkpoint));
        Ok(())
    }
}

impl LogCheckpoint {
    /// Returns the checkpoint to read from, and the offset before which the lines have already been
    /// read by an earlier scan. That offset is 0 if no line counts as read again.
    fn resume(log: &LogFile, saved: Option<Self>) -> (Self, u64) {
        let mut start = Self::at_start(log);
        let Some(saved) = saved else { return (start, 0) };
        // The log was rewritten, so all of it counts as new. A compressed log has no fingerprint to
        // compare.
        if !log.is_compressed() && log.fingerprint(saved.offset).ok() != Some(saved.fingerprint) {
            return (start, 0);
        }
        // The usual case: go on where the last scan stopped. A compressed log cannot be opened at
        // an offset.
        if saved.reader == PARSER_VERSION && !log.is_compressed() {
            return (saved, 0);
        }
        // The log is compressed or the parsers have changed, so it is read again from its start.
        // Whether a fork's parent was missing is kept from the first scan, because the parent's log
        // may have been deleted since.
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
    /// Returns the strings of which a line must contain one to be worth parsing.
    fn markers(&self) -> &'static [&'static str] {
        match self {
            Self::Claude => claude::MARKERS,
            Self::Codex(_) => codex::MARKERS,
            Self::Gemini(_) => gemini::MARKERS,
        }
    }

    /// Parses a line, and tries again if it had half of a UTF-16 surrogate pair, which `serde_json`
    /// rejects.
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

    /// Parses a line. If it is malformed, also looks for a whole line at its end: after a crash, an
    /// agent appends its next line to half of the last. The line still counts as malformed.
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
            // The opening can also begin a nested object, so several places are tried, last first.
            // Each try parses the rest of the line, so the cap of 8 bounds the work. Parsing adds
            // the response to `sink`, so the result of the search is not needed.
            starts.take(8).find(|start| self.parse_line(&line[*start..], sink).is_ok());
        })
    }
}

impl ResponseSink<'_, '_> {
    /// Validates a response, and adds it to the batch unless it has no tokens.
    fn add(&mut self, entry: &ParsedResponse<'_>) -> Result<(), MalformedLineError> {
        let ParsedResponse { key, variant, tokens, is_update_only, .. } = *entry;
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
        scratch.service = entry.service;
        scratch.is_uncertain = entry.is_uncertain;
        scratch.size_tier = crate::prices::size_tier(&entry.largest_call.unwrap_or(tokens));
        let context = contexts.get(scratch).copied().unwrap_or_else(|| {
            let next = contexts.len() as i64;
            *contexts.entry(scratch.clone()).or_insert(next)
        });
        let log_created_at = self.log.created_at;
        let request = ModelRequest {
            key,
            variant,
            at,
            log_created_at,
            context_id: context,
            tokens,
            is_update_only,
        };
        match requests.last_mut() {
            // A response has a line for each of its content blocks, such as text or a tool call.
            Some(last) if (last.key, last.variant) == (key, variant) => *last = last.merge(request),
            _ => requests.push(request),
        }
        Ok(())
    }
}

impl ModelRequest {
    /// The variant of a Claude subagent's line. Such a line may be a replay of a response of the
    /// parent session, so it counts only if no other line has its key.
    pub const SUBAGENT_VARIANT: i64 = 0;

    /// Merges two lines about one response. The result has the larger counts, with the time and the
    /// context of the earlier line, since the later one may be a copy in another session.
    pub fn merge(self, other: Self) -> Self {
        let larger = if other.tokens.total() > self.tokens.total() { other } else { self };
        let earlier = if (other.at, other.log_created_at) < (self.at, self.log_created_at) {
            other
        } else {
            self
        };
        // A context includes the size tier, so the earlier line's context may not fit the larger
        // counts. If the tiers differ, the larger line is kept whole. A request has only its
        // context's id and no `largest_call`, so the tiers are estimated from the summed counts.
        // The estimate only picks the line: the tier that is priced is the one that
        // `ResponseSink::add` put in the context.
        let tier = |request: &Self| crate::prices::size_tier(&request.tokens);
        if tier(&larger) == tier(&earlier) {
            Self { tokens: larger.tokens, ..earlier }
        } else {
            larger
        }
    }

    /// Returns the request under a second key, for when another response has taken its own.
    pub fn with_variant_key(self) -> Self {
        Self { key: hash_key(&[&self.key.to_le_bytes(), &self.variant.to_le_bytes()]), ..self }
    }
}

impl From<serde_json::Error> for MalformedLineError {
    fn from(_: serde_json::Error) -> Self {
        Self
    }
}

/// Hashes `parts` into a key. The index stores these keys, so the function must never change.
fn hash_key(parts: &[&[u8]]) -> i64 {
    parts.iter().fold(0, |seed, part| xxh3_64_with_seed(part, seed)).cast_signed()
}

/// Returns a field's text, or an empty string if the field is absent.
fn str_or_empty<'a>(field: &'a Option<CowStr<'_>>) -> &'a str {
    field.as_ref().map_or("", |text| &text.0)
}
