//! Reads events from the providers that agents can follow: GitHub, X and local programs.
//!
//! Each provider has a [`SourceModule`]. A module turns the words of a `follow` command into a
//! *plan* of what to create, and its provider's replies into events. A *host* is a configured
//! account at a provider. A *stream*, which the API calls a source, is one feed of events there. A
//! *template*, such as `github.pr`, is a ready-made way to follow something.
//! [`agentnotify_model::follow`] has their types.
//!
//! A module stores nothing and knows no agent. It reaches the broker only through a
//! [`SourceContext`]. Whatever must survive a restart goes into the *checkpoint*, a JSON value that
//! the module commits with each batch of events and gets back for the next poll.

// Helpers for turning a provider's JSON into events.
mod event;
mod github;
mod http;
// The provider whose events are appended by programs on this machine.
mod local;
// The schedule on which a host's streams are polled.
mod polling;
mod settings;
// The provider X, formerly Twitter.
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

/// Every provider that can be followed. A new provider's module is added here.
pub const MODULES: &[&dyn SourceModule] = &[&github::GitHub, &x::X, &local::LocalEvents];

/// The support for one provider: its templates, the validation of its settings, and the task that
/// reads its events.
pub trait SourceModule: Sync {
    /// Describes the provider's settings, kinds of stream and templates.
    fn schema(&self) -> HostSchema;

    /// Parses the words after a template's name into named arguments. A missing argument is not an
    /// error here, since `--arg` may supply it.
    fn parse_arguments(
        &self,
        template_id: &str,
        words: &[String],
    ) -> Result<Object, ValidationError>;

    /// Returns a template's plan. The caller has checked that the arguments have their declared
    /// types, and that the required ones are present.
    fn expand_template(
        &self,
        template_id: &str,
        arguments: &Object,
    ) -> Result<TemplatePlan, ValidationError>;

    /// Validates the values of a host's settings. The caller has checked their names and types.
    fn check_host(&self, _config: &Object) -> Result<(), ValidationError> {
        Ok(())
    }

    /// Validates a stream's key and settings, and returns the key in canonical form. The caller has
    /// checked the kind, and the settings' names and types.
    fn check_stream(
        &self,
        kind: &str,
        key: &str,
        config: &Object,
    ) -> Result<String, ValidationError>;

    /// Reads one host's streams until the future is dropped, as it is when the host changes. The
    /// default does nothing, which suits a provider whose streams are local.
    fn run<'a>(&'a self, _context: &'a dyn SourceContext) -> BoxFuture<'a, ()> {
        Box::pin(std::future::pending())
    }
}

/// The services that a module gets while it runs for one host.
pub trait SourceContext: Send + Sync {
    /// Returns the host that the module is running for.
    fn host(&self) -> &Host;

    /// Returns the HTTP client, which vets each address before it connects.
    fn network(&self) -> &Network;

    /// Returns the broker's wall-clock time.
    fn now(&self) -> Timestamp;

    /// Returns the host's stored `token`, or `None` if it has none. Fails if the broker's secrets
    /// cannot be decrypted.
    fn token(&self) -> BoxFuture<'_, Result<Option<Secret>, PollError>>;

    /// Returns the streams that the module should read now. While there are none, the module should
    /// only wait for a signal.
    fn poll_jobs(&self) -> BoxFuture<'_, Vec<PollJob>>;

    /// Waits for the next signal. Cancelling the wait loses no signal.
    fn next_signal(&self) -> BoxFuture<'_, SourceSignal>;

    /// Stores a batch and clears the stream's error. After a failure, nothing of the batch is
    /// stored.
    fn commit<'a>(
        &'a self,
        source_id: &'a str,
        batch: EventBatch,
    ) -> BoxFuture<'a, Result<(), PollError>>;

    /// Gives the stream the status `error`, until its next commit.
    fn report_error<'a>(&'a self, source_id: &'a str, error: PollError) -> BoxFuture<'a, ()>;
}

/// A request from the broker to a running module.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SourceSignal {
    /// The result of [`SourceContext::poll_jobs`] may have changed.
    JobsChanged,
    /// A caller is waiting for the next commit or error of the stream with this source id. The
    /// module must poll the stream now, or report its current state again.
    PollNow(String),
}

type SignalStream<'a> = BoxStream<'a, SourceSignal>;

/// Returns a context's signals as an endless async `Stream`.
fn signal_stream(context: &dyn SourceContext) -> SignalStream<'_> {
    Box::pin(stream::unfold((), move |()| async move { Some((context.next_signal().await, ())) }))
}

fn unknown_template(template_id: &str) -> ValidationError {
    ValidationError::new(format!("there is no template {:?}", shorten(template_id, 60)))
}
