//! Converts menu entries into Tauri's native menus, and gives them to tray icons.

use std::sync::mpsc;
use std::time::Duration;

use agentnotify_native::open_menu;
use tauri::menu::{CheckMenuItem, IsMenuItem, Menu, MenuItem, PredefinedMenuItem, Submenu};
use tauri::tray::TrayIcon;
use tauri::{AppHandle, Result, Wry};

use super::menu::MenuEntry;

const NO_SHORTCUT: Option<&str> = None;
const ENABLED: bool = true;
const DISABLED: bool = false;
const OPEN_MENU_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Replaces an icon's menu. Replacing an open menu would close it under the pointer, so this first
/// waits until the user has left it. It must not be called on the main thread.
pub fn replace(icon: &TrayIcon, entries: &[MenuEntry]) -> Result<()> {
    let menu = build(icon.app_handle(), entries)?;
    while is_any_open(icon.app_handle())? {
        std::thread::sleep(OPEN_MENU_POLL_INTERVAL);
    }
    icon.set_menu(Some(menu))
}

fn is_any_open(app: &AppHandle) -> Result<bool> {
    let (sender, answer) = mpsc::channel();
    app.run_on_main_thread(move || {
        let _ = sender.send(open_menu::is_any_open());
    })?;
    answer.recv().map_err(|_| tauri::Error::FailedToReceiveMessage)
}

/// Builds a menu in which each item's id encodes its action.
fn build(app: &AppHandle, entries: &[MenuEntry]) -> Result<Menu<Wry>> {
    let menu = Menu::new(app)?;
    for entry in entries {
        menu.append(&*build_item(app, entry)?)?;
    }
    Ok(menu)
}

fn build_item(app: &AppHandle, entry: &MenuEntry) -> Result<Box<dyn IsMenuItem<Wry>>> {
    // A single `&` would mark the next letter as a shortcut.
    let text = |label: &str| label.replace('&', "&&");
    Ok(match entry {
        MenuEntry::Item(label, action) => {
            Box::new(MenuItem::with_id(app, action.menu_id(), text(label), ENABLED, NO_SHORTCUT)?)
        }
        MenuEntry::Checkbox(label, checked, action) => Box::new(CheckMenuItem::with_id(
            app,
            action.menu_id(),
            text(label),
            ENABLED,
            *checked,
            NO_SHORTCUT,
        )?),
        MenuEntry::Text(label) => Box::new(MenuItem::new(app, text(label), DISABLED, NO_SHORTCUT)?),
        MenuEntry::Submenu(label, entries) => {
            let submenu = Submenu::new(app, text(label), ENABLED)?;
            for entry in entries {
                submenu.append(&*build_item(app, entry)?)?;
            }
            Box::new(submenu)
        }
        MenuEntry::Separator => Box::new(PredefinedMenuItem::separator(app)?),
    })
}
