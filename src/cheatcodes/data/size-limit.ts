import { CupelError } from "../../primitives/errors.js";

/** The most bytes in a file that a test reads, and in a text that a cheatcode makes. */
export const MAX_DATA_BYTES = 32 * 2 ** 20;

export function checkDataSize(size: number, subject: string): void {
  if (size <= MAX_DATA_BYTES) return;
  const message = `${subject} is over the ${MAX_DATA_BYTES / 2 ** 20} MiB that a cheatcode takes. Use less data.`;
  throw new CupelError("LIMIT_EXCEEDED", message);
}
