/** Tests signing in, recovery from a crash, the escaping of markup, and accessibility. */

import { once } from "node:events";
import { connect, createServer } from "node:net";
import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { freePort, test } from "./app";
import { PAGES, populate } from "./sample";

test("without a link the page shows how to get in and nothing else, and a link works once", async ({
  app,
  page,
}) => {
  app.cli("send", "Private matter");
  await page.goto(`http://127.0.0.1:${app.port}/`);
  await expect(page.locator("body")).toHaveText(
    /^\s*Sign in from your terminal.*agentnotify ui.*first\.\s*$/s,
  );
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  const link = app.cli("ui", "--print");
  await page.goto(link);
  await expect(page.getByText("Private matter")).toBeVisible();
  expect([page.url().includes("signin"), await page.context().cookies()]).toEqual([false, []]);

  await page.goto(`http://127.0.0.1:${app.port}/ui/#/settings`);
  await page.getByRole("button", { name: "Sign all out…" }).click();
  await page.getByRole("button", { name: "Sign all out", exact: true }).click();
  await expect(page.getByText("Sign in from your terminal")).toBeVisible();
  await page.goto(link);
  await expect(page.getByRole("alert")).toContainText("has been used");
});

test("through a forwarded port it follows live, and recovers from a crash by itself", async ({
  app,
  page,
}) => {
  const port = await freePort();
  const tunnel = createServer((near) => {
    const far = connect(app.port, "127.0.0.1");
    for (const socket of [near, far])
      socket.on("error", () => [near, far].forEach((end) => end.destroy()));
    near.pipe(far).pipe(near);
  }).listen(port, "127.0.0.1");
  await once(tunnel, "listening");
  app.cli("send", "Before");
  await page.goto(app.cli("ui", "--print").replace(`:${app.port}`, `:${port}`));
  await expect(page.getByRole("article")).toHaveCount(1);

  await app.crash();
  await expect(page.getByRole("alert")).toContainText("not answering");
  app.cli("send", "Meanwhile");
  await app.start();
  await expect(page.getByRole("article")).toHaveText([/Meanwhile/, /Before/]);
  await expect(page.getByRole("alert")).toHaveCount(0);
  tunnel.close();
});

test("markup in any field shows as text", async ({ app, page }) => {
  const markup = '<img src=x onerror="alert(1)"><b>&amp;';
  const fields = Object.fromEntries(
    ["title", "message", "agent", "project", "cwd"].map((name) => [name, markup]),
  );
  app.cli(
    "config",
    "set",
    "customNotificationTypes",
    JSON.stringify([{ id: "own", displayName: markup }]),
  );
  app.write(
    ".claude/settings.json",
    JSON.stringify({ permissions: { allow: ["Bash(agentnotify:*)", markup] } }),
  );
  await app.post("/v1/notifications", { ...fields, type: "own" });
  const choices = ["a", "b"].map((id) => ({ id, label: markup, detail: markup }));
  await app.post("/v1/interactions/request", { kind: "single_choice", prompt: markup, choices });
  await app.hook("gemini", "shop", "BeforeAgent", {}, markup);
  await app.signIn();
  for (const name of ["Inbox", "History", "Agents", "Settings"]) {
    await page.getByRole("link", { name }).click();
    await expect(page.getByRole("heading", { name, level: 1 })).toBeVisible();
    await expect(page.getByRole("main")).toContainText(markup);
    await expect(page.locator("main img, main b")).toHaveCount(0);
  }
});

for (const [colorScheme, width] of [
  ["light", 980],
  ["dark", 420],
] as const) {
  test(`axe finds nothing serious, and nothing overflows, in ${colorScheme} at ${width} px`, async ({
    app,
    page,
  }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 680 });
    await populate(app);
    await app.signIn();
    for (const path of [...PAGES, "popover"]) {
      if (path === "popover") {
        // Give the page the token in the way that the tray app does.
        await page.addInitScript(() =>
          Object.assign(window, {
            agentnotifyShell: { token: localStorage.getItem("agentnotify.session") },
          }),
        );
      }
      await page.goto(
        `http://127.0.0.1:${app.port}/ui/${path === "popover" ? "popover.html" : `#/${path}`}`,
      );
      await expect(page.locator("main :is(.panel, article)").first()).toBeVisible();
      await expect(page.locator("[role=progressbar], [aria-busy=true]")).toHaveCount(0);
      const { violations } = await new AxeBuilder({ page }).analyze();
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      expect
        .soft(
          serious.map(
            ({ id, nodes }) => `${path} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`,
          ),
        )
        .toEqual([]);
      expect
        .soft(
          await page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth),
          path,
        )
        .toBe(0);
    }
  });
}
