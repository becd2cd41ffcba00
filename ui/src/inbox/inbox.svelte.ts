import { createContext } from "svelte";
import { SvelteMap } from "svelte/reactivity";
import { asApiError, type Api, type ApiError } from "../api/client";
import { coalesce } from "../api/coalesce";
import type { AgentRow, Choice, JumpRequest, Overview, Status } from "../api/types";
import { host } from "../host";
import { counted } from "../text/text";
import { Draft, type Answer } from "./draft.svelte";
import { describe, putBack, rowsOf, type Row } from "./rows";
import { Selection, type Afterwards } from "./selection.svelte";

const NOTICE_MS = 6000;
/** An answer that takes longer than this says that it is being sent. */
const SLOW_MS = 400;
const RETRY_MS = 1000;
const PAGE_SIZE = 100;
/** The most that the broker gives of each section. */
export const MAX_LIMIT = 500;

/** A line that tells what has just happened. */
export interface Notice {
  text: string;
  /** The notifications that undoing reopens. */
  undo: string[];
  /** The notice that this one replaced, which can be undone next. */
  earlier?: Notice;
}

/** The agent whose message box is open, and all the agents as they were listed at that time. */
export interface Writing {
  agentId: string;
  agents: AgentRow[];
}

/** The person's own closing of a row, from the request until the list has caught up. */
interface Closing {
  row: Row;
  afterwards: Afterwards;
  isConfirmed: boolean;
}

/** What the popover and the Inbox page show, and all that clicks and keys can do there. */
export class Inbox {
  overview = $state.raw<Overview | null>(null);
  failure = $state.raw<ApiError | null>(null);
  notice = $state.raw<Notice | null>(null);
  /** The row that shows what was done with it, and why. */
  explainedKey = $state<string | null>(null);
  /** `null` while the search field is closed. */
  search = $state<string | null>(null);
  /** How many notifications of each section are asked for. */
  limit = $state(PAGE_SIZE);
  writing = $state.raw<Writing | null>(null);
  readonly selection = new Selection();

  private readonly drafts = new SvelteMap<string, Draft>();
  private readonly closings = new SvelteMap<string, Closing>();
  /** The answers that the broker is slow to take, in words, by their rows' keys. */
  private readonly slowAnswers = new SvelteMap<string, string>();
  /** The search that `overview` is the result of. */
  private searched = "";
  /** Set until a fresh list has been read, whose first row or given notification is selected. */
  private restart: { id?: string } | null = {};
  /** Set while changes go unheard, so that even a list which was just read may be out of date. */
  private streamFailure: ApiError | null = null;
  private noticeTimer: number | undefined;
  private retryTimer: number | undefined;

  constructor(readonly api: Api) {}

  /** Returns a function that stops following. */
  follow(): () => void {
    const following = new AbortController();
    const changed = (): void => {
      this.setStreamFailure(null);
      this.refresh();
    };
    void this.api.follow(changed, (error) => this.setStreamFailure(error), following.signal);
    return () => following.abort();
  }

  /** Records why the event stream broke, or that it is back. `failure` stays until a fresh read. */
  setStreamFailure(error: ApiError | null): void {
    this.streamFailure = error;
    if (error) this.failure = error;
  }

  readonly refresh = coalesce(() => this.read(), 50);

  /** Starts on the given notification, else where the person was typing, else on the first row. */
  startOver(id?: string): void {
    const { selection } = this;
    this.explainedKey = null;
    this.notice = null;
    selection.unsettle(selection.rows);
    if (id === undefined && selection.row && this.draftOf(selection.row)?.isOpen) {
      selection.select(selection.key, "field");
    } else if (id !== undefined || this.writing === null || selection.row) {
      this.limit = PAGE_SIZE;
      this.search = null;
      this.restart = { id };
      if (this.searched === "") this.selectStart(id);
      else selection.release();
      this.refresh();
    }
  }

  setSearch(search: string | null): void {
    this.search = search;
    this.selection.release();
    this.restart = {};
    this.refresh();
  }

  showMore(): void {
    this.limit = Math.min(this.limit + PAGE_SIZE, MAX_LIMIT);
    this.refresh();
  }

  /** Selects the row that the person clicked or tabbed into. */
  select({ key }: Row): void {
    if (key === this.selection.key) return;
    this.restart = null;
    this.selection.select(key);
  }

  move(step: number): void {
    this.restart = null;
    this.selection.move(step);
  }

  /** Takes the keys off the cards, since the person's attention is elsewhere. */
  deselect(): void {
    this.restart = null;
    this.selection.release();
  }

  /** Opens or closes a message box. Words that spill out of it must find no card selected. */
  setWriting(writing: Writing | null): void {
    this.writing = writing;
    this.deselect();
  }

  draftOf({ key }: Row): Draft | undefined {
    return this.drafts.get(key);
  }

  /** Returns the row's answer while the broker is slow to take it. */
  wordsBeingSent({ key }: Row): string | undefined {
    return this.slowAnswers.get(key);
  }

  /** Tells whether the row is still open, and not being closed. */
  isOpen(row: Row): boolean {
    return !row.isGone && !this.closings.has(row.key);
  }

  /** Tells whether the row takes an answer now. */
  isReady(row: Row): boolean {
    return this.isOpen(row) && this.selection.isSettled(row);
  }

  /** Answers with a choice, or ticks it where several can be given. */
  async choose(row: Row, { id, label }: Choice): Promise<void> {
    if (!this.isReady(row)) return;
    if (row.question?.multiple) {
      const { chosen } = this.startDraft(row);
      if (!chosen.delete(id)) chosen.add(id);
    } else {
      await this.answer(row, { reply: { choice_id: id }, words: label }, "moveOn");
    }
  }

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
    // More words may follow an Enter, and must find no other card selected.
    if (answer) await this.answer(row, answer, draft?.isOpen ? "letGo" : "moveOn");
  }

  /** Drops a row that is no longer open, with its text. */
  discard(row: Row): void {
    this.drafts.delete(row.key);
    this.deselect();
    this.arrange();
  }

  async jump(destination: Partial<JumpRequest>): Promise<void> {
    await this.attempt(async () => {
      const { raised, detail } = await this.api.jump(destination);
      this.tell(detail);
      if (raised) host.hide();
    });
  }

  toggleExplanation({ key }: Row): void {
    this.explainedKey = this.explainedKey === key ? null : key;
  }

  /** Marks a notification done. That would withdraw a question for good, so one is left alone. */
  async done(row: Row): Promise<void> {
    if (!this.isOpen(row)) return;
    if (row.question) this.tell("A question is closed by its answer. Its keys are on the card.");
    else await this.setStatus([row], "resolved", `Done: ${row.notification.title}`);
  }

  async clearUpdates(): Promise<void> {
    const rows = this.selection.rows.filter((row) => !row.isWaiting && !row.question);
    await this.setStatus(rows, "dismissed", `Cleared ${counted(rows.length, "update")}`);
  }

  async undo(): Promise<void> {
    const { undo = [], earlier = null } = this.notice ?? {};
    this.showNotice(earlier);
    await this.attempt(() => Promise.all(undo.map((id) => this.api.setStatus(id, "active"))));
  }

  async pause(seconds: number | null): Promise<void> {
    await this.attempt(() => this.api.pause(seconds));
  }

  async resume(): Promise<void> {
    await this.attempt(() => this.api.resume());
  }

  /** Has every link that is not up try again now. */
  async retryLinks(): Promise<void> {
    const machines = this.overview?.summary.outOfReach ?? [];
    const links = machines.filter(({ isForwarded }) => !isForwarded);
    this.tell("Trying again…");
    await this.attempt(() => Promise.all(links.map(({ name }) => this.api.retryLink(name))));
  }

  tell(text: string): void {
    this.showNotice({ text, undo: [] });
  }

  private async read(): Promise<void> {
    window.clearTimeout(this.retryTimer);
    const search = this.search ?? "";
    const restart = this.restart;
    const confirmed = [...this.closings.values()].filter(({ isConfirmed }) => isConfirmed);
    try {
      const overview = await this.api.overview(search, this.limit);
      if (search !== (this.search ?? "")) return;
      this.overview = overview;
      this.failure = this.streamFailure;
    } catch (error) {
      this.failure = asApiError(error);
      if (this.failure.code !== "unauthorized")
        this.retryTimer = window.setTimeout(this.refresh, RETRY_MS);
      return;
    }
    this.searched = search;
    this.arrange();
    // This reading began after these were closed, so any that it lists has been reopened.
    for (const { row } of confirmed) this.closings.delete(row.key);
    if (restart && restart === this.restart) {
      this.restart = null;
      this.selectStart(restart.id);
    }
  }

  /** Lists the overview's rows, and those that must stay although it no longer has them. */
  private arrange(): void {
    const { selection } = this;
    let rows = this.overview ? rowsOf(this.overview) : [];
    const isMissing = (row: Row): boolean => !rows.some(({ key }) => key === row.key);
    // Until the broker replies, it is not known whose act closed it.
    for (const { row, isConfirmed } of this.closings.values())
      if (!isConfirmed && isMissing(row)) rows = putBack(rows, row, selection.rows);

    for (const [key, draft] of this.drafts) {
      if (!isMissing(draft.row)) continue;
      const isBeingTyped = draft.isOpen && key === selection.key;
      // A search may merely hide it.
      if (this.searched !== "" && !isBeingTyped) continue;
      if (isBeingTyped || draft.text.trim()) {
        draft.isOpen = true;
        rows = putBack(rows, { ...draft.row, isGone: true }, selection.rows);
      } else {
        this.drafts.delete(key);
      }
    }

    const lost = selection.show(rows, this.closings.get(selection.key ?? "")?.afterwards);
    if (lost && !this.restart && !this.notice?.undo.length)
      this.tell(`No longer open: ${describe(lost)}. Nothing is selected.`);
  }

  private selectStart(id: string | undefined): void {
    const { selection } = this;
    const row = selection.rows.find((row) => id === undefined || row.notification.id === id);
    if (row && row.key !== selection.key) selection.unsettle([row]);
    if (row || id === undefined) selection.select(row?.key ?? null, "card");
    else selection.release();
  }

  private startDraft(row: Row): Draft {
    const draft = this.drafts.get(row.key) ?? new Draft(row);
    this.drafts.set(row.key, draft);
    return draft;
  }

  private async answer(row: Row, { reply, words }: Answer, afterwards: Afterwards): Promise<void> {
    const { question } = row;
    if (!question || !this.isOpen(row)) return;
    const timer = window.setTimeout(() => this.slowAnswers.set(row.key, words), SLOW_MS);
    await this.close([row], afterwards, async () => {
      await this.api.respond(question, reply);
      this.drafts.delete(row.key);
      this.tell(`Answered “${words}” to ${describe(row)}`);
    });
    window.clearTimeout(timer);
    this.slowAnswers.delete(row.key);
  }

  private async setStatus(rows: Row[], status: Status, text: string): Promise<void> {
    const ids = rows.map(({ notification }) => notification.id);
    await this.close(rows, "moveOn", async () => {
      await Promise.all(ids.map((id) => this.api.setStatus(id, status)));
      const earlier = this.notice?.undo.length ? this.notice : undefined;
      this.showNotice({ text, undo: ids, earlier });
    });
  }

  /** Runs a request that closes `rows`, which take nothing else meanwhile. */
  private async close(
    rows: Row[],
    afterwards: Afterwards,
    request: () => Promise<void>,
  ): Promise<void> {
    for (const row of rows) this.closings.set(row.key, { row, afterwards, isConfirmed: false });
    const isConfirmed = await this.attempt(request);
    for (const row of rows) {
      if (isConfirmed) this.closings.set(row.key, { row, afterwards, isConfirmed });
      else this.closings.delete(row.key);
    }
    this.arrange();
    this.refresh();
  }

  private async attempt(change: () => Promise<unknown>): Promise<boolean> {
    try {
      await change();
      return true;
    } catch (error) {
      this.tell(`That did not work: ${asApiError(error).message}`);
      return false;
    }
  }

  private showNotice(notice: Notice | null): void {
    this.notice = notice;
    window.clearTimeout(this.noticeTimer);
    this.noticeTimer = window.setTimeout(() => (this.notice = null), NOTICE_MS);
  }
}

/** The main window's inbox, which keeps what was entered while other pages are visited. */
export const [getInbox, setInbox] = createContext<Inbox>();
