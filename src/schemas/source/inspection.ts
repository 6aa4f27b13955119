import type { AbiParameter } from "viem";
import { z } from "zod";
import { canonicalType } from "../../abi/abi-type.js";
import { toSelector, toSignature, toTopic } from "../../abi/functions.js";
import { sanitize, sanitizeLines } from "../../primitives/sanitize.js";
import type { FunctionOutline, Outline } from "../../project/syntax/outline/outline.js";
import type { StorageLayout } from "../../project/types.js";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";

const MAX_ENTRIES = 500;
const MAX_SIGNATURE_LENGTH = 2000;

const names = z.array(z.string());
const slot = { name: z.string(), type: z.string(), slot: z.string(), offset: z.number() };
const declaration = { name: z.string(), signature: z.string(), declaration: z.string() };

export const inspectInput = z.object({
  contract: fields.contract.optional(),
  address: fields.address.optional().describe("A deployed contract or proxy."),
  rpc: fields.rpc,
});

export const inspection = z.object({
  name: z.string().optional().describe("Absent when deployed code is not recognised."),
  path: z.string().optional(),
  line: z.number().optional(),
  kind: fields.contractKind.optional(),
  compiler: z.string().optional(),
  address: z.string().optional(),
  proxy: z
    .object({
      implementation: z.string(),
      name: z.string().optional().describe("The proxy's own."),
    })
    .optional(),
  inherits: names.describe("From the most derived base to the most basic."),
  functions: z.array(
    z.object({
      name: z.string(),
      signature: z.string(),
      selector: z.string().optional(),
      visibility: z.string(),
      stateMutability: z.string(),
      returns: names,
      modifiers: names,
      writes: names.describe("The state variables and storage parameters that it may write."),
      otherWrites: names.describe("Writes that no variable names: assembly, delegatecall."),
      definedIn: z.string(),
      path: z.string(),
      line: z.number(),
    }),
  ),
  events: z.array(z.object({ ...declaration, topic: z.string().optional() })),
  errors: z.array(z.object({ ...declaration, selector: z.string() })),
  storageLayout: z
    .array(z.object({ ...slot, bytes: z.string() }))
    .optional()
    .describe("The state variables in slot order. offset counts bytes from the slot's low end."),
  structs: z
    .array(
      z.object({ name: z.string(), members: z.array(z.object({ ...slot, bytes: z.string() })) }),
    )
    .optional()
    .describe("The structs in storage. A member's slot counts from the struct's first."),
  notes: fields.notes,
});

export type InspectAction = Action<typeof inspectInput, typeof inspection>;
export type Inspection = z.output<typeof inspection>;
type Declaration = Record<keyof typeof declaration, string>;
export type Variable = NonNullable<Inspection["storageLayout"]>[number];

export function toInspection(outline: Outline, buildNotes: string[]): Inspection {
  const notes = [...buildNotes];
  const capped = <Entry>(what: string, entries: Entry[]): Entry[] => {
    if (entries.length > MAX_ENTRIES)
      notes.push(`Cut at ${MAX_ENTRIES} of ${entries.length} ${what}.`);
    return entries.slice(0, MAX_ENTRIES);
  };
  const { declarations, storageLayout: layout } = outline;
  if (!layout) notes.push(`solc ${outline.compiler} gives no storage layout; that takes 0.5.13.`);
  const byRank = outline.functions.toSorted((a, b) => getRank(a) - getRank(b));
  const events = declarations.filter((item) => item.type === "event");
  const errors = declarations.filter((item) => item.type === "error");
  const structs = Object.values(layout?.types ?? {}).filter(({ members }) => members);
  const inspected = {
    name: sanitize(outline.name),
    path: sanitize(outline.path),
    line: outline.line,
    kind: outline.kind,
    compiler: outline.compiler,
    inherits: outline.inherits.map((name) => sanitize(name)),
    functions: capped("functions", byRank).map(sanitizeFunction),
    events: capped("events", events).map((item) => ({
      ...declared(item),
      ...(!item.anonymous && { topic: toTopic(item) }),
    })),
    errors: capped("errors", errors).map((item) => ({
      ...declared(item),
      selector: toSelector(item),
    })),
    ...(layout && {
      storageLayout: variables(capped("variables", layout.storage), layout),
      structs: capped("structs", structs).map(({ label, members = [] }) => {
        return { name: sanitize(label), members: variables(capped("members", members), layout) };
      }),
    }),
  };
  return { ...inspected, ...(notes.length > 0 && { notes }) };
}

/** Functions that change state come first, then those that read, then internal ones. */
export function getRank({ visibility, stateMutability }: Inspection["functions"][number]): number {
  if (visibility === "internal" || visibility === "private") return 2;
  return stateMutability === "view" || stateMutability === "pure" ? 1 : 0;
}

function sanitizeFunction(one: FunctionOutline): FunctionOutline {
  const each = (texts: string[]): string[] => texts.map((text) => sanitize(sanitizeLines(text)));
  return {
    ...one,
    name: sanitize(one.name),
    signature: sanitize(one.signature, MAX_SIGNATURE_LENGTH),
    returns: each(one.returns),
    modifiers: each(one.modifiers),
    writes: each(one.writes),
    otherWrites: each(one.otherWrites),
    definedIn: sanitize(one.definedIn),
    path: sanitize(one.path),
  };
}

function declared(item: { name: string; inputs: readonly AbiParameter[] }): Declaration {
  const parameters = item.inputs.map((input) => {
    const indexed = "indexed" in input && input.indexed ? "indexed" : "";
    return [canonicalType(input), indexed, input.name].filter(Boolean).join(" ");
  });
  return {
    name: sanitize(item.name),
    signature: sanitize(toSignature(item), MAX_SIGNATURE_LENGTH),
    declaration: sanitize(`${item.name}(${parameters.join(", ")})`, MAX_SIGNATURE_LENGTH),
  };
}

function variables(items: StorageLayout["storage"], { types }: StorageLayout): Variable[] {
  return items.map(({ label, slot, offset, type }) => {
    const { label: typeName = type, numberOfBytes: bytes = "0" } = types[type] ?? {};
    return { name: sanitize(label), type: sanitize(typeName), slot, offset, bytes };
  });
}
