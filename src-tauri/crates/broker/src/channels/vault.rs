//! Secrets, encrypted under one key that lies outside the database.

mod key;

use std::sync::Arc;
use std::time::Duration;

use agentnotify_model::api::Check;
use agentnotify_model::secret::{KeyProtection, KeyRecord, Secrets};
use agentnotify_platform::keychain::Keychain;
use key::Key;
pub use key::VaultError;
use tokio::sync::{Mutex, oneshot, watch};

use crate::{Broker, Result, Transaction};

/// Time enough to type a password into the system's unlock dialog.
const KEYCHAIN_TIMEOUT: Duration = Duration::from_secs(20);

/// Fetches the key when a secret is first needed, and then keeps it, so that a keychain which
/// locks with the screen stops nothing.
pub struct Vault {
    broker: Broker,
    keychain: Arc<dyn Keychain>,
    key_cache: Mutex<KeyCache>,
    /// Why the key could last not be had.
    last_error: watch::Sender<Option<VaultError>>,
}

#[derive(Default)]
struct KeyCache {
    key: Option<Arc<Key>>,
    /// A fetch that outlasts its caller is joined by the next, so that dialogs do not pile up.
    pending_fetch: Option<oneshot::Receiver<std::result::Result<Key, VaultError>>>,
}

/// All of an owner's secrets, encrypted, for a transaction to store.
pub struct SealedSecrets {
    owner: String,
    key_record: Option<KeyRecord>,
    values: Vec<(String, Vec<u8>)>,
}

impl SealedSecrets {
    pub fn empty(owner: String) -> Self {
        Self { owner, key_record: None, values: Vec::new() }
    }
}

impl Vault {
    pub fn new(broker: &Broker, keychain: Arc<dyn Keychain>) -> Self {
        let (custody, problem) = Default::default();
        Self { broker: broker.clone(), keychain, key_cache: custody, last_error: problem }
    }

    pub async fn seal(&self, owner: String, secrets: &Secrets) -> Result<SealedSecrets> {
        if secrets.is_empty() {
            return Ok(SealedSecrets::empty(owner));
        }
        let key = self.key().await?;
        let seal = |(name, secret): (&String, _)| (name.clone(), key.seal(&owner, name, secret));
        let values = secrets.iter().map(seal).collect();
        Ok(SealedSecrets { owner, key_record: Some(key.record.clone()), values })
    }

    pub async fn unseal(&self, owner: String) -> Result<Secrets> {
        let whose = owner.clone();
        let stored = self.broker.0.store.read(move |db| db.secrets(&whose)).await?;
        if stored.is_empty() {
            return Ok(Secrets::new());
        }
        let key = self.key().await?;
        let open =
            |(name, sealed): (String, _)| Ok((name.clone(), key.unseal(&owner, &name, sealed)?));
        stored.into_iter().map(open).collect()
    }

    /// Says how well the secrets are kept, without asking the keychain.
    pub async fn health_check(&self) -> Result<Check> {
        const NAME: &str = "secrets";
        let problem = self.last_error.borrow().clone();
        Ok(match (self.key_record().await?.map(|record| record.protection), problem) {
            (None, _) => Check::ok(NAME, "none are stored"),
            (_, Some(problem)) => Check::failed(NAME, problem.to_string(), problem.remedy()),
            (Some(KeyProtection::Keychain), None) => {
                Check::ok(NAME, "they are encrypted under a key in the system's keychain")
            }
            (Some(KeyProtection::File), None) => Check::warning(
                NAME,
                "they are encrypted, but the key lies in secret.key, which any program that runs as you can read",
                "No keychain was in reach when the first was saved. To use one, remove what has secrets, restart AgentNotify and add it again.",
            ),
        })
    }

    async fn key_record(&self) -> Result<Option<KeyRecord>> {
        Ok(self.broker.0.store.read(|db| db.key_record()).await?)
    }

    async fn key(&self) -> Result<Arc<Key>> {
        let known = self.key_record().await?;
        let fetched = tokio::time::timeout(KEYCHAIN_TIMEOUT, self.fetch_key(known)).await;
        let key = fetched.unwrap_or(Err(VaultError::KeychainTimeout));
        self.last_error.send_replace(key.as_ref().err().cloned());
        Ok(key?)
    }

    async fn fetch_key(
        &self,
        known: Option<KeyRecord>,
    ) -> std::result::Result<Arc<Key>, VaultError> {
        let mut custody = self.key_cache.lock().await;
        if let Some(key) = &custody.key {
            return Ok(Arc::clone(key));
        }
        let fetch = custody.pending_fetch.get_or_insert_with(|| {
            let (keychain, file) =
                (Arc::clone(&self.keychain), self.broker.dir().secret_key_path());
            let (sender, receiver) = oneshot::channel();
            // A plain thread, since a runtime would wait for an open dialog before it let us exit.
            std::thread::spawn(move || {
                drop(sender.send(Key::load_or_create(&*keychain, &file, known.as_ref())))
            });
            receiver
        });
        let fetched = fetch.await.unwrap_or(Err(VaultError::KeychainTimeout));
        custody.pending_fetch = None;
        Ok(Arc::clone(custody.key.insert(Arc::new(fetched?))))
    }
}

impl Transaction<'_> {
    pub(crate) fn store_secrets(&self, sealed: &SealedSecrets) -> Result<()> {
        sealed.key_record.as_ref().map(|record| self.db.save_key_record(record)).transpose()?;
        Ok(self.db.replace_secrets(&sealed.owner, &sealed.values)?)
    }
}
