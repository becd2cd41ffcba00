//! The names of repositories, and of the pull requests and issues in them.

use std::fmt;
use std::str::FromStr;

use agentnotify_model::ValidationError;
use agentnotify_model::follow::Object;
use serde_json::{Value, json};

use crate::event::JsonExt;
use crate::http::ProviderError;

/// In lower case, since GitHub ignores the case.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repo {
    pub owner: String,
    pub name: String,
}

/// A pull request or an issue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ThreadId {
    pub number: u64,
    pub is_pull: bool,
}

impl Repo {
    pub fn api_path(&self, rest: &str) -> String {
        format!("/repos/{self}/{rest}")
    }

    /// Such as `repo:acme/shop:pr:167`.
    pub fn resource_ref(&self, topic: ThreadId) -> String {
        format!("repo:{self}:{}:{}", if topic.is_pull { "pr" } else { "issue" }, topic.number)
    }

    /// None for what is not a resource of this repository.
    pub fn parse_resource_ref(&self, resource: &str) -> Option<ThreadId> {
        let ["repo", repo, kind @ ("pr" | "issue"), number] =
            resource.split(':').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let topic = ThreadId { number: number.parse().ok()?, is_pull: kind == "pr" };
        (repo.parse().as_ref() == Ok(self)).then_some(topic)
    }

    /// The members that all of GitHub's events have, and then these.
    pub fn event_metadata(&self, more: Value) -> Object {
        let Self { owner, name } = self;
        let shared = json!({
            "provider": "github", "owner": owner, "repo": name, "repoFullName": self.to_string(),
        });
        shared.into_object().into_iter().chain(more.into_object()).collect()
    }

    /// GitHub answers alike for a private repository and for none.
    pub fn not_found_error(&self) -> ProviderError {
        ProviderError::permanent(format!(
            "GitHub has no repository {self} that this host may read; check the name, or give the \
             host a token with access to it"
        ))
    }
}

impl FromStr for Repo {
    type Err = ValidationError;

    fn from_str(text: &str) -> Result<Self, ValidationError> {
        let is_name = |name: &str| {
            (1..=100).contains(&name.len())
                && !matches!(name, "." | "..")
                && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b))
        };
        match text.trim().to_ascii_lowercase().split_once('/') {
            Some((owner, name)) if is_name(owner) && is_name(name) => {
                Ok(Self { owner: owner.into(), name: name.into() })
            }
            _ => Err(ValidationError::new(
                "a repository must be OWNER/REPO, each 1 to 100 letters, digits, -, _ or .",
            )),
        }
    }
}

impl fmt::Display for Repo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.name)
    }
}

impl ThreadId {
    /// Under the repository's.
    pub fn api_path(self) -> String {
        format!("{}/{}", if self.is_pull { "pulls" } else { "issues" }, self.number)
    }
}
