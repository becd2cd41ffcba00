/** Builds the two pages, `index.html` for the main window and `popover.html` for the popover. */

import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vite";

export default defineConfig({
  base: "/ui/",
  plugins: [svelte()],
  build: {
    // The server's build script names the folder, and embeds the files at its top level.
    outDir: process.env.UI_OUT_DIR ?? "dist",
    assetsDir: "",
    emptyOutDir: true,
    modulePreload: { polyfill: false },
    rolldownOptions: { input: ["index.html", "popover.html"] },
  },
});
