//! Browsers' sign-ins. A one-time code from `agentnotify ui` is traded for a session, whose token
//! then travels in a header: a cookie would also go to every other port on loopback.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use agentnotify_model::text::sha256_hex;
use agentnotify_model::{DAY, MINUTE, Timestamp};
use agentnotify_platform::{DataDir, FileError, private, random};

const CODE_LIFETIME: Duration = MINUTE.saturating_mul(5);
const SESSION_LIFETIME: Duration = DAY.saturating_mul(30);
/// Of each. The one that would expire first makes way.
const MAX_SECRETS: usize = 32;

/// When each expires, by its hash, so that neither the file nor a lookup's timing gives one away.
#[derive(Default)]
struct ExpiringSecrets(HashMap<String, Timestamp>);

pub struct BrowserSessions {
    path: PathBuf,
    codes: Mutex<ExpiringSecrets>,
    tokens: Mutex<ExpiringSecrets>,
    /// Held while the file is written, so that checking a token never waits for the disk.
    save_lock: Mutex<()>,
}

impl BrowserSessions {
    /// A file that cannot be read signs everyone out.
    pub fn load(dir: &DataDir) -> Self {
        let path = dir.path().join("sessions.json");
        let saved = private::read(&path, 1 << 20)
            .ok()
            .flatten()
            .and_then(|json| serde_json::from_slice(&json).ok());
        Self {
            path,
            codes: Mutex::default(),
            tokens: Mutex::new(ExpiringSecrets(saved.unwrap_or_default())),
            save_lock: Mutex::default(),
        }
    }

    pub fn issue_code(&self, now: Timestamp) -> String {
        lock(&self.codes).issue(now + CODE_LIFETIME)
    }

    /// Trades a code for a session's token, unless it is unknown, used or too old. This blocks.
    pub fn redeem(&self, code: &str, now: Timestamp) -> Result<Option<String>, FileError> {
        let _saving = lock(&self.save_lock);
        if lock(&self.codes).0.remove(&sha256_hex(code)).is_none_or(|expiry| expiry <= now) {
            return Ok(None);
        }
        let token = lock(&self.tokens).issue(now + SESSION_LIFETIME);
        self.save()?;
        Ok(Some(token))
    }

    pub fn is_valid_token(&self, token: &str, now: Timestamp) -> bool {
        lock(&self.tokens).0.get(&sha256_hex(token)).is_some_and(|expiry| now < *expiry)
    }

    /// Ends every session, and voids the links that have not been used yet. This blocks.
    pub fn revoke_all(&self) -> Result<(), FileError> {
        let _saving = lock(&self.save_lock);
        lock(&self.codes).0.clear();
        lock(&self.tokens).0.clear();
        self.save()
    }

    fn save(&self) -> Result<(), FileError> {
        let json = serde_json::json!(lock(&self.tokens).0).to_string();
        private::replace(&self.path, json.as_bytes())
    }
}

impl ExpiringSecrets {
    fn issue(&mut self, expiry: Timestamp) -> String {
        if let Some(first) = self.0.values().min().copied().filter(|_| self.0.len() >= MAX_SECRETS)
        {
            self.0.retain(|_, expiry| *expiry > first);
        }
        let secret = random::token().expose().to_owned();
        self.0.insert(sha256_hex(&secret), expiry);
        secret
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_works_once_and_soon_and_a_session_outlives_a_restart() {
        let folder = tempfile::tempdir().unwrap();
        let (dir, now) = (DataDir::from_root(folder.path()), Timestamp::from_micros(0));
        let sessions = BrowserSessions::load(&dir);
        assert_eq!(sessions.redeem(&sessions.issue_code(now), now + CODE_LIFETIME).unwrap(), None);
        let code = sessions.issue_code(now);
        let token = sessions.redeem(&code, now).unwrap().unwrap();
        assert_eq!(sessions.redeem(&code, now).unwrap(), None);

        let sessions = BrowserSessions::load(&dir);
        assert!(
            sessions.is_valid_token(&token, now + DAY)
                && !sessions.is_valid_token(&token, now + SESSION_LIFETIME)
                && !sessions.is_valid_token(&code, now)
        );
    }
}
