/** Stops the page's clock, so that "a moment later" means the same on a busy machine. */
import { expect, type Page } from "@playwright/test";

/** Takes over the page's timers. They run as usual until `stopTime`. Call it before signing in. */
export async function controlTime(page: Page): Promise<void> {
  await page.clock.install();
}

/** Lets everything that is settling settle, and then stops the page's timers. */
export async function stopTime(page: Page): Promise<void> {
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 60_000);
  // The jump fires only the timers that were set, and a card's hold sets its own after two frames.
  await page.clock.runFor(600);
}

/** Advances the stopped clock in small steps until `check` passes, and by no more than that. */
export async function advanceUntil(page: Page, check: () => Promise<void>): Promise<void> {
  await expect(async () => {
    await page.clock.runFor(50);
    await check();
  }).toPass({ intervals: [20], timeout: 20_000 });
}
