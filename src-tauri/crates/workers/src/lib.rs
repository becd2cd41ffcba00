//! What follows the change feed or a clock.
//!
//! A worker holds no state that matters after a restart, and changes things only through the
//! broker. Each sleeps until an event or a deadline.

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
