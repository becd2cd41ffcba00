/** Looks up untrusted names in plain objects. */

/** Returns an object's own property. Plain indexing would find `constructor` in any object. */
export function getOwn<T>(record: Record<string, T>, name: string): T | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}
