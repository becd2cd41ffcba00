/**
 * Maps the list's keyboard shortcuts to the actions of `Inbox`, the state of the user's list. A
 * card is a notification as that list shows it.
 *
 * One key can approve a command, so a key acts on a card only if the card is selected, is in view
 * and has not just arrived, and only if the key is not repeating. A letter that is no shortcut
 * looks like typing meant for a field, and turns the shortcuts off.
 */

import { releaseFocus } from "../controls/keep-focus";
import { latinKey } from "../controls/latin-key";
import { runIfPressedAlone } from "../controls/lone-key";
import { toggleMute } from "../silence/mutes";
import { trayApp } from "../tray-app";
import { CHOICE_KEYS, chooseOnceSeen, tickIdenticalOnceSeen } from "./choosing";
import { takesText } from "./draft.svelte";
import type { Inbox } from "./inbox.svelte";
import { isAgentsPrompt, type Row } from "./rows";
import { isSubjectInView, scrollCardIntoView } from "./viewport";

/** How many rows each navigation key moves the selection. */
const STEPS_BY_KEY = new Map([
  ["ArrowDown", 1],
  ["ArrowUp", -1],
  ["Home", -Infinity],
  ["End", Infinity],
]);

/** How much of a page of text is still shown on the next. */
const PAGE_OVERLAP_PX = 40;

/** The keys that act on most cards. Where one does nothing, it is still not taken for typing. */
const CARD_KEYS = /^([1-9dw]|Enter)$/;

/** Acts on a key, and returns whether it was handled, so that its default must be prevented. */
export function handleKey(event: KeyboardEvent, inbox: Inbox): boolean {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return false;
  const key = latinKey(event);
  if (key === "Escape") {
    if (inbox.reader.search === null) trayApp.hidePopover();
    else inbox.setSearch(null);
    return true;
  }
  if (key === "PageDown" || key === "PageUp") return pageMessage(key, inbox);
  if (event.target instanceof HTMLInputElement && event.target.type !== "checkbox") return false;
  if (crossToAgents(key, event, inbox)) return true;

  const step = STEPS_BY_KEY.get(key);
  if (step !== undefined) {
    if (isScrollingBox(event.target)) return false;
    inbox.move(step);
  } else if (key === "/") {
    inbox.setSearch(inbox.reader.search ?? "");
  } else if (!mayBeShortcut(key, event.target)) {
    return false;
  } else if (inbox.selection.areShortcutsOff) {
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

/** Scrolls the last message on the selected card by a page, and returns whether it has a long one. */
function pageMessage(key: "PageDown" | "PageUp", inbox: Inbox): boolean {
  const box = inbox.selectedCard?.querySelector("[data-message] > *");
  if (!box || !isScrollingBox(box)) return false;
  const distance = box.clientHeight - PAGE_OVERLAP_PX;
  box.scrollBy(0, key === "PageDown" ? distance : -distance);
  return true;
}

/**
 * Moves the focus from the last card to the agents' rows below it, or back from their first row.
 * Returns whether the key did that. Among those rows, `AgentRows` handles the keys.
 */
function crossToAgents(key: string, { target }: KeyboardEvent, inbox: Inbox): boolean {
  const { selection } = inbox;
  const firstRow = document.querySelector<HTMLElement>("[data-agent-row]");
  if (target === firstRow && (key === "ArrowUp" || key === "k")) {
    inbox.move(Infinity);
    return true;
  }
  const isDown = key === "ArrowDown" || (key === "j" && !selection.areShortcutsOff);
  const isAtEnd = selection.row === selection.rows.at(-1);
  if (!firstRow || !isDown || !isAtEnd || isScrollingBox(target)) return false;
  inbox.deselect();
  selection.areShortcutsOff = false;
  firstRow.focus();
  return true;
}

/** Runs a key's action if the guards allow it, and otherwise says why nothing was done. */
function runShortcut(key: string, inbox: Inbox): void {
  const card = inbox.selectedCard;
  const { row } = inbox.selection;
  const action = row && findCardAction(key, row, inbox, card);
  if (key === "u") {
    void inbox.undo();
  } else if (key === "n") {
    unlessTyping(inbox, () => inbox.jump({ next: true }))();
  } else if (key === "r" && row?.question && takesText(row.question)) {
    // No guard applies, because the text that follows would otherwise be taken for shortcuts.
    inbox.openField(row);
  } else if (key === "r" && row && inbox.cardReplies.findTarget(row)) {
    inbox.openReplyBox(row);
  } else if (Number(key) > 0 && row && !row.question && isAgentsPrompt(row)) {
    inbox.notices.showMessage("This can be answered only in its terminal. Enter jumps there.");
  } else if (!action && !CARD_KEYS.test(key)) {
    suspendShortcuts(inbox);
  } else if (!row || !card) {
    if (!inbox.notices.current)
      inbox.notices.showMessage("Nothing is selected. Press ↓ to select.");
  } else if (action && !isSubjectInView(card)) {
    scrollCardIntoView(card);
    inbox.selection.holdAnswersBriefly([row]);
    inbox.notices.showMessage(
      "That card was out of view, so nothing was done. Press the key again.",
    );
  } else if (!inbox.selection.hasJustArrived()) {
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
  if (key === "d") return () => inbox.markDone(row);
  if (key === "w") return () => inbox.toggleExplanation(row);
  if (key === "Enter") return () => inbox.jump({ id: notification.id });
  if (key === "s" && question?.multiple) return () => inbox.isReady(row) && inbox.sendDraft(row);
  if (key === "z" && row.isWaiting) return unlessTyping(inbox, () => inbox.toggleSnooze(row));
  const agent = inbox.reader.overview?.agents.find(
    ({ agentId }) => agentId === notification.agentId,
  );
  if (key === "m" && agent)
    return unlessTyping(inbox, async () =>
      inbox.notices.showMessage(await toggleMute(inbox.api, agent)),
    );
  const reply = inbox.cardReplies.findWithdrawable(row);
  if (key === "e" && reply) return () => inbox.editReply(row, reply);
  if (key === "x" && reply) return () => inbox.replies.withdraw(reply);
  if (key === "i" && card && inbox.identical.listFor(row).length > 0)
    return () => tickIdenticalOnceSeen(inbox, row, card);
  // The field for a reason takes the place of a permission's buttons.
  if (question?.kind === "permission" && inbox.drafts.get(row)?.isOpen) return undefined;
  // A key that is not a digit gives NaN, and so no quick reply.
  const quickReply = inbox.cardReplies.listQuickReplies(row)[Number(key) - 1];
  if (quickReply && !question)
    return () => inbox.isReady(row) && inbox.cardReplies.sendQuick(row, quickReply);
  const choice = question?.choices[CHOICE_KEYS.indexOf(key)];
  if (!choice || !card) return undefined;
  const choose = (): Promise<void> => chooseOnceSeen(inbox, row, choice, card);
  return Number(key) > 0 ? choose : unlessTyping(inbox, choose);
}

/** Wraps the action of a letter that often begins a word, so that typing does not run it. */
function unlessTyping(inbox: Inbox, action: () => unknown): () => void {
  return () => runIfPressedAlone(action, () => suspendShortcuts(inbox));
}

/** Turns the shortcuts off until the user selects a row again. */
function suspendShortcuts(inbox: Inbox): void {
  inbox.deselect();
  inbox.selection.areShortcutsOff = true;
  inbox.notices.showMessage("That looked like typing, so the keys are off. Press ↓ to select.");
  releaseFocus();
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/** Returns whether the key is a letter, a digit from 1 to 9, or an Enter that presses no control. */
function mayBeShortcut(key: string, target: EventTarget | null): boolean {
  if (key !== "Enter") return /^[\p{L}1-9]$/u.test(key);
  const isOnControl = target instanceof Element && target.closest("button, a, summary") !== null;
  return !isOnControl;
}

/**
 * Returns whether the target is a diff, a plan or a message that overflows its box. The arrows
 * scroll those.
 */
function isScrollingBox(target: EventTarget | null): boolean {
  return (
    target instanceof Element &&
    target.closest("[data-subject], [data-message]") !== null &&
    target.scrollHeight > target.clientHeight
  );
}
