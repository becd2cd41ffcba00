/** Looks up a name that came from outside. Plain indexing would find `constructor` in any object. */
export function own<T>(record: Record<string, T>, name: string): T | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}
