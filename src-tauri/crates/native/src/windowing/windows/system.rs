//! Lists and raises windows through Win32.
#![expect(unsafe_code, reason = "the window functions have no safe wrapper")]

use std::time::Instant;

use agentnotify_platform::process;
use agentnotify_platform::tool::{ToolError, ToolRunner};
use agentnotify_platform::windowing::{Window, WindowManager};
use windows_sys::Win32::Foundation::{HWND, LPARAM, TRUE};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{INPUT, INPUT_MOUSE, SendInput};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    EnumWindows, GA_ROOTOWNER, GWL_EXSTYLE, GetAncestor, GetClassNameW, GetForegroundWindow,
    GetWindowLongW, GetWindowTextW, GetWindowThreadProcessId, IsIconic, IsWindowVisible,
    SW_RESTORE, SetForegroundWindow, ShowWindowAsync, WS_EX_TOOLWINDOW,
};
use windows_sys::core::BOOL;

use super::{TopLevelWindow, count_terminals, handles_to_raise};
use crate::timed_calls::TimedCalls;
use crate::windowing::{time_until, wait_for_focus};

static TIMED_CALLS: TimedCalls = TimedCalls::new("the desktop");

/// The window manager for Windows.
pub struct Win32;

impl WindowManager for Win32 {
    fn name(&self) -> &'static str {
        "Windows"
    }

    fn windows(&self, owners: &[u32], tools: &dyn ToolRunner) -> Result<Vec<Window>, ToolError> {
        let owners = owners.to_vec();
        TIMED_CALLS.run(tools.time_left(), move || {
            let foreground = foreground_handle();
            let handles = top_level_handles();
            let windows = owners.iter().flat_map(|pid| process_windows(*pid, &handles));
            let windows = handles_to_raise(windows).into_iter().map(|(pid, handle)| Window {
                id: handle.to_string(),
                x11_id: None,
                pid: Some(pid),
                title: read_text(handle as HWND, GetWindowTextW),
                has_focus: handle == foreground,
            });
            Ok(windows.collect())
        })
    }

    fn raise(&self, window: &Window, tools: &dyn ToolRunner) -> Result<(), ToolError> {
        let handle: usize = window.id.parse().map_err(ToolError::new)?;
        let deadline = Instant::now() + tools.time_left();
        TIMED_CALLS.run(tools.time_left(), move || {
            bring_forward(handle as HWND);
            wait_for_focus(time_until(deadline)?, || Ok(foreground_handle() == handle))
        })
    }

    fn count_terminals(&self, window: &Window, tools: &dyn ToolRunner) -> Option<usize> {
        let handle = window.id.parse().ok()?;
        let count = move || {
            let windows = top_level_handles().into_iter().map(|(other, pid)| describe(other, pid));
            Ok(count_terminals(handle, windows))
        };
        TIMED_CALLS.run(tools.time_left(), count).ok()?
    }
}

/// Returns the handle of every top-level window, with the pid of its process.
fn top_level_handles() -> Vec<(HWND, u32)> {
    unsafe extern "system" fn push_handle(handle: HWND, list: LPARAM) -> BOOL {
        let mut pid = 0;
        // SAFETY: `pid` is writable, and `list` is the vector below, which nothing else uses yet.
        unsafe {
            GetWindowThreadProcessId(handle, &raw mut pid);
            (*(list as *mut Vec<(HWND, u32)>)).push((handle, pid));
        }
        TRUE
    }
    let mut handles: Vec<(HWND, u32)> = Vec::new();
    // SAFETY: `push_handle` is called only during this call.
    unsafe { EnumWindows(Some(push_handle), &raw mut handles as LPARAM) };
    handles
}

fn process_windows(pid: u32, handles: &[(HWND, u32)]) -> Vec<TopLevelWindow> {
    let program = std::cell::LazyCell::new(|| process::get(pid).map(|process| process.name));
    let windows = handles.iter().filter(|(_, owner)| *owner == pid).map(|&(handle, _)| {
        TopLevelWindow { program: program.clone().unwrap_or_default(), ..describe(handle, pid) }
    });
    windows.collect()
}

/// Reads the facts about a window, except for its program's name, which is slow to find.
fn describe(handle: HWND, pid: u32) -> TopLevelWindow {
    // SAFETY: these take no pointers, and fail harmlessly for a window that has closed.
    let (root, is_root_visible, style) = unsafe {
        let root = GetAncestor(handle, GA_ROOTOWNER);
        (root, IsWindowVisible(root) != 0, GetWindowLongW(handle, GWL_EXSTYLE))
    };
    TopLevelWindow {
        handle: handle as usize,
        pid,
        program: String::new(),
        class: read_text(handle, GetClassNameW),
        root_owner: root as usize,
        is_root_visible,
        is_tool_window: style.cast_unsigned() & WS_EX_TOOLWINDOW != 0,
    }
}

fn foreground_handle() -> usize {
    // SAFETY: these take no pointers, and accept the null that stands for no window.
    unsafe { GetAncestor(GetForegroundWindow(), GA_ROOTOWNER) as usize }
}

/// Restores a minimised window and makes it the foreground window.
fn bring_forward(handle: HWND) {
    // Windows stops a background process from changing the foreground window, unless that process
    // made the last input. An empty mouse event is enough for that.
    let empty_input = INPUT { r#type: INPUT_MOUSE, ..INPUT::default() };
    // SAFETY: `empty_input` is one whole INPUT. The rest fail harmlessly for a closed window.
    unsafe {
        if IsIconic(handle) != 0 {
            ShowWindowAsync(handle, SW_RESTORE);
        }
        SendInput(1, &raw const empty_input, size_of::<INPUT>() as i32);
        SetForegroundWindow(handle);
    }
}

/// Reads a window's title or class name with the given Win32 function.
fn read_text(handle: HWND, read: unsafe extern "system" fn(HWND, *mut u16, i32) -> i32) -> String {
    let mut units = [0; 512];
    // SAFETY: both readers write no more than the length that they are given.
    let length = unsafe { read(handle, units.as_mut_ptr(), units.len() as i32) };
    String::from_utf16_lossy(&units[..length.try_into().unwrap_or(0)])
}
