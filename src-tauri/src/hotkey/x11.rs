//! Grabs a key on X11, with a thread that sleeps until the key is pressed. global-hotkey's own
//! thread would wake every 50 ms.

use std::sync::Arc;

use global_hotkey::hotkey::Modifiers;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ConnectionExt, CreateWindowAux, EventMask, Grab as AnyKey, GrabMode, Keycode, ModMask, Window,
    WindowClass,
};
use x11rb::rust_connection::RustConnection;

type BindError = Box<dyn std::error::Error + Send + Sync>;

const CAPS_LOCK: ModMask = ModMask::LOCK;
const NUM_LOCK: ModMask = ModMask::M2;

/// A grabbed key combination. Dropping it frees the key and ends the listening thread.
pub struct Grab {
    display: Arc<RustConnection>,
    root: Window,
    /// An invisible window. Destroying it wakes the listening thread, which then ends.
    wake_window: Window,
}

impl Grab {
    /// Grabs the key and starts the thread that calls `on_press`. Fails if another program has it.
    pub fn new(
        modifiers: Modifiers,
        keysym_name: &str,
        on_press: impl Fn() + Send + 'static,
    ) -> Result<Self, BindError> {
        let (display, screen) = RustConnection::connect(None)?;
        let root = display.setup().roots[screen].root;
        let key = keycode(&display, *gtk::gdk::keys::Key::from_name(keysym_name))?;
        // A grab matches the modifiers exactly, and Caps Lock and Num Lock count as modifiers.
        for locks in [ModMask::default(), CAPS_LOCK, NUM_LOCK, CAPS_LOCK | NUM_LOCK] {
            let owner_events = false;
            let grab = display.grab_key(
                owner_events,
                root,
                modifier_mask(modifiers) | locks,
                key,
                GrabMode::ASYNC,
                GrabMode::ASYNC,
            )?;
            grab.check().map_err(|_| "another program has taken it")?;
        }
        let wake_window = create_wake_window(&display, root)?;

        let display = Arc::new(display);
        let listening = Arc::clone(&display);
        std::thread::spawn(move || listen(&listening, on_press));
        Ok(Self { display, root, wake_window })
    }
}

impl Drop for Grab {
    fn drop(&mut self) {
        let _ = self.display.ungrab_key(AnyKey::ANY, self.root, ModMask::ANY);
        let _ = self.display.destroy_window(self.wake_window).map(|request| request.check());
    }
}

/// Creates an invisible window whose destruction is reported as an event.
fn create_wake_window(display: &RustConnection, root: Window) -> Result<Window, BindError> {
    let window = display.generate_id()?;
    let (x, y, width, height, border_width) = (0, 0, 1, 1, 0);
    let events = CreateWindowAux::new().event_mask(EventMask::STRUCTURE_NOTIFY);
    let request = display.create_window(
        x11rb::COPY_DEPTH_FROM_PARENT,
        window,
        root,
        x,
        y,
        width,
        height,
        border_width,
        WindowClass::INPUT_ONLY,
        x11rb::COPY_FROM_PARENT,
        &events,
    )?;
    request.check()?;
    Ok(window)
}

fn listen(display: &RustConnection, on_press: impl Fn()) {
    let mut released_at = None;
    loop {
        match display.wait_for_event() {
            // A held key repeats as a release and a press with the same time.
            Ok(Event::KeyPress(press)) if released_at != Some(press.time) => on_press(),
            Ok(Event::KeyRelease(release)) => released_at = Some(release.time),
            Ok(Event::DestroyNotify(_)) | Err(_) => return,
            Ok(_) => {}
        }
    }
}

fn keycode(display: &RustConnection, keysym: u32) -> Result<Keycode, BindError> {
    let (first, last) = (display.setup().min_keycode, display.setup().max_keycode);
    let layout = display.get_keyboard_mapping(first, last - first + 1)?.reply()?;
    let mut keys =
        (first..=last).zip(layout.keysyms.chunks(layout.keysyms_per_keycode.max(1).into()));
    // `NO_SYMBOL` fills the unused places of every key.
    let found = keys.find(|(_, keysyms)| keysym != x11rb::NO_SYMBOL && keysyms.contains(&keysym));
    let (keycode, _) = found.ok_or("the keyboard has no such key")?;
    Ok(keycode)
}

fn modifier_mask(modifiers: Modifiers) -> ModMask {
    let masks = [
        (Modifiers::CONTROL, ModMask::CONTROL),
        (Modifiers::SHIFT, ModMask::SHIFT),
        (Modifiers::ALT, ModMask::M1),
        (Modifiers::META, ModMask::M4),
    ];
    masks
        .into_iter()
        .filter(|(modifier, _)| modifiers.contains(*modifier))
        .fold(ModMask::default(), |all, (_, mask)| all | mask)
}
