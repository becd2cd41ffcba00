/**
 * Tests the page's connection to the broker: the stream that tabs share, and unreadable replies.
 */

import { expect, type Page } from "@playwright/test";
import { test } from "./app";

test("eight tabs share one stream, and another tab takes over when the reading tab closes", async ({
  app,
  page,
}) => {
  app.cli("send", "First");
  await app.signIn();
  const tabs: Page[] = [];
  while (tabs.length < 7) {
    const tab = await page.context().newPage();
    await tab.goto(page.url(), { timeout: 20_000 });
    await expect(tab.getByRole("article")).toHaveCount(1);
    tabs.push(tab);
  }

  await page.close();
  app.cli("send", "Second");
  for (const tab of tabs) await expect(tab.getByRole("article")).toHaveCount(2);

  await app.crash();
  for (const tab of tabs) await expect(tab.getByRole("alert")).toContainText("not answering");
});

test("a tab takes the stream over from one that is suspended", async ({ app, page }) => {
  app.cli("send", "First");
  await app.signIn();
  // Pausing the first tab in the debugger keeps it from replying, while it holds the stream's lock.
  const debug = await page.context().newCDPSession(page);
  await debug.send("Debugger.enable");
  await debug.send("Debugger.pause");
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  await expect(tab.getByRole("article")).toHaveCount(1);

  await debug.send("Debugger.disable");
  app.cli("send", "Second");
  for (const each of [page, tab]) await expect(each.getByRole("article")).toHaveCount(2);
});

test("a reply that cannot be read is logged, and not blamed on the connection", async ({
  app,
  page,
}) => {
  const logged: string[] = [];
  page.on("console", (message) => logged.push(message.text()));
  app.cli("send", "Built");
  await app.signIn();
  const replies = [
    [{ status: 200, body: "<html>" }, "Something went wrong in this page"],
    [{ status: 502, body: "Bad Gateway" }, "refused with status 502"],
  ] as const;
  for (const [reply, words] of replies) {
    await page.route("**/v1/notifications/*", (route) => route.fulfill(reply), { times: 1 });
    await page.getByRole("button", { name: "Done" }).click();
    await expect(page.getByRole("status")).toContainText(words);
  }
  expect(logged.join("\n")).toContain("SyntaxError");
});
