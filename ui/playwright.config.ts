/** Runs the tests in `e2e/` in Chromium, against the built daemon and CLI. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const folders = process.env.PATH?.split(delimiter) ?? [];
// Every path at which a Chromium on the PATH could be. The first that exists is used.
const candidates = ["chromium", "chromium-browser"].flatMap((name) =>
  folders.map((folder) => join(folder, name)),
);

export default defineConfig({
  testDir: "e2e",
  // With `SCREENSHOTS` set, the run takes the manual's screenshots instead of running the tests.
  testMatch: process.env.SCREENSHOTS ? "screenshots.ts" : "*.spec.ts",
  // The files of a run, such as a failed test's, go into Cargo's build folder, which git ignores.
  outputDir: join(process.env.CARGO_TARGET_DIR ?? "../target", "playwright"),
  fullyParallel: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    actionTimeout: 20_000,
    viewport: { width: 980, height: 680 },
    // If the PATH has no Chromium, `executablePath` is undefined. Playwright then looks for the
    // browser that it downloads itself, and says how to install that if it is missing.
    launchOptions: { executablePath: candidates.find(existsSync), args: ["--mute-audio"] },
  },
});
