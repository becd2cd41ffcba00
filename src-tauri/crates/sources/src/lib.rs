//! What can be followed: one module for each provider, with its templates.
//!
//! A module stores nothing, and knows no agent. It turns words into plans, and its provider's
//! replies into events.

mod event;
mod github;
mod http;
mod local;
mod polling;
mod settings;
mod x;

use agentnotify_model::follow::{
    EventBatch, Host, HostSchema, Object, PollError, PollJob, TemplatePlan,
};
use agentnotify_model::secret::Secret;
use agentnotify_model::text::shorten;
use agentnotify_model::{Timestamp, ValidationError};
use agentnotify_net::Network;
pub use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};

pub const MODULES: &[&dyn SourceModule] = &[&github::GitHub, &x::X, &local::LocalEvents];

pub trait SourceModule: Sync {
    fn schema(&self) -> HostSchema;

    /// A template's arguments, from the words after its name. Those that are not there are left
    /// out, since `--arg` may give them.
    fn parse_arguments(
        &self,
        template_id: &str,
        words: &[String],
    ) -> Result<Object, ValidationError>;

    /// The arguments have their declared types, and the required ones are there.
    fn expand_template(
        &self,
        template_id: &str,
        arguments: &Object,
    ) -> Result<TemplatePlan, ValidationError>;

    /// The settings are declared ones, with their declared types.
    fn check_host(&self, _config: &Object) -> Result<(), ValidationError> {
        Ok(())
    }

    /// The key, written the one way. The kind and the settings are declared ones.
    fn check_stream(
        &self,
        kind: &str,
        key: &str,
        config: &Object,
    ) -> Result<String, ValidationError>;

    /// Serves one host's streams until it is dropped, as it is when the host changes.
    fn run<'a>(&'a self, _station: &'a dyn SourceContext) -> BoxFuture<'a, ()> {
        Box::pin(std::future::pending())
    }
}

/// What the core gives the module that serves a host.
pub trait SourceContext: Send + Sync {
    fn host(&self) -> &Host;

    fn network(&self) -> &Network;

    fn now(&self) -> Timestamp;

    /// The host's stored `token`, if it has one.
    fn token(&self) -> BoxFuture<'_, Result<Option<Secret>, PollError>>;

    /// As they are now. It may be none, and then the module should do nothing but wait.
    fn poll_jobs(&self) -> BoxFuture<'_, Vec<PollJob>>;

    /// Waits until the duties may have changed. Cancelling the wait loses nothing.
    fn next_signal(&self) -> BoxFuture<'_, SourceSignal>;

    /// Also marks the stream as healthy. After a failure nothing of it is stored.
    fn commit<'a>(
        &'a self,
        source_id: &'a str,
        harvest: EventBatch,
    ) -> BoxFuture<'a, Result<(), PollError>>;

    /// Puts the stream in `error`, until its next commit.
    fn report_error<'a>(&'a self, source_id: &'a str, trouble: PollError) -> BoxFuture<'a, ()>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SourceSignal {
    JobsChanged,
    /// Someone waits for this stream's next commit or report, so it is polled now, or its state is
    /// told again.
    PollNow(String),
}

type SignalStream<'a> = BoxStream<'a, SourceSignal>;

fn signal_stream(station: &dyn SourceContext) -> SignalStream<'_> {
    Box::pin(stream::unfold((), move |()| async move { Some((station.next_signal().await, ())) }))
}

fn unknown_template(template_id: &str) -> ValidationError {
    ValidationError::new(format!("there is no template {:?}", shorten(template_id, 60)))
}
