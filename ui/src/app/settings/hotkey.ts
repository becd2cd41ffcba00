/** Converts a key press to the notation of the `hotkey` setting. */

type Press = Pick<KeyboardEvent, "code" | "key" | "ctrlKey" | "altKey" | "shiftKey" | "metaKey">;

/** Returns whether this is the key that is called Super, Win or Cmd. */
export function isSuperKey(press: Pick<Press, "code">): boolean {
  return /^(Meta|OS)/.test(press.code);
}

/**
 * Returns a press as `config.json` writes it, such as `Ctrl+Alt+N`, or `null` if only modifiers are
 * down. WebKit on Linux leaves Super out of `metaKey`, so the caller says whether that key is down.
 */
export function formatHotkey(press: Press, isSuperDown = false): string | null {
  if (/^(Control|Alt|Shift)/.test(press.code) || isSuperKey(press)) return null;
  const held = {
    Ctrl: press.ctrlKey,
    Alt: press.altKey,
    Shift: press.shiftKey,
    Super: press.metaKey || isSuperDown,
  };
  const modifiers = Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? [name] : []));
  // A letter is named by its character, because on many layouts `code` names a different letter.
  const key = /^[a-z]$/i.test(press.key)
    ? press.key.toUpperCase()
    : press.code.replace(/^(Key|Digit)/, "");
  return [...modifiers, key].join("+");
}
