//! The type that keeps a secret out of logs and replies, and the record of the key that encrypts
//! stored secrets.

use std::collections::BTreeMap;
use std::fmt;

use crate::ValidationError;

/// A password, a token or an address that holds one. It cannot be printed or serialised.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

/// The secrets of one owner, such as a channel, by name.
pub type Secrets = BTreeMap<String, Secret>;

impl Secret {
    /// The most characters in a secret's value.
    pub const MAX_CHARS: usize = 16 << 10;
    /// The most secrets that one owner can have.
    pub const MAX_PER_OWNER: usize = 32;

    /// Wraps text as a secret, without checking its length.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// Returns the secret's text. The caller must not log or display it.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// Checks that a secret's name is 1 to 64 letters, digits, `_`, `-` or `.`.
    pub fn check_name(name: &str) -> Result<(), ValidationError> {
        let is_plain = name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-.".contains(&b));
        if is_plain && (1..=64).contains(&name.len()) {
            return Ok(());
        }
        // Not quoted, since it may be a secret that was typed in the wrong place.
        Err(ValidationError::new("a secret's name must be 1 to 64 letters, digits, _, - or ."))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// What the database records about the key that its secrets are encrypted with.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct KeyRecord {
    /// Where the key is stored.
    pub protection: KeyProtection,
    /// The key's SHA-256 digest, by which a wrong key is detected.
    pub digest: String,
}

word_enum!(
    /// Where the key that encrypts the secrets is stored.
    KeyProtection as "protection" {
        /// In the operating system's keychain.
        #[default]
        Keychain = "keychain",
        /// In `secret.key` in the data folder, which is used when there is no keychain.
        File = "file",
    }
);
