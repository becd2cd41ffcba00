// Reports the normal windows, and raises the requested one unless the request's deadline has
// passed.
function serve(request) {
    const listed = [];
    for (const window of allWindows()) {
        if (!window.normalWindow) {
            continue;
        }
        const id = String(window.internalId);
        if (id === request.raise && Date.now() < request.until) {
            activate(window);
        }
        listed.push({ id: id, pid: window.pid, title: window.caption, active: window.active });
    }
    report(listed);
}
