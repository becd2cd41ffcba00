/** Tests the main tasks from start to end, most of them once by mouse and once by keyboard. */

import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { INPUT_METHODS, test } from "./app";

for (const inputMethod of INPUT_METHODS) {
  test.describe(`by ${inputMethod.name}`, () => {
    const button = (scope, name: string | RegExp) =>
      scope.getByRole("button", { name, exact: true });
    const go = (page, name: string) =>
      inputMethod.press(page.getByRole("navigation").getByRole("link", { name }));

    test("the first run connects an agent after showing the change, and ends with a test", async ({
      app,
      page,
    }) => {
      const before = '{ "theme": "dark" }\n';
      app.write(".claude/settings.json", before);
      await app.signIn();
      await inputMethod.press(button(page, "Connect…"));
      await inputMethod.press(page.locator("summary", { hasText: "settings.json" }));
      await expect(page.getByRole("group", { name: /settings\.json/ })).toContainText(
        "hook claude",
      );
      expect(app.read(".claude/settings.json")).toBe(before);

      await inputMethod.press(button(page, "Connect Claude Code"));
      await expect(page.getByText("Connected", { exact: true })).toBeVisible();
      expect(app.read(".claude/settings.json")).toContain("agentnotify hook claude");
      await inputMethod.press(button(page, "Continue"));
      await expect(page.getByText("Start at login")).toBeVisible();
      await inputMethod.press(button(page, "Continue"));
      await inputMethod.press(button(page, "Send a test"));
      await inputMethod.press(button(page, "Ship it"));
      await expect(page.getByRole("status")).toContainText("Your answer arrived");

      await app.hook("claude", "shop", "UserPromptSubmit");
      await go(page, "Agents");
      await expect(page.getByRole("listitem").filter({ hasText: "shop" })).toContainText("working");
      await inputMethod.press(button(page, "Disconnect…"));
      await inputMethod.press(button(page, "Disconnect Claude Code"));
      await expect(page.getByText("Not connected")).toBeVisible();
      expect(app.read(".claude/settings.json")).toBe(before);
    });

    test("the inbox answers a hook and a text question, and marks done", async ({ app, page }) => {
      const hook = app.hook("claude", "shop", "PermissionRequest", {
        tool_name: "Bash",
        tool_input: { command: "make" },
      });
      await expect.poll(() => app.titles("active")).toHaveLength(1);
      await app.signIn();
      const answers = page.locator(".answers[aria-busy=false]");
      await inputMethod.press(button(answers, "Allow"));
      expect(await hook).toContain('"behavior":"allow"');

      const asked = app.run(["ask", "Which version?"]);
      await inputMethod.press(button(answers, "Reply…"));
      await inputMethod.type(page.getByLabel("Your answer"), "2.4 done");
      expect(await asked).toBe("2.4 done");

      app.cli("send", "Stuck", "--type", "blocked");
      await expect(page).toHaveTitle(/^\(1\) Inbox/);
      await inputMethod.press(button(page, "Done"));
      await expect(page.getByText("Nobody is waiting")).toBeVisible();
      await inputMethod.press(button(page, "Undo"));
      await expect.poll(() => app.titles("active")).toEqual(["Stuck"]);
    });

    test("a jump says how far it got, and the details say why", async ({ app, page }) => {
      await app.hook("claude", "shop", "Stop");
      await app.signIn();
      await inputMethod.press(button(page, "Jump"));
      await expect(
        page.getByRole("status").filter({ hasText: /no desktop|no window/ }),
      ).toBeVisible();
      // A card that has only just arrived takes no key.
      await expect(button(page, "Done")).toBeEnabled();
      await page.keyboard.press("w");
      await expect(page.getByRole("list", { name: /and why/ })).toContainText("jump failed");
    });

    test("a link is refused with the reason, added, seen to be down, and removed", async ({
      app,
      page,
    }) => {
      app.write("bin/docker", '#!/bin/sh\necho "No such container: $3" >&2; exit 1');
      chmodSync(join(app.home, "bin/docker"), 0o700);
      await app.signIn();
      await go(page, "Machines");
      await expect(page.getByText("Only this machine")).toBeVisible();
      await inputMethod.choose(page.getByLabel("Through"), "Docker");
      await inputMethod.type(page.getByLabel("Container"), "-web");
      await expect(page.getByRole("alert")).toContainText("container must be one word");
      await inputMethod.type(page.getByLabel("Container"), "web.1");
      const row = page.getByRole("listitem", { name: "web" });
      await expect(row).toContainText("No such container: web.1");
      await inputMethod.press(button(row, "Remove…"));
      await inputMethod.press(button(row, "Remove"));
      await expect(page.getByText("Only this machine")).toBeVisible();
    });

    test("the history searches, filters, pages and acts in bulk", async ({ app, page }) => {
      const row = (_, n: number) => ({
        title: `Build ${n}`,
        minutesAgo: n + 1,
        done: n > 1,
        project: n % 2 ? "shop" : "docs",
      });
      await app.seed([
        ...Array.from({ length: 60 }, row),
        { title: "Old", message: "A Zebra crossed", minutesAgo: 999, done: true },
      ]);
      await app.signIn();
      await go(page, "History");
      const rows = page.getByRole("list", { name: "Notifications" }).getByRole("listitem");
      await expect(rows).toHaveCount(50);
      await inputMethod.press(button(page, "Older"));
      await expect(rows).toHaveCount(11);

      await inputMethod.type(page.getByRole("searchbox"), "zebra");
      await expect(rows).toHaveText([/Old/]);
      await inputMethod.press(page.getByLabel("Select Old"));
      await inputMethod.press(button(page, "Delete…"));
      await inputMethod.press(button(page, "Delete"));
      await expect(page.getByText("No match")).toBeVisible();

      await inputMethod.type(page.getByRole("searchbox"), "build");
      await inputMethod.choose(page.getByLabel("Status"), "Still open");
      await expect(rows).toHaveCount(2);
      await inputMethod.type(page.getByLabel("Project"), "shop");
      await expect(rows).toHaveCount(1);
      await inputMethod.press(page.getByLabel("Select all on this page"));
      await inputMethod.press(button(page, "Dismiss"));
      await expect
        .poll(() => [app.titles("dismissed"), app.titles("active")])
        .toEqual([["Build 1"], ["Build 0"]]);
    });

    test("settings apply, and an invalid one is refused beside its field", async ({
      app,
      page,
    }) => {
      await app.signIn();
      await go(page, "Settings");
      const field = (name: string) => page.getByRole("group", { name, exact: true });
      const becomes = (key: string, value) => expect.poll(() => app.setting(key)).toEqual(value);

      await inputMethod.press(button(page, /^Hotkey:/));
      await page.keyboard.press("Control+Alt+n");
      await becomes("hotkey", "Ctrl+Alt+N");
      await inputMethod.press(field("Quiet hours").getByRole("switch"));
      await becomes("quietHours", { start: "22:00", end: "07:00", enabled: true });

      const toasts = field("Toasts at once");
      await inputMethod.type(toasts.getByRole("spinbutton"), "99");
      await expect(toasts.getByRole("alert")).toHaveText("It must be a whole number from 1 to 20");
      await expect(toasts.getByRole("spinbutton")).toHaveValue("5");
      expect(app.setting("maxVisibleToasts")).toBe(5);
      await inputMethod.type(toasts.getByRole("spinbutton"), "3");
      await becomes("maxVisibleToasts", 3);
      await expect(page.getByRole("alert")).toHaveCount(0);

      await inputMethod.type(field("New type").getByRole("textbox"), "error");
      await expect(field("New type").getByRole("alert")).toContainText("exists already");
      await inputMethod.type(field("New type").getByRole("textbox"), "release");
      await inputMethod.choose(page.getByLabel("Sound for release", { exact: true }), "Knock");
      await becomes("typeSoundFiles", { release: "knock.wav" });
      const preview = page.waitForResponse(/\/v1\/sounds\/knock\.wav$/);
      await inputMethod.press(button(page, "Play: Sound for release"));
      expect((await preview).ok()).toBe(true);

      const token = app.cli("token");
      await inputMethod.press(button(page, "Replace…"));
      await inputMethod.press(button(page, "Replace"));
      await expect.poll(() => app.cli("token")).not.toBe(token);
      app.cli("config", "set", "doNotDisturb", "true");
      await expect(field("Do not disturb").getByRole("switch")).toBeChecked();
    });

    test("diagnostics show what doctor knows, and the log", async ({ app, page }) => {
      await app.signIn();
      await go(page, "Diagnostics");
      await expect(page.getByText("All is well")).toBeVisible();
      await expect(page.getByRole("group", { name: "The end of the log" })).toContainText(
        "listening on",
      );
      app.write(".config/agent-notify/config.toml", "events.stop = 3");
      await inputMethod.press(button(page, "Check again"));
      await expect(page.getByRole("listitem").first()).toContainText(
        "events.stop must be true or false",
      );
    });
  });
}

test("a sound is imported, and what is no sound is refused", async ({ app, page }) => {
  await app.signIn();
  await page.getByRole("link", { name: "Settings" }).click();
  // Download a built-in tone with the page's own credentials, to have a valid WAV file to import.
  const preview = page.waitForResponse(/chime\.wav$/);
  await page.getByRole("button", { name: "Play: Sound", exact: true }).click();
  const headers = await (await preview).request().allHeaders();
  const buffer = await (await page.request.get((await preview).url(), { headers })).body();

  app.write("notes.wav", "text");
  await page.locator("input[type=file]").setInputFiles(join(app.home, "notes.wav"));
  await expect(page.getByRole("alert")).toContainText("not WAV or MP3 audio");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "door bell.wav", mimeType: "audio/wav", buffer });
  await page
    .getByRole("combobox", { name: "Sound", exact: true })
    .selectOption({ label: "Door-bell" });
  await expect.poll(() => app.setting("defaultSoundFile")).toMatch(/^door-bell-[0-9a-f]{16}\.wav$/);
});

test("the inbox pauses and resumes, and an update's buttons cover none of its text", async ({
  app,
  page,
}) => {
  app.cli("send", "Built", "A line that runs as far as the buttons. ".repeat(9));
  await app.signIn();
  const update = page.getByRole("article");
  const text = await update.getByRole("paragraph").boundingBox();
  const done = await update.getByRole("button", { name: "Done" }).boundingBox();
  expect(done.y).toBeGreaterThanOrEqual(text.y + text.height);

  await page.getByRole("button", { name: "Pause toasts" }).click();
  await page.getByRole("button", { name: "1 hour" }).click();
  await expect(page.getByText(/Toasts are paused\s+until/)).toBeVisible();
  await page.getByRole("button", { name: "Resume" }).click();
  await expect.poll(() => app.setting("pauseNotifications")).toBe(false);
});

test("a reason, a confirmation and a form can each be left", async ({ app, page }) => {
  const call = { tool_name: "Bash", tool_input: { command: "make" } };
  const hook = app.hook("claude", "shop", "PermissionRequest", call);
  await expect.poll(() => app.titles("active")).toHaveLength(1);
  await app.signIn();
  await page.getByRole("button", { name: "Reason…" }).click();
  await page.getByRole("button", { name: "Back to the answers" }).click();
  await page.locator(".answers[aria-busy=false]").getByRole("button", { name: "Allow" }).click();
  expect(await hook).toContain('"behavior":"allow"');

  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("button", { name: "Replace…" }).click();
  await page.getByRole("button", { name: "Cancel" }).press("Escape");
  await expect(page.getByRole("button", { name: "Replace…" })).toBeFocused();

  await page.getByRole("link", { name: "Channels" }).click();
  await page.getByRole("button", { name: /^Slack/ }).click();
  await page.getByRole("link", { name: "Channels" }).click();
  await expect(page.getByRole("heading", { name: "Channels", level: 1 })).toBeVisible();
});
