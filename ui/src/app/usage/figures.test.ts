/** Tests the figures, days and axis of the Usage page. */

import { expect, test } from "vitest";
import type { UsageRow } from "../../api/types";
import { axisMaximum, formatCost, fillDays } from "./figures";

test("days without usage keep their place, and a stray date adds at most a year", () => {
  const rows = (...keys: string[]) => keys.map((key) => ({ key }) as UsageRow);
  const days = fillDays(rows("2026-02-28"), "2026-03-01", 3);
  expect(days.map(({ key, row }) => row?.key ?? `no ${key}`)).toEqual([
    "no 2026-02-27",
    "2026-02-28",
    "no 2026-03-01",
  ]);
  expect(fillDays(rows("1970-01-01"), "2026-03-01", null)).toHaveLength(366);
});

test("a cost says when some or all of its tokens have no price", () => {
  expect(formatCost({ costUsd: null, unpricedTokens: 5 })).toBe("Unpriced");
  expect(formatCost({ costUsd: 1234.5, unpricedTokens: 5 })).toBe("> $1,234.50");
});

test("an axis ends on a round number", () => {
  expect([0, 100, 101, 810].map(axisMaximum)).toEqual([10, 100, 120, 1000]);
});
