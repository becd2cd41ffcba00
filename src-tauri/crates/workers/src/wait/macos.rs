//! Sets an alarm on macOS's wall clock, with a dispatch timer that starts at a wall time. Only that
//! kind of timer counts the time that the computer sleeps.

#![expect(unsafe_code, reason = "dispatch sources have no safe wrapper")]

use std::ffi::c_void;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use dispatch2::{
    _dispatch_source_type_timer, DispatchObject, DispatchRetained, DispatchSource, DispatchTime,
};
use tokio::sync::Notify;

/// Waits until the wall clock has advanced by `duration`.
pub async fn after(duration: Duration) -> io::Result<()> {
    let rung = Arc::new(Notify::new());
    let _timer = Timer::start(duration, Arc::clone(&rung));
    rung.notified().await;
    Ok(())
}

/// A running timer, which is cancelled when it is dropped.
struct Timer(DispatchRetained<DispatchSource>);

impl Timer {
    fn start(duration: Duration, rung: Arc<Notify>) -> Self {
        let kind = (&raw const _dispatch_source_type_timer).cast_mut();
        // SAFETY: a timer takes no handle and no mask, and without a queue it uses a global one.
        let source = unsafe { DispatchSource::new(kind, 0, 0, None) };
        // SAFETY: the context is what both handlers expect. The source owns it until `release`.
        unsafe { source.set_context(Arc::into_raw(rung).cast_mut().cast()) };
        source.set_event_handler_f(ring);
        source.set_cancel_handler_f(release);
        let nanos = i64::try_from(duration.as_nanos()).unwrap_or(i64::MAX);
        // An interval of `FOREVER` makes the timer fire once. The 0 is the leeway.
        source.set_timer(DispatchTime::WALLTIME_NOW.time(nanos), DispatchTime::FOREVER.0, 0);
        source.activate();
        Self(source)
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

extern "C" fn ring(context: *mut c_void) {
    // SAFETY: the context lives until `release`, which runs after the last event.
    unsafe { &*context.cast::<Notify>() }.notify_one();
}

extern "C" fn release(context: *mut c_void) {
    // SAFETY: the context came from `Arc::into_raw`, and a cancel handler runs once.
    drop(unsafe { Arc::from_raw(context.cast::<Notify>()) });
}
