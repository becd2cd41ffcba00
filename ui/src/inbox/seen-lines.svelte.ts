import { isInSight, viewOf } from "./viewport";

/** The room that a new page leaves above its first line, for the last one's end. */
const MARGIN_PX = 64;

const readings = new WeakMap<Element, Reading>();

/** Returns the reading of a card's question, if it has one. */
export function readingOf(card: Element): Reading | undefined {
  return readings.get(card);
}

/** Which lines of a question's text have been on the screen. A wrapped line counts as several. */
export class Reading {
  unseen = $state(0);
  /** The text does not fit on the screen, or in its box. */
  isLong = $state(false);
  /** The person has turned a page, so the text's box gets more room. */
  isPaging = $state(false);

  private seen: boolean[] = [];
  private parts: { card: Element; text: Element } | undefined;

  /** Follows the text, which is the first child of `subject`, until the result is called. */
  readonly watch = (subject: Element): (() => void) | undefined => {
    const [card, text] = [subject.closest("article"), subject.firstElementChild];
    if (!card || !text) return;
    this.parts = { card, text };
    readings.set(card, this);

    const note = (): void => this.note();
    const listening = new AbortController();
    const options = { capture: true, passive: true, signal: listening.signal };
    for (const name of ["scroll", "resize", "visibilitychange"])
      window.addEventListener(name, note, options);
    // The card also moves when another comes or goes.
    const threshold = Array.from({ length: 21 }, (_, step) => step / 20);
    const observers = [new IntersectionObserver(note, { threshold }), new ResizeObserver(note)];
    for (const observer of observers) observer.observe(text);
    return () => {
      listening.abort();
      for (const observer of observers) observer.disconnect();
    };
  };

  /** Counts the lines that are on the screen now as seen. */
  note(): void {
    if (!this.parts || (this.seen.length > 0 && !this.seen.includes(false))) return;
    const { card, text } = this.parts;
    const { top, height, count } = linesOf(text);
    // At another width, the lines hold other words.
    if (count !== this.seen.length) this.seen = Array<boolean>(count).fill(false);
    const last = document.hidden ? 0 : Math.min(count, (innerHeight - top) / height);
    for (let line = Math.max(0, Math.floor(-top / height)); line < last; line += 1)
      this.seen[line] ||= isInSight(text, top + line * height, height);
    this.unseen = this.seen.filter((isSeen) => !isSeen).length;
    this.isLong = text.scrollHeight > text.clientHeight || card.clientHeight > viewOf(card).height;
  }

  /** Scrolls to the first line that has not been seen. */
  showUnseen(): void {
    const line = this.seen.indexOf(false);
    if (!this.parts || line < 0) return;
    const { card, text } = this.parts;
    const { height } = linesOf(text);
    const topOfLine = (): number => linesOf(text).top + line * height;
    text.scrollTop = line * height;

    const view = viewOf(card);
    const toLine = topOfLine() - view.top - Math.min(MARGIN_PX, view.height / 4);
    const toEnd = Math.max(0, card.getBoundingClientRect().bottom - view.bottom + height);
    const main = card.closest("main");
    main?.scrollBy(0, Math.min(toLine, toEnd));
    // A banner may lie over the top of the list.
    if (!isInSight(text, topOfLine(), height))
      main?.scrollBy(0, topOfLine() - view.top - view.height / 2);
    this.note();
  }
}

/** Measures where the first line is in the window, how high a line is, and how many there are. */
function linesOf(text: Element): { top: number; height: number; count: number } {
  const style = getComputedStyle(text);
  const padding = parseFloat(style.paddingTop);
  const total = text.scrollHeight - 2 * padding;
  const count = Math.max(1, Math.round(total / parseFloat(style.lineHeight)));
  // Engines round a line's height in different ways, so it is taken from the whole.
  const top = text.getBoundingClientRect().top + padding - text.scrollTop;
  return { top, height: total / count, count };
}
