const LIFE_MS = 20_000;

/** An outcome tells how an action went. It soon leaves, since later it may no longer be true. */
export class Outcome<T = string> {
  value = $state.raw<T | null>(null);
  private timer: number | undefined;

  show(value: T | null): void {
    this.value = value;
    window.clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.clear(), LIFE_MS);
  }

  clear(): void {
    this.value = null;
  }
}
