//! Holds the services for other machines: their links, whether they are in reach, and what they may
//! do.

pub(crate) mod links;
pub(crate) mod reach;
pub(crate) mod sender;
