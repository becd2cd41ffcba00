//! Identifies senders on other machines, and keeps their notifications' keys apart.
//!
//! A key names a notification's topic, and a later notification with the same key overwrites it. A
//! sender arrives through a link, or else at the broker's inbox socket or port. A link is a
//! connection that the broker keeps open to another machine.

use std::fmt;
use std::str::FromStr;

use crate::link::LinkName;
use crate::text::{one_line, sha256_hex, shorten};
use crate::{Scope, ValidationError};

const MAX_HOST_CHARS: usize = 100;

/// Identifies a remote sender, as far as the broker can verify it.
///
/// Its text form contains a `/`, which no machine's own name may. It can therefore be stored as the
/// machine of an identity or a terminal location, and no sender can claim it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum RemoteId {
    /// The machine at the far end of a link.
    Link(LinkName),
    /// A sender that reached the inbox socket or the inbox port.
    Unlinked {
        /// A hash of the secret that it presented. Empty if it presented none, and so owns nothing.
        digest: String,
        /// The name that it claims for its machine, which is not verified.
        host: String,
    },
}

/// The group of notifications within which a key is unique. Nothing is overwritten, reused or
/// adopted across namespaces.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct KeyNamespace {
    /// Whether the keys are those of hooks or of the API.
    pub scope: Scope,
    /// The sender that owns the keys, or `None` for this machine.
    pub remote: Option<RemoteId>,
}

impl KeyNamespace {
    /// The namespace of this machine's callers of the API.
    pub const API: Self = Self { scope: Scope::Api, remote: None };
}

impl RemoteId {
    /// Identifies a sender by its bearer token, which has the form `SECRET HOST`.
    pub fn from_bearer_token(token: &str) -> Self {
        let (secret, host) = token.split_once(' ').unwrap_or((token, ""));
        Self::Unlinked { digest: sha256_hex(secret)[..32].to_owned(), host: display_host(host) }
    }

    /// Identifies a sender that presented no token.
    pub fn anonymous(host: Option<&str>) -> Self {
        Self::Unlinked { digest: String::new(), host: display_host(host.unwrap_or_default()) }
    }

    /// Returns whether the sender presented no token, and so cannot be told from others.
    pub fn is_anonymous(&self) -> bool {
        matches!(self, Self::Unlinked { digest, .. } if digest.is_empty())
    }

    /// Returns the name of the sender's link, if it has one.
    pub fn link(&self) -> Option<&LinkName> {
        match self {
            Self::Link(name) => Some(name),
            Self::Unlinked { .. } => None,
        }
    }

    /// Returns the machine's name as the user sees it.
    pub fn host(&self) -> &str {
        match self {
            Self::Link(name) => name.as_str(),
            Self::Unlinked { host, .. } => host,
        }
    }
}

fn display_host(host: &str) -> String {
    match one_line(host).trim() {
        "" => "remote".to_owned(),
        host => shorten(host, MAX_HOST_CHARS).into_owned(),
    }
}

/// Refuses a machine's name that could be mistaken for a [`RemoteId`].
pub(crate) fn check_machine_name(name: &str) -> Result<(), ValidationError> {
    if name.contains('/') {
        Err(ValidationError::new("a machine's name cannot hold a /"))
    } else {
        Ok(())
    }
}

impl fmt::Display for RemoteId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Link(name) => write!(f, "link/{name}"),
            Self::Unlinked { digest, host } => write!(f, "sender/{digest}/{host}"),
        }
    }
}

impl FromStr for RemoteId {
    type Err = ValidationError;

    fn from_str(text: &str) -> Result<Self, ValidationError> {
        if let Some(name) = text.strip_prefix("link/") {
            return name.parse().map(Self::Link);
        }
        let parts = text.strip_prefix("sender/").and_then(|rest| rest.split_once('/'));
        let (digest, host) =
            parts.ok_or_else(|| ValidationError::new("it names no remote sender"))?;
        Ok(Self::Unlinked { digest: digest.to_owned(), host: host.to_owned() })
    }
}

serde_as_text!(RemoteId);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn no_claimed_host_makes_one_sender_equal_another(host: String) {
            let remote = RemoteId::from_bearer_token(&format!("secret {host}"));
            prop_assert_eq!(&remote.to_string().parse::<RemoteId>().unwrap(), &remote);
            prop_assert_ne!(&remote, &RemoteId::from_bearer_token(&format!("other {host}")));
            prop_assert_ne!(&remote, &RemoteId::anonymous(Some(&host)));
            prop_assert!(check_machine_name(&remote.to_string()).is_err());
        }
    }
}
