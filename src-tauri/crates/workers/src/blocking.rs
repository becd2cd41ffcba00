//! Keeps blocking work off the runtime's only thread.

/// Runs `work` on a thread that may block, and passes its panic on to the caller.
pub async fn run<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // The runtime is stopping, and drops the caller next.
        Err(_) => std::future::pending().await,
    }
}
