import { lineOf } from "../solidity/source-map.js";
import type { Build } from "../solidity/types.js";
import { entryStop, type Stop } from "./inlined.js";

type Declaration = { file: Stop["file"]; line: number };

const PUBLIC_VARIABLE = /\bpublic\s+(?:(?:immutable|constant|override|transient)\s+)*(\w+)\s*[;=]/g;

/** Where a contract's function or public variable is declared, if its name leaves no doubt. */
export function declarationOf(build: Build, name: string): Declaration | undefined {
  const stop = entryStop(build, name);
  const declared = stop && { file: stop.file, line: lineOf(stop.file, stop.scope.start) };
  if (stop?.scope.contract === build.contract.name) return declared;
  if (!build.contract.abi.some((item) => item.type === "function" && item.name === name)) {
    return undefined;
  }
  const candidates = [...variablesNamed(build, name), ...(declared ? [declared] : [])];
  return candidates.length === 1 ? candidates[0] : undefined;
}

function variablesNamed({ sources = {} }: Build, name: string): Declaration[] {
  return Object.values(sources).flatMap((file) =>
    [...file.content.matchAll(PUBLIC_VARIABLE)]
      .filter((match) => match[1] === name)
      .map(({ index }) => {
        return { file, line: lineOf(file, Buffer.byteLength(file.content.slice(0, index))) };
      }),
  );
}
