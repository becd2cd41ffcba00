use agentnotify_model::api::Summary;
use tauri::image::Image;
use tauri::include_image;

/// What the tray icon shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct IconState {
    base: BaseIcon,
    /// A machine is out of reach, and the face has something else to say.
    has_out_of_reach_mark: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum BaseIcon {
    #[default]
    Idle,
    /// No wait is known, but a machine is out of reach.
    Unknown,
    Paused,
    Waiting(u64),
}

/// macOS colours a template image to suit the menu bar.
macro_rules! image {
    ($coloured:literal, $template:literal) => {
        if cfg!(target_os = "macos") {
            include_image!($template)
        } else {
            include_image!($coloured)
        }
    };
}

impl IconState {
    pub fn from_summary(summary: &Summary) -> Self {
        let is_in_doubt = summary.is_in_doubt();
        let face = match summary.waiting {
            _ if summary.pause.is_some() => BaseIcon::Paused,
            0 if is_in_doubt => BaseIcon::Unknown,
            0 => BaseIcon::Idle,
            count => BaseIcon::Waiting(count.min(10)),
        };
        Self { base: face, has_out_of_reach_mark: is_in_doubt && face != BaseIcon::Unknown }
    }

    pub fn shows_count(self) -> bool {
        matches!(self.base, BaseIcon::Waiting(_))
    }

    pub fn image(self) -> Image<'static> {
        if self.has_out_of_reach_mark {
            with_out_of_reach_mark(&self.base.image())
        } else {
            self.base.image()
        }
    }
}

/// Cuts a gap in a face's corner, and sets the mark in it. All three pictures are of one size.
fn with_out_of_reach_mark(face: &Image<'_>) -> Image<'static> {
    let gap = image!("../icons/tray/gap.png", "../icons/tray/gap-template.png");
    let mark = image!("../icons/tray/mark.png", "../icons/tray/mark-template.png");
    let mut pixels = face.rgba().as_chunks::<4>().0.to_vec();
    let layers = gap.rgba().as_chunks::<4>().0.iter().zip(mark.rgba().as_chunks::<4>().0);
    for (pixel, (gap, mark)) in pixels.iter_mut().zip(layers) {
        pixel[3] = pixel[3].min(u8::MAX - gap[3]);
        if mark[3] > 0 {
            *pixel = *mark;
        }
    }
    Image::new_owned(pixels.into_flattened(), face.width(), face.height())
}

impl BaseIcon {
    #[rustfmt::skip]
    fn image(self) -> Image<'static> {
        match self {
            Self::Idle => image!("../icons/tray/idle.png", "../icons/tray/idle-template.png"),
            Self::Unknown => image!("../icons/tray/unknown.png", "../icons/tray/unknown-template.png"),
            Self::Paused => image!("../icons/tray/paused.png", "../icons/tray/paused-template.png"),
            Self::Waiting(1) => image!("../icons/tray/1.png", "../icons/tray/1-template.png"),
            Self::Waiting(2) => image!("../icons/tray/2.png", "../icons/tray/2-template.png"),
            Self::Waiting(3) => image!("../icons/tray/3.png", "../icons/tray/3-template.png"),
            Self::Waiting(4) => image!("../icons/tray/4.png", "../icons/tray/4-template.png"),
            Self::Waiting(5) => image!("../icons/tray/5.png", "../icons/tray/5-template.png"),
            Self::Waiting(6) => image!("../icons/tray/6.png", "../icons/tray/6-template.png"),
            Self::Waiting(7) => image!("../icons/tray/7.png", "../icons/tray/7-template.png"),
            Self::Waiting(8) => image!("../icons/tray/8.png", "../icons/tray/8-template.png"),
            Self::Waiting(9) => image!("../icons/tray/9.png", "../icons/tray/9-template.png"),
            Self::Waiting(_) => image!("../icons/tray/many.png", "../icons/tray/many-template.png"),
        }
    }
}
