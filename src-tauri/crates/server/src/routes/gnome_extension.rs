//! Gives the UI what the CLI's `gnome-extension` command does.

use agentnotify_model::api::{ErrorCode, GnomeExtension};
use agentnotify_native::windowing;
use agentnotify_platform::tool::ToolError;
use agentnotify_terminal::gnome_extension::{self, Installer};
use axum::Json;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{App, run_blocking};
use crate::access::RequireOperator;
use crate::error::{ApiError, Result};

/// Returns the routes of this module.
pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(read_extension, install_extension, uninstall_extension))
}

/// Report the state of the GNOME Shell extension. Needs the operator.
#[utoipa::path(
    get,
    path = "/v1/gnome-extension",
    responses((status = OK, description = "Its state", body = GnomeExtension))
)]
async fn read_extension(_: RequireOperator) -> Result<Json<GnomeExtension>> {
    run_installer(Installer::status).await
}

/// Install or update the GNOME Shell extension, and turn it on. Needs the operator.
#[utoipa::path(
    post,
    path = "/v1/gnome-extension",
    responses((status = OK, description = "Its new state", body = GnomeExtension))
)]
async fn install_extension(_: RequireOperator) -> Result<Json<GnomeExtension>> {
    run_installer(Installer::install).await
}

/// Turn the GNOME Shell extension off, and delete it. Needs the operator.
#[utoipa::path(
    delete,
    path = "/v1/gnome-extension",
    responses((status = OK, description = "Its new state", body = GnomeExtension))
)]
async fn uninstall_extension(_: RequireOperator) -> Result<Json<GnomeExtension>> {
    run_installer(Installer::uninstall).await
}

/// Does one of the installer's jobs, unless this desktop needs no extension.
async fn run_installer(
    job: fn(&Installer) -> std::result::Result<GnomeExtension, ToolError>,
) -> Result<Json<GnomeExtension>> {
    if !windowing::needs_gnome_extension() {
        return Ok(Json(gnome_extension::unneeded()));
    }
    let outcome = run_blocking(move || job(&Installer::for_user()?)).await?;
    outcome.map(Json).map_err(|reason| ApiError::new(ErrorCode::Conflict, reason))
}
