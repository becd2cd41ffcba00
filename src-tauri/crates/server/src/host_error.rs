//! Defines the error with which a broker fails to start.

use std::io;

use agentnotify_broker::BrokerError;
use agentnotify_model::ValidationError;
use agentnotify_platform::{DataDir, DataDirError, FileError};

/// The reason why a broker could not be started.
#[derive(Debug, thiserror::Error)]
pub enum BrokerHostError {
    /// Another broker holds the lock of this data folder.
    #[error("AgentNotify is already running for {}", .0.path().display())]
    AlreadyRunning(DataDir),
    /// A socket or port that the broker cannot run without could not be opened.
    #[error("could not listen on {address}: {cause}")]
    Listen {
        /// The socket's path, or the IP address and port.
        address: String,
        /// The system's error.
        cause: io::Error,
    },
    /// The data folder could not be located or created.
    #[error(transparent)]
    DataDir(#[from] DataDirError),
    /// A file in the data folder could not be read, written or locked.
    #[error(transparent)]
    File(#[from] FileError),
    /// An environment variable, such as `AGENTNOTIFY_PORT`, has an invalid value.
    #[error(transparent)]
    Invalid(#[from] ValidationError),
    /// The broker could not open or update its database or settings.
    #[error(transparent)]
    Broker(#[from] BrokerError),
    /// The system refused something else, such as a runtime or a signal handler.
    #[error("could not start: {0}")]
    System(#[from] io::Error),
}
