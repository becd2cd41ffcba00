//! Creates, positions, shows and hides the popover's native window.

use agentnotify_model::NotificationId;
use agentnotifyd::WindowAccess;
use tauri::webview::PageLoadEvent;
use tauri::{
    AppHandle, LogicalPosition, Manager, Monitor, PhysicalPosition, Rect, WebviewWindow,
    WindowEvent,
};

use super::placement::{self, Area, HEIGHT, Point, Screen, Unit, WIDTH};
use super::{Popover, PopoverRequest};

/// The popover's window and webview. Dropping it destroys both.
pub struct Window {
    native: WebviewWindow,
    /// Whether the page has loaded. Until then, the window is not shown.
    pub is_loaded: bool,
    /// Whether the system says that the window has the keyboard, and so is in sight.
    pub has_focus: bool,
}

impl Window {
    /// Creates the window hidden, and starts loading its page. Its events are sent to `popover`.
    pub fn create(
        app: &AppHandle,
        access: &WindowAccess,
        popover: &Popover,
    ) -> tauri::Result<Self> {
        let popover_for_loads = popover.clone();
        let popover_for_events = popover.clone();
        let native = crate::webview::builder(app, "popover", access, "popover.html")?
            .inner_size(WIDTH, HEIGHT)
            .resizable(false)
            .maximizable(false)
            .visible(false)
            .decorations(false)
            .always_on_top(true)
            .skip_taskbar(true)
            .visible_on_all_workspaces(true)
            .on_page_load(move |_, load| {
                if load.event() == PageLoadEvent::Finished {
                    popover_for_loads.send(PopoverRequest::PageLoaded);
                }
            })
            .build()?;
        #[cfg(target_os = "macos")]
        crate::macos::allow_over_full_screen(&native)?;
        native.on_window_event(move |event| match event {
            WindowEvent::Focused(true) => popover_for_events.send(PopoverRequest::GainedFocus),
            WindowEvent::Focused(false) => popover_for_events.send(PopoverRequest::LostFocus),
            WindowEvent::CloseRequested { api, .. } => {
                api.prevent_close();
                popover_for_events.send(PopoverRequest::Hide);
            }
            _ => {}
        });
        Ok(Self { native, is_loaded: false, has_focus: false })
    }

    /// Shows and focuses the window beside `click` or the tray icon, with the notification `card`
    /// selected if given.
    pub fn show(&self, click: Option<Point>, card: Option<NotificationId>) -> tauri::Result<()> {
        if let Some(corner) = self.position(click)? {
            self.move_to(corner)?;
        }
        // WebKit can report that the page has loaded before its module script has run. A page
        // that misses the event for that reason finds the card in `shownFor`.
        let card = serde_json::json!(card);
        self.native.eval(format!(
            "agentnotifyShell.shownFor = {card};
             dispatchEvent(new CustomEvent('agentnotify:shown', {{detail: {card}}}))"
        ))?;
        #[cfg(target_os = "linux")]
        tauri::async_runtime::block_on(agentnotify_native::windowing::place_popover_in_kwin(
            WIDTH,
            click.map(|click| (click.x, click.y)),
        ));
        #[cfg(target_os = "linux")]
        crate::linux::announce_popover_to_gnome(&self.native, click.map(|at| (at.x, at.y)));
        crate::webview::present(&self.native)
    }

    /// Hides the window, and keeps its webview.
    pub fn hide(&self) -> tauri::Result<()> {
        self.native.hide()?;
        // Otherwise the keyboard would stay with an app that has no window.
        #[cfg(target_os = "macos")]
        if self.native.get_webview_window(crate::main_window::LABEL).is_none() {
            self.native.app_handle().hide()?;
        }
        Ok(())
    }

    fn move_to(&self, Point { x, y }: Point) -> tauri::Result<()> {
        if Unit::CURRENT == Unit::Point {
            return self.native.set_position(LogicalPosition::new(x, y));
        }
        self.native.set_position(PhysicalPosition::new(x, y))?;
        // Windows resizes and shifts a window that has come from a monitor of another scale.
        if cfg!(windows) {
            self.native.set_position(PhysicalPosition::new(x, y))?;
        }
        Ok(())
    }

    /// Returns the window's top left corner, or `None` if there is no monitor.
    fn position(&self, click: Option<Point>) -> tauri::Result<Option<Point>> {
        let primary = self.native.primary_monitor()?;
        let monitors = primary.into_iter().chain(self.native.available_monitors()?);
        let screens: Vec<_> = monitors.map(|monitor| to_screen(&monitor)).collect();
        let icon = click.or_else(|| self.tray_icon_center());
        Ok(placement::corner(icon, &screens, Unit::CURRENT))
    }

    /// Returns the centre of the tray icon, or `None` on Linux, which does not report it.
    fn tray_icon_center(&self) -> Option<Point> {
        let icon = self.native.app_handle().tray_by_id(crate::TRAY_ID)?.rect().ok()??;
        Some(icon_center(icon))
    }
}

/// Returns the centre of the rectangle that Tauri reports for a tray icon.
pub fn icon_center(icon: Rect) -> Point {
    // A scale of 1 leaves the values as they are, which is already in physical pixels.
    let corner = icon.position.to_physical::<i32>(1.0);
    let size = icon.size.to_physical::<u32>(1.0);
    placement::icon_center(Area::new(corner.x, corner.y, size.width, size.height), Unit::CURRENT)
}

fn to_screen(monitor: &Monitor) -> Screen {
    let (corner, size, work) = (monitor.position(), monitor.size(), monitor.work_area());
    Screen {
        bounds: Area::new(corner.x, corner.y, size.width, size.height),
        work_area: Area::new(work.position.x, work.position.y, work.size.width, work.size.height),
        scale: monitor.scale_factor(),
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let _ = self.native.destroy();
    }
}
