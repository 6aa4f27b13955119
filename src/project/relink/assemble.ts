// Turns solc's `legacyAssembly` into bytecode as solc does, with other code in place of some parts.

import { OPCODES } from "../../evm/opcodes.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import { rankEvmVersion } from "../compiler/settings.js";
import type { Assembly, AssemblyItem } from "../compiler/standard-json.js";
import { isVersionAtLeast } from "../compiler/versions.js";
import type { Bytecode, ByteRange } from "../types.js";

/** `digits` are hex without `0x`. `tags` has the offset of each jump target, by its number. */
export type Assembled = Pick<Bytecode, "links" | "immutables"> & {
  digits: string;
  tags: Map<string, number>;
};

export type AssembleOptions = {
  version: string;
  evmVersion: string;
  /** By id, the libraries whose addresses are known. */
  libraries: Record<string, string>;
  /** What stands for a part, if it is not to be assembled as it is. */
  replacePart?(part: Assembly): Assembled | undefined;
  replaceMetadata?(digits: string): string;
};

/** In bytes: the operand of a push of a jump target, and of an offset in the whole. */
type Widths = { tag: number; offset: number };

/** The assembly has something that this assembler does not know. */
export class UnknownAssembly extends Error {}

const BY_NAME = new Map<string | undefined, number>([
  ...OPCODES.map((traits, opcode) => [traits?.name, opcode] as const),
  ["KECCAK256", 0x20],
  ["DIFFICULTY", 0x44],
  ["PREVRANDAO", 0x44],
  ["INVALID", 0xfe],
]);
const [PUSH0, INVALID, POP_POP, DUP2_DUP2, ADD_MSTORE] = ["5f", "fe", "5050", "8181", "0152"];

export function assemble(assembly: Assembly, options: AssembleOptions): Assembled {
  const parts: Assembled[] = [];
  const data = new Map<bigint, string>();
  for (const [key, value] of Object.entries(assembly[".data"] ?? {})) {
    if (typeof value === "string") data.set(BigInt(`0x${key}`), value.toLowerCase());
    else parts[Number.parseInt(key, 16)] = options.replacePart?.(value) ?? assemble(value, options);
  }
  const metadata = assembly[".auxdata"]?.toLowerCase() ?? "";
  const whole = {
    items: assembly[".code"],
    parts,
    data,
    metadata: options.replaceMetadata?.(metadata) ?? metadata,
  };
  const widths = chooseWidths(whole, options);
  // The first pass learns where everything is. No width depends on that.
  const places = layOut(whole, options, widths, undefined);
  const { digits, tags, links, immutables } = layOut(whole, options, widths, places);
  return { digits, tags, links, immutables };
}

type Whole = {
  items: AssemblyItem[];
  parts: Assembled[];
  data: Map<bigint, string>;
  metadata: string;
};

/** `offsets` has where each part and each piece of data starts, by the item that pushes that. */
type Layout = Assembled & { offsets: Map<string, number> };

function layOut(
  whole: Whole,
  options: AssembleOptions,
  widths: Widths,
  places: Layout | undefined,
): Layout {
  const { items, parts, data, metadata } = whole;
  const layout: Layout = {
    digits: "",
    tags: new Map(),
    links: {},
    immutables: [],
    offsets: new Map(),
  };
  const here = (): number => layout.digits.length / 2;
  const link = (id: string, range: ByteRange): void => {
    layout.links[id] = [...(layout.links[id] ?? []), range];
  };
  const encode = ({ name, value = "" }: AssemblyItem): string => {
    switch (name) {
      case "tag":
        layout.tags.set(value, here());
        return "";
      case "PUSH":
        return /^0+$/.test(value) && hasPush0(options) ? PUSH0 : push(BigInt(`0x${value}`));
      case "PUSH [tag]":
        return push(findForeignTag(value, parts) ?? places?.tags.get(value) ?? 0, widths.tag);
      case "PUSH [$]":
      case "PUSH data":
        return push(places?.offsets.get(name + BigInt(`0x${value}`)) ?? 0, widths.offset);
      case "PUSH #[$]":
        return push(getPart(parts, BigInt(`0x${value}`)).digits.length / 2);
      case "PUSHSIZE":
        return push((places?.digits.length ?? 0) / 2, widths.offset);
      case "PUSHLIB":
        if (!options.libraries[value]) link(value, { start: here() + 1, length: 20 });
        return push(BigInt(options.libraries[value] ?? 0), 20);
      case "PUSHDEPLOYADDRESS":
        return push(0, 20);
      case "PUSHIMMUTABLE":
        layout.immutables.push({ start: here() + 1, length: 32, id: value });
        return push(0, 32);
      case "ASSIGNIMMUTABLE": {
        const stores = listReads(parts, value).map(({ start }) => push(start) + ADD_MSTORE);
        return (
          stores.map((store, i) => (i < stores.length - 1 ? DUP2_DUP2 : "") + store).join("") ||
          POP_POP
        );
      }
      default:
        return (BY_NAME.get(name) ?? refuse(name)).toString(16).padStart(2, "0");
    }
  };
  for (const item of items) layout.digits += encode(item);
  if (parts.length > 0 || data.size > 0 || metadata) layout.digits += INVALID;

  const sharesCopies = isVersionAtLeast(options.version, "0.8.19");
  const starts = new Map<unknown, number>();
  for (const index of listOperands(items, "PUSH [$]")) {
    const { digits, links } = getPart(parts, index);
    const start = getOrInsert(starts, sharesCopies ? digits + JSON.stringify(links) : index, () => {
      for (const [id, ranges] of Object.entries(links))
        for (const range of ranges) link(id, { ...range, start: range.start + here() });
      layout.digits += digits;
      return here() - digits.length / 2;
    });
    layout.offsets.set(`PUSH [$]${index}`, start);
  }
  for (const hash of listOperands(items, "PUSH data")) {
    layout.offsets.set(`PUSH data${hash}`, here());
    layout.digits += data.get(hash) ?? refuse("data");
  }
  layout.digits += metadata;
  return layout;
}

/** solc chooses them from an estimate of the size, which has changed from release to release. */
function chooseWidths({ items, parts, data, metadata }: Whole, options: AssembleOptions): Widths {
  const since = (first: string): boolean => isVersionAtLeast(options.version, first);
  const estimateItem = ({ name, value = "" }: AssemblyItem, width: number): number => {
    if (name === "tag") return 0;
    if (name === "PUSH")
      return /^0+$/.test(value) && hasPush0(options) && since("0.8.27")
        ? 1
        : 1 + countBytes(BigInt(`0x${value}`));
    if (name !== "ASSIGNIMMUTABLE")
      return 1 + (ESTIMATED_OPERANDS.get(name) ?? (name.startsWith("PUSH ") ? width : 0));
    const reads = since("0.8.27") ? listReads(parts, value).length : 1;
    return reads > 0 ? 37 * reads - 2 : 2;
  };
  const sumBytes = (all: string[]): number => all.reduce((sum, { length }) => sum + length / 2, 0);
  const estimate = (width: number): number =>
    items.reduce((sum, item) => sum + estimateItem(item, width), 1 + sumBytes([...data.values()]));

  const lastTag = parts
    .flatMap(({ tags }) => [...tags.values()])
    .reduce((a, b) => Math.max(a, b), 1);
  // Before, it took that offset for a width.
  let width = since("0.8.25") ? countBytes(lastTag) : lastTag;
  while (countBytes(estimate(width)) > width) width++;
  const size = estimate(width);
  const foreignTags = items.map(
    ({ name, value = "" }) => (name === "PUSH [tag]" && findForeignTag(value, parts)) || 0,
  );
  return {
    tag: countBytes(foreignTags.reduce((a, b) => Math.max(a, b), size)),
    offset: countBytes(size + 1 + sumBytes([metadata, ...parts.map(({ digits }) => digits)])),
  };
}

const ESTIMATED_OPERANDS = new Map([
  ["PUSH #[$]", 4],
  ["PUSHSIZE", 4],
  ["PUSHLIB", 20],
  ["PUSHDEPLOYADDRESS", 20],
  ["PUSHIMMUTABLE", 32],
]);

function hasPush0({ evmVersion }: AssembleOptions): boolean {
  return rankEvmVersion(evmVersion) >= rankEvmVersion("shanghai");
}

/** A constructor can store a pointer to a function of the runtime code. The part is in the high bits. */
function findForeignTag(value: string, parts: Assembled[]): number | undefined {
  const part = (BigInt(value) >> 64n) - 1n;
  if (part < 0n) return undefined;
  return getPart(parts, part).tags.get(`${BigInt.asUintN(64, BigInt(value))}`) ?? refuse("tag");
}

function listReads(parts: Assembled[], immutable: string): ByteRange[] {
  return parts.flatMap(({ immutables }) => immutables).filter(({ id }) => id === immutable);
}

/** In rising order. */
function listOperands(items: AssemblyItem[], wanted: string): bigint[] {
  const all = items.filter(({ name }) => name === wanted).map(({ value }) => BigInt(`0x${value}`));
  return [...new Set(all)].sort((a, b) => (a < b ? -1 : 1));
}

function getPart(parts: Assembled[], index: bigint): Assembled {
  return parts[Number(index)] ?? refuse("part of a part");
}

function countBytes(value: number | bigint): number {
  return Math.ceil(value.toString(16).length / 2);
}

function push(value: number | bigint, width = countBytes(value)): string {
  if (countBytes(value) > width) refuse("width");
  return (0x5f + width).toString(16) + value.toString(16).padStart(2 * width, "0");
}

function refuse(what: string): never {
  throw new UnknownAssembly(what);
}
