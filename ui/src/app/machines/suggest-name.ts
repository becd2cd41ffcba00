/** Suggests a name for a new link. */

const MAX_LENGTH = 64;

/**
 * Suggests a link's name for its host or container: `dev` for `ssh://me@dev.example.com:2222`.
 * An IP address stays whole. The result is a valid name, or else empty.
 */
export function suggestName(target: string): string {
  const address = target.trim().replace(/^ssh:\/\//, "");
  // Drop the user and the port.
  const host = address.slice(address.lastIndexOf("@") + 1).replace(/^([^:]*|\[.*\]):\d+$/, "$1");
  // Keep a domain's first label, then replace or trim the characters that a name cannot have.
  const name = host
    .replace(/^(\D[^.]*)\..*/, "$1")
    .replace(/[^\p{L}\p{N}._-]+/gu, "-")
    .replace(/^[._-]+|-+$/g, "");
  return Array.from(name).slice(0, MAX_LENGTH).join("");
}
