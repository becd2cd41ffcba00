/**
 * Turns the broker's OpenAPI document, read from standard input, into `src/api/types.ts`.
 *
 * It fails if that file is out of date, or rewrites the file if `UPDATE` is set. A test in
 * `tests/it/api.rs` runs it on the document of a real daemon.
 */

import { readFileSync, writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import openapiTS, { astToString } from "openapi-typescript";

const OUTPUT = new URL("../src/api/types.ts", import.meta.url);
const HEADER = `// Generated from the OpenAPI document. To update it, run: UPDATE=1 scripts/test

import type { Complete } from "./operations";

`;

const document = await json(process.stdin);
const declarations = await openapiTS(document, {
  // A request may leave out a field that has a default.
  defaultNonNullable: false,
  emptyObjectsUnknown: true,
});
const aliases = Object.keys(document.components.schemas).map(
  (name) => `export type ${name} = Complete<components["schemas"]["${name}"]>;\n`,
);
const generated = `${HEADER}${aliases.join("")}\n${astToString(declarations)}`;

if (process.env.UPDATE) {
  writeFileSync(OUTPUT, generated);
} else if (readFileSync(OUTPUT, "utf8") !== generated) {
  console.error("ui/src/api/types.ts is out of date. To update it, run: UPDATE=1 scripts/test");
  process.exitCode = 1;
}
