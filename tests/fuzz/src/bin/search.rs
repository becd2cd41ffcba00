//! Fuzzes searching the history. The input's first line is the search, and the rest is a
//! notification's message.

#![no_main]

use std::sync::LazyLock;

use agentnotify_fuzz::{empty_home, now};
use agentnotify_model::api::NotificationFilter;
use agentnotify_model::{Draft, Notification, NotificationId, Priority};
use agentnotify_store::{Db, Store, StoreError};
use libfuzzer_sys::fuzz_target;
use tokio::runtime::{Builder, Runtime};

static STORE: LazyLock<Store> =
    LazyLock::new(|| Store::open(&empty_home().join("broker.db")).unwrap());
static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().build().unwrap());

fuzz_target!(|input: &str| RUNTIME.block_on(compare(input)));

/// Checks that the search index finds exactly what scanning the unindexed row finds.
async fn compare(input: &str) {
    let (words, message) = input.split_once('\n').unwrap_or((input, input));
    let searches = [words.to_owned(), message.to_uppercase(), message.to_lowercase()];
    let id = NotificationId::from_bytes([1; 16]);
    let draft = Draft { message: message.into(), ..Draft::default() };
    change(move |db| {
        db.insert_notification(&Notification::new(id, draft, Priority::Normal, now()))
    })
    .await;
    let by_reading = count_matches(searches.clone()).await;
    change(|db| db.index_next_batch(1).map(drop)).await;
    assert_eq!(count_matches(searches.clone()).await, by_reading, "for {searches:?}");
    change(move |db| db.delete_notification(id)).await;
}

async fn change(change: impl FnOnce(Db<'_>) -> Result<(), StoreError> + Send + 'static) {
    STORE.write(change, drop).await.unwrap();
}

async fn count_matches(searches: [String; 3]) -> [usize; 3] {
    let filters = searches.map(|words| NotificationFilter {
        search: Some(words),
        limit: 1,
        ..NotificationFilter::default()
    });
    STORE
        .read(move |db| Ok(filters.map(|filter| db.notifications(&filter).unwrap().len())))
        .await
        .unwrap()
}
