/** Shows the result of an action for a short time. */

const MESSAGE_LIFETIME_MS = 20_000;

/** The result of an action. It clears itself soon, because later it may no longer be true. */
export class TemporaryMessage<T = string> {
  value = $state.raw<T | null>(null);
  private timer: number | undefined;

  /** Replaces the message, and restarts its lifetime. */
  show(value: T | null): void {
    this.value = value;
    window.clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.clear(), MESSAGE_LIFETIME_MS);
  }

  /** Removes the message now. */
  clear(): void {
    this.value = null;
  }
}
