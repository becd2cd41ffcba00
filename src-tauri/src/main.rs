//! `agentnotify-desktop` is the tray app: the tray icon, the windows and the hotkey, around a
//! broker that runs in this process. It holds no rules: it shows the broker's state, and asks the
//! broker for changes.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod autostart;
// Installs the CLI and the daemon that come inside an AppImage or a macOS app.
mod bundle;
mod drafts;
mod first_run;
mod hotkey;
// Makes this process the only tray app and the only broker of its data folder.
mod instance;
#[cfg(target_os = "linux")]
mod linux;
mod login_path;
#[cfg(target_os = "macos")]
mod macos;
mod main_window;
// The small window with the list, beside the tray icon.
mod popover;
mod tray;
mod webview;
#[cfg(windows)]
mod webview2;

use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;

use agentnotify_native::toast::{Command, EventLoop, Toast, Toaster};
use agentnotify_platform::DataDir;
use agentnotifyd::{AlertOutput, BrokerHost, BrokerOptions, logging, signals};
use clap::Parser;
use popover::{Popover, PopoverRequest};
use tauri::{AppHandle, RunEvent, WindowEvent};

/// The tray icon's id, for Tauri and for Linux panels. The popover finds the icon by it.
const TRAY_ID: &str = "agentnotify";

/// AgentNotify's tray app. Starting it a second time opens the popover.
#[derive(Parser)]
#[command(name = "agentnotify-desktop", version)]
struct Arguments {
    #[command(flatten)]
    options: BrokerOptions,
}

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    for name in linux::webkit_variables() {
        #[expect(unsafe_code, reason = "WebKit takes these only from the environment")]
        // SAFETY: no thread has been started yet.
        unsafe {
            std::env::set_var(name, "1");
        }
    }
    let Arguments { options } = BrokerOptions::parse_or_exit();
    run(&options).unwrap_or_else(|error| {
        eprintln!("agentnotify-desktop: {error}");
        ExitCode::FAILURE
    })
}

/// Starts the broker, then runs Tauri's event loop until the app quits.
fn run(options: &BrokerOptions) -> Result<ExitCode, Box<dyn Error>> {
    #[cfg(target_os = "linux")]
    linux::connect_to_display()?;
    let dir = DataDir::locate(options.config_dir.as_deref())?;
    dir.create()?;
    // A folder that cannot be written to is reported when the broker starts.
    let _ = first_run::prepare(&dir);
    let Some(locks) = instance::claim(&dir)? else { return Ok(ExitCode::SUCCESS) };
    logging::init(&dir);
    #[cfg(target_os = "linux")]
    if linux::is_wayland_session()
        && let Err(error) = agentnotify_native::linux::app_entry::ensure(&dir)
    {
        tracing::warn!("could not write the app's desktop entry: {error}");
    }
    agentnotify_platform::search_path::ask_login_shell();

    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    tauri::async_runtime::set(runtime.handle().clone());
    // The signal handlers can be installed only from within the runtime.
    let termination = runtime.block_on(async { signals::termination() })?;
    let (popover, requests) = Popover::channel();

    // Start the broker, whose toasts can open the popover.
    let toast_popover = popover.clone();
    let output = AlertOutput::TrayApp(Arc::new(move |selected| {
        toast_popover.send(selected.map_or(PopoverRequest::Show, PopoverRequest::ShowCard))
    }));
    let started = runtime.block_on(BrokerHost::start(&dir, locks.broker, options, output));
    if let Err(error) = &started {
        runtime.block_on(show_startup_failure(&dir, error));
    }
    let broker_host = Arc::new(started?);

    let builder = tauri::Builder::default();
    // By default the app would take the keyboard as it starts, though it opens no window.
    #[cfg(target_os = "macos")]
    let builder = builder.activate_ignoring_other_apps(false);
    #[cfg_attr(not(target_os = "macos"), expect(unused_mut))]
    let mut app = builder
        .manage(popover.clone())
        .manage(drafts::Drafts::default())
        .invoke_handler(tauri::generate_handler![
            popover::hide_popover,
            popover::open_main_window,
            drafts::keep_drafts
        ])
        .build(tauri::generate_context!())?;
    #[cfg(target_os = "macos")]
    app.set_activation_policy(tauri::ActivationPolicy::Accessory);

    let app_handle = app.handle().clone();
    runtime.spawn(async move {
        termination.await;
        app_handle.exit(0);
    });
    // The closure below runs for every event, so the receiver is moved out through an `Option`.
    let mut requests = Some(requests);
    // This never returns, so the runtime is never dropped: that would wait for work which itself
    // waits for the event loop.
    app.run(move |app, event| match event {
        // macOS takes a tray icon only once the event loop runs.
        RunEvent::Ready => {
            if let Some(requests) = requests.take() {
                start_surfaces(app, &broker_host, &popover, requests);
            }
        }
        // The last window closed, which is the usual state of a tray app.
        RunEvent::ExitRequested { code: None, api, .. } => api.prevent_exit(),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => popover.send(PopoverRequest::Show),
        RunEvent::WindowEvent { event: WindowEvent::Destroyed, .. } => {
            webview::release_memory_later(app.clone())
        }
        RunEvent::Exit => tauri::async_runtime::block_on(async {
            broker_host.stop().await;
            #[cfg(target_os = "linux")]
            hotkey::release(&dir).await;
        }),
        _ => {}
    });
    Ok(ExitCode::SUCCESS)
}

/// Starts the popover, the tray and the hotkey, and sets up the login entry and bundled programs.
fn start_surfaces(
    app: &AppHandle,
    broker_host: &Arc<BrokerHost>,
    popover: &Popover,
    requests: popover::RequestReceiver,
) {
    let broker = broker_host.broker();
    #[cfg(windows)]
    webview2::report(broker);
    popover.start(app, Arc::clone(broker_host), requests);
    if first_run::take_welcome(broker.dir()) {
        popover.send(PopoverRequest::OpenMainWindow(main_window::Page::Welcome));
    }
    tray::start(app, broker_host, popover);
    tauri::async_runtime::spawn(hotkey::follow_settings(
        app.clone(),
        broker.clone(),
        broker_host.desktop().clone(),
        popover.clone(),
    ));
    tauri::async_runtime::spawn(autostart::follow_settings(broker.clone()));
    let broker = broker.clone();
    std::thread::spawn(move || {
        bundle::unpack(&broker);
        login_path::report_failure(&broker);
    });
}

/// Logs a failure to start and shows it in a toast. When started from a launcher or at login, the
/// app has no terminal to print to.
async fn show_startup_failure(dir: &DataDir, error: &dyn Error) {
    const TITLE: &str = "AgentNotify could not start";
    tracing::error!("could not start: {error}");
    // Without the event loop, macOS would show a toast only if Script Editor may send them.
    #[cfg(target_os = "macos")]
    if macos::show_alert(TITLE, &error.to_string()).is_ok() {
        return;
    }
    let (toaster, _events) = Toaster::start(dir, EventLoop::Absent);
    let toast = Toast { title: TITLE.to_owned(), body: error.to_string(), ..Toast::default() };
    toaster.send(Command::Show("failure".to_owned(), toast));
    toaster.stop_without_withdrawing().await;
}
