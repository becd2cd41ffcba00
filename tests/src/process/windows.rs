//! Controls a test's child processes on Windows, which has no signals.

use std::ffi::c_void;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::process::{Child, Command};
use std::ptr::{null, null_mut, without_provenance};

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};
use windows_sys::Win32::System::Threading::CreateRemoteThread;

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtSuspendProcess(process: RawHandle) -> i32;
}

/// Stops this process from ignoring Ctrl+C. The test runner may ignore it, and a child would
/// inherit that.
pub fn prepare(_: &mut Command) {
    // SAFETY: without a handler it only changes a flag.
    unsafe { SetConsoleCtrlHandler(None, 0) };
}

/// Sends Ctrl+C to the child.
pub fn interrupt(child: &Child) {
    send_console_event(child, CTRL_C_EVENT);
}

/// Sends Ctrl+Break to the child, which is the nearest thing to `SIGTERM`.
pub fn terminate(child: &Child) {
    send_console_event(child, CTRL_BREAK_EVENT);
}

/// Suspends all of the child's threads.
pub fn freeze(child: &Child) {
    // SAFETY: the handle is open for as long as `child` lives.
    assert_eq!(unsafe { NtSuspendProcess(child.as_raw_handle()) }, 0);
}

/// Delivers a console event as a console does, by starting a thread at `CtrlRoutine` in the child.
/// This needs no console, and reaches this child alone.
fn send_console_event(child: &Child, event: u32) {
    type Routine = unsafe extern "system" fn(*mut c_void) -> u32;
    // SAFETY: the routine has this signature, and the same address in every process.
    unsafe {
        let library = GetModuleHandleA(c"kernelbase.dll".as_ptr().cast());
        let routine = GetProcAddress(library, c"CtrlRoutine".as_ptr().cast()).unwrap();
        let routine = std::mem::transmute::<unsafe extern "system" fn() -> isize, Routine>(routine);
        let process = child.as_raw_handle();
        let event = without_provenance(event as usize);
        let thread = CreateRemoteThread(process, null(), 0, Some(routine), event, 0, null_mut());
        assert!(!thread.is_null(), "{}", std::io::Error::last_os_error());
        drop(OwnedHandle::from_raw_handle(thread));
    }
}
