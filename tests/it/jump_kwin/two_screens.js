// Runs the popover's script in a Plasma 6 with two screens, and prints where the popover went.
const { script, request, panel, workArea } = JSON.parse(fs.readFileSync(0, "utf8"));
const rect = ([x, y, width, height]) => ({ x, y, width, height });
// New windows open on the second screen, which has the panel.
const screens = [[0, 0, 1920, 1080], [1920, 0, 1280, 800]].map(rect);
const popover = { pid: 7, ...rect([2360, 120, 400, 560]) };
Object.defineProperty(popover, "frameGeometry", { set: (to) => Object.assign(popover, to) });
let onAdded;
const workspace = {
  windowList: () => [{ dock: true, ...rect(panel) }, { pid: 7, ...rect([0, 0, 980, 680]) }],
  windowAdded: { connect: (handler) => (onAdded = handler) },
  clientArea(option, window) {
    if (window.x + window.width / 2 < screens[1].x) return screens[0];
    return option === "screen" ? screens[1] : rect(workArea);
  },
};
const KWin = { ScreenArea: "screen", MaximizeArea: "work" };
vm.runInNewContext(`${script}serve(request);`, { workspace, KWin, request, caller: {}, callDBus() {} });
onAdded(popover);
console.log(JSON.stringify([popover.x, popover.y, workspace.activeWindow === popover]));
