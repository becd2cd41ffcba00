//! Shows the tray icon on Windows and macOS, through Tauri.

use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Result};

use super::icon::IconState;
use super::menu::MenuEntry;
use super::{ActionHandler, native_menu};
use crate::TRAY_ID;
use crate::popover::{Popover, PopoverRequest, icon_center};

/// The icon and its menu. Its methods wait for the main thread.
#[derive(Clone)]
pub struct Icon(TrayIcon);

impl Icon {
    /// Shows the icon, which toggles `popover`. Its menu's clicks reach the app's own listener.
    pub fn new(app: &AppHandle, popover: Popover, _: ActionHandler) -> Result<Self> {
        TrayIconBuilder::with_id(TRAY_ID)
            .icon_templated(IconState::default().image())
            .show_menu_on_left_click(false)
            .on_tray_icon_event(move |_, event| {
                if let TrayIconEvent::Click {
                    button: MouseButton::Left,
                    button_state: MouseButtonState::Up,
                    rect,
                    ..
                } = event
                {
                    popover.send(PopoverRequest::Toggle(Some(icon_center(rect))));
                }
            })
            .build(app)
            .map(Self)
    }

    /// Replaces the icon's picture.
    pub fn set_state(&self, state: IconState) -> Result<()> {
        self.0.set_icon_templated(Some(state.image()))
    }

    /// Replaces the text that shows when the pointer rests on the icon.
    pub fn set_tooltip(&self, tooltip: String) -> Result<()> {
        self.0.set_tooltip(Some(tooltip))
    }

    /// Replaces the menu that a right click opens.
    pub fn set_menu(&self, entries: &[MenuEntry]) -> Result<()> {
        native_menu::replace(&self.0, entries)
    }
}
