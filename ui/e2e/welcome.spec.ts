/** Tests the steps of the first run. `tests/it/first_run.rs` takes them on a real desktop. */

import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { test, type App } from "./app";
import { button, go } from "./pages";

const ok = (name: string, detail: string) => ({ name, verdict: "ok", detail, remedy: null });
const ALLOWED = { state: "allowed", detail: "the system shows AgentNotify's notifications" };

/** Makes the daemon look like the tray app to the page. A test can change the returned replies. */
async function pretendTrayApp(page: Page) {
  const replies = {
    permission: ALLOWED as object,
    checks: ["toasts", "tray", "hotkey", "start at login"].map((name) => ok(name, "on")),
  };
  await page.route("**/v1/diagnostics", (route) => route.fulfill({ json: replies.checks }));
  await page.route("**/v1/health", (route) => route.fulfill({ json: { hasDesktop: true } }));
  await page.route("**/v1/toasts/permission", (route) =>
    route.fulfill({ json: replies.permission }),
  );
  return replies;
}

/** Checks the page with axe, and leaves its picture in the test's output folder. */
async function inspect(page: Page, name: string): Promise<void> {
  await page.mouse.move(0, 0);
  await expect(page.locator("[aria-disabled], [aria-busy=true]")).toHaveCount(0);
  await page.screenshot({ path: test.info().outputPath(`${name}.png`) });
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
}

async function goOn(page: Page, title: string, label = "Continue"): Promise<void> {
  await button(page, label).click();
  await expect(page.getByRole("heading", { name: title })).toBeFocused();
}

async function answerFromToast(app: App): Promise<void> {
  const [{ id, request_digest, nonce }] = await app.get("/v1/interactions?pending=true");
  const answer = { response_id: id, request_digest, nonce, choice_id: "ship", source: "toast" };
  await app.post(`/v1/interactions/${id}/respond`, answer);
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`the steps end with everything set up, ${colorScheme}`, async ({ app, page }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width: 980, height: 680 });
    const replies = await pretendTrayApp(page);
    app.write(".claude/settings.json", "{}");
    app.write(".gemini/settings.json", "{}");
    app.cli("install", "claude");
    await app.signIn();
    await expect(page.getByText("Not connected")).toBeVisible();
    await inspect(page, `agents-${colorScheme}`);

    await page.route("**/v1/gnome-extension", (route) => {
      const state = route.request().method() === "GET" ? "notInstalled" : "needsLogin";
      return route.fulfill({ json: { state } });
    });
    replies.permission = {
      state: "denied",
      detail: "notifications are turned off",
      advice: "Turn them on.",
    };
    const requested = page.waitForRequest(
      (request) => request.method() === "POST" && request.url().endsWith("/permission"),
    );
    await goOn(page, "Fit it into your desktop");
    await requested;
    await expect(page.getByRole("status")).toContainText("Notifications are turned off. Turn");
    await expect(page.getByRole("switch", { name: "Start at login" })).toBeChecked();
    await inspect(page, `desktop-${colorScheme}`);
    replies.permission = ALLOWED;
    await button(page, "Check again").click();
    await expect(page.getByRole("status")).toContainText("Notifications are allowed");
    await button(page, "Install").click();
    await expect(page.getByText("Log out and in again")).toBeVisible();
    expect(app.setting("launchAtStartup")).toBe(false);

    await goOn(page, "Answer a test question");
    expect(app.setting("launchAtStartup")).toBe(true);
    await inspect(page, `test-${colorScheme}`);
    await button(page, "Send a test").click();
    await button(page, "I see no toast").click();
    await expect(page.getByText("Do Not Disturb")).toBeVisible();
    await inspect(page, `help-${colorScheme}`);
    await answerFromToast(app);
    await expect(page.getByRole("status")).toContainText("came back from the toast");
    await inspect(page, `answered-${colorScheme}`);

    await goOn(page, "You are set up");
    for (const text of ["Claude Code is connected", "Toasts work", "It starts at login"])
      await expect(page.getByText(text)).toBeVisible();
    await inspect(page, `summary-${colorScheme}`);
    await button(page, "Open the Inbox").click();
    await expect(page.getByText("Nobody is waiting")).toBeVisible();
  });
}

test("a refusal to start at login stays, and a skipped test leaves no card", async ({
  app,
  page,
}) => {
  const login = page.getByRole("switch", { name: "Start at login" });
  await pretendTrayApp(page);
  await app.signIn();
  await goOn(page, "Fit it into your desktop");
  await login.uncheck();
  await goOn(page, "Answer a test question");
  const held = page.waitForRequest(/hold=true/);
  await button(page, "Send a test").click();
  await held;
  expect(app.titles("active")).toHaveLength(1);
  await goOn(page, "Nearly there", "Skip");
  await expect(page.getByText("It does not start at login")).toBeVisible();
  await expect.poll(() => app.titles("active")).toEqual([]);

  await go(page, "Diagnostics");
  await button(page, "Run the setup").click();
  await goOn(page, "Fit it into your desktop");
  await expect(login).not.toBeChecked();
});

test("checks that fail to load are shown, and so is an extension that needs a login", async ({
  app,
  page,
}) => {
  await pretendTrayApp(page);
  await page.route("**/v1/diagnostics", (route) =>
    route.fulfill({ status: 500, json: { error: "the disk is full", code: "internal" } }),
  );
  await page.route("**/v1/gnome-extension", (route) =>
    route.fulfill({ json: { state: "needsLogin" } }),
  );
  await app.signIn();
  await goOn(page, "Fit it into your desktop");
  await expect(page.getByText("Start at login could not be read")).toBeVisible();
  await goOn(page, "Answer a test question", "Skip");
  await goOn(page, "Nearly there", "Skip");
  await expect(page.getByText("The setup could not be checked")).toBeVisible();
  await expect(page.getByText("The GNOME extension needs a new login")).toBeVisible();
  expect(app.setting("launchAtStartup")).toBe(false);
});

test("without a desktop, the steps say so and the test is answered on the page", async ({
  app,
  page,
}) => {
  await app.signIn();
  await button(page, "Continue").click();
  await expect(page.getByRole("status")).toContainText("No desktop");
  await expect(page.getByText("agentnotify service install")).toBeVisible();
  await goOn(page, "Answer a test question");
  await button(page, "Send a test").click();
  await expect(page.getByText("runs without a desktop")).toBeVisible();
  await button(page, "Ship it").click();
  await expect(page.getByRole("status")).toContainText("not from a toast");
  expect(app.setting("launchAtStartup")).toBe(false);
});

test("in the tray app, an empty history does not start the steps", async ({ app, page }) => {
  const token = app.read(".local/share/AgentNotify/operator.key");
  await page.addInitScript((token) => (globalThis.agentnotifyShell = { token }), token);
  await page.goto(`http://127.0.0.1:${app.port}/ui/#/`);
  await expect(page).toHaveURL(/#\/inbox$/);
});
