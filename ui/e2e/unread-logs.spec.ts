/** Tests the Usage page's note about logs that cannot be read. */

import { expect } from "@playwright/test";
import { test } from "./app";

test("a Usage page with nothing to show says what could not be read", async ({ app, page }) => {
  // The count is not an integer, which makes the line unreadable.
  const line = '{"type": "assistant", "message": {"usage": {"input_tokens": 120.0}}}\n';
  app.write(".claude/projects/shop/a.jsonl", line.repeat(6));
  await app.signIn();
  await page.getByRole("navigation").getByRole("link", { name: "Usage" }).click();
  await expect(page.getByText("6 lines of the logs could not be read.")).toBeVisible();
});
