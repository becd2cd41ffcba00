// Runs one KWin script against a list of windows, and prints what it did.
const { windows, file } = JSON.parse(fs.readFileSync(0, "utf8"));
const activate = (chosen) => windows.forEach((window) => (window.active = window === chosen));
activate(windows.find((window) => window.active));
vm.runInNewContext(fs.readFileSync(file, "utf8"), {
  workspace: Object.defineProperty({ windowList: () => windows }, "activeWindow", { set: activate }),
  callDBus: (...call) => console.log(JSON.stringify({ call, windows })),
});
