/** Tests that a burst of requests is merged. */

import { expect, test, vi } from "vitest";
import { coalesce } from "./coalesce";

test("a burst causes one run now and one after it", async () => {
  vi.useFakeTimers();
  const work = vi.fn(() => Promise.resolve());
  const requestRun = coalesce(work, 50);
  for (let i = 0; i < 200; i += 1) requestRun();
  expect(work).toHaveBeenCalledTimes(1);
  await vi.runAllTimersAsync();
  expect(work).toHaveBeenCalledTimes(2);
  requestRun();
  expect(work).toHaveBeenCalledTimes(3);
});
