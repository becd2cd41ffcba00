//! Draws the badges: extra tray icons that each show how much of an account's quota is left.
//!
//! "Left" means remaining. A provider is a model vendor, such as Claude, and each has its own
//! shape.

use agentnotify_model::quota::{Provider, QuotaLevel};
use tauri::image::Image;
use tauri::tray::TrayIconBuilder;
use tauri::{AppHandle, include_image};

use super::native_menu;
use super::quota::Badge;

/// A sheet of the digits 0 to 9 and then a dash, in cells of equal width.
const DIGITS: Image<'static> = include_image!("../icons/tray/digits.png");
const CELL_COUNT: usize = 11;
const DASH_CELL: usize = 10;
/// The number 100 as one picture, since three cells would not fit.
const HUNDRED: Image<'static> = include_image!("../icons/tray/hundred.png");

/// Red, green and blue.
type Colour = [u8; 3];

const WHITE: Colour = [0xff; 3];
const NEAR_BLACK: Colour = [0x1b, 0x1f, 0x30];
const GREY: Colour = [0x73, 0x7c, 0x94];
const RED: Colour = [0xd3, 0x22, 0x2a];
const AMBER: Colour = [0xff, 0xb2, 0x24];
const BROWN: Colour = [0xa8, 0x60, 0x3c];
const TEAL: Colour = [0x1f, 0x7f, 0x78];

/// Adds, updates and removes tray icons so that `badges` show in place of `earlier`.
pub fn draw_all(app: &AppHandle, badges: &[Badge], earlier: &[Badge]) -> tauri::Result<()> {
    let id = |index: usize| format!("{}-quota-{index}", crate::TRAY_ID);
    for index in badges.len()..earlier.len() {
        app.remove_tray_by_id(&id(index));
    }
    for (index, badge) in badges.iter().enumerate() {
        if earlier.get(index) == Some(badge) {
            continue;
        }
        let icon = match app.tray_by_id(&id(index)) {
            Some(icon) => icon,
            None => TrayIconBuilder::with_id(id(index)).icon(render_badge(badge)).build(app)?,
        };
        // Only the menu bar has room for text. Linux panels use a title as the icon's name.
        if cfg!(target_os = "macos") {
            icon.set_icon_templated(Some(provider_shape(badge.provider)))?;
            icon.set_title(Some(badge.left_percent.map_or("–".into(), |left| format!("{left}%"))))?;
        } else {
            icon.set_icon(Some(render_badge(badge)))?;
            icon.set_title(Some("Quota"))?;
        }
        icon.set_tooltip(Some(super::fit_tooltip(&badge.tooltip)))?;
        if earlier.get(index).is_none_or(|earlier| earlier.menu != badge.menu) {
            native_menu::replace(&icon, &badge.menu)?;
        }
    }
    Ok(())
}

fn provider_shape(provider: Provider) -> Image<'static> {
    match provider {
        Provider::Claude => include_image!("../icons/tray/claude.png"),
        Provider::Codex | Provider::Gemini => include_image!("../icons/tray/codex.png"),
    }
}

/// Returns the colours of a badge's shape and of its number.
fn badge_colours(badge: &Badge) -> (Colour, Colour) {
    if badge.is_stale || badge.left_percent.is_none() {
        return (GREY, WHITE);
    }
    match (badge.level, badge.provider) {
        (QuotaLevel::Critical, _) => (RED, WHITE),
        (QuotaLevel::Low, _) => (AMBER, NEAR_BLACK),
        (QuotaLevel::Ample, Provider::Claude) => (BROWN, WHITE),
        (QuotaLevel::Ample, _) => (TEAL, WHITE),
    }
}

/// Renders the provider's shape, coloured by the quota's level, with the percentage on it.
fn render_badge(badge: &Badge) -> Image<'static> {
    let (fill, ink) = badge_colours(badge);
    let shape = provider_shape(badge.provider);
    let width = shape.width() as usize;
    let pixels = shape.rgba().as_chunks::<4>().0.iter().enumerate().flat_map(|(index, pixel)| {
        // Blend the number's colour over the fill, and keep the shape's own transparency.
        let cover =
            u16::from(number_coverage(badge.left_percent, width, index % width, index / width));
        let mix = |i: usize| (u16::from(ink[i]) * cover + u16::from(fill[i]) * (255 - cover)) / 255;
        [mix(0) as u8, mix(1) as u8, mix(2) as u8, pixel[3]]
    });
    Image::new_owned(pixels.collect(), shape.width(), shape.height())
}

/// Returns how much of the pixel at `x`, `y` the centred number covers, from 0 to 255.
fn number_coverage(number: Option<u8>, width: usize, x: usize, y: usize) -> u8 {
    // Each pixel has four bytes, of which the last is its opacity.
    let alpha = |sheet: &Image<'_>, x| sheet.rgba()[(y * sheet.width() as usize + x) * 4 + 3];
    let cells: &[usize] = match number.map(usize::from) {
        None => &[DASH_CELL],
        Some(digit @ ..10) => &[digit],
        Some(number @ ..100) => &[number / 10, number % 10],
        Some(_) => return alpha(&HUNDRED, x),
    };
    let cell_width = DIGITS.width() as usize / CELL_COUNT;
    let Some(x) = x.checked_sub((width - cells.len() * cell_width) / 2) else { return 0 };
    cells.get(x / cell_width).map_or(0, |cell| alpha(&DIGITS, cell * cell_width + x % cell_width))
}
