//! Finds the window of the console in which a process runs.
//!
//! Following parents does not always lead to the terminal. Git Bash starts a program through a
//! process that exits at once, which leaves the program without a living parent.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};

use windows_sys::Win32::System::Console::{
    AttachConsole, FreeConsole, GetConsoleProcessList, GetConsoleWindow, GetStdHandle,
    STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
};
use windows_sys::Win32::UI::WindowsAndMessaging::GetWindowThreadProcessId;

/// The most processes that are listed in our own console. To rejoin it, we attach to one of them.
const MAX_PEERS: usize = 64;

/// Returns the pid that Windows gives as the owner of the window of `pid`'s console. That is the
/// first program in the console, usually the shell that the terminal started.
///
/// Windows tells a process only about its own console. Agents give their hooks a console without a
/// window, so this process leaves that for a moment and joins the other.
pub fn window_owner(pid: u32) -> Option<u32> {
    static CONSOLE: Mutex<()> = Mutex::new(());
    let _one_visit_at_a_time = CONSOLE.lock().unwrap_or_else(PoisonError::into_inner);
    let own_pid = std::process::id();
    let peers = processes_in_console();
    if pid == own_pid || peers.contains(&pid) {
        return own_window_owner();
    }
    if uses_console() {
        return None;
    }
    let streams = [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE];
    // SAFETY: these take only numbers, and the handles that are put back were never closed.
    unsafe {
        let handles = streams.map(|stream| GetStdHandle(stream));
        FreeConsole();
        let owner = if AttachConsole(pid) != 0 { own_window_owner() } else { None };
        FreeConsole();
        // Without a console, each program that we started would open one of its own.
        let _has_returned = peers.iter().any(|peer| *peer != own_pid && AttachConsole(*peer) != 0);
        // Joining a console may have pointed the streams at it.
        for (stream, handle) in streams.into_iter().zip(handles) {
            SetStdHandle(stream, handle);
        }
        owner
    }
}

/// Returns whether a standard stream uses this process's console, which it then must not leave.
fn uses_console() -> bool {
    std::io::stdin().is_terminal()
        || std::io::stdout().is_terminal()
        || std::io::stderr().is_terminal()
}

fn processes_in_console() -> Vec<u32> {
    let mut pids = vec![0; MAX_PEERS];
    // SAFETY: it writes at most as many pids as there is room for.
    let count = unsafe { GetConsoleProcessList(pids.as_mut_ptr(), MAX_PEERS as u32) } as usize;
    // It writes none if there are too many.
    pids.truncate(if count <= MAX_PEERS { count } else { 0 });
    pids
}

fn own_window_owner() -> Option<u32> {
    let mut pid = 0;
    // SAFETY: it writes only to `pid`, and fails for the null that stands for no window.
    unsafe { GetWindowThreadProcessId(GetConsoleWindow(), &mut pid) };
    if pid == 0 { None } else { Some(pid) }
}
