import { statSync } from "node:fs";
import type { Abi } from "viem";
import { readText } from "../../store/text-file.js";
import type { SolcContract } from "../compiler/standard-json.js";
import type { CompilerSettings } from "../config/types.js";
import { isInside, realPath } from "../sources/paths.js";
import type { Bytecode } from "../types.js";

const MAX_ARTIFACT_BYTES = 400 * 1024 * 1024;
const MAX_KEPT_BYTES = 64 * 1024 * 1024;

/** One contract as the project's own tool built it. */
export type Artifact = {
  settings: CompilerSettings;
  /** Whether every source that it was built from is as it was then. */
  isFresh: boolean;
  /** By id, the libraries' addresses that solc was given. */
  libraries: Record<string, string>;
  abi: Abi;
  selectors: string[];
  creation: Bytecode;
  runtime: Bytecode;
  storageLayout: SolcContract["storageLayout"];
  /** The source that each file index of the source maps stands for, if that is on record. */
  sourceNames(): Promise<Map<number, string> | undefined>;
};

/** One tool's output folder. */
export type OutputFolder = { folder: string; files: JsonFiles };

/** Parsed JSON files of a project, read again only when they change. */
export class JsonFiles {
  readonly #root: string;
  readonly #kept = new Map<string, { stamp: string; size: number; value: unknown }>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Undefined for a file that is missing, broken or outside the project. */
  async read<Value>(path: string): Promise<Value | undefined> {
    const file = realPath(path);
    if (!file || !isInside(this.#root, file)) return undefined;
    try {
      const { ino, size, ctimeMs } = statSync(file);
      const stamp = [ino, size, ctimeMs].join();
      const kept = this.#kept.get(file);
      if (kept?.stamp === stamp) return kept.value as Value;
      const value = JSON.parse(await readText(file, MAX_ARTIFACT_BYTES));
      this.#kept.set(file, { stamp, size, value });
      return value;
    } catch {
      return undefined;
    }
  }

  /** Lets go of everything once it adds up to much. Call it between requests. */
  trim(): void {
    const total = [...this.#kept.values()].reduce((sum, { size }) => sum + size, 0);
    if (total > MAX_KEPT_BYTES) this.#kept.clear();
  }
}

/** An artifact is a file that anyone may have edited: what we pass on has to have solc's shape. */
export function isWellFormed({ abi, creation, runtime, settings }: Artifact): boolean {
  return settings.version !== undefined && isAbi(abi) && isCode(creation) && isCode(runtime);
}

function isCode({ object, links, immutables, sourceMap = "" }: Bytecode): boolean {
  const size = object.length / 2 - 1;
  const fits = [...Object.values(links).flat(), ...immutables].every(
    ({ start, length }) =>
      Number.isInteger(start) && start >= 0 && length > 0 && start + length <= size,
  );
  return (
    fits && Number.isInteger(size) && /^0x[0-9a-f]*$/.test(object) && typeof sourceMap === "string"
  );
}

function isAbi(abi: Abi): boolean {
  return abi.every((item) => {
    if (item.type === "fallback" || item.type === "receive") return true;
    if (item.type === "constructor") return areParameters(item.inputs);
    const outputs = item.type === "function" ? item.outputs : [];
    return /^[\w$]+$/.test(item.name ?? "") && areParameters(item.inputs) && areParameters(outputs);
  });
}

function areParameters(
  parameters: readonly { type: string; name?: string | undefined }[],
): boolean {
  return parameters.every((parameter) => {
    const components = "components" in parameter ? (parameter.components as []) : [];
    const isPlain =
      /^[\w$.[\] ]+$/.test(parameter.type ?? "") && /^[\w$]*$/.test(parameter.name ?? "");
    return isPlain && areParameters(components);
  });
}
