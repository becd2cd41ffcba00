// Runs inside KWin for the length of a test, and reports the windows whenever they have changed.
let reported = "";
const timer = new QTimer();
timer.interval = 50;
timer.timeout.connect(() => {
    const all = workspace.clientList();
    const windows = [];
    for (let index = 0; index < all.length; index++) {
        const window = all[index];
        windows.push({
            title: window.caption,
            rect: [window.x, window.y, window.width, window.height].map(Math.round),
            hasKeyboard: window.active,
            isPanel: window.dock,
            isToast: window.notification || window.criticalNotification,
            isInTaskBar: !window.skipTaskbar,
        });
    }
    const report = JSON.stringify(windows);
    if (report !== reported) {
        reported = report;
        callDBus("dev.agentnotify.Test", "/", "dev.agentnotify.Test", "Report", report);
    }
});
timer.start();
