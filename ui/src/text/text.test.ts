/** Tests the formatting of text for the screen. */

import { expect, test } from "vitest";
import { capitalizeMessage } from "./sentence";
import { formatAge, projectLabel, markInvisible, revealHiddenInCode } from "./text";

test("control characters are shown and ordinary text is kept", () => {
  expect(markInvisible("a\x1b[2J\r\nb\r\u202ec\0")).toBe("a␛[2J\nb␍⟨U+202E⟩c␀");
  expect(markInvisible("🔍 <Review> & שלום 👩‍💻")).toBe("🔍 <Review> & שלום 👩‍💻");
});

test("the project's label falls back to the folder's name", () => {
  expect(projectLabel({ project: "shop", cwd: "/a/b" })).toBe("shop");
  expect(projectLabel({ project: null, cwd: "C:\\a\\b\\" })).toBe("b");
  expect(projectLabel({ project: null, cwd: "/" })).toBeNull();
});

test("ages round down, and a clock that is ahead reads as now", () => {
  const ages = [-5, 0.9, 59.9, 60, 1439, 1440].map((minutes) =>
    formatAge("1970-01-01T00:00:00Z", minutes * 60_000),
  );
  expect(ages).toEqual(["now", "now", "59m", "1h", "23h", "1d"]);
});

test("a sentence gets a capital, and a path or a name does not", () => {
  const messages = ["the key is wrong", "/home/me is gone", "ntfy is on", "port must be set"];
  expect(messages.map(capitalizeMessage)).toEqual(["The key is wrong", ...messages.slice(1)]);
});

test("what is invisible or breaks a line is spelt out", () => {
  expect(markInvisible("a\u2028\u200b\u200d\u{e0041}b")).toBe(
    "a⟨U+2028⟩⟨U+200B⟩⟨U+200D⟩⟨U+E0041⟩b",
  );
  expect(markInvisible("\r\necho \\\r\nrm x\r\n\r\n")).toBe("\necho \\␍\nrm x\n\n");
  for (const text of ["❤\ufe0f\u200d🔥", "1\ufe0f\u20e3", "می\u200cروم", "oui\u00a0!"]) {
    expect(markInvisible(text)).toBe(text);
  }
  expect(revealHiddenInCode("echo a\u00a0#; rm x")).toBe("echo a⟨U+00A0⟩#; rm x");
});
