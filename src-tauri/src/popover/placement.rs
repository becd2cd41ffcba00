//! Computes where on the desktop the popover goes, also where monitors differ in scale.

/// The popover's width, before scaling.
pub const WIDTH: f64 = 400.0;
/// The popover's height, before scaling.
pub const HEIGHT: f64 = 560.0;
/// The gap to the icon and to the work area's edges, before scaling.
const MARGIN: f64 = 8.0;
/// The height in pixels above which macOS's menu bar is on a Retina monitor. The bar is at least 22
/// points high, and at most 30 on any other monitor. macOS has no scales but 1 and 2.
const MAX_PLAIN_MENU_BAR_HEIGHT: f64 = 40.0;

/// The unit in which the monitors lie side by side, without gaps or overlaps.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    /// Physical pixels, as on Windows and Linux.
    Pixel,
    /// macOS's points. Tauri multiplies each position by the scale of the monitor that it is on, so
    /// its pixels on one monitor cannot be compared with those on another.
    Point,
}

impl Unit {
    /// This system's unit.
    pub const CURRENT: Self = if cfg!(target_os = "macos") { Self::Point } else { Self::Pixel };
}

/// A position on the desktop, in the system's [`Unit`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// A rectangle, such as a monitor or the part of it that panels leave free.
#[derive(Debug, Clone, Copy)]
pub struct Area {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

/// A monitor, in the pixels that Tauri reports.
#[derive(Debug, Clone, Copy)]
pub struct Screen {
    pub bounds: Area,
    pub work_area: Area,
    pub scale: f64,
}

impl Area {
    /// Creates an area from its top left corner and its size.
    pub fn new(x: i32, y: i32, width: u32, height: u32) -> Self {
        let (left, top) = (f64::from(x), f64::from(y));
        Self { left, top, right: left + f64::from(width), bottom: top + f64::from(height) }
    }

    /// Returns whether the point is inside. The right and bottom edges are outside.
    fn contains(self, point: Point) -> bool {
        (self.left..self.right).contains(&point.x) && (self.top..self.bottom).contains(&point.y)
    }

    fn divided_by(self, scale: f64) -> Self {
        let Self { left, top, right, bottom } = self;
        Self { left: left / scale, top: top / scale, right: right / scale, bottom: bottom / scale }
    }
}

impl Screen {
    /// Converts the monitor to `unit`, in which a point needs no scaling.
    fn in_unit(self, unit: Unit) -> Self {
        match unit {
            Unit::Pixel => self,
            Unit::Point => Self {
                bounds: self.bounds.divided_by(self.scale),
                work_area: self.work_area.divided_by(self.scale),
                scale: 1.0,
            },
        }
    }
}

/// Returns the centre of the tray icon, from the pixels that Tauri reports without their scale.
pub fn icon_center(icon: Area, unit: Unit) -> Point {
    let is_doubled = unit == Unit::Point && icon.bottom - icon.top > MAX_PLAIN_MENU_BAR_HEIGHT;
    let icon = if is_doubled { icon.divided_by(2.0) } else { icon };
    Point { x: f64::midpoint(icon.left, icon.right), y: f64::midpoint(icon.top, icon.bottom) }
}

/// Returns the popover's top left corner on the icon's monitor, or else on the first of `screens`.
pub fn corner(icon: Option<Point>, screens: &[Screen], unit: Unit) -> Option<Point> {
    let mut screens = screens.iter().map(|screen| screen.in_unit(unit));
    let holding_icon =
        screens.clone().find(|screen| icon.is_some_and(|icon| screen.bounds.contains(icon)));
    Some(beside_icon(icon, holding_icon.or(screens.next())?))
}

/// Returns the top left corner for the popover beside the tray icon and inside the work area. If
/// the icon's position is unknown, the popover goes to the top right.
fn beside_icon(icon: Option<Point>, Screen { work_area, scale, .. }: Screen) -> Point {
    let [width, height, margin] = [WIDTH, HEIGHT, MARGIN].map(|length| length * scale);
    let icon = icon.unwrap_or(Point { x: work_area.right, y: work_area.top });
    let opens_down = icon.y < f64::midpoint(work_area.top, work_area.bottom);
    let y = if opens_down { icon.y + margin } else { icon.y - margin - height };
    // On a screen that is too small, the top left stays in sight.
    Point {
        x: (icon.x - width / 2.0)
            .min(work_area.right - margin - width)
            .max(work_area.left + margin),
        y: y.min(work_area.bottom - margin - height).max(work_area.top + margin),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_popover_opens_beside_any_panel_and_stays_on_its_monitor() {
        // The icon's position, the work area, and the expected corner.
        for (icon, work_area, expected) in [
            (Some((1000.0, 12.0)), Area::new(0, 30, 1920, 1050), (800.0, 38.0)),
            (Some((1900.0, 1060.0)), Area::new(0, 0, 1920, 1040), (1512.0, 472.0)),
            (Some((-1900.0, 1000.0)), Area::new(-1870, 0, 1870, 1080), (-1862.0, 432.0)),
            (None, Area::new(0, 30, 1920, 1050), (1512.0, 38.0)),
            (None, Area::new(0, 0, 300, 300), (8.0, 8.0)),
        ] {
            let screen = Screen { bounds: work_area, work_area, scale: 1.0 };
            let corner = beside_icon(icon.map(|(x, y)| Point { x, y }), screen);
            assert_eq!((corner.x, corner.y), expected);
        }
    }

    fn corner_for(icon: Area, screens: &[Screen], unit: Unit) -> (f64, f64) {
        let corner = corner(Some(icon_center(icon, unit)), screens, unit).unwrap();
        (corner.x, corner.y)
    }

    /// Converts points to what Tauri reports for a monitor of this scale.
    fn reported(x: i32, y: i32, width: u32, height: u32, scale: u32) -> Area {
        let factor = scale.cast_signed();
        Area::new(x * factor, y * factor, width * scale, height * scale)
    }

    #[test]
    fn on_macos_it_opens_under_the_icon_on_each_of_a_retina_and_a_plain_monitor() {
        // Each monitor's corner and size in points, the height of its menu bar, and its scale.
        let laptop = |x, y| (x, y, 1512, 982, 37, 2);
        let plain = |x, y| (x, y, 1920, 1080, 24, 1);
        for monitors in [
            [laptop(0, 0), plain(1512, 0)],
            [laptop(0, 0), plain(-1920, -200)],
            [laptop(0, 0), plain(0, -1080)],
            [plain(0, 0), laptop(1920, 300)],
            [plain(0, 0), laptop(200, 1080)],
            [plain(0, 0), (-1440, 0, 1440, 900, 22, 2)],
        ] {
            let screens =
                monitors.map(|(x, y, width, height, bar, scale): (_, _, _, _, u32, _)| Screen {
                    bounds: reported(x, y, width, height, scale),
                    work_area: reported(x, y + bar.cast_signed(), width, height - bar, scale),
                    scale: scale.into(),
                });
            for (x, y, _, _, bar, scale) in monitors {
                let icon = reported(x + 985, y, 30, bar, scale);
                let expected = (f64::from(x + 800), f64::from(y + bar.cast_signed() + 8));
                assert_eq!(corner_for(icon, &screens, Unit::Point), expected, "{monitors:?}");
            }
        }
    }

    #[test]
    fn on_windows_it_leaves_room_for_its_size_on_the_icons_monitor() {
        let screen = |x, width, height, taskbar, scale| Screen {
            bounds: Area::new(x, 0, width, height),
            work_area: Area::new(x, 0, width, height - taskbar),
            scale,
        };
        let screens = [screen(0, 3840, 2160, 72, 1.5), screen(-1920, 1920, 1080, 48, 1.0)];
        let corner_at = |icon| corner_for(icon, &screens, Unit::Pixel);
        assert_eq!(corner_at(Area::new(3700, 2088, 48, 72)), (3840.0 - 612.0, 2088.0 - 852.0));
        assert_eq!(corner_at(Area::new(-116, 1032, 32, 48)), (-408.0, 1032.0 - 568.0));
        // The icon's monitor has been unplugged since the click.
        assert_eq!(corner_at(Area::new(5000, 2088, 48, 72)), (3840.0 - 612.0, 2088.0 - 852.0));
        assert_eq!(corner(None, &[], Unit::Pixel), None);
    }
}
