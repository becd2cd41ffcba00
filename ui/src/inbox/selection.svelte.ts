/** Decides which row of the list the keys act on, and when a row may be answered. */

import { SvelteMap } from "svelte/reactivity";
import { REACTION_DELAY_MS } from "../controls/click-guard";
import { findNeighbour, includesRow, type Row } from "./rows";

/** What is selected after the user has closed the selected row. */
export type SelectionAfterClose = "selectNext" | "selectNothing";

/**
 * The rows on the screen, and the one that keys act on.
 *
 * Only an action of the user moves the selection from one row to another. When the selected row
 * leaves for any other reason, nothing is selected, so a key that was meant for that row reaches no
 * other.
 */
export class Selection {
  rows = $state.raw<Row[]>([]);
  /** The key of the selected row, or null if nothing is selected. */
  key = $state<string | null>(null);
  readonly row: Row | undefined = $derived(this.rows.find(({ key }) => key === this.key));
  /**
   * Where the view should put the focus. Each request is a new object, so that a repeat is noticed.
   */
  focusRequest = $state.raw<{ on: "card" | "field" } | null>(null);
  /**
   * Whether shortcuts are off because the user seems to be typing. Not even `j` and `k` work then.
   */
  areShortcutsOff = false;

  /** The rows that have just appeared or moved, each with its hold. A held row ignores answers. */
  private readonly holds = new SvelteMap<string, symbol>();
  /** The hold that all changes since the last frame share, or null if there were none. */
  private undrawnHold: symbol | null = null;
  /** Where the next move starts while nothing is selected. */
  private lastSelectedKey: string | null = null;
  /** Whether the first row of a wholly new list is selected. False after a selection was lost. */
  private maySelectNewRow = true;
  /** Whether the selected row was selected on arrival, and not by the user. */
  private wasAutoSelected = false;

  /** Returns whether the row has kept its position for long enough to be answered. */
  acceptsAnswers({ key }: Row): boolean {
    return !this.holds.has(key);
  }

  /** Returns whether the selected row has only just arrived, so that no key can be meant for it. */
  hasJustArrived(): boolean {
    return this.wasAutoSelected && this.row !== undefined && !this.acceptsAnswers(this.row);
  }

  /** Selects a row because the user asked for it, and optionally moves the focus there. */
  select(key: string | null, focus?: "card" | "field"): void {
    if (key !== this.key) this.wasAutoSelected = false;
    this.key = key;
    this.lastSelectedKey = null;
    this.maySelectNewRow = true;
    this.areShortcutsOff = false;
    if (focus) this.focusRequest = { on: focus };
  }

  /**
   * Moves by `step` rows, and stops at either end. If nothing is selected, a finite step selects
   * the row that was selected last.
   */
  move(step: number): void {
    const fromKey = this.key ?? this.lastSelectedKey;
    const from = Math.max(
      0,
      this.rows.findIndex(({ key }) => key === fromKey),
    );
    const distance = this.key === null && Number.isFinite(step) ? 0 : step;
    const index = Math.max(0, Math.min(this.rows.length - 1, from + distance));
    this.select(this.rows[index]?.key ?? null, "card");
  }

  /** Selects nothing until the user selects again. */
  clear(): void {
    this.lastSelectedKey = this.key ?? this.lastSelectedKey;
    this.key = null;
    this.maySelectNewRow = false;
  }

  /**
   * Makes these rows ignore answers until a moment after they are next drawn. A hidden window draws
   * nothing, so there the hold lasts until it shows.
   */
  holdAnswersBriefly(rows: Row[]): void {
    this.undrawnHold ??= this.startHold();
    for (const { key } of rows) this.holds.set(key, this.undrawnHold);
  }

  /** Returns a new hold, which ends a moment after the next frame. */
  private startHold(): symbol {
    const hold = Symbol();
    const release = (): void => {
      // A row that was held again meanwhile has a newer hold, and stays held.
      for (const [key, current] of this.holds) if (current === hold) this.holds.delete(key);
    };
    // A frame's callback runs before the frame is drawn, so only the second shows that one was.
    window.requestAnimationFrame(() => {
      this.undrawnHold = null;
      window.requestAnimationFrame(() => window.setTimeout(release, REACTION_DELAY_MS));
    });
    return hold;
  }

  /**
   * Replaces the rows. Returns the selected row if it left without the user closing it.
   * `afterwards` is given if the user did close that row.
   */
  replaceRows(rows: Row[], afterwards?: SelectionAfterClose): Row | undefined {
    const before = this.rows;
    const selected = this.row;
    this.rows = rows;
    const firstMoved = rows.findIndex(
      (row, index) => row.key !== before[index]?.key || row.isGone !== before[index].isGone,
    );
    // Every row from the first change downwards may have moved on the screen.
    if (firstMoved >= 0) this.holdAnswersBriefly(rows.slice(firstMoved));

    const hasLeft = selected !== undefined && this.row === undefined;
    let isLost = false;
    if (hasLeft) isLost = !this.selectSuccessor(selected, before, afterwards);
    if (this.lastSelectedKey !== null)
      this.lastSelectedKey = findNeighbour(this.lastSelectedKey, before, rows);

    const [first] = rows;
    const isAllNew = !rows.some((row) => includesRow(before, row));
    if (first && this.key === null && this.maySelectNewRow && isAllNew) {
      this.key = first.key;
      this.wasAutoSelected = true;
    }
    return isLost ? selected : undefined;
  }

  /**
   * Decides what is selected now that `goneRow` is gone. Returns false if the selection was
   * lost, which means that the user did not close the row and nothing replaces it.
   */
  private selectSuccessor(goneRow: Row, before: Row[], afterwards?: SelectionAfterClose): boolean {
    // A notification's next question is a new row. The selection follows it only if the user closed
    // the old row, or if that row had no question for which a key could have been meant.
    const nextQuestion = this.rows.find(
      ({ notification }) => notification.id === goneRow.notification.id,
    );
    const next = findNeighbour(goneRow.key, before, this.rows);
    if (nextQuestion && (afterwards || !goneRow.question)) {
      this.select(nextQuestion.key, "card");
    } else if (afterwards === "selectNext" && next !== null) {
      this.select(next, "card");
    } else {
      this.clear();
      this.maySelectNewRow = afterwards !== undefined;
      return afterwards !== undefined;
    }
    this.holdAnswersBriefly(this.rows.filter(({ key }) => key === this.key));
    return true;
  }
}
