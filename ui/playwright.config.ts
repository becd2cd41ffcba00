/** Runs the tests in `e2e/` in Chromium, against the built daemon and CLI. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const folders = process.env.PATH?.split(delimiter) ?? [];
const candidates = ["chromium", "chromium-browser"].flatMap((name) =>
  folders.map((folder) => join(folder, name)),
);

export default defineConfig({
  testDir: "e2e",
  testMatch: process.env.SCREENSHOTS ? "screenshots.ts" : "*.spec.ts",
  outputDir: join(process.env.CARGO_TARGET_DIR ?? "../target", "playwright"),
  fullyParallel: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    actionTimeout: 20_000,
    viewport: { width: 980, height: 680 },
    // Without one on the PATH, Playwright looks for its own and says how to get it.
    launchOptions: { executablePath: candidates.find(existsSync), args: ["--mute-audio"] },
  },
});
