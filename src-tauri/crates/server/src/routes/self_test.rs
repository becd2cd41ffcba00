//! Serves the routes with which the first run and `doctor --interactive` try the desktop out.

use std::time::Duration;

use agentnotify_model::api::{Check, PopoverActivity, ToastPermission, ToastPermissionState};
use agentnotify_native::keychain::SystemKeychain;
use agentnotify_native::toast::EventLoop;
use agentnotify_native::toast::permission::{self, Permission};
use agentnotify_platform::keychain::KeychainError;
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use tokio::sync::oneshot;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;
use crate::access::RequireOperator;

/// How long the keychain may take: enough to type a password into the system's unlock dialog.
const KEYCHAIN_TIMEOUT: Duration = Duration::from_secs(25);

/// Returns the routes of this module.
pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(popover_activity, close_popover))
        .routes(routes!(check_toast_permission, request_toast_permission))
        .routes(routes!(test_keychain))
}

/// Read whether the popover shows, and how often it was asked for. Needs the operator.
#[utoipa::path(
    get,
    path = "/v1/popover",
    responses((status = OK, description = "The counts since the start", body = PopoverActivity))
)]
async fn popover_activity(State(app): State<App>, _: RequireOperator) -> Json<PopoverActivity> {
    Json(app.broker.surfaces().popover_log().activity())
}

/// Close the popover. Needs the operator.
#[utoipa::path(
    delete,
    path = "/v1/popover",
    responses((status = NO_CONTENT, description = "The popover is closing, if it was open"))
)]
async fn close_popover(State(app): State<App>, _: RequireOperator) -> StatusCode {
    app.broker.surfaces().popover_log().request_close();
    StatusCode::NO_CONTENT
}

/// Check whether the system lets AgentNotify show toasts. Needs the operator.
#[utoipa::path(
    get,
    path = "/v1/toasts/permission",
    responses((status = OK, description = "The permission", body = ToastPermission))
)]
async fn check_toast_permission(
    State(app): State<App>,
    _: RequireOperator,
) -> Json<ToastPermission> {
    Json(match event_loop(&app) {
        Some(event_loop) => describe(permission::check(event_loop).await),
        None => no_desktop(),
    })
}

/// Have the system ask the user to allow toasts, and wait for the answer. Only macOS asks, and only
/// once. Needs the operator.
#[utoipa::path(
    post,
    path = "/v1/toasts/permission",
    responses((status = OK, description = "The permission", body = ToastPermission))
)]
async fn request_toast_permission(
    State(app): State<App>,
    _: RequireOperator,
) -> Json<ToastPermission> {
    let Some(event_loop) = event_loop(&app) else { return Json(no_desktop()) };
    Json(describe(tokio::select! {
        answer = permission::request(event_loop) => answer,
        () = app.stopping.cancelled() => Permission::NotAsked,
    }))
}

/// Returns whether this program runs the system's event loop, or `None` if it has no desktop.
fn event_loop(app: &App) -> Option<EventLoop> {
    if app.popover_opener.is_some() {
        Some(EventLoop::Running)
    } else if app.desktop.has_screen() {
        Some(EventLoop::Absent)
    } else {
        None
    }
}

fn describe(permission: Permission) -> ToastPermission {
    ToastPermission {
        state: match permission {
            Permission::Allowed => ToastPermissionState::Allowed,
            Permission::BannersOnly => ToastPermissionState::BannersOnly,
            Permission::NotAsked => ToastPermissionState::NotAsked,
            Permission::Denied => ToastPermissionState::Denied,
            Permission::Unknown => ToastPermissionState::Unknown,
        },
        detail: permission.describe().to_owned(),
        advice: permission.advice().map(str::to_owned),
    }
}

fn no_desktop() -> ToastPermission {
    ToastPermission {
        state: ToastPermissionState::NoDesktop,
        detail: "AgentNotify runs without a desktop here, so it shows no toasts".to_owned(),
        advice: Some("Keep this page open, or add a channel to your phone.".to_owned()),
    }
}

/// Write, read and delete a test entry in the system's keychain, which may ask to be unlocked.
/// Needs the operator.
#[utoipa::path(
    post,
    path = "/v1/keychain/test",
    responses((status = OK, description = "Whether the keychain works", body = Check))
)]
async fn test_keychain(State(app): State<App>, _: RequireOperator) -> Json<Check> {
    const NAME: &str = "keychain";
    const REMEDY: &str = "Unlock the keychain, and allow AgentNotify to use it.";
    let dir = app.broker.dir().clone();
    let (sender, outcome) = oneshot::channel();
    // A plain thread, since tokio would not let the process exit while an unlock dialog is open.
    std::thread::spawn(move || sender.send(SystemKeychain::try_out(&dir)));
    Json(match tokio::time::timeout(KEYCHAIN_TIMEOUT, outcome).await {
        Ok(Ok(Ok(()))) => Check::ok(NAME, "a test entry was written, read back and deleted"),
        Ok(Ok(Err(error @ KeychainError::Unavailable))) => Check::warning(
            NAME,
            error.to_string(),
            "The key of channels' secrets is kept in a file instead.",
        ),
        Ok(Ok(Err(error))) => Check::failed(NAME, error.to_string(), REMEDY),
        _ => Check::failed(NAME, "the keychain did not answer", REMEDY),
    })
}
