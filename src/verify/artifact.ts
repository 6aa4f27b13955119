import { z } from "zod";
import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import { type SolcBytecode, toBytecode } from "../project/compiler/standard-json.js";
import type { Bytecode, StorageLayout } from "../project/types.js";

const digits = z.string().regex(/^\d{1,80}$/);
const item = z.object({
  label: z.string(),
  // A layout that is written by hand gives a namespace's slot in hex.
  slot: z
    .string()
    .regex(/^(\d{1,78}|0x[0-9a-f]{1,64})$/i)
    .transform((slot) => `${BigInt(slot)}`),
  offset: z.int().min(0).max(31),
  type: z.string(),
  namespace: z.string().optional(),
});
const layout = z.object({
  storage: z.array(item),
  types: z
    .record(
      z.string(),
      z.object({
        label: z.string(),
        encoding: z.enum(["inplace", "mapping", "dynamic_array", "bytes"]),
        numberOfBytes: digits,
        key: z.string().optional(),
        value: z.string().optional(),
        base: z.string().optional(),
        members: z.array(item).optional(),
        underlying: z.string().optional(),
        variants: z.array(z.string()).optional(),
      }),
    )
    .nullish(),
});

const ranges = z.array(z.object({ start: z.int().min(0), length: z.int().min(1).max(32) }));
const bytecode = z.object({
  object: z.string(),
  linkReferences: z.record(z.string(), z.record(z.string(), ranges)).optional(),
  immutableReferences: z.record(z.string(), ranges).optional(),
});

/** A layout that the user supplied, which may be anything. */
export function parseLayout(input: unknown, label: string): StorageLayout {
  const advice = "Give solc's storageLayout; forge writes it with --extra-output storageLayout.";
  const { storage, types } = parseShape(layout, input, label, advice);
  return { storage, types: types ?? {} } as StorageLayout;
}

export function parseBytecode(input: unknown, label: string): Bytecode {
  const advice = "Give the artifact's bytecode or deployedBytecode, through its define… function.";
  const code = toBytecode(parseShape(bytecode, input, label, advice) as SolcBytecode);
  const size = code.object.length / 2 - 1;
  const placeholders = [...Object.values(code.links).flat(), ...code.immutables];
  const isHex = Number.isInteger(size) && /^0x[0-9a-f]+$/.test(code.object);
  if (isHex && placeholders.every(({ start, length }) => start + length <= size)) return code;
  const message = `${label} is empty or not hex, or has a reference past its end. ${advice}`;
  throw new CupelError("INVALID_ARGUMENT", message);
}

export function parseShape<Shape extends z.ZodType>(
  shape: Shape,
  input: unknown,
  label: string,
  advice: string,
): z.output<Shape> {
  const parsed = shape.safeParse(input);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const place = [label, ...(issue?.path ?? []).map(String)].join(".");
  throw new CupelError("INVALID_ARGUMENT", `${sanitize(`${place}: ${issue?.message}`)}. ${advice}`);
}
