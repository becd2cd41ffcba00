import { asApiError, type Api, type ApiError, type Reply } from "../api/client";
import { coalesce } from "../api/coalesce";
import type {
  Explanation,
  JumpRequest,
  Notification,
  Overview,
  Question,
  Status,
} from "../api/types";
import { host } from "../host";
import { counted } from "../text/text";
import { keepSelection, moveSelection } from "./selection";

const NOTICE_MS = 6000;

export interface Notice {
  text: string;
  /** The notifications that undoing reopens. */
  undo: string[];
}

/** What the popover shows. The broker decides it; this only asks again after each change. */
export class Inbox {
  overview = $state.raw<Overview | null>(null);
  failure = $state.raw<ApiError | null>(null);
  notice = $state.raw<Notice | null>(null);
  selectedId = $state<string | null>(null);
  /** The card that shows what was done with it, and why. */
  explainedId = $state<string | null>(null);
  /** `null` while the search field is closed. */
  search = $state<string | null>(null);

  /** How often the popover has been opened. */
  showings = $state(0);

  readonly items: Notification[] = $derived([
    ...(this.overview?.waiting ?? []),
    ...(this.overview?.recent ?? []),
  ]);
  readonly selected: Notification | undefined = $derived(
    this.items.find(({ id }) => id === this.selectedId),
  );
  /** Until the person selects something, the selection stays on whatever is first. */
  private hasChosen = false;
  private noticeTimer: number | undefined;

  constructor(readonly api: Api) {}

  /** Returns a function that stops following. */
  follow(): () => void {
    const following = new AbortController();
    void this.api.follow(this.refresh, (error) => (this.failure = error), following.signal);
    return () => following.abort();
  }

  readonly refresh = coalesce(async () => {
    try {
      const overview = await this.api.overview(this.search ?? "");
      const before = this.ids();
      this.overview = overview;
      this.selectedId = keepSelection(this.hasChosen ? this.selectedId : null, before, this.ids());
      this.failure = null;
    } catch (error) {
      this.failure = asApiError(error);
    }
  }, 50);

  /** As it should be each time the popover opens. */
  startOver(): void {
    this.showings += 1;
    this.explainedId = null;
    this.notice = null;
    if (this.search !== null) this.setSearch(null);
    else this.selectedId = this.items[0]?.id ?? null;
    this.hasChosen = false;
  }

  setSearch(search: string | null): void {
    this.search = search;
    this.selectedId = null;
    this.hasChosen = false;
    this.refresh();
  }

  move(step: number): void {
    this.select(moveSelection(this.selectedId, this.ids(), step));
  }

  select(id: string | null): void {
    this.hasChosen ||= id !== this.selectedId;
    this.selectedId = id;
  }

  questionOf({ id }: Notification): Question | undefined {
    return this.overview?.questions.find((question) => question.notification_id === id);
  }

  /** Changes whenever the card may have come under the pointer or the keyboard unasked. */
  placeOf(notification: Notification): string {
    const upToIt = this.items.slice(0, this.items.indexOf(notification) + 1);
    return [this.showings, ...upToIt.map((item) => this.questionOf(item)?.id ?? item.id)].join();
  }

  async answer(question: Question, reply: Reply, words: string): Promise<void> {
    await this.attempt(async () => {
      await this.api.respond(question, reply);
      this.tell({ text: `Answered ${question.agent}: ${words}`, undo: [] });
    });
  }

  async jump(destination: Partial<JumpRequest>): Promise<void> {
    await this.attempt(async () => {
      const { raised, detail } = await this.api.jump(destination);
      this.tell({ text: detail, undo: [] });
      if (raised) host.hide();
    });
  }

  toggleExplanation(): void {
    this.explainedId = this.explainedId === this.selectedId ? null : this.selectedId;
  }

  explanationOf({ id }: Notification): Promise<Explanation> {
    return this.api.why(id);
  }

  async done(notification: Notification): Promise<void> {
    await this.close([notification.id], "resolved", `Done: ${notification.title}`);
  }

  async clearUpdates(): Promise<void> {
    const ids = this.overview?.recent.map(({ id }) => id) ?? [];
    await this.close(ids, "dismissed", `Cleared ${counted(ids.length, "update")}`);
  }

  async undo(): Promise<void> {
    const ids = this.notice?.undo ?? [];
    this.notice = null;
    await this.attempt(() => Promise.all(ids.map((id) => this.api.setStatus(id, "active"))));
  }

  async pause(seconds: number | null): Promise<void> {
    await this.attempt(() => this.api.pause(seconds));
  }

  async resume(): Promise<void> {
    await this.attempt(() => this.api.resume());
  }

  private async close(ids: string[], status: Status, text: string): Promise<void> {
    await this.attempt(async () => {
      await Promise.all(ids.map((id) => this.api.setStatus(id, status)));
      this.tell({ text, undo: ids });
    });
  }

  private async attempt(change: () => Promise<unknown>): Promise<void> {
    try {
      await change();
    } catch (error) {
      this.tell({ text: `That did not work: ${asApiError(error).message}`, undo: [] });
    }
  }

  tell(notice: Notice): void {
    this.notice = notice;
    window.clearTimeout(this.noticeTimer);
    this.noticeTimer = window.setTimeout(() => (this.notice = null), NOTICE_MS);
  }

  private ids(): string[] {
    return this.items.map(({ id }) => id);
  }
}
