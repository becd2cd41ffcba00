/** Tests the Machines page: how a new link is named, and how its errors are reported. */

import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { test } from "./app";

test.beforeEach(async ({ app, page }) => {
  // It stands in for ssh, so that no host is reached.
  app.write("bin/ssh", '#!/bin/sh\necho "ssh-helper: not found" >&2; exit 127');
  chmodSync(join(app.home, "bin/ssh"), 0o700);
  await app.signIn();
  await page.getByRole("navigation").getByRole("link", { name: "Machines" }).click();
});

test("a host in any form that ssh takes gets a name, and its link shows why it is down", async ({
  page,
}) => {
  for (const [host, name] of [
    ["ssh://me@localhost:2222", "localhost"],
    ["ssh://127.0.0.1:2222", "127.0.0.1"],
    ["me@::1", "1"],
  ] as const) {
    await page.getByLabel("Host", { exact: true }).fill(host);
    await page.getByRole("button", { name: "Add", exact: true }).click();
    await expect(page.getByLabel("Host", { exact: true })).toHaveValue("");
    const row = page.getByRole("listitem", { name, exact: true });
    await expect(row).toContainText("ssh-helper: not found");
    await expect(row).not.toContainText("is not installed");
  }
});

test("an error says whether the host or the name is invalid", async ({ page }) => {
  for (const [host, name, reason] of [
    ["local host", "", /host must be one word/],
    ["-", "", /host must be one word/],
    ["me@", "", /host must look like/],
    ["me@localhost:2222", "", /is written ssh:\/\/me@localhost:2222/],
    ["localhost", "a/b", /link's name/],
  ] as const) {
    await page.getByLabel("Host", { exact: true }).fill(host);
    await page.getByLabel("Shown as").fill(name);
    await page.getByRole("button", { name: "Add", exact: true }).click();
    await expect(page.getByRole("alert")).toContainText(reason);
    await expect(page.getByLabel("Host", { exact: true })).toHaveValue(host);
  }
});
