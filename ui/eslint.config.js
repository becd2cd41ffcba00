/** Lints the UI, with type information everywhere but in tests and scripts. */

import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import svelte from "eslint-plugin-svelte";
import ts from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "src/api/types.ts"] },
  js.configs.recommended,
  ts.configs.strictTypeChecked,
  svelte.configs.recommended,
  {
    languageOptions: {
      parserOptions: { projectService: true, extraFileExtensions: [".svelte"] },
    },
    rules: {
      // The type checker knows the browser's globals.
      "no-undef": "off",
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  {
    files: ["**/*.svelte", "**/*.svelte.ts"],
    languageOptions: { parserOptions: { parser: ts.parser } },
  },
  {
    files: ["**/*.js", "**/*.test.ts", "e2e/**", "playwright.config.ts"],
    extends: [ts.configs.disableTypeChecked],
  },
  {
    // `scripts/test` passes the code that runs in GNOME Shell under this name.
    files: ["gnome-shell.js"],
    languageOptions: { globals: { global: "readonly", imports: "readonly" } },
    rules: { "no-undef": "error" },
  },
);
