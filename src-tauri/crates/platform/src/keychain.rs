//! What the broker needs of the system's keychain. The desktop crate provides it.

/// One entry. A call may wait for the person to unlock the keychain.
pub trait Keychain: Send + Sync {
    fn read(&self) -> Result<Option<String>, KeychainError>;
    fn write(&self, value: &str) -> Result<(), KeychainError>;
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum KeychainError {
    /// This system has none, or the person turned it off.
    #[error("there is no keychain in reach")]
    Unavailable,
    #[error("the keychain is locked or refused access ({0})")]
    Refused(String),
}
