//! Holds the background tasks, called workers, that react to the broker's change feed or to a
//! clock.
//!
//! The server starts each worker under [`supervisor`], which restarts it after a panic.
//!
//! Invariants:
//!
//! - A worker holds no state that matters after a restart, and changes things only through the
//!   broker.
//! - A worker sleeps until an event or a deadline.
//! - All workers share one thread, so reading files and listing processes go through
//!   `blocking::run`.

pub mod agents;
pub mod alerts;
mod blocking;
pub mod bypass;
pub mod channels;
pub mod deadlines;
pub mod desktop;
mod file_watch;
pub mod following;
pub mod forwarding;
pub mod links;
pub mod offline_queue;
pub mod quota;
pub mod retry;
pub mod search_index;
pub mod session_states;
pub mod settings;
pub mod supervisor;
pub mod usage;
mod wait;
pub mod wake_ups;
pub mod withheld_prompts;
