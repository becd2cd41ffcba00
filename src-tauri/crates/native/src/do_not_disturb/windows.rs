//! Reads Do Not Disturb on Windows 11, Focus Assist on Windows 10, and presentation mode.
#![expect(unsafe_code, reason = "these calls have no safe wrappers")]

use std::ffi::c_void;
use std::ptr::null;

use windows::UI::Notifications::{ToastNotificationManager, ToastNotificationMode};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};
use windows_sys::Win32::UI::Shell::{
    QUNS_PRESENTATION_MODE, QUNS_RUNNING_D3D_FULL_SCREEN, SHQueryUserNotificationState,
};

/// The name of the shell's state that holds the Focus Assist profile, which is 0 for none.
const FOCUS_ASSIST_STATE: u64 = 0x0d83_063e_a3bf_1c75;

/// Returns whether Windows is holding notifications back.
pub fn is_on() -> bool {
    is_presenting() || is_restricted().or_else(has_focus_assist).unwrap_or(false)
}

/// Returns whether a presentation or a game has the screen. The call ignores Do Not Disturb.
fn is_presenting() -> bool {
    let mut state = 0;
    // SAFETY: it writes only to `state`.
    let is_known = unsafe { SHQueryUserNotificationState(&mut state) } >= 0;
    is_known && matches!(state, QUNS_PRESENTATION_MODE | QUNS_RUNNING_D3D_FULL_SCREEN)
}

/// Returns whether Do Not Disturb is on, or `None` without this API, which only Windows 11 has.
fn is_restricted() -> Option<bool> {
    let mode = ToastNotificationManager::GetDefault().ok()?.NotificationMode().ok()?;
    Some(mode != ToastNotificationMode::Unrestricted)
}

/// Returns whether Focus Assist is on. Windows 10 tells that only through an undocumented function,
/// which is looked up at run time so that the program also starts where it is missing.
fn has_focus_assist() -> Option<bool> {
    type QueryState = unsafe extern "system" fn(
        name: *const u64,
        kind: *const c_void,
        scope: *const c_void,
        change_stamp: *mut u32,
        value: *mut u32,
        size: *mut u32,
    ) -> i32;
    let (mut change_stamp, mut profile, mut size) = (0, 0, size_of::<u32>() as u32);
    // SAFETY: the function has this signature, and writes at most `size` bytes to `profile`.
    let status = unsafe {
        let library = GetModuleHandleA(c"ntdll.dll".as_ptr().cast());
        let query = GetProcAddress(library, c"NtQueryWnfStateData".as_ptr().cast())?;
        let query = std::mem::transmute::<unsafe extern "system" fn() -> isize, QueryState>(query);
        query(&FOCUS_ASSIST_STATE, null(), null(), &mut change_stamp, &mut profile, &mut size)
    };
    if status < 0 { None } else { Some(profile != 0) }
}
