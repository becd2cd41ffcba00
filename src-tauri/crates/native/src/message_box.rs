//! Shows Windows' own message box, for what must be said without a webview.
#![expect(unsafe_code, reason = "these calls have no safe wrappers")]

use std::ptr::{null, null_mut};

use windows::core::HSTRING;
use windows_sys::Win32::UI::Shell::ShellExecuteW;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    IDYES, MB_ICONWARNING, MB_SETFOREGROUND, MB_YESNO, MessageBoxW, SW_SHOWNORMAL,
};

use crate::APP_NAME;

/// Asks `question`, and opens `url` in the browser if the user says yes. It waits for the answer.
pub fn offer_page(question: &str, url: &str) {
    let [question, title, url] = [question, APP_NAME, url].map(HSTRING::from);
    let style = MB_YESNO | MB_ICONWARNING | MB_SETFOREGROUND;
    // SAFETY: each string ends in NUL and outlives the calls.
    unsafe {
        if MessageBoxW(null_mut(), question.as_ptr(), title.as_ptr(), style) == IDYES {
            ShellExecuteW(null_mut(), null(), url.as_ptr(), null(), null(), SW_SHOWNORMAL);
        }
    }
}
