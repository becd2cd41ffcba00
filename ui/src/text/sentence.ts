/** Capitalises the broker's messages, which begin in lower case. */

/** The plain words with which the broker's messages begin. */
const OPENING =
  /^(an?|the|this|that|there|it|its|no|nothing|some|only|each|could|cannot|give|notifications) /;

/**
 * Capitalises a message that begins with a plain word. Any other beginning may be a path, a name
 * or a key, which a capital would misspell.
 */
export function capitalizeMessage(message: string): string {
  return OPENING.test(message) ? message.charAt(0).toUpperCase() + message.slice(1) : message;
}
