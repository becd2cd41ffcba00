//! Defines what a notification keeps of the [`Record`](crate::Record) that it was made from.

use serde::{Deserialize, Serialize};

use crate::location::TerminalLocation;

/// The fields of a record that its notification has no place for. They are stored with the
/// notification, so that a [`RecordView`](crate::record::RecordView) can show them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// See [`Record::id`](crate::Record::id).
    pub id: String,
    /// See [`Record::host`](crate::Record::host).
    pub host: Option<String>,
    /// See [`Record::event`](crate::Record::event).
    pub event: Option<String>,
    /// See [`Record::tmux`](crate::Record::tmux).
    pub tmux: TmuxLocation,
}

/// A pane of tmux. Every field is empty for a sender outside tmux.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct TmuxLocation {
    /// The session's name or id.
    pub session: String,
    /// The window's name or number.
    pub window: String,
    /// The pane's id, such as `%3`.
    pub pane: String,
}

impl TmuxLocation {
    /// Reads the session's id and the pane from a terminal's environment variables. The window
    /// stays empty, since names would need a call to tmux.
    pub fn from_terminal_location(location: &TerminalLocation) -> Self {
        // `TMUX` is `SOCKET,PID,N`, and tmux writes that session's id as `$N`.
        let session = location.variable("TMUX").and_then(|tmux| tmux.rsplit_once(','));
        Self {
            session: session.map(|(_, number)| format!("${number}")).unwrap_or_default(),
            window: String::new(),
            pane: location.variable("TMUX_PANE").unwrap_or_default().to_owned(),
        }
    }
}
