//! Holds the services for other machines: their links (the connections that this broker keeps open
//! to them), whether their reports can arrive, and what they may do.

pub(crate) mod links;
pub(crate) mod reach;
pub(crate) mod sender;
