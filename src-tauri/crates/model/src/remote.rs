//! Senders on other machines, and what keeps their things apart.

use std::fmt;
use std::str::FromStr;

use crate::link::LinkName;
use crate::text::{one_line, sha256_hex, shorten};
use crate::{Scope, ValidationError};

const MAX_HOST_CHARS: usize = 100;

/// Who a remote sender is, as far as the broker can tell.
///
/// As text it holds a `/`, which no machine's own name may. So it can stand as the machine of an
/// identity or a seat, and no sender can claim it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum RemoteId {
    Link(LinkName),
    /// One that reached the inbox socket or port. Its host is only what it claims.
    Unlinked {
        /// Of the secret that it showed. Empty if it showed none, and so owns nothing.
        digest: String,
        host: String,
    },
}

/// Where a key means something. Nothing is overwritten, reused or adopted from another.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct KeyNamespace {
    pub scope: Scope,
    pub remote: Option<RemoteId>,
}

impl KeyNamespace {
    pub const API: Self = Self { scope: Scope::Api, remote: None };
}

impl RemoteId {
    /// From a bearer token of the form `SECRET HOST`.
    pub fn from_bearer_token(token: &str) -> Self {
        let (secret, host) = token.split_once(' ').unwrap_or((token, ""));
        Self::Unlinked { digest: sha256_hex(secret)[..32].to_owned(), host: display_host(host) }
    }

    pub fn anonymous(host: Option<&str>) -> Self {
        Self::Unlinked { digest: String::new(), host: display_host(host.unwrap_or_default()) }
    }

    pub fn is_anonymous(&self) -> bool {
        matches!(self, Self::Unlinked { digest, .. } if digest.is_empty())
    }

    pub fn link(&self) -> Option<&LinkName> {
        match self {
            Self::Link(name) => Some(name),
            Self::Unlinked { .. } => None,
        }
    }

    /// The name that the person sees.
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

/// Refuses a name that could pass for a [`Remote`].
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
        fn whatever_host_is_claimed_a_sender_stays_itself(host: String) {
            let remote = RemoteId::from_bearer_token(&format!("secret {host}"));
            prop_assert_eq!(&remote.to_string().parse::<RemoteId>().unwrap(), &remote);
            prop_assert_ne!(&remote, &RemoteId::from_bearer_token(&format!("other {host}")));
            prop_assert_ne!(&remote, &RemoteId::anonymous(Some(&host)));
            prop_assert!(check_machine_name(&remote.to_string()).is_err());
        }
    }
}
