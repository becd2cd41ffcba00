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

/// Whatever runs the tests may ignore Ctrl+C, and a child would inherit that.
pub fn prepare(_: &mut Command) {
    // SAFETY: without a handler it only changes a flag.
    unsafe { SetConsoleCtrlHandler(None, 0) };
}

pub fn interrupt(child: &Child) {
    send_console_event(child, CTRL_C_EVENT);
}

pub fn terminate(child: &Child) {
    send_console_event(child, CTRL_BREAK_EVENT);
}

pub fn freeze(child: &Child) {
    // SAFETY: the handle is open for as long as `child` lives.
    assert_eq!(unsafe { NtSuspendProcess(child.as_raw_handle()) }, 0);
}

/// A console delivers these keys by starting a thread at `CtrlRoutine`. Doing the same needs no
/// console, and reaches this child alone.
fn send_console_event(child: &Child, event: u32) {
    type Routine = unsafe extern "system" fn(*mut c_void) -> u32;
    // SAFETY: the routine has this signature, and the same address in every process.
    unsafe {
        let library = GetModuleHandleA(c"kernelbase.dll".as_ptr().cast());
        let routine = GetProcAddress(library, c"CtrlRoutine".as_ptr().cast()).unwrap();
        let routine = std::mem::transmute::<unsafe extern "system" fn() -> isize, Routine>(routine);
        let (process, event) = (child.as_raw_handle(), without_provenance(event as usize));
        let thread = CreateRemoteThread(process, null(), 0, Some(routine), event, 0, null_mut());
        assert!(!thread.is_null(), "{}", std::io::Error::last_os_error());
        drop(OwnedHandle::from_raw_handle(thread));
    }
}
