/** Starts the main window. This is the entry point of `index.html`. */

import { mount } from "svelte";
import "../styles/base.css";
import "../styles/figures.css";
import "../styles/forms.css";
import { guardClicks } from "../controls/click-guard";
import { keepFocus } from "../controls/keep-focus";
import App from "./App.svelte";
import { findSession } from "./session";

// A sign-in link may be pasted into a tab that is already open.
window.addEventListener("hashchange", () => {
  if (location.hash.startsWith("#signin=")) location.reload();
});

guardClicks();
keepFocus();
void findSession().then((session) => mount(App, { target: document.body, props: session }));
