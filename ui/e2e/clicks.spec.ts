/** Tests that a double click or a repeated Enter does not act twice, or on the wrong control. */

import { expect, type Locator, type Page } from "@playwright/test";
import { test } from "./app";
import { recordWriteRequests } from "./cards";
import { advanceUntil, controlTime, stopTime } from "./time";

/** Returns a function that clicks where `target` is now, whatever is there by then. */
async function aimAt(target: Locator): Promise<() => Promise<void>> {
  await target.hover();
  const { x, y, width, height } = await target.boundingBox();
  return () => target.page().mouse.click(x + width / 2, y + height / 2);
}

/** Goes from the first step of the welcome page to the one that sends a test. */
async function goToTestStep(page: Page): Promise<void> {
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(page.getByText("Start at login")).toBeVisible();
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(page.getByRole("button", { name: "Send a test" })).toBeEnabled();
}

test("a second click does not close the row that slid under the pointer", async ({ app, page }) => {
  for (const title of ["One", "Two", "Three"]) app.cli("send", title, "--type", "blocked");
  await controlTime(page);
  await app.signIn();
  const changes = recordWriteRequests(app);
  const click = await aimAt(page.getByRole("button", { name: "Done" }).first());
  await stopTime(page);
  await click();
  await advanceUntil(page, async () => expect(await page.getByRole("article").count()).toBe(2));
  await click();
  expect(await changes()).toHaveLength(1);

  // After this delay, the button that slid under the pointer accepts clicks.
  await page.clock.runFor(600);
  await click();
  await expect.poll(() => app.titles("active")).toEqual(["Three"]);
});

test("a second click does not remove the next follow", async ({ app, page }) => {
  await app.hook("claude", "shop", "UserPromptSubmit");
  const agent = JSON.parse(app.cli("agent", "list")).agents[0].agentId;
  app.cli("host", "add", "local_event", "local");
  for (const key of ["builds", "deploys", "alerts"]) {
    const { sourceId } = JSON.parse(app.cli("source", "add", "local", "events", key));
    app.cli("subscription", "add", sourceId, "--agent", agent);
  }
  await controlTime(page);
  await app.signIn();
  await page.getByRole("link", { name: "Agents" }).click();
  const removals = recordWriteRequests(app);
  const buttons = page.getByRole("button", { name: /^Stop following/ });
  await expect(page.getByRole("progressbar")).toHaveCount(0);
  const click = await aimAt(buttons.first());
  await stopTime(page);
  await click();
  await advanceUntil(page, async () => expect(await buttons.count()).toBe(2));
  await click();
  expect(await removals()).toHaveLength(1);
});

test("a double click connects once, and sends one test", async ({ app, page }) => {
  app.write(".claude/settings.json", "{}");
  await controlTime(page);
  await app.signIn();
  await page.getByRole("button", { name: "Connect…" }).click();
  const connect = page.getByRole("button", { name: "Connect Claude Code" });
  await expect(connect).toBeVisible();
  const posts = recordWriteRequests(app);
  await stopTime(page);
  await connect.dblclick();
  await page.clock.resume();
  await expect(page.getByText("Connected", { exact: true })).toBeVisible();
  expect(await posts()).toHaveLength(1);

  await goToTestStep(page);
  const earlier = (await posts()).length;
  await stopTime(page);
  await page.getByRole("button", { name: "Send a test" }).dblclick();
  expect(await posts()).toHaveLength(earlier + 1);
});

test("a button whose action is under way does not run again", async ({ app, page }) => {
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/v1/interactions/request", (route) => released.then(() => route.abort()));
  await controlTime(page);
  await app.signIn();
  await goToTestStep(page);
  const posts = recordWriteRequests(app);
  const button = page.getByRole("button", { name: "Send a test" });
  await button.click();
  await stopTime(page);
  await button.click({ force: true });
  await button.press("Enter");
  expect(await posts()).toHaveLength(1);
  await expect(button).toBeDisabled();

  release();
  await page.clock.resume();
  await expect(button).toBeEnabled();
  await expect(button).toBeFocused();
});

test("a second Enter does not send a form that is on its way", async ({ app, page }) => {
  await app.signIn();
  await page.getByRole("link", { name: "Machines" }).click();
  await page.getByLabel("Through").selectOption({ label: "Docker" });
  // The request never gets its reply.
  await page.route("**/v1/links", async (route) => {
    if (route.request().method() === "GET") await route.continue();
  });
  const changes = recordWriteRequests(app);
  await page.getByLabel("Container").pressSequentially("web\n\n");
  expect(await changes()).toEqual(["/v1/links"]);
});
