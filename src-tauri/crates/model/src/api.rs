//! Defines the types of the HTTP API that belong to no other module: request and reply bodies,
//! errors, the events of the broker's change feed, and the filter for lists of notifications.

mod bodies;
mod change;
mod error;
mod filter;
mod gnome_extension;
mod overview;
mod self_test;

pub use bodies::{
    AgentConnection, AgentConnectionPlan, ArcEventResult, FileChange, Health, HistoryNames,
    JumpRequest, OldHistoryCount, PauseRequest, ReplayReport, StatusChange,
};
pub use change::{Card, Change};
pub use error::{ErrorBody, ErrorCode};
pub use filter::NotificationFilter;
pub use gnome_extension::{GnomeExtension, GnomeExtensionState};
pub use overview::{Overview, Summary, TypeStyle};
pub use self_test::{PopoverActivity, ToastPermission, ToastPermissionState};

pub use crate::check::{Check, Verdict};

/// The header, set to `true`, of a reply whose array was cut at the request's `limit`.
pub const HAS_MORE_HEADER: &str = "has-more";
