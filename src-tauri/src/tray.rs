//! Keeps the tray icon and its menu in step with the broker's changes, and carries out the menu's
//! actions. Linux has its own `Icon`, served over D-Bus; Windows and macOS use Tauri's.

// Extra tray icons that show an account's remaining quota.
mod badge;
#[cfg(target_os = "linux")]
mod dbus_menu;
mod icon;
mod menu;
#[cfg(not(target_os = "linux"))]
mod native_icon;
mod native_menu;
mod quota;
#[cfg(target_os = "linux")]
mod status_notifier;

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_model::Status;
use agentnotify_model::api::{Change, Check};
use agentnotify_model::text::{escape_markup, shorten};
use agentnotify_native::APP_NAME;
use agentnotifyd::{BrokerHost, Desktop, QuotaTracker};
use icon::IconState;
use jiff::tz::TimeZone;
use menu::{MenuAction, MenuEntry};
#[cfg(not(target_os = "linux"))]
use native_icon::Icon;
#[cfg(target_os = "linux")]
use status_notifier::Icon;
use tauri::AppHandle;

use crate::popover::{Popover, PopoverRequest};

const CHECK_NAME: &str = "tray";
/// During a burst the tray is redrawn no more often than this.
const MIN_REDRAW_INTERVAL: Duration = Duration::from_millis(100);
const MAX_WINDOWS_TOOLTIP_CHARS: usize = 127;

/// The callback that carries out a clicked menu item's action.
type ActionHandler = Arc<dyn Fn(MenuAction) + Send + Sync>;

/// Creates the icon, and spawns the tasks that redraw it and watch for a panel to show it.
pub fn start(app: &AppHandle, broker_host: &BrokerHost, popover: &Popover) {
    let broker = broker_host.broker();
    let on_action =
        action_handler(app.clone(), broker.clone(), broker_host.desktop().clone(), popover.clone());
    let on_native_action = Arc::clone(&on_action);
    app.on_menu_event(move |_, event| {
        if let Some(action) = MenuAction::from_menu_id(event.id.as_ref()) {
            on_native_action(action);
        }
    });
    match Icon::new(app, popover.clone(), on_action) {
        Ok(icon) => {
            let app = app.clone();
            let task_icon = icon.clone();
            let task_broker = broker.clone();
            let task_popover = popover.clone();
            let quota = broker_host.quota().clone();
            let redraw = move || {
                redraw_on_changes(
                    app.clone(),
                    task_icon.clone(),
                    task_broker.clone(),
                    quota.clone(),
                    task_popover.clone(),
                )
            };
            let job = "drawing the tray";
            tauri::async_runtime::spawn(agentnotifyd::supervise(broker.clone(), job, redraw));
            tauri::async_runtime::spawn(watch_panel(icon, broker.clone(), popover.clone()));
        }
        Err(error) => {
            report_panel(broker, popover, Err(format!("the icon could not be made: {error}")))
        }
    }
}

fn action_handler(
    app: AppHandle,
    broker: Broker,
    desktop: Desktop,
    popover: Popover,
) -> ActionHandler {
    Arc::new(move |action| {
        let work =
            perform_action(action, app.clone(), broker.clone(), desktop.clone(), popover.clone());
        tauri::async_runtime::spawn(work);
    })
}

async fn perform_action(
    action: MenuAction,
    app: AppHandle,
    broker: Broker,
    desktop: Desktop,
    popover: Popover,
) {
    let outcome = match action {
        MenuAction::Open => {
            broker.surfaces().popover_log().count_tray_click();
            return popover.send(PopoverRequest::Show);
        }
        MenuAction::Review(id) => return popover.send(PopoverRequest::ShowCard(id)),
        MenuAction::MainWindow(page) => return popover.send(PopoverRequest::OpenMainWindow(page)),
        MenuAction::Jump(id) => return desktop.jump_in_background(id.to_string()),
        MenuAction::Quit => return app.exit(0),
        MenuAction::Done(id) => broker.set_status(id.to_string(), Status::Resolved).await.map(drop),
        MenuAction::Answer(question, choice) => {
            broker.answer_with_choice(question, choice, "menu").await.map(drop)
        }
        MenuAction::Pause(seconds) => {
            broker.settings().pause(seconds.map(Duration::from_secs)).await
        }
        MenuAction::Resume => broker.settings().resume().await,
        MenuAction::StartAtLogin(enabled) => broker.settings().set_launch_at_startup(enabled).await,
    };
    if let Err(error) = outcome {
        tracing::warn!("a menu item failed: {error}");
    }
}

/// Everything that the tray shows. Views are compared so that only changes are drawn.
#[derive(Clone, PartialEq)]
struct TrayView {
    icon_state: IconState,
    tooltip: String,
    menu: Vec<MenuEntry>,
    badges: Vec<quota::Badge>,
}

async fn redraw_on_changes(
    app: AppHandle,
    icon: Icon,
    broker: Broker,
    quota: QuotaTracker,
    popover: Popover,
) {
    let mut feed = broker.subscribe();
    let mut shown = None;
    loop {
        // The view that is read next includes every change so far, so those need no redraw of their
        // own.
        feed.skip_to_now();
        match load_view(&broker, &quota).await {
            Ok(view) if shown.as_ref() == Some(&view) => {}
            Ok(view) => {
                popover.send(PopoverRequest::SetAnyoneWaiting(view.icon_state.shows_count()));
                let earlier = shown.replace(view.clone());
                let app = app.clone();
                let icon = icon.clone();
                // Each of these calls waits for the main thread, which may be busy making a window.
                let drawn =
                    tokio::task::spawn_blocking(move || draw(&app, &icon, &view, earlier.as_ref()))
                        .await;
                if let Ok(Err(error)) = drawn {
                    tracing::warn!("could not redraw the tray: {error}");
                }
            }
            Err(error) => tracing::warn!("could not read what the tray shows: {error}"),
        }
        tokio::time::sleep(MIN_REDRAW_INTERVAL).await;
        // Any change may alter the view, except in the agents' activity, which it does not show.
        while feed.next().await.change == Change::Activity {}
    }
}

async fn load_view(broker: &Broker, quota: &QuotaTracker) -> agentnotify_broker::Result<TrayView> {
    let overview = broker.overview(None, menu::MAX_NOTIFICATIONS).await?;
    let now = broker.now();
    let zone = TimeZone::system();
    let quota = quota.view();
    let starts_at_login = broker.config().launch_at_startup;
    let quota_entries = quota::entries(&quota, now, &zone);
    Ok(TrayView {
        icon_state: IconState::from_summary(&overview.summary),
        tooltip: tooltip(overview.summary.describe(now, &zone) + &quota::tooltip(&quota)),
        menu: menu::entries(&overview, quota_entries, starts_at_login, now, &zone),
        badges: quota::badges(&quota, now, &zone),
    })
}

/// Puts the app's name before `state`, except on Linux, whose panels show the icon's title anyway.
fn tooltip(state: String) -> String {
    if cfg!(target_os = "linux") { state } else { format!("{APP_NAME}: {state}") }
}

/// Adapts a tooltip to the system: Linux panels read markup, and Windows limits the length.
fn fit_tooltip(text: &str) -> String {
    match std::env::consts::OS {
        "linux" => escape_markup(text),
        "windows" => shorten(text, MAX_WINDOWS_TOOLTIP_CHARS).into_owned(),
        _ => text.to_owned(),
    }
}

fn draw(
    app: &AppHandle,
    icon: &Icon,
    view: &TrayView,
    earlier: Option<&TrayView>,
) -> Result<(), Box<dyn Error + Send + Sync>> {
    if earlier.is_none_or(|earlier| earlier.icon_state != view.icon_state) {
        icon.set_state(view.icon_state)?;
    }
    icon.set_tooltip(fit_tooltip(&view.tooltip))?;
    if earlier.is_none_or(|earlier| earlier.menu != view.menu) {
        icon.set_menu(&view.menu)?;
    }
    let earlier_badges = earlier.map(|earlier| earlier.badges.as_slice()).unwrap_or_default();
    Ok(badge::draw_all(app, &view.badges, earlier_badges)?)
}

/// Registers the icon with each panel that appears, and reports whether there is one.
#[cfg(target_os = "linux")]
async fn watch_panel(icon: Icon, broker: Broker, popover: Popover) {
    let on_change = |has_panel: bool| {
        if !has_panel {
            let reason = "nothing on this desktop shows tray icons".to_owned();
            return report_panel(&broker, &popover, Err(reason));
        }
        let icon = icon.clone();
        tauri::async_runtime::spawn(async move {
            if let Err(error) = icon.register().await {
                tracing::warn!("the panel did not take the tray icon: {error}");
            }
        });
        report_panel(&broker, &popover, Ok(()));
    };
    if let Err(error) = agentnotify_native::linux::tray_host::watch(on_change).await {
        report_panel(&broker, &popover, Err(error.to_string()));
    }
}

/// Reports that there is a tray, since the taskbar and the menu bar are always there.
#[cfg(not(target_os = "linux"))]
async fn watch_panel(_: Icon, broker: Broker, popover: Popover) {
    report_panel(&broker, &popover, Ok(()));
}

fn report_panel(broker: &Broker, popover: &Popover, state: Result<(), String>) {
    popover.send(PopoverRequest::SetHasTray(state.is_ok()));
    broker.checks().report(match state {
        Ok(()) => Check::ok(CHECK_NAME, "the icon is shown"),
        Err(reason) => Check::warning(
            CHECK_NAME,
            format!("{reason}, so the tray icon is not shown"),
            "Add a status notifier area to the panel (on GNOME, the AppIndicator extension).",
        ),
    });
}
