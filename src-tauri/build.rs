//! Generates Tauri's context, and the permissions for the two commands that pages may call.

fn main() {
    let commands = tauri_build::AppManifest::new().commands(&["hide_popover", "open_main_window"]);
    if let Err(error) =
        tauri_build::try_build(tauri_build::Attributes::new().app_manifest(commands))
    {
        println!("cargo::error={error:#}");
    }
}
