/** Tests the Settings page, and the messages of the Diagnostics and Machines pages. */

import { join } from "node:path";
import { expect } from "@playwright/test";
import { test } from "./app";
import { button, CONFIG, enter, failSaves, field, MINUTES_IN_A_DAY, openPage } from "./pages";

const closedDaysAgo = (title: string, days: number) => ({
  title,
  minutesAgo: days * MINUTES_IN_A_DAY,
  done: true,
});

test("a retention of 0 keeps the history for ever", async ({ app, page }) => {
  await openPage(app, "Settings");
  const retention = field(page, "Keep history for");
  await enter(retention.getByRole("spinbutton"), "0");
  await expect(retention).toContainText("For ever.");
  await expect(retention.getByRole("spinbutton")).toHaveValue("0");
  expect(app.setting("historyRetentionDays")).toBe(0);
});

test("a shorter retention says how much would go, and asks", async ({ app, page }) => {
  await app.seed([closedDaysAgo("Oldest", 20), closedDaysAgo("Old", 10), closedDaysAgo("New", 1)]);
  await openPage(app, "Settings");
  const days = field(page, "Keep history for").getByRole("spinbutton");
  await enter(days, "25");
  await expect.poll(() => app.setting("historyRetentionDays")).toBe(25);

  await enter(days, "5");
  await expect(page.getByRole("alert")).toContainText("2 closed notifications older than 5 days");
  await button(page, "Cancel").click();
  await expect(days).toHaveValue("25");
  expect([app.setting("historyRetentionDays"), app.titles("resolved").length]).toEqual([25, 3]);

  await enter(days, "5");
  await button(page, "Delete and save").click();
  await expect.poll(() => app.titles("resolved")).toEqual(["New"]);
});

test("a change to one type keeps the entries that could not be read", async ({ app, page }) => {
  const written = {
    // The misspelt `di` and the duration that is not a number are deliberate.
    customNotificationTypes: [{ id: "deploy" }, { di: "release" }],
    toastDurations: { error: "long" },
  };
  app.write(CONFIG, JSON.stringify({ ...JSON.parse(app.read(CONFIG)), ...written }));
  await openPage(app, "Settings");
  await enter(field(page, "Info").getByRole("spinbutton"), "9");
  await enter(page.getByLabel("Name", { exact: true }), "Shipped");
  await expect(field(page, "Shipped")).toBeVisible();
  expect(JSON.parse(app.read(CONFIG))).toMatchObject({
    customNotificationTypes: [{ id: "deploy", displayName: "Shipped" }, { di: "release" }],
    toastDurations: { error: "long", info: 9 },
  });
});

test("a type's name and its switch, changed at once, are both saved", async ({ app, page }) => {
  app.cli("config", "set", "customNotificationTypes", '[{"id": "deploy"}]');
  await openPage(app, "Settings");
  // Hold back every save until both changes have been made.
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(/\/v1\/settings$/, (route) => released.then(() => route.fallback()));
  await page.getByLabel("Name", { exact: true }).fill("Shipped");
  await field(page, "deploy").getByRole("switch").click();
  release();
  await expect
    .poll(() => app.setting("customNotificationTypes"))
    .toMatchObject([{ displayName: "Shipped", enabled: false }]);
});

test("a type named constructor has a duration and a sound like any other", async ({
  app,
  page,
}) => {
  app.cli("config", "set", "customNotificationTypes", '[{"id": "constructor"}]');
  await openPage(app, "Settings");
  const row = field(page, "constructor").first();
  await expect(row.getByRole("spinbutton")).toHaveValue("7");
  await expect(row).not.toContainText("native code");
});

test("a quiet-hours time is saved with Enter", async ({ app, page }) => {
  await openPage(app, "Settings");
  await field(page, "Quiet hours").getByRole("switch").click();
  await enter(page.getByLabel("From", { exact: true }), "23:30");
  await expect.poll(() => app.setting("quietHours")?.start).toBe("23:30");
});

test("quiet hours keep their times while they are off", async ({ app, page }) => {
  app.cli("config", "set", "quietHours", '{"start": "12:15", "end": "13:45"}');
  await openPage(app, "Settings");
  const toggle = field(page, "Quiet hours").getByRole("switch");
  await toggle.click();
  await expect(page.getByLabel("Until")).toBeHidden();
  await page.reload();
  await toggle.click();
  await expect(page.getByLabel("Until")).toHaveValue("13:45");
});

test("quiet hours that end when they begin are refused", async ({ app, page }) => {
  app.cli("config", "set", "quietHours", '{"start": "06:15", "end": "07:00"}');
  await openPage(app, "Settings");
  await page.getByLabel("Until").fill("06:15");
  await page.getByLabel("Until").blur();
  await expect(page.getByRole("alert")).toHaveText("The start and the end must be different times");
  await expect(page.getByLabel("Until")).toHaveValue("07:00");
});

test("Ctrl+C is refused as the hotkey", async ({ app, page }) => {
  await openPage(app, "Settings");
  await button(page, /^Hotkey:/).click();
  await page.keyboard.press("Control+c");
  await expect(page.getByRole("alert")).toContainText("other programs need");
  expect(app.setting("hotkey")).toBe("Ctrl+Super+A");
});

test("the jump hotkey is recorded, and turned off again", async ({ app, page }) => {
  await openPage(app, "Settings");
  await button(page, /^Jump hotkey: none/).click();
  await page.keyboard.press("Control+Alt+j");
  await expect.poll(() => app.setting("jumpHotkey")).toBe("Ctrl+Alt+J");
  await button(page, "Turn the jump hotkey off").click();
  await expect.poll(() => app.setting("jumpHotkey")).toBe(null);
  expect(app.setting("hotkey")).toBe("Ctrl+Super+A");
});

test("every control of the settings goes back when its save fails", async ({ app, page }) => {
  app.cli("config", "set", "customNotificationTypes", '[{"id": "deploy"}]');
  await openPage(app, "Settings");
  await failSaves(page, /\/v1\/settings$/);
  await page.getByRole("slider").fill("0.2");
  await expect(page.getByRole("slider")).toHaveValue("0.8");
  await enter(page.getByLabel("Name", { exact: true }), "Shipped");
  await expect(page.getByLabel("Name", { exact: true })).toHaveValue("deploy");
  await page.getByLabel("Default priority").selectOption("high");
  await expect(page.getByLabel("Default priority")).toHaveValue("normal");
  await field(page, "deploy").getByRole("switch").click();
  await expect(field(page, "deploy").getByRole("switch")).toBeChecked();
});

test("a field stops saying that the broker is away once it is back", async ({ app, page }) => {
  await openPage(app, "Settings");
  const pause = field(page, "Pause");
  await expect(pause).toBeVisible();
  await app.crash();
  await pause.getByRole("switch").click();
  await expect(pause).toContainText("not answering");
  await app.start();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(pause.getByRole("switch")).not.toBeChecked();
});

test("a sound that is too large is refused in megabytes", async ({ app, page }) => {
  await openPage(app, "Settings");
  app.write("long.wav", " ".repeat(11 << 20));
  await page.locator("input[type=file]").setInputFiles(join(app.home, "long.wav"));
  await expect(page.getByRole("alert")).toHaveText("A sound must be at most 10 MB");
});

test("an error that begins with a path spells it as it is", async ({ app, page }) => {
  app.write(".claude/settings.json", "{ oops");
  await openPage(app, "Agents");
  const error = page.locator(".problem", { hasText: "settings.json" }).first();
  await expect(error).toContainText(app.home);
  const firstLetter = (text: Element) => getComputedStyle(text, "::first-letter").textTransform;
  expect(await error.evaluate(firstLetter)).toBe("none");
});

test("diagnostics report a pause and quiet hours as they begin and end", async ({ app, page }) => {
  await openPage(app, "Diagnostics");
  await expect(page.getByText("All is well")).toBeVisible();
  app.cli("pause");
  await expect(page.getByText("1 thing to look at")).toBeVisible();
  const first = page.getByRole("listitem").first();
  await expect(first).toContainText("no toasts or sounds: paused");
  await expect(first.locator("code")).toHaveText("agentnotify resume");
  app.cli("resume");
  await expect(page.getByText("All is well")).toBeVisible();

  const inHours = (hours: number) =>
    new Date(Date.now() + hours * 3_600_000).toTimeString().slice(0, 5);
  app.cli("config", "set", "quietHours", JSON.stringify({ start: inHours(-2), end: inHours(2) }));
  await expect(first).toContainText("quiet hours until");
});

test("a link whose program is missing says so in plain words", async ({ app, page }) => {
  await app.post("/v1/links", {
    name: "lab",
    kind: "command",
    command: ["no-such-carrier"],
    allowFollow: false,
  });
  await openPage(app, "Machines");
  const row = page.getByRole("listitem", { name: "lab" });
  await expect(row).toContainText("no-such-carrier: it is not on the PATH");
});
