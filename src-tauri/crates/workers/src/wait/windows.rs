//! Sets an alarm on Windows' wall clock, with a thread-pool timer that has an absolute due time.
//! Only that kind of timer counts the time that the computer sleeps.

#![expect(unsafe_code, reason = "thread-pool timers have no safe wrapper")]

use std::ffi::c_void;
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{io, ptr};

use tokio::sync::Notify;
use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Threading::{
    CloseThreadpoolTimer, CreateThreadpoolTimer, PTP_CALLBACK_INSTANCE, PTP_TIMER,
    SetThreadpoolTimer, WaitForThreadpoolTimerCallbacks,
};

/// The time from 1601, where Windows' clock starts, to 1970.
const TO_UNIX_EPOCH: Duration = Duration::from_secs(11_644_473_600);
const NANOS_PER_TICK: u128 = 100;

/// Waits until the wall clock has advanced by `duration`.
pub async fn after(duration: Duration) -> io::Result<()> {
    let timer = Timer::start(duration)?;
    timer.rung.notified().await;
    Ok(())
}

/// A running timer, which is cancelled when it is dropped.
struct Timer {
    handle: PTP_TIMER,
    rung: Arc<Notify>,
}

impl Timer {
    fn start(duration: Duration) -> io::Result<Self> {
        let now = SystemTime::UNIX_EPOCH.elapsed().map_err(io::Error::other)?;
        let ticks = (TO_UNIX_EPOCH + now + duration).as_nanos() / NANOS_PER_TICK;
        let due = FILETIME { dwLowDateTime: ticks as u32, dwHighDateTime: (ticks >> 32) as u32 };
        let rung = Arc::new(Notify::new());
        let context = Arc::as_ptr(&rung).cast_mut().cast();
        // SAFETY: the context outlives every callback, since `drop` waits for them.
        let handle = unsafe { CreateThreadpoolTimer(Some(ring), context, ptr::null()) };
        if handle == 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the handle is open, and the due time is read during the call.
        // The zeros ask for no repetition, and for no tolerated delay.
        unsafe { SetThreadpoolTimer(handle, &due, 0, 0) };
        Ok(Self { handle, rung })
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: the handle is open until the last of these calls.
        unsafe {
            SetThreadpoolTimer(self.handle, ptr::null(), 0, 0);
            WaitForThreadpoolTimerCallbacks(self.handle, true.into());
            CloseThreadpoolTimer(self.handle);
        }
    }
}

unsafe extern "system" fn ring(_: PTP_CALLBACK_INSTANCE, context: *mut c_void, _: PTP_TIMER) {
    // SAFETY: it is the `Notify` of a `Timer` that has not finished dropping.
    unsafe { &*context.cast::<Notify>() }.notify_one();
}
