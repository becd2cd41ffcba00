/** Tests the notation of hotkeys, on several keyboard layouts. */

import { expect, test } from "vitest";
import { formatHotkey } from "./hotkey";

// `code` is the key's position on a US keyboard, and `key` is the character that it types.
test.each([
  [{ code: "KeyA", key: "a", ctrlKey: true, metaKey: true }, "Ctrl+Super+A"],
  [{ code: "KeyQ", key: "a", altKey: true }, "Alt+A"],
  [{ code: "KeyA", key: "ф", ctrlKey: true }, "Ctrl+A"],
  [{ code: "Digit7", key: "&", ctrlKey: true, shiftKey: true }, "Ctrl+Shift+7"],
  [{ code: "ControlLeft", key: "Control", ctrlKey: true }, null],
])("%o is %s", (press, hotkey) => {
  expect(formatHotkey(press)).toBe(hotkey);
});
