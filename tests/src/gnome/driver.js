// Runs inside the test's GNOME Shell, as a mouse, a keyboard and a pair of eyes. The input goes
// through virtual devices, so the Shell and the windows cannot tell it from a person's.

globalThis.driver = (() => {
  const { Clutter, Gio, GLib, Shell, St } = imports.gi;
  const Main = imports.ui.main;
  const seat = Clutter.get_default_backend().get_default_seat();
  const mouse = seat.create_virtual_device(Clutter.InputDeviceType.POINTER_DEVICE);
  const keyboard = seat.create_virtual_device(Clutter.InputDeviceType.KEYBOARD_DEVICE);
  const now = () => GLib.get_monotonic_time();
  // The blue part of each pixel that was read. Reading one takes until the next frame.
  const blues = new Map();
  const PENDING = Infinity;

  const visibleIn = (actor) =>
    actor?.mapped ? [actor, ...actor.get_children().flatMap(visibleIn)] : [];
  const textsIn = (actor) => visibleIn(actor).filter((part) => part instanceof Clutter.Text);
  const middleOf = (actor) => {
    if (!actor?.has_allocation()) return null;
    const { x, y } = actor.get_transformed_extents().get_center();
    return [x, y];
  };
  const trayIcon = () =>
    Object.entries(Main.panel.statusArea).find(([name]) => name.startsWith("appindicator"))?.[1];
  // A banner's buttons are in place once it has slid in.
  const banner = () =>
    Main.messageTray._notificationState === imports.ui.messageTray.State.SHOWN
      ? Main.messageTray._banner
      : null;

  return {
    /** Moves the pointer, and returns whether it had arrived before. */
    moveTo(x, y) {
      const [nowX, nowY] = global.get_pointer();
      mouse.notify_absolute_motion(now(), x, y);
      return Math.hypot(nowX - x, nowY - y) < 2;
    },
    click(button) {
      mouse.notify_button(now(), button, Clutter.ButtonState.PRESSED);
      mouse.notify_button(now(), button, Clutter.ButtonState.RELEASED);
    },
    press(names) {
      const keys = names.map((name) => Clutter[`KEY_${name}`]);
      for (const key of keys) keyboard.notify_keyval(now(), key, Clutter.KeyState.PRESSED);
      keys.reverse();
      for (const key of keys) keyboard.notify_keyval(now(), key, Clutter.KeyState.RELEASED);
    },
    focusedWindow() {
      const window = global.display.focus_window;
      if (!window?.get_compositor_private()?.visible) return null;
      const { x, y, width, height } = window.get_frame_rect();
      return { title: window.title, x, y, width, height };
    },
    banner: () => banner() && [...new Set(textsIn(banner()).map((part) => part.text))].join("\n"),
    listedTitles: () =>
      Main.messageTray.getSources().flatMap((from) => from.notifications.map((one) => one.title)),
    findText: (text) =>
      middleOf([banner(), trayIcon()?.menu.actor].flatMap(textsIn).find((it) => it.text === text)),
    findTrayIcon: () => middleOf(visibleIn(trayIcon()).find((part) => part instanceof St.Icon)),
    /** Returns whether this pixel was far from white when it was last asked about. */
    isColoured(x, y) {
      const place = `${x} ${y}`;
      if (blues.get(place) < 200) return blues.delete(place);
      if (blues.get(place) !== PENDING) {
        blues.set(place, PENDING);
        new Shell.Screenshot().pick_color(x, y).then(([color]) => blues.set(place, color.blue));
      }
      return false;
    },
    isSavingScreenshot: false,
    async screenshot(path) {
      this.isSavingScreenshot = true;
      const file = Gio.File.new_for_path(path).replace(null, false, 0, null);
      await new Shell.Screenshot().screenshot(false, file);
      file.close(null);
      this.isSavingScreenshot = false;
    },
  };
})();
