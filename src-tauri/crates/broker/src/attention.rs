//! Holds the services for the list of what needs the user: notifications, their questions, and
//! their history. Start with `notifications`, and then read `questions`.

pub(crate) mod arc;
pub(crate) mod decisions;
pub(crate) mod housekeeping;
pub(crate) mod jumps;
pub(crate) mod masked_draft;
pub(crate) mod notifications;
pub(crate) mod questions;
pub(crate) mod replay;
pub(crate) mod request_keys;
pub(crate) mod waiters;
