//! Serves the tray icon to a Linux panel, as `org.kde.StatusNotifierItem`.
//!
//! Tauri's own icon numbers a menu's items by their places. After a redraw it drops a click, or
//! gives it to the item that is in that place now, which may be another agent's Allow.

use agentnotify_native::APP_NAME;
use agentnotify_native::linux::activation;
use tauri::AppHandle;
use tauri::async_runtime::block_on;
use zbus::Connection;
use zbus::object_server::SignalEmitter;
use zbus::zvariant::ObjectPath;

use super::ActionHandler;
use super::dbus_menu::{self, DbusMenu};
use super::icon::IconState;
use super::menu::MenuEntry;
use crate::TRAY_ID;
use crate::popover::{Point, Popover, PopoverRequest};

const PATH: &str = "/StatusNotifierItem";
const WATCHER: &str = "org.kde.StatusNotifierWatcher";

/// A picture in each of its sizes: the width, the height and the pixels as ARGB.
type Pixmaps = Vec<(i32, i32, Vec<u8>)>;

/// The icon and its menu, on a bus connection of their own. Its methods block, but for `register`.
#[derive(Clone)]
pub struct Icon(Connection);

impl Icon {
    /// Makes the icon, which toggles `popover`. No panel shows it before [`Self::register`].
    pub fn new(_: &AppHandle, popover: Popover, on_action: ActionHandler) -> zbus::Result<Self> {
        let item =
            StatusNotifierItem { state: IconState::default(), tooltip: String::new(), popover };
        let builder = zbus::connection::Builder::session()?
            .serve_at(PATH, item)?
            .serve_at(dbus_menu::PATH, DbusMenu::new(on_action))?;
        block_on(builder.build()).map(Self)
    }

    /// Announces the icon to the panel. Each new panel must be told.
    pub async fn register(&self) -> zbus::Result<()> {
        let name = self.0.unique_name().ok_or(zbus::Error::MissingField)?.as_str();
        let path = "/StatusNotifierWatcher";
        let method = "RegisterStatusNotifierItem";
        self.0.call_method(Some(WATCHER), path, Some(WATCHER), method, &name).await?;
        Ok(())
    }

    /// Replaces the icon's picture, and notifies the panel.
    pub fn set_state(&self, state: IconState) -> zbus::Result<()> {
        block_on(async {
            let item = self.0.object_server().interface::<_, StatusNotifierItem>(PATH).await?;
            item.get_mut().await.state = state;
            StatusNotifierItem::new_icon(item.signal_emitter()).await
        })
    }

    /// Replaces the tooltip's text, and notifies the panel.
    pub fn set_tooltip(&self, tooltip: String) -> zbus::Result<()> {
        block_on(async {
            let item = self.0.object_server().interface::<_, StatusNotifierItem>(PATH).await?;
            item.get_mut().await.tooltip = tooltip;
            StatusNotifierItem::new_tool_tip(item.signal_emitter()).await
        })
    }

    /// Replaces the menu's entries, and notifies the panel.
    pub fn set_menu(&self, entries: &[MenuEntry]) -> zbus::Result<()> {
        block_on(async {
            let menu = self.0.object_server().interface::<_, DbusMenu>(dbus_menu::PATH).await?;
            menu.get_mut().await.set_entries(entries, menu.signal_emitter()).await
        })
    }
}

/// The D-Bus object from which the panel reads the icon.
struct StatusNotifierItem {
    state: IconState,
    tooltip: String,
    popover: Popover,
}

#[zbus::interface(name = "org.kde.StatusNotifierItem")]
impl StatusNotifierItem {
    /// Handles a left click at this place on the screen.
    fn activate(&self, x: i32, y: i32) {
        self.popover.send(PopoverRequest::Toggle(Some(Point { x: x.into(), y: y.into() })));
    }

    /// Handles a middle click. On GNOME, a left click opens the menu instead of the popover.
    fn secondary_activate(&self, x: i32, y: i32) {
        self.activate(x, y);
    }

    /// Takes the token that a panel on Wayland sends just before a click.
    fn provide_xdg_activation_token(&self, token: String) {
        activation::remember_token(token);
    }

    fn scroll(&self, _delta: i32, _orientation: &str) {}

    #[zbus(property)]
    fn category(&self) -> &str {
        "ApplicationStatus"
    }

    #[zbus(property)]
    fn id(&self) -> &str {
        TRAY_ID
    }

    #[zbus(property)]
    fn title(&self) -> &str {
        APP_NAME
    }

    #[zbus(property)]
    fn status(&self) -> &str {
        "Active"
    }

    #[zbus(property)]
    fn window_id(&self) -> i32 {
        0
    }

    #[zbus(property)]
    fn item_is_menu(&self) -> bool {
        false
    }

    #[zbus(property)]
    fn menu(&self) -> ObjectPath<'static> {
        ObjectPath::from_static_str_unchecked(dbus_menu::PATH)
    }

    #[zbus(property)]
    fn icon_pixmap(&self) -> Pixmaps {
        let image = self.state.image();
        let mut argb = Vec::with_capacity(image.rgba().len());
        for &[red, green, blue, alpha] in image.rgba().as_chunks::<4>().0 {
            argb.extend([alpha, red, green, blue]);
        }
        vec![(image.width().cast_signed(), image.height().cast_signed(), argb)]
    }

    /// Returns the tooltip: an icon's name, its picture, a title and a text.
    #[zbus(property)]
    fn tool_tip(&self) -> (String, Pixmaps, String, String) {
        (String::new(), self.icon_pixmap(), APP_NAME.to_owned(), self.tooltip.clone())
    }

    /// Returns what a screen reader says of the icon. GNOME asks for it at each redraw.
    #[zbus(property)]
    fn icon_accessible_desc(&self) -> &str {
        APP_NAME
    }

    // The rest are unused, but panels ask for each of them by name.

    #[zbus(property)]
    fn icon_name(&self) -> &str {
        ""
    }

    #[zbus(property)]
    fn icon_theme_path(&self) -> &str {
        ""
    }

    #[zbus(property)]
    fn overlay_icon_name(&self) -> &str {
        ""
    }

    #[zbus(property)]
    fn overlay_icon_pixmap(&self) -> Pixmaps {
        Vec::new()
    }

    #[zbus(property)]
    fn attention_icon_name(&self) -> &str {
        ""
    }

    #[zbus(property)]
    fn attention_icon_pixmap(&self) -> Pixmaps {
        Vec::new()
    }

    #[zbus(property)]
    fn attention_movie_name(&self) -> &str {
        ""
    }

    #[zbus(signal)]
    async fn new_icon(emitter: &SignalEmitter<'_>) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn new_tool_tip(emitter: &SignalEmitter<'_>) -> zbus::Result<()>;
}
