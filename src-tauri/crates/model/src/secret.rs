//! Text that must not be shown, and how well it is kept.

use std::collections::BTreeMap;
use std::fmt;

use crate::ValidationError;

/// A password, a token or an address that holds one. It cannot be printed or serialised.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

/// One owner's secrets, by name.
pub type Secrets = BTreeMap<String, Secret>;

impl Secret {
    pub const MAX_CHARS: usize = 16 << 10;
    pub const MAX_PER_OWNER: usize = 32;

    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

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

/// What the database knows of the key that its secrets are encrypted with.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct KeyRecord {
    pub protection: KeyProtection,
    /// Tells the right key from another.
    pub digest: String,
}

word_enum!(
    /// Where the key lies.
    KeyProtection as "protection" {
        #[default]
        Keychain = "keychain",
        File = "file",
    }
);
