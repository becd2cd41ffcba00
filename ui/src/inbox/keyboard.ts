/**
 * Maps the list's keyboard shortcuts to the actions of `Inbox`, the state of the user's list. A
 * card is a notification as that list shows it.
 *
 * One key can approve a command, so a key acts on a card only if the card is selected, is in view
 * and has not just arrived, and only if the key is not repeating. A letter that is no shortcut
 * looks like typing meant for a field, and turns the shortcuts off.
 */

import { host } from "../host";
import { chooseOnceSeen } from "./choosing";
import { takesText } from "./draft.svelte";
import type { Inbox } from "./inbox.svelte";
import type { Row } from "./rows";
import { isSubjectInView, scrollCardIntoView } from "./viewport";

/** How many rows each navigation key moves the selection. */
const ARROWS = new Map([
  ["ArrowDown", 1],
  ["ArrowUp", -1],
  ["Home", -Infinity],
  ["End", Infinity],
]);

/** Acts on a key, and returns whether it was handled, so that its default must be prevented. */
export function handleKey(event: KeyboardEvent, inbox: Inbox): boolean {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return false;
  const key = latinKey(event);
  if (key === "Escape") {
    if (inbox.search === null) host.hide();
    else inbox.setSearch(null);
    return true;
  }
  if (event.target instanceof HTMLInputElement) return false;

  const step = ARROWS.get(key);
  if (step !== undefined) {
    if (isScrollingBox(event.target)) return false;
    inbox.move(step);
  } else if (key === "/") {
    inbox.setSearch(inbox.search ?? "");
  } else if (!mayBeShortcut(key, event.target)) {
    return false;
  } else if (inbox.selection.isSuspended) {
    // The shortcuts are off already. This shows the notice again.
    suspendShortcuts(inbox);
  } else if (key === "j" || key === "k") {
    inbox.move(key === "j" ? 1 : -1);
  } else if (!event.repeat) {
    // Holding a key must not work through the whole list.
    runShortcut(key, inbox);
  }
  return true;
}

/** Runs a key's action if the guards allow it, and otherwise says why nothing was done. */
function runShortcut(key: string, inbox: Inbox): void {
  const card = inbox.selectedCard;
  const { row } = inbox.selection;
  const action = row && findCardAction(key, row, inbox, card);
  if (key === "u") {
    void inbox.undo();
  } else if (key === "r" && row?.question && takesText(row.question)) {
    // No guard applies, because the text that follows would otherwise be taken for shortcuts.
    inbox.openField(row);
  } else if (!action && !/^([1-9dw]|Enter)$/.test(key)) {
    // The key has no action here and is not one of the usual card keys, so it looks like typing.
    suspendShortcuts(inbox);
  } else if (!row || !card) {
    if (!inbox.notice) inbox.showMessage("Nothing is selected. Press ↓ to select.");
  } else if (action && !isSubjectInView(card)) {
    scrollCardIntoView(card);
    inbox.selection.holdAnswersBriefly([row]);
    inbox.showMessage("That card was out of view, so nothing was done. Press the key again.");
  } else if (!inbox.selection.isNew()) {
    void action?.();
  }
}

/** Returns what `key` does to `row`, if anything. */
function findCardAction(
  key: string,
  row: Row,
  inbox: Inbox,
  card: Element | null,
): (() => unknown) | undefined {
  const { question, notification } = row;
  if (key === "d") return () => inbox.done(row);
  if (key === "w") return () => inbox.toggleExplanation(row);
  if (key === "Enter") return () => inbox.jump({ id: notification.id });
  if (key === "s" && question?.multiple) return () => inbox.isReady(row) && inbox.send(row);
  // The field for a reason takes the place of a permission's buttons.
  if (question?.kind === "permission" && inbox.draftOf(row)?.isOpen) return undefined;
  // A key that is not a digit gives NaN, and so no choice.
  const choice = question?.choices[Number(key) - 1];
  return choice && card ? () => chooseOnceSeen(inbox, row, choice, card) : undefined;
}

/** Turns the shortcuts off until the user selects a row again. */
function suspendShortcuts(inbox: Inbox): void {
  inbox.deselect();
  inbox.selection.isSuspended = true;
  inbox.showMessage("That looked like typing, so the keys are off. Press ↓ to select.");
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/** Returns whether the key is a letter, a digit from 1 to 9, or an Enter that presses no control. */
function mayBeShortcut(key: string, target: EventTarget | null): boolean {
  if (key !== "Enter") return /^[\p{L}1-9]$/u.test(key);
  const isOnControl = target instanceof Element && target.closest("button, a, summary") !== null;
  return !isOnControl;
}

/**
 * Returns whether the target is a diff or a plan that overflows its box. The arrows scroll those.
 */
function isScrollingBox(target: EventTarget | null): boolean {
  return (
    target instanceof Element &&
    target.closest("[data-subject]") !== null &&
    target.scrollHeight > target.clientHeight
  );
}

/**
 * Returns the key as on a Latin layout in lower case, so that shortcuts also work with Caps Lock
 * on, or with a Cyrillic or Greek layout.
 */
function latinKey({ key, code }: KeyboardEvent): string {
  // A named key, such as `Enter`, is the same on every layout.
  if (key.length > 1) return key;
  // On a French keyboard, digits take Shift.
  if (/^Digit/.test(code) && key !== "/") return code.slice(5);
  // For a character outside ASCII, use the letter at that position on a US keyboard (`KeyA` gives
  // `a`).
  return key > "\x7f" && code.startsWith("Key") ? code.slice(3).toLowerCase() : key.toLowerCase();
}
