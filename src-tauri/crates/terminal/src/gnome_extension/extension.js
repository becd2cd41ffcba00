// AgentNotify's extension of GNOME Shell. On Wayland, only code inside the Shell may see which
// window has the keyboard, raise a window or place one, so this does those three things on request.
//
// For GNOME 44 and older, the installer rewrites the imports and the export. Raise `REVISION` in
// the installer with every change here.

import Gio from "gi://Gio";
import GLib from "gi://GLib";
import * as Main from "resource:///org/gnome/shell/ui/main.js";

const BUS_NAME = "dev.agentnotify.Shell";
const OBJECT_PATH = "/dev/agentnotify/Shell";
const INTERFACE = `
<node>
  <interface name="${BUS_NAME}">
    <method name="ListWindows">
      <arg name="pids" type="au" direction="in"/>
      <arg name="windows" type="a(tusb)" direction="out"/>
    </method>
    <method name="RaiseWindow">
      <arg name="pid" type="u" direction="in"/>
      <arg name="id" type="t" direction="in"/>
      <arg name="deadline" type="d" direction="in"/>
    </method>
    <method name="ExpectPopover">
      <arg name="pid" type="u" direction="in"/>
      <arg name="anchor" type="a(ii)" direction="in"/>
    </method>
  </interface>
</node>`;

/** The popover's gap to the edges of the work area. */
const MARGIN = 8;
/** How long after its announcement a window still counts as the popover. */
const POPOVER_WAIT_MICROSECONDS = 10_000_000;

export default class AgentNotifyExtension {
  enable() {
    // A sandboxed app that may call any of the Shell's names can reach every object on the Shell's
    // connection. On a connection of its own, this object is out of such an app's reach.
    this.connection = Gio.DBusConnection.new_for_address_sync(
      Gio.dbus_address_get_for_bus_sync(Gio.BusType.SESSION, null),
      Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT |
        Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION,
      null,
      null,
    );
    this.object = Gio.DBusExportedObject.wrapJSObject(INTERFACE, this);
    this.object.export(this.connection, OBJECT_PATH);
    this.nameId = this.connection.own_name(BUS_NAME, Gio.BusNameOwnerFlags.NONE, null, null);
    this.mapId = global.window_manager.connect("map", (_, actor) => {
      this.placeIfPopover(actor.meta_window);
    });
  }

  disable() {
    global.window_manager.disconnect(this.mapId);
    Gio.bus_unown_name(this.nameId);
    this.object.unexport();
    this.connection.close(null, null);
    this.connection = this.object = this.expected = null;
  }

  /** Returns the id, process, title and focus of each window of these processes, and no other. */
  ListWindows(pids) {
    return windowsOf(pids).map((window) => [
      window.get_id(),
      window.get_pid(),
      window.get_title() ?? "",
      // In the overview, keys go to its search.
      window.has_focus() && !Main.overview.visible,
    ]);
  }

  /** Goes to the window's workspace, and gives it the keyboard. `deadline` is in Unix seconds. */
  RaiseWindow(pid, id, deadline) {
    const window = windowsOf([pid]).find((window) => window.get_id() === id);
    if (window && Date.now() / 1000 <= deadline) activate(window);
  }

  /** Announces the next window of this process. `anchor` has the click's place, if any. */
  ExpectPopover(pid, [anchor]) {
    const until = GLib.get_monotonic_time() + POPOVER_WAIT_MICROSECONDS;
    this.expected = { pid, anchor, until };
  }

  placeIfPopover(window) {
    const { pid, anchor, until } = this.expected ?? {};
    if (window.get_pid() !== pid || GLib.get_monotonic_time() > until) return;
    this.expected = null;
    placeBeside(window, anchor);
    window.make_above();
    window.stick();
    activate(window);
  }
}

function windowsOf(pids) {
  return global
    .get_window_actors()
    .map((actor) => actor.meta_window)
    .filter((window) => pids.includes(window.get_pid()) && !window.is_skip_taskbar());
}

function activate(window) {
  // Without an input event there is no current time, and an older one would be refused.
  Main.activateWindow(window, global.display.get_current_time_roundtrip());
}

/** Moves a window under or over the anchor, or else to the top right, where GNOME's tray is. */
function placeBeside(window, anchor) {
  const { monitors, primaryMonitor } = Main.layoutManager;
  const monitor = (anchor && monitors.find((area) => contains(area, anchor))) || primaryMonitor;
  const area = Main.layoutManager.getWorkAreaForMonitor(monitor.index);
  const [x, y] = anchor ?? [area.x + area.width, area.y];
  const { width, height } = window.get_frame_rect();
  const opensDown = y < area.y + area.height / 2;
  window.move_frame(
    true,
    keepInside(Math.round(x - width / 2), width, area.x, area.width),
    keepInside(opensDown ? y + MARGIN : y - MARGIN - height, height, area.y, area.height),
  );
}

function contains(area, [x, y]) {
  return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

/** Limits a window's start along one axis. On a screen that is too small, the start stays seen. */
function keepInside(start, length, areaStart, areaLength) {
  return Math.max(areaStart + MARGIN, Math.min(start, areaStart + areaLength - MARGIN - length));
}
