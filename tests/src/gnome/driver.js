// Runs inside the test's GNOME Shell, as a mouse, a keyboard and a pair of eyes. The input goes
// through virtual devices, so the Shell and the windows cannot tell it from a person's.

globalThis.driver = (() => {
  const { Clutter, Gio, GLib, Shell, St } = imports.gi;
  const Main = imports.ui.main;
  const seat = Clutter.get_default_backend().get_default_seat();
  const mouse = seat.create_virtual_device(Clutter.InputDeviceType.POINTER_DEVICE);
  const keyboard = seat.create_virtual_device(Clutter.InputDeviceType.KEYBOARD_DEVICE);
  const now = () => GLib.get_monotonic_time();
  // The last colour that was read at each place. Reading one takes until the next frame.
  const colours = new Map();

  const visibleIn = (actor) =>
    actor?.mapped ? [actor, ...actor.get_children().flatMap(visibleIn)] : [];
  const textsIn = (actor) => visibleIn(actor).filter((part) => part instanceof Clutter.Text);
  /** Moves the pointer to an actor, and returns its x once the Shell has seen it arrive. */
  const pointAt = (actor) => {
    if (!actor?.has_allocation()) return null;
    const { x, y } = actor.get_transformed_extents().get_center();
    mouse.notify_absolute_motion(now(), x, y);
    while (actor && !(actor.reactive && actor.track_hover)) actor = actor.get_parent();
    return actor?.hover ? x : null;
  };
  const trayIcon = () =>
    Object.entries(Main.panel.statusArea).find(([name]) => name.startsWith("appindicator"))?.[1];
  // A banner's buttons are in place once it has slid in.
  const banner = () =>
    Main.messageTray._notificationState === imports.ui.messageTray.State.SHOWN
      ? Main.messageTray._banner
      : null;
  const findText = (text) =>
    [banner(), trayIcon()?.menu.actor].flatMap(textsIn).find((part) => part.text === text);

  return {
    moveTo: (x, y) => mouse.notify_absolute_motion(now(), x, y),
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
    showsText: (text) => findText(text) !== undefined,
    pointAtText: (text) => pointAt(findText(text)),
    pointAtTrayIcon: () => pointAt(visibleIn(trayIcon()).find((part) => part instanceof St.Icon)),
    /** Returns a pixel's red, green and blue once they have been read, and null until then. */
    colourAt(x, y) {
      const place = `${x} ${y}`;
      const colour = colours.get(place);
      if (colour) colours.delete(place);
      if (colour === undefined) {
        colours.set(place, null);
        new Shell.Screenshot()
          .pick_color(x, y)
          .then(([{ red, green, blue }]) => colours.set(place, [red, green, blue]));
      }
      return colour ?? null;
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
