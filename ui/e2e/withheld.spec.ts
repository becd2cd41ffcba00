/** Tests what a card says about the agent's own prompt in the terminal. */

import { expect } from "@playwright/test";
import { test } from "./app";
import { card } from "./cards";
import { openPage } from "./pages";

test("a prompt that Codex withholds is counted down", async ({ app, page }) => {
  // A broker without a desktop never counts down, so its reply is given a time.
  const releasesAt = new Date(Date.now() + 600_000).toISOString();
  await page.route("**/v1/overview*", async (route) => {
    const overview = await (await route.fetch()).json();
    for (const question of overview.questions) question.releases_at = releasesAt;
    await route.fulfill({ json: overview });
  });
  const call = { tool_name: "Bash", tool_input: { command: "make deploy" } };
  await openPage(app, "Inbox");
  const hook = app.hook("codex", "shop", "PermissionRequest", call);
  const timer = card(app, "make deploy").getByRole("timer");
  await expect(timer).toHaveText(/Moves to its terminal in \d+:\d\d/);
  await expect(timer).not.toHaveText(await timer.innerText());
  await page.unrouteAll({ behavior: "wait" });

  // With no page left to answer on, the hook ends, and Codex shows its own prompt.
  await page.goto("about:blank");
  await hook;
  await app.signIn();
  await expect(card(app, "make deploy")).toContainText("Answer in its terminal");
});

test("a wait without buttons says where to answer, and a failure does not", async ({ app }) => {
  const prompt = { notification_type: "permission_prompt", message: "npm publish" };
  await app.hook("claude", "api", "Notification", prompt);
  await app.hook("claude", "shop", "StopFailure", { last_assistant_message: "Overloaded" });
  await app.signIn();
  await expect(card(app, "npm publish")).toContainText("Answer in its terminal");
  await expect(card(app, "Overloaded")).not.toContainText("Answer in its terminal");
});

test("a digit on Gemini CLI's permission says where to answer it", async ({ app, page }) => {
  const details = { type: "exec", command: "npm test && sudo rm -r dist" };
  await app.hook("gemini", "shop", "Notification", {
    notification_type: "ToolPermission",
    details,
  });
  await app.signIn();
  await expect(card(app, "npm test")).toContainText("Answer in its terminal");
  await expect(card(app, "npm test").getByRole("listitem")).toHaveText([
    "Deletes recursively",
    "Runs as root or another user",
  ]);
  await expect(card(app, "npm test").getByRole("textbox")).toHaveCount(0);
  await page.keyboard.press("1");
  await expect(page.getByRole("status")).toContainText("only in its terminal");
});
