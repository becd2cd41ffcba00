//! Defines the types that every part of AgentNotify shares, and the rules that need nothing else.
//!
//! Start with [`Notification`], an item in the user's list, and [`Question`], which lets the user
//! answer one. [`hook`] defines what coding agents report, and [`agent`] the state that follows
//! from those reports.
//!
//! Invariants:
//!
//! - This crate does no I/O and reads no clock: callers pass in the time and any random bytes.
//! - Serialized names are part of the API or of a stored format, and do not change when a Rust
//!   field is renamed.

#[macro_use]
mod macros;

pub mod agent;
pub mod api;
pub mod arc;
mod backoff;
pub mod channel;
pub mod config;
pub mod cron;
pub mod decision;
mod fields;
pub mod follow;
pub mod hook;
mod id;
pub mod inbox;
pub mod json;
pub mod link;
pub mod location;
pub mod masking;
mod notification;
mod notification_type;
pub mod outbox;
mod pause;
pub mod question;
pub mod quota;
pub mod record;
pub mod remote;
pub mod secret;
pub mod text;
mod time;
pub mod timer;
pub mod usage;
pub mod wake;

pub use backoff::Backoff;
pub use config::Config;
pub use fields::{ValidationError, json_depth};
pub use id::{Id128, NotificationId, QuestionId, tagged_id};
pub use notification::{Draft, Notification, Priority, Scope, Source, Status, limits};
pub use notification_type::NotificationType;
pub use pause::{Pause, PauseReason, QuietHours};
pub use question::Question;
pub use record::{NotificationRef, Record, Submission, SubmissionId};
pub use time::{DAY, HOUR, MINUTE, Timestamp};

/// The version of all three programs: the CLI, the daemon and the tray app.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
