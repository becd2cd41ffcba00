//! Stores a data folder's master key in the system's keychain: Credential Manager, the macOS
//! Keychain or the Secret Service.

use agentnotify_platform::keychain::{KeychainEntry, KeychainError};
use agentnotify_platform::{DataDir, non_blank_env, random};
use keyring_core::{Entry, Error};

use crate::APP_NAME;

/// The entry that holds a data folder's key. Nothing is touched until it is read or written.
pub struct SystemKeychain {
    account: String,
}

impl SystemKeychain {
    /// Names the entry for `dir`. Any folder but the default gets its fingerprint in the name.
    pub fn for_data_dir(dir: &DataDir) -> Self {
        let account = if dir.is_default() {
            "master-key".to_owned()
        } else {
            format!("master-key-{}", dir.fingerprint())
        };
        Self { account }
    }

    /// Writes a test entry, reads it back and deletes it. The folder's key is not touched.
    pub fn try_out(dir: &DataDir) -> Result<(), KeychainError> {
        let test = Self { account: format!("test-{}", dir.fingerprint()) };
        let value = random::nonce();
        test.write(&value)?;
        let stored = test.read();
        test.entry()?.delete_credential().map_err(refused_error)?;
        if stored? == Some(value) {
            Ok(())
        } else {
            Err(KeychainError::Refused("it did not keep what was written".to_owned()))
        }
    }

    /// Opens the entry, unless `AGENTNOTIFY_KEYCHAIN=off` disables the keychain.
    fn entry(&self) -> Result<Entry, KeychainError> {
        if non_blank_env("AGENTNOTIFY_KEYCHAIN")
            .is_some_and(|word| word.eq_ignore_ascii_case("off"))
        {
            return Err(KeychainError::Unavailable);
        }
        connect(&self.account)
    }
}

impl KeychainEntry for SystemKeychain {
    fn read(&self) -> Result<Option<String>, KeychainError> {
        match self.entry()?.get_password() {
            Err(Error::NoEntry) => Ok(None),
            result => result.map(Some).map_err(refused_error),
        }
    }

    fn write(&self, value: &str) -> Result<(), KeychainError> {
        self.entry()?.set_password(value).map_err(refused_error)
    }
}

/// Opens the entry. Windows and macOS always have a keychain, so a failure is a refusal and never
/// means that the keychain is absent.
#[cfg(not(target_os = "linux"))]
fn connect(account: &str) -> Result<Entry, KeychainError> {
    keyring::Entry::new(APP_NAME, account).map(|entry| entry.inner).map_err(refused_error)
}

/// Opens the entry in the Secret Service. `keyring::Entry` connects once for the life of the
/// process. At login the service may start after us, so each use connects anew.
#[cfg(target_os = "linux")]
fn connect(account: &str) -> Result<Entry, KeychainError> {
    use keyring_core::api::CredentialStoreApi;
    use secret_service::Error::{Unavailable, Zbus, ZbusFdo};

    let is_absent = |cause: &secret_service::Error| match cause {
        Unavailable | Zbus(zbus::Error::Connection(..)) => true,
        Zbus(zbus::Error::MethodError(name, ..)) => name.ends_with(".ServiceUnknown"),
        ZbusFdo(error) => matches!(error, zbus::fdo::Error::ServiceUnknown(_)),
        _ => false,
    };
    match zbus_secret_service_keyring_store::Store::new() {
        Err(Error::PlatformFailure(cause)) if cause.downcast_ref().is_some_and(is_absent) => {
            Err(KeychainError::Unavailable)
        }
        store => {
            store.and_then(|store| store.build(APP_NAME, account, None)).map_err(refused_error)
        }
    }
}

fn refused_error(error: Error) -> KeychainError {
    KeychainError::Refused(match error {
        Error::PlatformFailure(cause) | Error::NoStorageAccess(cause) => cause.to_string(),
        other => other.to_string(),
    })
}

/// Only on Windows, where the keychain asks the user nothing.
#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn credential_manager_keeps_a_key_for_each_folder() {
        let [ours, other] = ["a", "b"].map(|name| {
            let folder = format!(r"C:\agentnotify-test-{}\{name}", std::process::id());
            SystemKeychain::for_data_dir(&DataDir::from_root(folder.as_ref()))
        });
        ours.write("key").unwrap();
        let seen = [ours.read(), other.read()];
        ours.entry().unwrap().delete_credential().unwrap();
        assert_eq!(seen.map(Result::unwrap), [Some("key".to_owned()), None]);
    }
}
