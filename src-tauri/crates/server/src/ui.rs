//! Serves the UI's files, which are built into the program. They hold no user data, so they need no
//! token.

use agentnotify_model::api::ErrorCode;
use axum::http::header;
use axum::response::IntoResponse;

use crate::error::{ApiError, Result};
use crate::extract::PathId;

/// The name and content of each file, as the build script lists them.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/ui_files.rs"));

/// Serves the main window's page.
pub async fn index() -> Result<impl IntoResponse> {
    file(PathId("index.html".to_owned())).await
}

/// Serves one file, with the media type that its extension implies.
pub async fn file(PathId(name): PathId) -> Result<impl IntoResponse> {
    let found = FILES.iter().find(|(known, _)| *known == name);
    let (_, content) = found.ok_or_else(|| ApiError::new(ErrorCode::NotFound, "no such file"))?;
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    Ok(([(header::CONTENT_TYPE, media_type)], *content))
}
