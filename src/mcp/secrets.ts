const SECRET_NAME = /priv.*key|^key$|^pk$|secret|mnemonic|password/i;
const PRIVATE_KEY = /^(?:0x)?[0-9a-f]{64}$/i;

/** Removes from a failure's JSON whatever the call's arguments held that is, or may be, a key. */
export function withoutSecrets(json: string, given: Record<string, unknown>): string {
  let safe = json;
  for (const [name, value] of Object.entries(given)) {
    if (typeof value !== "string") continue;
    // A key pasted where an account's address belongs is a key all the same.
    const misplaced = ["from", "to", "address"].includes(name) && PRIVATE_KEY.test(value.trim());
    if (!misplaced && !SECRET_NAME.test(name)) continue;
    const secret = value.trim().replace(/^0x/i, "").toLowerCase();
    // Messages shorten long values, so any long enough piece of the key counts.
    safe = safe.replace(/[0-9a-f]{16,}/gi, (digits) =>
      secret.includes(digits.toLowerCase()) ? "<hidden>" : digits,
    );
  }
  return safe;
}
