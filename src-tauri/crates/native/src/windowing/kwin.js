// Runs inside KWin. Plasma 5 says "client" where Plasma 6 says "window".
function serve(request) {
    const isPlasma6 = typeof workspace.windowList === "function";
    const active = isPlasma6 ? "activeWindow" : "activeClient";
    const all = isPlasma6 ? workspace.windowList() : workspace.clientList();
    const report = [];
    for (let index = 0; index < all.length; index++) {
        const window = all[index];
        if (!window.normalWindow || window.deleted) {
            continue;
        }
        const id = String(window.internalId);
        if (id === request.raise && Date.now() < request.until) {
            window.minimized = false;
            workspace[active] = window;
        }
        report.push({ id: id, pid: window.pid, title: window.caption, active: window.active });
    }
    callDBus(request.caller, request.path, "dev.agentnotify.KWin", "Report", JSON.stringify(report));
}
