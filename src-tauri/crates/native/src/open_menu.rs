//! Finds out whether the user has one of this program's native menus open.
#![cfg_attr(not(target_os = "linux"), expect(unsafe_code, reason = "there is no safe wrapper"))]

/// Returns whether a menu is open. It must be called on the thread that runs the event loop.
#[cfg(windows)]
pub fn is_any_open() -> bool {
    use windows_sys::Win32::System::Threading::GetCurrentThreadId;
    use windows_sys::Win32::UI::WindowsAndMessaging::{
        GUI_INMENUMODE, GUITHREADINFO, GetGUIThreadInfo,
    };

    let mut thread = GUITHREADINFO::default();
    thread.cbSize = size_of_val(&thread) as u32;
    // SAFETY: the structure carries its own size.
    let is_known = unsafe { GetGUIThreadInfo(GetCurrentThreadId(), &mut thread) } != 0;
    is_known && thread.flags & GUI_INMENUMODE != 0
}

/// Returns whether a menu is open, for which macOS runs the event loop in another mode.
#[cfg(target_os = "macos")]
pub fn is_any_open() -> bool {
    use objc2_core_foundation::{CFRunLoop, kCFRunLoopDefaultMode};

    let Some(mode) = CFRunLoop::main().and_then(|main| main.current_mode()) else { return false };
    // SAFETY: it is a constant.
    let default_mode = unsafe { kCFRunLoopDefaultMode };
    default_mode != Some(&*mode)
}

/// Returns `false`, since on Linux the panel draws the menus, and updates an open one in place.
#[cfg(target_os = "linux")]
pub fn is_any_open() -> bool {
    false
}
