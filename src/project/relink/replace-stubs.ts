// Puts the real code of other contracts where a contract was compiled with their stubs.

import { isDeepStrictEqual } from "node:util";
import { nextPc } from "../../evm/opcodes.js";
import { hexToBuffer } from "../../primitives/bytes.js";
import type { Assembly } from "../compiler/standard-json.js";
import type { Bytecode } from "../types.js";
import { type Assembled, type AssembleOptions, assemble, UnknownAssembly } from "./assemble.js";

const JUMPDEST = 0x5b;

type Code = { creation: Bytecode; runtime: Bytecode };

export type Replacements = Pick<AssembleOptions, "version" | "evmVersion" | "libraries"> & {
  /** By the digits of a stub's code. Undefined where the real code is not at hand. */
  parts: Map<string, Bytecode | undefined>;
  hashes: { from: string; to: string }[];
};

/** Source maps count instructions, and so hold as they are. Undefined if it cannot be done exactly. */
export function replaceStubs(
  assembly: Assembly,
  stubbed: Code,
  replacements: Replacements,
): Code | undefined {
  const { parts, hashes, ...plain } = replacements;
  const options: AssembleOptions = {
    ...plain,
    replaceMetadata: (digits) =>
      hashes.reduce((all, { from, to }) => all.replace(from, to), digits),
    replacePart(part) {
      const { digits } = assemble(part, plain);
      if (!parts.has(digits)) return undefined;
      const real = parts.get(digits);
      // solc refuses the `runtimeCode` of a contract with immutables, and its stub has none.
      if (!real || real.immutables.length > 0) throw new UnknownAssembly("stub");
      return { ...real, digits: real.object.slice(2), tags: findLastTag(real) };
    },
  };
  const replace = (part: Assembly, bySolc: Bytecode): Bytecode => {
    // Only an assembler that gives solc's very bytes for the stubs is trusted with the real code.
    if (!isSame(assemble(part, plain), bySolc)) throw new UnknownAssembly("difference");
    const { digits, links, immutables } = assemble(part, options);
    return { ...bySolc, object: `0x${digits}`, links, immutables: sortRanges(immutables) };
  };
  try {
    const own = Object.values(assembly[".data"] ?? {}).find(isRuntime);
    return (
      own && {
        creation: replace(assembly, stubbed.creation),
        runtime: replace(own, stubbed.runtime),
      }
    );
  } catch (error) {
    if (error instanceof UnknownAssembly) return undefined;
    throw error;
  }

  function isRuntime(part: Assembly | string): part is Assembly {
    return typeof part !== "string" && isSame(assemble(part, plain), stubbed.runtime);
  }
}

function isSame({ digits, links, immutables }: Assembled, code: Bytecode): boolean {
  return (
    `0x${digits}` === code.object &&
    isDeepStrictEqual(links, code.links) &&
    isDeepStrictEqual(sortRanges(immutables), sortRanges(code.immutables))
  );
}

/** As solc lists them. */
function sortRanges(ranges: Bytecode["immutables"]): Bytecode["immutables"] {
  return ranges.toSorted((a, b) => Number(a.id) - Number(b.id) || a.start - b.start);
}

/** It bears on the widths of the pushes in the contract that holds this code. */
function findLastTag({ object, sourceMap = "" }: Bytecode): Assembled["tags"] {
  const bytes = hexToBuffer(object);
  let [pc, last] = [0, 0];
  for (let left = sourceMap.split(";").length; left > 0; left--) {
    if (bytes[pc] === JUMPDEST) last = pc;
    pc = nextPc(bytes, pc);
  }
  return new Map([["last", last]]);
}
