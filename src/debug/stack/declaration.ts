import { getLineNumber } from "../../project/bytecode/source-map.js";
import type { Build, SourceFile } from "../../project/types.js";
import { CallGraph } from "./call-graph.js";

type Declaration = { file: SourceFile; line: number };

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
    file.index.definitions
      .filter((it) => it.kind === "variable" && it.isPublic && it.name === name)
      .map(({ start }) => ({ file, line: getLineNumber(file, start) })),
  );
}
