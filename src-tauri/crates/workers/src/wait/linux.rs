//! Sets an alarm on Linux's wall clock, with a timerfd.

use std::io;
use std::time::Duration;

use rustix::time::{
    ClockId, Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, clock_gettime,
    timerfd_create, timerfd_settime,
};
use tokio::io::unix::AsyncFd;

/// Waits until the wall clock has advanced by `duration`, or until it is set.
#[expect(unsafe_code, reason = "tokio has no safe way to wait on a descriptor")]
pub async fn after(duration: Duration) -> io::Result<()> {
    let duration = Timespec::try_from(duration).map_err(io::Error::other)?;
    let setting = Itimerspec {
        it_interval: Timespec::default(),
        it_value: clock_gettime(ClockId::Realtime) + duration,
    };
    let timer =
        timerfd_create(TimerfdClockId::Realtime, TimerfdFlags::NONBLOCK | TimerfdFlags::CLOEXEC)?;
    let flags = TimerfdTimerFlags::ABSTIME | TimerfdTimerFlags::CANCEL_ON_SET;
    timerfd_settime(&timer, flags, &setting)?;
    // SAFETY: an `OwnedFd` stays open, and the same, until it is dropped.
    let timer = unsafe { AsyncFd::register(timer) }?;
    timer.readable().await.map(drop)
}
