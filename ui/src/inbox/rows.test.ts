/** Tests how a position in one list is found again in the next. */

import { expect, test } from "vitest";
import { findNeighbour, reinsertRow, type Row } from "./rows";

/** A row for each letter. A capital is a row that needs the user. */
const rows = (keys: string): Row[] =>
  // Capitals sort before "a".
  [...keys].map((key) => ({ key, isWaiting: key < "a" }) as Row);

test.each([
  ["b", "abc", "xabc", "b"],
  ["b", "abc", "xac", "c"],
  ["c", "abc", "abx", "b"],
  ["a", "a", "xy", null],
])("the neighbour of %s from the list %s in the list %s is %s", (key, before, after, expected) => {
  expect(findNeighbour(key, rows(before), rows(after))).toBe(expected);
});

test.each([
  ["B", "ABC", "ACD", "ABCD"],
  ["B", "ABc", "xc", "Bxc"],
  ["B", "", "Ac", "BAc"],
  ["b", "Abc", "ADc", "ADbc"],
])("reinserting %s from the list %s into %s gives %s", (key, before, after, expected) => {
  const merged = reinsertRow(rows(after), rows(key)[0], rows(before));
  expect(merged.map((row) => row.key).join("")).toBe(expected);
});
