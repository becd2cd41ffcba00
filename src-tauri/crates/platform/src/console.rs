//! Works with Windows consoles: their windows, and how this process reacts to Ctrl+C in one.
#![expect(unsafe_code, reason = "the console functions have no safe wrappers")]

mod window;

use std::io;

pub use window::window_owner;
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};

/// Makes this process ignore Ctrl+C and Ctrl+Break from now on. Its children still get them.
pub fn ignore_ctrl_c() -> io::Result<()> {
    extern "system" fn is_handled(event: u32) -> i32 {
        matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT).into()
    }
    // SAFETY: the handler touches no memory.
    // The 1 adds the handler, where 0 would remove it.
    match unsafe { SetConsoleCtrlHandler(Some(is_handled), 1) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
