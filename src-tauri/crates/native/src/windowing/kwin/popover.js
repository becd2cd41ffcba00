// Waits for the popover's window, moves it beside the tray and gives it the keyboard.
const MARGIN = 8;

function serve(request) {
    const added = isPlasma6 ? workspace.windowAdded : workspace.clientAdded;
    let isPlaced = false;
    function consider(window) {
        const isPopover = window.pid === request.pid && Math.abs(window.width - request.width) < 2;
        if (isPopover && !isPlaced) {
            isPlaced = true;
            place(window, request.click || endOfPanel(window));
            report("placed");
        }
    }
    report("waiting");
    added.connect(consider);
    allWindows().forEach(consider);
}

// Returns the far end of a panel on the window's screen, where the tray usually is.
function endOfPanel(window) {
    const screen = workspace.clientArea(KWin.ScreenArea, window);
    for (const panel of allWindows().filter((other) => other.dock)) {
        const end = { x: panel.x + panel.width - 1, y: panel.y + panel.height - 1 };
        const isInColumn = end.x >= screen.x && end.x < screen.x + screen.width;
        if (isInColumn && end.y >= screen.y && end.y < screen.y + screen.height) {
            return end;
        }
    }
    return { x: screen.x + screen.width - 1, y: screen.y };
}

function place(window, icon) {
    const width = window.width;
    const height = window.height;
    function moveTo(x, y) {
        window.frameGeometry = { x: Math.round(x), y: Math.round(y), width: width, height: height };
    }
    // KWin gives the work area of the screen that holds the window's centre, so move there first.
    moveTo(icon.x - width / 2, icon.y - height / 2);
    const area = workspace.clientArea(KWin.MaximizeArea, window);
    const opensDown = icon.y < area.y + area.height / 2;
    const y = opensDown ? icon.y + MARGIN : icon.y - MARGIN - height;
    moveTo(
        clamp(icon.x - width / 2, area.x, area.x + area.width - width),
        clamp(y, area.y, area.y + area.height - height)
    );
    window.keepAbove = true;
    window.skipTaskbar = true;
    window.skipSwitcher = true;
    window.skipPager = true;
    activate(window);
}

// On a screen that is too small, the top left stays in sight.
function clamp(value, lowest, highest) {
    return Math.max(Math.min(value, highest - MARGIN), lowest + MARGIN);
}
