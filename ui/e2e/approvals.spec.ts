/** Tests cautions, suggested rules, the answers to a plan, and answering identical requests. */

import { expect } from "@playwright/test";
import { test, type App } from "./app";
import { card, pending, requestPermission, waitUntilAnswerable } from "./cards";
import { button } from "./pages";

/** Has Claude Code ask to run `npm test`, and suggest this rule. */
async function requestWithRule(app: App, project: string, ruleContent: string) {
  const rules = [{ toolName: "Bash", ruleContent }];
  const reply = app.hook("claude", project, "PermissionRequest", {
    tool_name: "Bash",
    tool_input: { command: "npm test", description: "Run the unit tests" },
    permission_suggestions: [
      { type: "addRules", rules, behavior: "allow", destination: "localSettings" },
    ],
  });
  await expect.poll(() => pending(app).map((question) => question.project)).toContain(project);
  return { reply };
}

test("a card shows the agent's reason, and its suggested rule with its duration", async ({
  app,
  page,
}) => {
  const { reply } = await requestWithRule(app, "shop", "npm test *");
  await app.signIn();
  await expect(card(app, "npm test")).toContainText("Run the unit tests");
  await expect(page.getByRole("button", { name: "Bash(npm test *)" })).toContainText(
    "From now on, in this project",
  );
  await expect(page.getByRole("list", { name: "Deserves a second look" })).toHaveCount(0);
  await waitUntilAnswerable(app);
  await page.keyboard.press("4");
  expect(await reply).toContain('"ruleContent":"npm test *"');
});

test("one answer goes to the ticked requests, and not to one that arrives later", async ({
  app,
  page,
}) => {
  const first = await requestWithRule(app, "shop", "npm test *");
  const second = await requestWithRule(app, "docs", "npm *");
  await app.signIn();
  await waitUntilAnswerable(app);
  await page.keyboard.press("i");
  await expect(page.getByRole("checkbox", { name: "docs" })).toBeChecked();
  await requestWithRule(app, "blog", "npm test *");
  await expect(page.getByRole("checkbox", { name: "blog" })).not.toBeChecked();
  await waitUntilAnswerable(app);

  await page.keyboard.press("4");
  await expect(page.getByRole("status")).toContainText("Not all of the ticked");
  await expect(button(page, "Allow ×2")).toBeVisible();
  await page.keyboard.press("1");
  for (const { reply } of [first, second]) expect(await reply).toContain('"behavior":"allow"');
  await expect(page.getByRole("status")).toContainText("shop-1 and docs-1");
  expect(pending(app).map(({ project }) => project)).toEqual(["blog"]);
});

test("ticks do not outlast the selection", async ({ app, page }) => {
  const first = await requestWithRule(app, "shop", "npm test *");
  await requestWithRule(app, "docs", "npm test *");
  await app.signIn();
  await waitUntilAnswerable(app);
  await page.getByRole("checkbox", { name: "docs" }).check();
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("checkbox", { name: "shop" })).not.toBeChecked();
  await page.keyboard.press("ArrowUp");
  await expect(page.getByRole("checkbox", { name: "docs" })).not.toBeChecked();
  await page.keyboard.press("3");
  expect(await first.reply).toContain('"behavior":"deny"');
  expect(pending(app).map(({ project }) => project)).toEqual(["docs"]);
});

test("a request with cautions names them, and is answered by itself", async ({ app, page }) => {
  for (const project of ["shop", "docs"])
    await requestPermission(app, project, "Bash", { command: "sudo rm -rf /var/cache" });
  await app.signIn();
  const cautions = page.getByRole("list", { name: "Deserves a second look" }).first();
  await expect(cautions.getByRole("listitem")).toHaveText([
    "Deletes recursively",
    "Runs as root or another user",
    "Writes outside the project",
  ]);
  await expect(page.getByRole("checkbox")).toHaveCount(0);
});

test("a plan is sent back with comments, or approved with its edits", async ({ app, page }) => {
  const plan = { plan: "## Orders\n\n1. Add the `orders` table" };
  const first = await requestPermission(app, "shop", "ExitPlanMode", plan);
  await app.signIn();
  await expect(page.getByRole("group", { name: "The plan" }).locator("code")).toHaveText("orders");
  await button(page, "Send back with comments…").click();
  await page.getByRole("textbox", { name: "Your comments" }).fill("Add an index");
  await button(page, "Send back").click();
  expect(await first.reply).toContain("Add an index");

  const second = await requestPermission(app, "shop", "ExitPlanMode", plan);
  await button(page, "Approve and accept edits").click();
  expect(await second.reply).toContain('"mode":"acceptEdits"');
});
