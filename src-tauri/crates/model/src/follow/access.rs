//! Who may read a stream: everyone, or only the agents that have a permission for it.

use serde::{Deserialize, Serialize};

use crate::QuestionId;
use crate::agent::AgentId;

word_enum!(
    /// Whether what a stream carries can be read without its host's credential.
    Visibility as "visibility" {
        #[default]
        Unknown = "unknown",
        Public = "public",
        Private = "private",
    }
);

word_enum!(
    /// Whether a subscription's events reach its agent.
    Access as "access" {
        /// The provider has yet to say whether the stream is public. Events are held.
        #[default]
        Checking = "checking",
        /// The person is being asked. Events are held.
        Waiting = "waiting",
        /// The question was closed without an answer, or could not be asked. Events are held.
        Unanswered = "unanswered",
        Denied = "denied",
        Allowed = "allowed",
    }
);

/// What a module knows about who may read a stream.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Audience {
    pub visibility: Visibility,
    /// The provider's id for the thing that the stream is about. A rename does not change it.
    pub resource_id: String,
    /// The present name of that thing, as the person is shown it.
    pub name: String,
    /// The git remotes, as `host/path`, whose checkouts may read the stream unasked.
    pub remotes: Vec<String>,
}

/// The decision, made or still open, on whether one agent may read one private resource.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Permission {
    pub agent_id: AgentId,
    pub audience: Audience,
    pub access: Access,
    /// The question that is open while the access is `Waiting`.
    pub question_id: Option<QuestionId>,
}

impl Audience {
    /// Returns the audience of a stream that anyone may read.
    pub fn public() -> Self {
        Self { visibility: Visibility::Public, ..Self::default() }
    }

    /// Tells whether a checkout with these remotes is a checkout of the resource.
    pub fn includes_checkout(&self, remotes: &[String]) -> bool {
        remotes.iter().any(|remote| self.remotes.contains(remote))
    }
}

impl Access {
    /// Returns what an agent should know about events that are being held, if they are.
    pub fn notice(self) -> Option<&'static str> {
        match self {
            Self::Checking => Some(
                "Events arrive once the provider has been reached. If this is private and not \
                 your own checkout, your person is asked first, and your inbox will say so.",
            ),
            Self::Waiting => Some(
                "This is private, so your person has been asked. Nothing arrives until they \
                 allow it. Their answer will come to your inbox.",
            ),
            Self::Unanswered => {
                Some("This is private, and your person has not allowed it, so nothing arrives.")
            }
            Self::Denied | Self::Allowed => None,
        }
    }
}

/// Reduces a git remote's URL, in any of its forms, to `host/path` in lower case.
///
/// The user name, the password, the port and `.git` are dropped. A local path gives `None`.
pub fn normalize_git_remote(url: &str) -> Option<String> {
    let url = url.trim().to_lowercase();
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':').filter(|(authority, _)| !authority.contains('/'))?,
    };
    let host = authority.rsplit('@').next()?.split(':').next()?;
    let path = path.trim_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    // A single letter is a drive on Windows.
    (host.len() > 1 && !path.is_empty()).then(|| format!("{host}/{path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_a_remote_gives_one_address_without_credentials() {
        for url in [
            "https://git.example.org/acme/shop",
            "https://someone:p@ss@Git.Example.org:8443/Acme/Shop.git/",
            "git@git.example.org:acme/shop.git",
            "git.example.org:/acme/shop",
            "ssh://git@git.example.org:2222/acme/shop.git",
        ] {
            assert_eq!(
                normalize_git_remote(url).as_deref(),
                Some("git.example.org/acme/shop"),
                "{url}"
            );
        }
        for path in ["/srv/shop.git", "../a:b", "file:///srv/shop", r"C:\shop", ""] {
            assert_eq!(normalize_git_remote(path), None, "{path}");
        }
    }
}
