import { getLineNumber } from "../../project/bytecode/source-map.js";
import type { Build } from "../../project/types.js";
import { CallGraph, type CallGraphFile } from "./call-graph.js";

type Declaration = { file: CallGraphFile; line: number };

const PUBLIC_VARIABLE = /\bpublic\s+(?:(?:immutable|constant|override|transient)\s+)*(\w+)\s*[;=]/g;

/** Where a contract's function or public variable is declared, if its name leaves no doubt. */
export function findDeclaration(build: Build, name: string): Declaration | undefined {
  const graph = CallGraph.of(build, build.contract.runtime);
  const [scope, rival] = graph.entries(name);
  const file = scope && !rival ? graph.getFile(scope) : undefined;
  const declared = scope && file && { file, line: getLineNumber(file, scope.start) };
  if (scope?.contract === build.contract.name) return declared;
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
        return { file, line: getLineNumber(file, Buffer.byteLength(file.content.slice(0, index))) };
      }),
  );
}
