import { z } from "zod";
import type { Hex } from "../../primitives/bytes.js";

export function hex(pattern: RegExp): z.ZodType<Hex> {
  return z.custom<Hex>(
    (text) => typeof text === "string" && text.length % 2 === 0 && pattern.test(text),
  );
}

export const natural = z.int().nonnegative();
export const word = z
  .bigint()
  .nonnegative()
  .lt(2n ** 256n);
export const wireAddress = hex(/^0x[0-9a-f]{40}$/);
export const data = hex(/^0x[0-9a-f]*$/);
