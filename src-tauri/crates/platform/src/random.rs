//! Makes ids and secrets from the system's random source.

use agentnotify_model::config::Token;
use agentnotify_model::{Id128, NotificationId, QuestionId};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

/// Returns a new id for a notification.
pub fn notification_id() -> NotificationId {
    NotificationId::from_bytes(bytes())
}

/// Returns a random 128-bit id.
pub fn id() -> Id128 {
    Id128::from_bytes(bytes())
}

/// Returns a new secret: 32 random bytes as unpadded base64url.
pub fn token() -> Token {
    URL_SAFE_NO_PAD.encode(bytes::<32>()).parse().expect("base64 is printable ASCII")
}

/// Returns a new id for a question.
pub fn question_id() -> QuestionId {
    QuestionId::from_bytes(bytes())
}

/// Returns a new id with a prefix that names its kind, such as `sub_7kq2m9xw4hpa`.
pub fn tagged_id(prefix: &str) -> String {
    agentnotify_model::tagged_id(prefix, &nonce())
}

/// Returns 24 random bytes as base64url, for a value that is used once.
pub fn nonce() -> String {
    URL_SAFE_NO_PAD.encode(bytes::<24>())
}

/// Returns `N` random bytes that are fit for secrets.
pub fn bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    // In a static program the getrandom crate reads /dev, which a bare container may lack.
    #[cfg(target_os = "linux")]
    if rustix::rand::getrandom(&mut bytes, rustix::rand::GetRandomFlags::empty()) == Ok(N) {
        return bytes;
    }
    getrandom::fill(&mut bytes).expect("every supported system has a random source");
    bytes
}
