/** Tests the Quota and Usage pages. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { INPUT_METHODS, test, type App } from "./app";
import { button, CONFIG, enter, failSaves, field, go, openPage } from "./pages";
import { populateQuota, sendStatusLineReading } from "./quota-sample";

for (const inputMethod of INPUT_METHODS) {
  test(`by ${inputMethod.name}, quota follows readings and its settings apply`, async ({
    app,
    page,
  }) => {
    await app.signIn();
    await inputMethod.press(page.getByRole("link", { name: "Quota" }));
    await expect(page.getByRole("region", { name: "Codex" })).toHaveText(
      /^\s*Codex\s+Not installed\s*$/,
    );
    await sendStatusLineReading(app, 42, 17);
    await expect(page.getByRole("region", { name: "Claude" }).getByRole("listitem")).toHaveText([
      /5-hour 58% left\s+Resets in 2h 1\dm .* Far under pace/,
      /Weekly 83% left\s+Resets in 3d 5h/,
    ]);

    await inputMethod.type(page.getByRole("textbox", { name: "Warn at" }), "half");
    await expect(page.getByRole("alert")).toContainText("whole number from 0 to 99");
    await inputMethod.type(page.getByRole("textbox", { name: "Warn at" }), "10%, 60");
    await expect.poll(() => app.titles("active")).toEqual(["Claude: 5-hour quota at 58% left"]);

    app.write("second/settings.json", "{}");
    await inputMethod.type(
      page.getByRole("textbox", { name: "Add a folder" }),
      join(app.home, "second"),
    );
    await expect(page.getByRole("region", { name: "Claude second" })).toContainText("Signed out");
    await inputMethod.press(page.getByRole("group", { name: "Codex" }).getByLabel("Tray icon"));
    await expect
      .poll(() => app.setting("quotaAccounts")[1])
      .toMatchObject({ id: "codex", inTray: true });

    await inputMethod.press(page.getByRole("switch", { name: "Show quota" }));
    await expect(page.getByRole("heading", { name: "Quota is off" })).toBeVisible();
  });
}

test("usage is empty, then shows each range and grouping, and exports it", async ({
  app,
  page,
}) => {
  await app.signIn();
  await page.getByRole("link", { name: "Usage" }).click();
  await expect(page.getByRole("heading", { name: "Nothing in these days" })).toBeVisible();
  await populateQuota(app);
  await page.getByLabel("7 days").check();
  await expect(page.getByRole("rowheader")).toHaveCount(4);
  await page.getByRole("radio", { name: "Day", exact: true }).check();
  await expect(page.getByRole("rowheader", { name: /^\d{4}-/ }).first()).toBeVisible();
  await page.getByRole("radio", { name: "Project" }).check();
  await expect(page.getByRole("rowheader", { name: /\/home\/dev\// })).toHaveCount(3);

  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export CSV" }).click();
  const csv = readFileSync(await (await download).path(), "utf8");
  expect(csv.trim()).toBe(app.cli("usage", "--by", "project", "--since", "7d", "--csv"));
});

test("ticking an account's checkbox keeps the entries that could not be read", async ({
  app,
  page,
}) => {
  const quotaAccounts = [
    // The misspelt `lable` is deliberate. It must survive the save.
    { id: "claude", lable: "Mine" },
    { id: "codex", label: "Work" },
    { id: "claude:/srv/team" },
  ];
  app.write(CONFIG, JSON.stringify({ ...JSON.parse(app.read(CONFIG)), quotaAccounts }));
  await openPage(app, "Quota");
  await field(page, "Claude").getByLabel("Tray icon").click();
  await expect
    .poll(() => JSON.parse(app.read(CONFIG)).quotaAccounts)
    .toEqual([{ ...quotaAccounts[0], inTray: true }, ...quotaAccounts.slice(1)]);
});

test("a label and a tick, given at once, are both saved", async ({ app, page }) => {
  await openPage(app, "Quota");
  await expect(field(page, "Codex")).toBeVisible();
  // Hold back every save until both changes have been made.
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(/\/v1\/settings$/, (route) => released.then(() => route.fallback()));
  await field(page, "Codex").getByPlaceholder("Label").fill("Work");
  await field(page, "Codex").getByLabel("Tray icon").click();
  release();
  await expect
    .poll(() => app.setting("quotaAccounts"))
    .toMatchObject([{ label: "Work", inTray: true }]);
});

test("an account's controls go back when their save fails", async ({ app, page }) => {
  await openPage(app, "Quota");
  await failSaves(page, /\/v1\/settings$/);
  const codex = field(page, "Codex");
  await codex.getByLabel("Show").click();
  await expect(codex).toContainText("not answering");
  await expect(codex.getByLabel("Show")).toBeChecked();
  await enter(codex.getByPlaceholder("Label"), "Work");
  await expect(codex.getByPlaceholder("Label")).toHaveValue("");
});

test("the default folder is recognised by its full path", async ({ app, page }) => {
  app.write(".claude/settings.json", "{}");
  await openPage(app, "Quota");
  await enter(page.getByPlaceholder("Full path"), join(app.home, ".claude"));
  await expect(page.getByText("That folder is listed already.")).toBeVisible();
  await expect(page.getByText("It was not found.")).toBeHidden();
});

test("an added folder is removed", async ({ app, page }) => {
  app.write("second/settings.json", "{}");
  await openPage(app, "Quota");
  await enter(page.getByPlaceholder("Full path"), join(app.home, "second"));
  await button(field(page, "Claude second"), "Remove…").click();
  await button(page, "Remove").click();
  await expect(page.getByRole("region", { name: "Claude second" })).toBeHidden();
  await expect.poll(() => app.setting("quotaAccounts")).toEqual([]);
});

test("diagnostics give each account its remedy, and call a hidden one hidden", async ({
  app,
  page,
}) => {
  app.cli("config", "set", "quotaPolling", "false");
  const folders = [".claude-a", ".claude-b"];
  for (const folder of folders) {
    const oauthAccount = { accountUuid: folder, organizationUuid: "o" };
    app.write(`${folder}/.claude.json`, JSON.stringify({ oauthAccount }));
  }
  app.cli("config", "set", "quotaAccounts", '[{"id": "codex", "hidden": true}]');
  app.cli("quota");
  await openPage(app, "Diagnostics");
  await expect(page.getByText("It shows after the next reply")).toHaveCount(2);
  await expect(page.getByText("Codex: hidden")).toBeVisible();
});

/** Writes a log in which each model took this many input tokens. */
function logUsage(app: App, tokens: Record<string, number>): void {
  const lines = Object.entries(tokens).map(([model, input_tokens]) => {
    const message = { id: model, model, usage: { input_tokens, output_tokens: 0 } };
    const timestamp = new Date().toISOString();
    return {
      type: "assistant",
      timestamp,
      cwd: "/shop",
      sessionId: "a",
      requestId: model,
      message,
    };
  });
  app.write(
    ".claude/projects/shop/a.jsonl",
    `${lines.map((line) => JSON.stringify(line)).join("\n")}\n`,
  );
}

test("usage is sorted by cost", async ({ app, page }) => {
  logUsage(app, { "claude-haiku-4-5": 2_000_000, "claude-opus-5": 1_000_000, own: 3_000_000 });
  await openPage(app, "Usage");
  await expect(page.getByRole("rowheader")).toHaveText([/own/, /haiku/, /opus/]);
  await button(page, "Cost").click();
  await expect(page.getByRole("rowheader")).toHaveText([/opus/, /haiku/, /own/]);
});

test("usage keeps its range and grouping through a reload and Back", async ({ app, page }) => {
  logUsage(app, { own: 1 });
  await openPage(app, "Usage");
  await page.getByLabel("7 days").check();
  await page.getByRole("radio", { name: "Project" }).check();
  await page.reload();
  await go(page, "Settings");
  await page.goBack();
  await expect(page.getByLabel("7 days")).toBeChecked();
  await expect(page.getByRole("rowheader")).toHaveText([/shop/]);
});

test("an unpriced model is given a price, and loses it again", async ({ app, page }) => {
  logUsage(app, { "own-1.5": 2_000_000 });
  await openPage(app, "Usage");
  const price = page.getByRole("form", { name: "Price of own-1.5" });
  await price.getByLabel("Input").fill("1.25");
  await enter(price.getByLabel("Output"), "10");
  await expect(page.getByRole("row", { name: /own-1.5/ })).toContainText("$2.50");
  await button(price, "Remove…").click();
  await button(price, "Remove").click();
  await expect(page.getByRole("row", { name: /own-1.5/ })).toContainText("Unpriced");
});
