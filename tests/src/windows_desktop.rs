//! Uses a Windows desktop as a person does: finds windows, presses keys and clicks.
#![expect(unsafe_code, reason = "Win32 and COM have no safe wrappers")]

use std::ptr::{null, null_mut};

use windows::Win32::System::Com::{
    CLSCTX_LOCAL_SERVER, CLSIDFromString, COINIT_MULTITHREADED, CoCreateInstance, CoInitializeEx,
};
use windows::Win32::UI::Notifications::{
    INotificationActivationCallback, NOTIFICATION_USER_INPUT_DATA,
};
use windows::core::{HSTRING, PCWSTR, w};
use windows_registry::{CURRENT_USER, LOCAL_MACHINE};
use windows_sys::Win32::Foundation::{HWND, RECT};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{
    KEYEVENTF_KEYUP, MOD_CONTROL, MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_LEFTUP, MOUSEEVENTF_RIGHTDOWN,
    MOUSEEVENTF_RIGHTUP, RegisterHotKey, VIRTUAL_KEY, keybd_event, mouse_event,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    FindWindowExW, GetDlgItemTextW, GetForegroundWindow, GetWindowRect, IDNO, IsWindow,
    IsWindowVisible, PostMessageW, SetCursorPos, WM_COMMAND,
};

use crate::{wait_for, wait_until};

/// The class of a menu's window.
pub const MENU: &str = "#32768";
/// The class of the window of a console under Wine.
pub const CONSOLE: &str = "WineConsoleClass";
const DIALOG: &str = "#32770";
const TRAY: &str = "__winex11_standalone_tray";
/// The id of the text in a message box.
const MESSAGE_TEXT: i32 = 0xffff;

/// A mouse button.
pub enum Button {
    /// The primary button.
    Left,
    /// The button that opens menus.
    Right,
}

/// Lists the visible top-level windows of a class.
pub fn visible_windows(class: &str) -> Vec<HWND> {
    let class = HSTRING::from(class);
    let mut found = Vec::new();
    let mut window = null_mut();
    loop {
        // SAFETY: the class ends in NUL, and a window that has closed is harmless.
        unsafe {
            window = FindWindowExW(null_mut(), window, class.as_ptr(), null());
            if window.is_null() {
                return found;
            }
            if IsWindowVisible(window) != 0 {
                found.push(window);
            }
        }
    }
}

/// Returns the window that has the keyboard.
pub fn foreground_window() -> HWND {
    // SAFETY: it takes nothing.
    unsafe { GetForegroundWindow() }
}

/// Presses the keys together, and releases them.
pub fn press(keys: &[VIRTUAL_KEY]) {
    let downs = keys.iter().map(|key| (key, 0));
    for (key, flags) in downs.chain(keys.iter().rev().map(|key| (key, KEYEVENTF_KEYUP))) {
        // SAFETY: it takes only numbers.
        unsafe { keybd_event(*key as u8, 0, flags, 0) };
    }
}

/// Registers Ctrl with this key as a hotkey of this thread's, as another program would.
pub fn take_hotkey(key: VIRTUAL_KEY) {
    // SAFETY: it takes only numbers.
    assert_ne!(unsafe { RegisterHotKey(null_mut(), 1, MOD_CONTROL, key.into()) }, 0);
}

/// Clicks the first icon in Wine's tray, which is a window of its own.
pub fn click_tray_icon(button: Button) {
    let tray = wait_for("the tray", || visible_windows(TRAY).pop());
    let flags = match button {
        Button::Left => [MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_LEFTUP],
        Button::Right => [MOUSEEVENTF_RIGHTDOWN, MOUSEEVENTF_RIGHTUP],
    };
    let mut area = RECT::default();
    // SAFETY: the first call writes only to `area`, and the others take only numbers.
    unsafe {
        GetWindowRect(tray, &mut area);
        SetCursorPos(area.left + 12, area.bottom - 12);
        for flag in flags {
            mouse_event(flag, 0, 0, 0, 0);
        }
    }
}

/// Waits for a message box, answers No, and returns its text.
pub fn decline_message_box() -> String {
    let dialog = wait_for("a message box", || visible_windows(DIALOG).pop());
    let mut text = [0; 1024];
    // SAFETY: the first call writes at most the buffer's length, and the second takes only numbers.
    let length = unsafe {
        let length = GetDlgItemTextW(dialog, MESSAGE_TEXT, text.as_mut_ptr(), text.len() as i32);
        PostMessageW(dialog, WM_COMMAND, IDNO as usize, 0);
        length as usize
    };
    // SAFETY: it takes only a number.
    wait_until("the box to close", || unsafe { IsWindow(dialog) } == 0);
    String::from_utf16_lossy(&text[..length])
}

/// Does what Windows does for a click in the notification centre: it looks up the app's activator,
/// and calls it through COM. `reply` is the content of the toast's text field.
pub fn click_toast(app_id: &str, arguments: &str, reply: Option<&str>) {
    let app = CURRENT_USER.open(format!(r"Software\Classes\AppUserModelId\{app_id}")).unwrap();
    let class = app.get_string("CustomActivator").unwrap();
    // Wine's COM sees only the machine's classes and not the user's, so the class is copied there.
    let server = format!(r"Software\Classes\CLSID\{class}\LocalServer32");
    let command = CURRENT_USER.open(&server).unwrap().get_string("").unwrap();
    LOCAL_MACHINE.create(&server).unwrap().set_string("", command).unwrap();

    let reply = reply.map(HSTRING::from);
    let fields = Vec::from_iter(reply.iter().map(|text| NOTIFICATION_USER_INPUT_DATA {
        Key: w!("reply"),
        Value: PCWSTR(text.as_ptr()),
    }));
    // SAFETY: each string ends in NUL, and outlives the calls.
    unsafe {
        CoInitializeEx(None, COINIT_MULTITHREADED).unwrap();
        let class = CLSIDFromString(&HSTRING::from(class)).unwrap();
        let activator: INotificationActivationCallback =
            CoCreateInstance(&class, None, CLSCTX_LOCAL_SERVER).unwrap();
        activator.Activate(&HSTRING::from(app_id), &HSTRING::from(arguments), &fields).unwrap();
    }
}
