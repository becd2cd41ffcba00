//! Holds the services for other machines: their links (the connections that this broker keeps open
//! to them), and whether their reports can arrive.

pub(crate) mod clocks;
pub(crate) mod links;
pub(crate) mod reach;
