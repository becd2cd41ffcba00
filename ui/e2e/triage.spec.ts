/** Tests snoozing and muting in the popover, and the key that jumps to the next wait. */

import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { test } from "./app";
import { card, recordWriteRequests, requestPermission, waitUntilAnswerable } from "./cards";
import { button, openPopover } from "./pages";
import { agentRow, finishTurn, startTurn } from "./turns";

test("a snoozed card leaves the count and keeps its answers, and the list never looks calm", async ({
  app,
  page,
}) => {
  await page.setViewportSize({ width: 400, height: 600 });
  await startTurn(app, "shop", "Fix the cart total");
  const shop = await requestPermission(app, "shop", "Bash", { command: "npm test" });
  await startTurn(app, "docs", "Repair the links");
  await requestPermission(app, "docs", "Bash", { command: "git push" });
  await openPopover(app);
  await waitUntilAnswerable(app);

  await page.keyboard.press("z");
  await expect(page.getByRole("heading", { name: "Needs you 1" })).toBeVisible();
  await expect(card(app, "npm test")).toContainText("Until ");
  await expect(card(app, "git push")).toHaveAttribute("aria-current", "true");
  app.cli("mute", "--project", "site", "1h");
  await expect(page.getByRole("list", { name: "Mutes" })).toContainText("Project site");
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("[aria-disabled]")).toHaveCount(0);
    await page.screenshot({ path: test.info().outputPath(`${colorScheme}.png`) });
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  }

  await card(app, "git push").getByRole("button", { name: "Snooze for 10 minutes" }).click();
  await expect(page.getByRole("heading", { name: "Snoozed and muted 2" })).toBeVisible();
  await expect(page.getByText("Nobody is waiting")).toHaveCount(0);

  await card(app, "npm test").getByRole("heading").click();
  await card(app, "npm test").getByRole("button", { name: "Allow", exact: true }).click();
  expect(await shop.reply).toContain('"behavior":"allow"');
  await expect(page.getByRole("article")).toHaveCount(1);
  await card(app, "git push").getByRole("button", { name: "End the snooze" }).click();
  await expect(page.getByRole("heading", { name: "Needs you 1" })).toBeVisible();
});

test("an agent is muted on its row, and what it sends is still listed", async ({ app, page }) => {
  await page.setViewportSize({ width: 400, height: 600 });
  await finishTurn(app, "shop", { task: "Fix the cart total" });
  await openPopover(app);
  const row = agentRow(page, "shop");
  await row.locator("[data-agent-row]").press("m");
  await expect(row.getByRole("img", { name: "Muted" })).toBeVisible();
  await expect(card(app, "Shall I go on?")).toContainText("Muted");

  await row.locator("[data-agent-row]").press("w");
  await expect(button(page, "Mute its waits too")).toBeVisible();
  await page.screenshot({ path: test.info().outputPath("row.png") });
  await button(page, "Mute its waits too").click();
  await expect.poll(() => app.cli("mute")).toContain("agent shop is muted, with its waits");
  await button(page, "Unmute shop").click();
  await expect(page.getByText("Muted")).toHaveText(["shop is no longer muted."]);
});

test("n jumps to the next wait, but no typed word jumps, snoozes or mutes", async ({
  app,
  page,
}) => {
  await requestPermission(app, "shop", "Bash", { command: "npm test" });
  await openPopover(app);
  await waitUntilAnswerable(app);
  const writes = recordWriteRequests(app);
  for (const words of ["no, 1", "sure 1", "maybe 1"]) {
    await page.keyboard.type(words);
    await expect(page.getByRole("status")).toContainText("looked like typing");
    await page.keyboard.press("ArrowDown");
  }

  const request = page.waitForRequest("**/v1/jump");
  await page.keyboard.press("n");
  expect((await request).postDataJSON()).toEqual({ next: true });
  expect(await writes()).toEqual(["/v1/jump"]);
});

test("a question with several choices has a key for each, one to send and one to snooze", async ({
  app,
  page,
}) => {
  await page.setViewportSize({ width: 400, height: 720 });
  const options = Array.from({ length: 10 }, (_, index) => ({ label: `Shard ${index + 1}` }));
  const { reply } = await requestPermission(app, "shop", "AskUserQuestion", {
    questions: [{ question: "Which shards?", header: "Shards", multiSelect: true, options }],
  });
  await openPopover(app);
  await waitUntilAnswerable(app);

  await page.keyboard.type("2a");
  await expect(page.getByRole("button", { pressed: true })).toHaveCount(2);
  await page.screenshot({ path: test.info().outputPath("choices.png") });
  await page.keyboard.press("z");
  await expect(card(app, "Which shards?")).toContainText("Until ");
  await page.keyboard.press("ArrowDown");
  await waitUntilAnswerable(app);
  await page.keyboard.press("s");
  expect(await reply).toContain("Shard 2, Shard 10");
});
