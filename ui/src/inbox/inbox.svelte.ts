/**
 * Holds the state of the user's list, which the popover and the Inbox page both show.
 *
 * `Inbox` is this list, and not an agent's inbox. It is the broker's overview (the open
 * notifications, their questions and the agents), arranged as rows. A card is a row on the screen.
 * A row that the user closes stays until the broker confirms that, and a row that closes elsewhere
 * stays while it holds unsent text. `Selection` decides which row the keys act on.
 */

import { createContext } from "svelte";
import { SvelteMap } from "svelte/reactivity";
import { Attempt } from "../api/attempt.svelte";
import type { Topic } from "../api/changes";
import { MAX_LIMIT, type Api } from "../api/client";
import { asApiError, type ApiError } from "../api/error";
import { coalesce } from "../api/coalesce";
import type { RequestBody } from "../api/operations";
import type { AgentRow, Choice, Overview, Status } from "../api/types";
import { host } from "../host";
import { pluralize } from "../text/text";
import { Draft, type Answer } from "./draft.svelte";
import { describeRow, reinsertRow, rowsFromOverview, type Row } from "./rows";
import { Selection, type SelectionAfterClose } from "./selection.svelte";

const NOTICE_LIFETIME_MS = 6000;
/** An answer that takes longer than this says that it is being sent. */
const SLOW_ANSWER_DELAY_MS = 400;
const RETRY_DELAY_MS = 1000;
const REFRESH_INTERVAL_MS = 50;
const PAGE_SIZE = 100;

/** A line below the list that says what has just happened. */
export interface Notice {
  text: string;
  /** The ids of the notifications that Undo reopens. Empty if there is nothing to undo. */
  undo: string[];
  /** The notice that this one replaced, which can be undone next. */
  earlier?: Notice;
}

/** The agent whose message box is open, and the agents as they were listed when it opened. */
export interface OpenMessageBox {
  agentId: string;
  agents: AgentRow[];
}

/** A row that the user is closing, from the request until a fresh list has been read. */
interface Closing {
  row: Row;
  afterwards: SelectionAfterClose;
  /** Whether the broker has accepted the request. */
  isConfirmed: boolean;
}

/** The user's list, and every action that a click or a key can take on it. */
export class Inbox {
  /** The last overview that was read, or null before the first. */
  overview = $state.raw<Overview | null>(null);
  /** Why the list may be out of date: a failed read, or a broken event stream. */
  failure = $state.raw<ApiError | null>(null);
  notice = $state.raw<Notice | null>(null);
  /** The key of the row whose explanation is open. */
  explainedKey = $state<string | null>(null);
  /** The search text, or `null` while the search field is closed. */
  search = $state<string | null>(null);
  /** How many notifications of each section are asked for. */
  limit = $state(PAGE_SIZE);
  messageBox = $state.raw<OpenMessageBox | null>(null);
  readonly selection = new Selection();

  /** The element of each card on the screen, by its row's key. Cards add themselves. */
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- Nothing is drawn from it.
  readonly cardElements = new Map<string, HTMLElement>();

  private readonly attempt = new Attempt((message) =>
    this.showMessage(`That did not work: ${message}`),
  );
  private readonly drafts = new SvelteMap<string, Draft>();
  private readonly closings = new SvelteMap<string, Closing>();
  /** The answers that the broker is slow to take, in words, by their rows' keys. */
  private readonly slowAnswers = new SvelteMap<string, string>();
  /** The search that `overview` is the result of. */
  private searched = "";
  /**
   * A pending reset of the selection. After the next read, the notification `id` is selected, or
   * else the first row.
   */
  private restart: { id?: string } | null = {};
  /** Why the event stream is broken. While it is, even a list that was just read may be stale. */
  private streamFailure: ApiError | null = null;
  private noticeTimer: number | undefined;
  private retryTimer: number | undefined;

  constructor(readonly api: Api) {}

  /** The element of the selected card, or null if nothing is selected. */
  get selectedCard(): HTMLElement | null {
    return this.cardElements.get(this.selection.key ?? "") ?? null;
  }

  /**
   * Keeps the list current through an event stream of its own, and returns a function that stops
   * it. `onStale` gets the stale topics too, for whatever else the window shows.
   */
  follow(onStale: (stale: Topic[]) => void): () => void {
    const following = new AbortController();
    const onChange = (stale: Topic[]): void => {
      this.setStreamFailure(null);
      if (stale.includes("overview")) this.refresh();
      else if (stale.includes("explanations")) this.refreshExplanation();
      onStale(stale);
    };
    void this.api.follow(onChange, (error) => this.setStreamFailure(error), following.signal);
    return () => following.abort();
  }

  /** Records why the event stream broke, or that it is back. `failure` stays until a fresh read. */
  setStreamFailure(error: ApiError | null): void {
    this.streamFailure = error;
    if (error) this.failure = error;
  }

  /** Reads the list again. Calls in quick succession are merged. */
  readonly refresh = coalesce(() => this.read(), REFRESH_INTERVAL_MS);

  /**
   * Reads the open explanation again, if there is one. Its card reloads it with each new list, so
   * this reads the list.
   */
  refreshExplanation(): void {
    if (this.explainedKey !== null) this.refresh();
  }

  /**
   * Prepares the list for being shown again. It selects the notification `id` if that is given,
   * else returns to where the user was typing, else selects the first row.
   */
  startOver(id?: string): void {
    const { selection } = this;
    this.explainedKey = null;
    this.notice = null;
    selection.holdAnswersBriefly(selection.rows);
    if (id === undefined && selection.row && this.draftOf(selection.row)?.isOpen) {
      selection.select(selection.key, "field");
    } else if (id !== undefined || this.messageBox === null || selection.row) {
      this.limit = PAGE_SIZE;
      this.search = null;
      this.restart = { id };
      // If the rows on the screen are a search's result, nothing is selected until the full list is
      // read.
      if (this.searched === "") this.selectStart(id);
      else selection.release();
      this.refresh();
    }
  }

  /** Changes the search text, or closes the search with `null`. */
  setSearch(search: string | null): void {
    this.search = search;
    this.selection.release();
    this.restart = {};
    this.refresh();
  }

  /** Lists another page of each section. */
  showMore(): void {
    this.limit = Math.min(this.limit + PAGE_SIZE, MAX_LIMIT);
    this.refresh();
  }

  /** Selects the row that the user clicked or tabbed into. */
  select({ key }: Row): void {
    if (key === this.selection.key) return;
    this.restart = null;
    this.selection.select(key);
  }

  /** Moves the selection by `step` rows. */
  move(step: number): void {
    this.restart = null;
    this.selection.move(step);
  }

  /** Selects nothing, so that no key acts on a card. */
  deselect(): void {
    this.restart = null;
    this.selection.release();
  }

  /**
   * Opens or closes a message box. It deselects, so that text typed after the box closes reaches no
   * card.
   */
  setMessageBox(messageBox: OpenMessageBox | null): void {
    this.messageBox = messageBox;
    this.deselect();
  }

  /** Returns the row's unsent answer, if it has one. */
  draftOf({ key }: Row): Draft | undefined {
    return this.drafts.get(key);
  }

  /** Returns the row's answer while the broker is slow to take it. */
  answerBeingSent({ key }: Row): string | undefined {
    return this.slowAnswers.get(key);
  }

  /** Returns whether the row is still open, and not being closed. */
  isOpen(row: Row): boolean {
    return !row.isGone && !this.closings.has(row.key);
  }

  /** Returns whether the row accepts an answer now. */
  isReady(row: Row): boolean {
    return this.isOpen(row) && this.selection.acceptsAnswers(row);
  }

  /** Answers with a choice, or ticks it where several can be given. */
  async choose(row: Row, { id, label }: Choice): Promise<void> {
    if (!this.isReady(row)) return;
    if (row.question?.multiple) {
      const { chosen } = this.startDraft(row);
      // Toggle the tick. `delete` returns false if the choice was not ticked.
      if (!chosen.delete(id)) chosen.add(id);
    } else {
      await this.answer(row, { reply: { choice_id: id }, words: label }, "selectNext");
    }
  }

  /** Shows the row's text field, and focuses it. */
  openField(row: Row): void {
    this.startDraft(row).isOpen = true;
    this.restart = null;
    this.selection.select(row.key, "field");
  }

  /** Leaves the row's text field. What was typed is there again when it is next opened. */
  closeField(row: Row): void {
    const draft = this.draftOf(row);
    if (draft && !row.isGone) draft.isOpen = false;
    if (row.isGone && !draft?.text) this.discard(row);
    else this.selection.select(row.key, "card");
  }

  /** Sends what is ticked and typed. */
  async send(row: Row): Promise<void> {
    const draft = this.draftOf(row);
    const answer = row.question && draft?.answer(row.question);
    // The user may type on after Enter, and those keys must not act on another card.
    if (answer) await this.answer(row, answer, draft?.isOpen ? "selectNothing" : "selectNext");
  }

  /** Drops a row that is no longer open, with its text. */
  discard(row: Row): void {
    this.drafts.delete(row.key);
    this.deselect();
    this.arrange();
  }

  /** Brings a terminal to the front, and hides the popover if that worked. */
  async jump(destination: RequestBody<"JumpRequest">): Promise<void> {
    await this.attempt.run(async () => {
      const { raised, detail } = await this.api.jump(destination);
      this.showMessage(detail);
      if (raised) host.hide();
    });
  }

  /** Opens or closes the log of what was done with the row's notification. */
  toggleExplanation({ key }: Row): void {
    this.explainedKey = this.explainedKey === key ? null : key;
  }

  /**
   * Marks a notification as done. One with a question is left open, because marking it would
   * withdraw the question for good.
   */
  async done(row: Row): Promise<void> {
    if (!this.isOpen(row)) return;
    if (row.question)
      this.showMessage("A question is closed by its answer. Use the keys shown on its card.");
    else await this.setStatus([row], "resolved", `Done: ${row.notification.title}`);
  }

  /** Dismisses every listed notification that does not need the user. */
  async clearUpdates(): Promise<void> {
    const rows = this.selection.rows.filter((row) => !row.isWaiting && !row.question);
    await this.setStatus(rows, "dismissed", `Cleared ${pluralize(rows.length, "update")}`);
  }

  /** Reopens the notifications that the current notice closed. */
  async undo(): Promise<void> {
    const { undo = [], earlier = null } = this.notice ?? {};
    this.showNotice(earlier);
    await this.attempt.run(() => Promise.all(undo.map((id) => this.api.setStatus(id, "active"))));
  }

  /** Pauses toasts. With `null`, the pause lasts until it is ended. */
  async pause(seconds: number | null): Promise<void> {
    await this.attempt.run(() => this.api.pause(seconds));
  }

  /** Ends a pause of toasts. */
  async resume(): Promise<void> {
    await this.attempt.run(() => this.api.resume());
  }

  /** Makes every link that is down try to connect now. */
  async retryLinks(): Promise<void> {
    const machines = this.overview?.summary.outOfReach ?? [];
    // A forwarded machine has no link to retry. It returns when the user logs in with ssh.
    const links = machines.filter(({ isForwarded }) => !isForwarded);
    this.showMessage("Trying again…");
    await this.attempt.run(() => Promise.all(links.map(({ name }) => this.api.retryLink(name))));
  }

  /** Shows a notice that has nothing to undo. */
  showMessage(text: string): void {
    this.showNotice({ text, undo: [] });
  }

  /**
   * Reads the overview, and shows it. After a failure it tries again, unless the token was refused.
   */
  private async read(): Promise<void> {
    window.clearTimeout(this.retryTimer);
    const search = this.search ?? "";
    const restart = this.restart;
    const confirmed = [...this.closings.values()].filter(({ isConfirmed }) => isConfirmed);
    try {
      const overview = await this.api.overview(search, this.limit);
      // The search changed during the request, and that change has queued another read.
      if (search !== (this.search ?? "")) return;
      this.overview = overview;
      this.failure = this.streamFailure;
    } catch (error) {
      this.failure = asApiError(error);
      if (this.failure.code !== "unauthorized")
        this.retryTimer = window.setTimeout(this.refresh, RETRY_DELAY_MS);
      return;
    }
    this.searched = search;
    this.arrange();
    // This read began after these rows were closed, so any that it lists has been reopened.
    for (const { row } of confirmed) this.closings.delete(row.key);
    // A reset that was requested or cancelled during the request is left for the next read.
    if (restart && restart === this.restart) {
      this.restart = null;
      this.selectStart(restart.id);
    }
  }

  /** Lists the overview's rows, and those that must stay although it no longer has them. */
  private arrange(): void {
    const { selection } = this;
    let rows = this.overview ? rowsFromOverview(this.overview) : [];
    const isMissing = (row: Row): boolean => !rows.some(({ key }) => key === row.key);
    // Until the broker replies, it is unknown whether the user's request is what closed the row.
    for (const { row, isConfirmed } of this.closings.values())
      if (!isConfirmed && isMissing(row)) rows = reinsertRow(rows, row, selection.rows);

    for (const [key, draft] of this.drafts) {
      if (!isMissing(draft.row)) continue;
      const isBeingTyped = draft.isOpen && key === selection.key;
      // The row may only be hidden by the search.
      if (this.searched !== "" && !isBeingTyped) continue;
      if (isBeingTyped || draft.text.trim()) {
        draft.isOpen = true;
        rows = reinsertRow(rows, { ...draft.row, isGone: true }, selection.rows);
      } else {
        this.drafts.delete(key);
      }
    }

    const lost = selection.show(rows, this.closings.get(selection.key ?? "")?.afterwards);
    // This message must not replace a notice that still offers Undo.
    if (lost && !this.restart && !this.notice?.undo.length)
      this.showMessage(`No longer open: ${describeRow(lost)}. Nothing is selected.`);
  }

  /**
   * Selects the notification `id`, or without an id the first row. If `id` is not listed, nothing
   * is selected.
   */
  private selectStart(id: string | undefined): void {
    const { selection } = this;
    const row = selection.rows.find((row) => id === undefined || row.notification.id === id);
    if (row && row.key !== selection.key) selection.holdAnswersBriefly([row]);
    if (row || id === undefined) selection.select(row?.key ?? null, "card");
    else selection.release();
  }

  private startDraft(row: Row): Draft {
    const draft = this.drafts.get(row.key) ?? new Draft(row);
    this.drafts.set(row.key, draft);
    return draft;
  }

  private async answer(
    row: Row,
    { reply, words }: Answer,
    afterwards: SelectionAfterClose,
  ): Promise<void> {
    const { question } = row;
    if (!question || !this.isOpen(row)) return;
    const timer = window.setTimeout(
      () => this.slowAnswers.set(row.key, words),
      SLOW_ANSWER_DELAY_MS,
    );
    await this.close([row], afterwards, async () => {
      await this.api.respond(question, reply);
      this.drafts.delete(row.key);
      this.showMessage(`Answered “${words}” to ${describeRow(row)}`);
    });
    window.clearTimeout(timer);
    this.slowAnswers.delete(row.key);
  }

  private async setStatus(rows: Row[], status: Status, text: string): Promise<void> {
    const ids = rows.map(({ notification }) => notification.id);
    await this.close(rows, "selectNext", async () => {
      await Promise.all(ids.map((id) => this.api.setStatus(id, status)));
      const earlier = this.notice?.undo.length ? this.notice : undefined;
      this.showNotice({ text, undo: ids, earlier });
    });
  }

  /** Runs a request that closes `rows`. Meanwhile they accept no other action. */
  private async close(
    rows: Row[],
    afterwards: SelectionAfterClose,
    request: () => Promise<void>,
  ): Promise<void> {
    for (const row of rows) this.closings.set(row.key, { row, afterwards, isConfirmed: false });
    const isConfirmed = await this.attempt.run(request);
    for (const row of rows) {
      if (isConfirmed) this.closings.set(row.key, { row, afterwards, isConfirmed });
      else this.closings.delete(row.key);
    }
    this.arrange();
    this.refresh();
  }

  private showNotice(notice: Notice | null): void {
    this.notice = notice;
    window.clearTimeout(this.noticeTimer);
    this.noticeTimer = window.setTimeout(() => (this.notice = null), NOTICE_LIFETIME_MS);
  }
}

/** Gets or sets the main window's `Inbox`, which keeps unsent text while other pages are shown. */
export const [getInbox, setInbox] = createContext<Inbox>();
