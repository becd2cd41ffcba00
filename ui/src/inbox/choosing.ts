/** Keeps the keyboard from approving text that has never been on the screen. */

import { tick } from "svelte";
import type { Choice, Question } from "../api/types";
import { pluralize } from "../text/text";
import type { Inbox } from "./inbox.svelte";
import { findSeenLines } from "./seen-lines.svelte";
import type { Row } from "./rows";
import { isStripVisible } from "./viewport";

/** The key of each of a question's choices, in order. The terminal inbox has the same. */
export const CHOICE_KEYS = ["1", "2", "3", "4", "5", "6", "7", "8", "9", "a", "b", "c"];

/** Returns whether the choice denies a permission. Denying is safe without reading anything. */
export function isRefusal(question: Question | undefined, { id }: Choice): boolean {
  return question?.kind === "permission" && id === "deny";
}

/**
 * Answers with a choice if everything that it approves has been on the screen. Otherwise it scrolls
 * to the next unseen part, and asks the user to press the key again.
 */
export async function chooseOnceSeen(
  inbox: Inbox,
  row: Row,
  choice: Choice,
  card: Element,
): Promise<void> {
  const seenLines = findSeenLines(card);
  if (!seenLines || !inbox.isReady(row)) return;
  if (isRefusal(row.question, choice)) return inbox.choose(row, choice);

  seenLines.markVisibleLines();
  // A choice such as Always grants more than this request. This element says what it grants.
  const scopeSelector = choice.suggested ? `[data-choice="${choice.id}"]` : "[data-scopes]";
  const scopes = choice.detail ? card.querySelector(scopeSelector) : null;
  const cautions = card.querySelector("[data-cautions]");
  if (seenLines.unseenCount > 0) {
    seenLines.isPaging = true;
    // The notice takes room from the list, so it comes before the page is measured.
    inbox.notices.showMessage("Not answered yet.");
    await tick();
    seenLines.showUnseen();
    if (seenLines.unseenCount > 0) {
      inbox.notices.showMessage(
        `${pluralize(seenLines.unseenCount, "more line")}. Press again to read on.`,
      );
      return;
    }
    inbox.notices.showMessage("That is all of it. Press again to answer.");
  } else if (cautions && !isWhollyVisible(cautions)) {
    inbox.notices.showMessage("This deserves a second look. Read why, then press again.");
    await tick();
    cautions.scrollIntoView({ block: "center" });
  } else if (scopes && !isWhollyVisible(scopes)) {
    inbox.notices.showMessage(`Read what “${choice.label}” allows, then press again.`);
    await tick();
    scopes.scrollIntoView({ block: "center" });
  } else {
    return inbox.choose(row, choice);
  }
  inbox.selection.holdAnswersBriefly([row]);
}

/** Ticks or unticks a card's identical requests, or first scrolls to them if they are out of view. */
export function tickIdenticalOnceSeen(inbox: Inbox, row: Row, card: Element): void {
  const list = card.querySelector("[data-identical]");
  if (list && isWhollyVisible(list)) inbox.identical.toggleAll(row);
  else list?.scrollIntoView({ block: "nearest" });
}

function isWhollyVisible(element: Element): boolean {
  const { top, height } = element.getBoundingClientRect();
  return isStripVisible(element, top, height);
}
