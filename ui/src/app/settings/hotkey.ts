/** Converts a key press to the notation of the `hotkey` setting. */

type Press = Pick<KeyboardEvent, "code" | "key" | "ctrlKey" | "altKey" | "shiftKey" | "metaKey">;

/**
 * Returns a press as `config.json` writes it, such as `Ctrl+Alt+N`, or `null` if only modifiers are
 * down.
 */
export function formatHotkey(press: Press): string | null {
  if (/^(Control|Alt|Shift|Meta|OS)/.test(press.code)) return null;
  const held = {
    Ctrl: press.ctrlKey,
    Alt: press.altKey,
    Shift: press.shiftKey,
    Super: press.metaKey,
  };
  const modifiers = Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? [name] : []));
  // A letter is named by its character, because on many layouts `code` names a different letter.
  const key = /^[a-z]$/i.test(press.key)
    ? press.key.toUpperCase()
    : press.code.replace(/^(Key|Digit)/, "");
  return [...modifiers, key].join("+");
}
