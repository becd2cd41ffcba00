/** Tests that a key acts only on the card that the user selected and can see. */

import { expect, type Page } from "@playwright/test";
import { test, type App } from "./app";
import {
  ALLOW_OR_DENY,
  card,
  requestPermission,
  waitUntilAnswerable,
  recordWriteRequests,
} from "./cards";
import { advanceUntil, controlTime, stopTime } from "./time";

const LONG_FILE = Array.from({ length: 60 }, (_, line) => `line ${line}`).join("\n");
const write = (name: string) => ({ file_path: `${name}.txt`, content: LONG_FILE });

test("the rest of a reason answers no other card when its own is answered elsewhere", async ({
  app,
  page,
}) => {
  await requestPermission(app, "shop", "Bash", { command: "git push --force" });
  const other = await requestPermission(app, "docs", "Bash", { command: "make html" });
  await app.signIn();
  const changes = recordWriteRequests(app);
  await card(app, "make html").getByRole("button", { name: "Reason…" }).click();
  await page.keyboard.type("no, keep ");
  app.cli("answer", other.id, "allow");
  await expect(card(app, "make html").getByRole("button", { name: "Deny" })).toHaveCount(0);
  await waitUntilAnswerable(app);
  await page.keyboard.type("line 2\n");

  expect(await changes()).toEqual([]);
  await expect(page.getByLabel("Why not")).toHaveValue("no, keep line 2");
  await expect(page.getByRole("alert")).toContainText("Your text was not sent");
  await page.getByRole("button", { name: "Discard" }).click();
  await expect(page.getByRole("article")).toHaveCount(1);
});

test("when the selected card vanishes, keys do nothing until the user selects again", async ({
  app,
  page,
}) => {
  const first = await requestPermission(app, "docs", "Bash", { command: "make html" });
  const second = await requestPermission(app, "shop", "Bash", { command: "git push --force" });
  await app.signIn();
  await waitUntilAnswerable(app);
  const changes = recordWriteRequests(app);
  app.cli("answer", first.id, "deny");
  await expect(page.getByRole("article")).toHaveCount(1);
  await waitUntilAnswerable(app);
  await page.keyboard.press("1");
  expect(await changes()).toEqual([]);
  await expect(page.getByRole("status")).toContainText("No longer open: docs-1: make html");

  // The `r` finds no card, and the `k` and the `j` of the reason must not select one.
  await page.keyboard.type("rkeep it, just 1");
  expect(await changes()).toEqual([]);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("1");
  expect(await second.reply).toContain('"behavior":"allow"');
});

test("the card with the focus is the one that a key answers, and the notice names it", async ({
  app,
  page,
}) => {
  const asked = [];
  for (const name of ["one", "two", "three", "four"])
    asked.push(await requestPermission(app, name, "Write", write(name)));
  await app.signIn();
  await waitUntilAnswerable(app);
  const changes = recordWriteRequests(app);
  await card(app, "four.txt").getByRole("group", { name: "The change" }).click();
  await page.keyboard.press("2");
  expect(await changes()).toEqual([`/v1/interactions/${asked[3].id}/respond`]);
  await expect(page.getByRole("status")).toHaveText(/Deny.*four-1: .*four\.txt/);

  await expect(page.getByRole("article")).toHaveCount(3);
  await card(app, "two.txt").getByRole("button", { name: "Allow" }).focus();
  await expect(card(app, "two.txt")).toHaveAttribute("aria-current", "true");
});

test("no key acts on a card that is out of view", async ({ app, page }) => {
  for (const name of ["one", "two", "three", "four"])
    await requestPermission(app, name, "Write", write(name));
  await app.signIn();
  const changes = recordWriteRequests(app);
  const first = card(app, "one.txt");
  for (const key of ["1", "Enter"]) {
    await waitUntilAnswerable(app);
    await first.getByRole("button", { name: "Allow" }).focus();
    await page.getByRole("main").evaluate((main) => main.scrollTo(0, main.scrollHeight));
    await expect(first).not.toBeInViewport();
    await page.keyboard.press(key);
    expect(await changes()).toEqual([]);
    await expect(first).toBeInViewport();
  }
});

test("d leaves a question open, and a question that arrives takes no selection", async ({
  app,
  page,
}) => {
  app.cli("send", "Built");
  await app.signIn();
  await waitUntilAnswerable(app);
  const { id } = await requestPermission(app, "shop", "Bash", { command: "make" });
  await expect(page.getByRole("article")).toHaveCount(2);
  await waitUntilAnswerable(app);
  await expect(card(app, "Built")).toHaveAttribute("aria-current", "true");

  await page.keyboard.press("ArrowUp");
  const changes = recordWriteRequests(app);
  await page.keyboard.press("d");
  expect(await changes()).toEqual([]);
  await page.keyboard.press("1");
  expect(await changes()).toEqual([`/v1/interactions/${id}/respond`]);
});

test("a key does not answer a card until a moment after it was drawn", async ({ app, page }) => {
  await controlTime(page);
  await app.signIn();
  await page.getByRole("link", { name: "Inbox" }).click();
  await expect(page.getByRole("heading", { name: "Inbox" })).toBeVisible();
  await stopTime(page);
  // Like a hidden or overloaded window, the page runs its timers but gets no frames.
  const resumeFrames = await page.evaluateHandle(() => {
    const requestFrame = window.requestAnimationFrame.bind(window);
    const waiting: FrameRequestCallback[] = [];
    window.requestAnimationFrame = (callback) => waiting.push(callback);
    return () => {
      window.requestAnimationFrame = requestFrame;
      for (const callback of waiting) requestFrame(callback);
    };
  });
  await app.post("/v1/interactions/request", { prompt: "Deploy?", choices: ALLOW_OR_DENY });
  await advanceUntil(page, async () => expect(await page.getByRole("article").count()).toBe(1));
  const changes = recordWriteRequests(app);
  await page.clock.runFor(2000);
  await page.keyboard.press("1");
  expect(await changes()).toEqual([]);

  await resumeFrames.evaluate((resume) => resume());
  await page.clock.runFor(400);
  await page.keyboard.press("1");
  expect(await changes()).toEqual([]);

  await page.clock.runFor(200);
  await page.keyboard.press("1");
  expect(await changes()).toEqual([expect.stringMatching(/\/respond$/)]);
});

test("a second key does not answer the card that moved up, and each Done can be undone", async ({
  app,
  page,
}) => {
  for (const prompt of ["First?", "Second?"])
    await app.post("/v1/interactions/request", { prompt, choices: ALLOW_OR_DENY });
  for (const title of ["Built", "Tested"]) app.cli("send", title);
  await controlTime(page);
  await app.signIn();
  await waitUntilAnswerable(app);
  const changes = recordWriteRequests(app);
  const articles = page.getByRole("article");
  await stopTime(page);
  await page.keyboard.press("1");
  await advanceUntil(page, async () => expect(await articles.count()).toBe(3));
  await page.keyboard.press("1");
  expect(await changes()).toHaveLength(1);

  await page.clock.runFor(600);
  // Each key with the number of cards that it leaves. The capital stands for Caps Lock.
  for (const [key, count] of Object.entries({ "1": 2, d: 1, D: 0 })) {
    await page.keyboard.press(key);
    await advanceUntil(page, async () => expect(await articles.count()).toBe(count));
  }
  await page.keyboard.type("uu");
  await expect.poll(() => app.titles("active").sort()).toEqual(["Built", "Tested"]);
});

test("a notification that arrives neither scrolls the inbox nor takes the focus", async ({
  app,
  page,
}) => {
  await app.seed(Array.from({ length: 30 }, (_, n) => ({ title: `Old ${n}`, minutesAgo: n + 1 })));
  await app.hook("claude", "shop", "UserPromptSubmit");
  await app.signIn();
  const message = page.getByRole("button", { name: /^shop/ });
  await waitUntilAnswerable(app);
  await message.focus();
  await expect(message).toBeInViewport();
  app.cli("send", "New", "--type", "blocked");
  await expect(page.getByRole("article")).toHaveCount(31);
  await expect(card(app, "New").getByRole("button", { name: "Done" })).toBeEnabled();
  expect(await message.evaluate((button) => button === document.activeElement)).toBe(true);
  await expect(message).toBeInViewport();
});

test("the arrow keys scroll a diff that has the focus", async ({ app, page }) => {
  for (const name of ["one", "two"]) await requestPermission(app, name, "Write", write(name));
  await app.signIn();
  const diff = card(app, "one.txt").getByRole("group", { name: "The change" });
  await diff.click();
  await page.keyboard.press("ArrowDown");
  await expect(diff).toBeFocused();
  await expect.poll(() => diff.evaluate((box) => box.scrollTop)).toBeGreaterThan(0);
});

/** Raises a permission request and then the question "Name?", and returns the question. */
async function raiseTwoCards(app: App) {
  await requestPermission(app, "shop", "Bash", { command: "git push --force" });
  return app.post("/v1/interactions/request", { kind: "text", prompt: "Name?" });
}

/** Loads the popover as the tray app does, already opened for the card `shownFor` if given. */
async function openPopover(app: App, page: Page, shownFor?: string) {
  await app.signIn();
  await page.addInitScript((shownFor) => {
    const token = localStorage.getItem("agentnotify.session");
    Object.assign(window, { agentnotifyShell: { token, shownFor } });
  }, shownFor);
  await page.goto(`http://127.0.0.1:${app.port}/ui/popover.html`);
}

test("the popover starts on the card that it was opened for, or where one was typing", async ({
  app,
  page,
}) => {
  const question = await raiseTwoCards(app);
  await openPopover(app, page);
  await waitUntilAnswerable(app);
  const show = (detail: string | null) =>
    page.evaluate((detail) => {
      dispatchEvent(new CustomEvent("agentnotify:shown", { detail }));
    }, detail);

  await show(question.notification_id);
  await expect(card(app, "Name?")).toBeFocused();
  // The leading `r` is the shortcut that opens the text field.
  await page.keyboard.type("rplan ");
  await show(null);
  await waitUntilAnswerable(app);
  await page.keyboard.type("1");
  await expect(page.getByLabel("Your answer")).toHaveValue("plan 1");
});

test("the popover selects the card that it was opened for before its script ran", async ({
  app,
  page,
}) => {
  const question = await raiseTwoCards(app);
  await openPopover(app, page, question.notification_id);
  await expect(card(app, "Name?")).toBeFocused();
});
