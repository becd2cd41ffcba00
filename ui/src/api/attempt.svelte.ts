/** Runs the actions that the user starts, and turns their errors into messages. */

import { asApiError, type ApiError } from "./error";

/** How many times the event stream has delivered data, which proves that the broker is there. */
let brokerContacts = $state(0);

/** Records that the broker answers. This clears every "not answering" error on the screen. */
export function recordBrokerContact(): void {
  brokerContacts += 1;
}

/** The state of one action, such as saving a form: whether it is running, and why it failed. */
export class Attempt {
  /** Whether the action is running. */
  busy = $state(false);
  // The last error, with the value that `brokerContacts` had when it happened.
  private failure = $state.raw<{ error: ApiError; brokerContacts: number } | null>(null);

  /** `onFailure` is for a caller that shows errors somewhere else than through `problem`. */
  constructor(private readonly onFailure?: (message: string) => void) {}

  /** Why the last run failed. Null if it succeeded, or if an unreachable broker is back. */
  get problem(): string | null {
    if (!this.failure) return null;
    const { error } = this.failure;
    const isOver = error.code === "unreachable" && brokerContacts > this.failure.brokerContacts;
    return isOver ? null : error.message;
  }

  /** Runs the action, and returns whether it succeeded. It never throws. */
  async run(action: () => Promise<unknown>): Promise<boolean> {
    this.busy = true;
    try {
      await action();
      this.failure = null;
      return true;
    } catch (thrown) {
      const error = asApiError(thrown);
      this.failure = { error, brokerContacts };
      this.onFailure?.(error.message);
      return false;
    } finally {
      this.busy = false;
    }
  }
}
