// Defines the helpers that script.rs puts before each of our KWin scripts, along with `caller`, the
// D-Bus address for reports. Plasma 5 says "client" where Plasma 6 says "window".
const isPlasma6 = typeof workspace.windowList === "function";

function allWindows() {
    const all = isPlasma6 ? workspace.windowList() : workspace.clientList();
    const windows = [];
    for (let index = 0; index < all.length; index++) {
        if (!all[index].deleted) {
            windows.push(all[index]);
        }
    }
    return windows;
}

function activate(window) {
    window.minimized = false;
    workspace[isPlasma6 ? "activeWindow" : "activeClient"] = window;
}

function report(value) {
    callDBus(caller.name, caller.path, "dev.agentnotify.KWin", "Report", JSON.stringify(value));
}
