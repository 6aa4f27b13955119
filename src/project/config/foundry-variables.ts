// The settings that `FOUNDRY_*` variables give, and the older `DAPP_*` ones that forge still reads.

import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { type AmbientValue, readAmbientVariables } from "./dot-env.js";
import { parseVariableValue } from "./variable-value.js";

export type FoundryVariables = {
  profile: string;
  /** What is read in place of `foundry.toml`. */
  file: string;
  /** Each with the keys that lead to it, such as `fuzz` and `runs`. A later one wins. */
  settings: { name: string; path: string[]; value: unknown }[];
  /** These go before the project's own, and do not replace them. */
  remappings: string[];
  /** Why some may be missing. */
  problem: string | undefined;
};

export const NO_VARIABLES: FoundryVariables = {
  profile: "default",
  file: "foundry.toml",
  settings: [],
  remappings: [],
  problem: undefined,
};

/** Stands for a value that cannot be known. Most variables of `.env` are never needed, so it is lazy. */
type UnknownValue = () => never;

/** A later one wins. */
const PREFIXES = ["DAPP_", "DAPP_TEST_", "FOUNDRY_"];
const IGNORED = /^(profile|config|remappings|ffi|fs_permissions|test_.*)$/;
const OLDER_NAMES = new Map([
  ["DAPP_TEST_NUMBER", "block_number"],
  ["DAPP_TEST_TIMESTAMP", "block_timestamp"],
  ["DAPP_TEST_ADDRESS", "sender"],
  ["DAPP_TEST_DEPTH", "invariant_depth"],
  ["DAPP_FORK_BLOCK", "fork_block_number"],
  ["DAPP_BUILD_OPTIMIZE", "optimizer"],
  ["DAPP_BUILD_OPTIMIZE_RUNS", "optimizer_runs"],
  ["DAPP_SOLC_VERSION", "solc"],
  ["FOUNDRY_SOLC_VERSION", "solc"],
]);

/** From the environment, and for the rest from the project's `.env`. */
export async function readFoundryVariables(root: string, reach: string): Promise<FoundryVariables> {
  const ambient = await readAmbientVariables(root, reach);
  const variables = new Map([...ambient.variables].filter(([, { text }]) => text.trim()));
  const getText = (name: string): string | undefined => {
    const value = variables.get(name);
    return value && (findUnknown(name, value)?.() ?? value.text.trim());
  };
  const settings = PREFIXES.flatMap((prefix) =>
    [...variables].flatMap(([written, value]) => {
      const name = written.toUpperCase();
      if (!name.startsWith(prefix)) return [];
      const key = OLDER_NAMES.get(name) ?? name.slice(prefix.length).toLowerCase();
      if (IGNORED.test(key)) return [];
      const path = key.replace(/^(fuzz|invariant)_/, "$1.").split(".", 2);
      return { name, path, value: findUnknown(name, value) ?? parseSetting(name, value.text) };
    }),
  );
  const remappings = getText("DAPP_REMAPPINGS") ?? getText("FOUNDRY_REMAPPINGS") ?? "";
  return {
    profile: getText("FOUNDRY_PROFILE") ?? "default",
    file: getText("FOUNDRY_CONFIG") ?? "foundry.toml",
    settings,
    remappings: remappings.split("\n").filter((line) => line.trim()),
    problem:
      ambient.problem &&
      `The project's .env cannot be read, and it may hold FOUNDRY_* settings: ${ambient.problem}`,
  };
}

/** A setting's value. It throws if that is an `UnknownValue`. */
export function requireKnown(value: unknown): unknown {
  return typeof value === "function" ? value() : value;
}

function findUnknown(
  name: string,
  { isLiteral, brokenLine }: AmbientValue,
): UnknownValue | undefined {
  if (isLiteral && brokenLine === undefined) return undefined;
  const message =
    brokenLine === undefined
      ? `.env computes ${sanitize(name)} from other variables, which cupel does not do. Write its value out, or set it in the environment.`
      : `forge cannot parse line ${brokenLine} of .env, and so never sees ${sanitize(name)}. Write that line as NAME=value, with quotes around a value that has spaces.`;
  return () => {
    throw new CupelError("INVALID_CONFIG", message);
  };
}

function parseSetting(name: string, text: string): unknown {
  if (name.endsWith("_LIBRARIES")) return text.split(/[[\],]/).filter((entry) => entry.trim());
  const value = parseVariableValue(text);
  return name === "DAPP_BUILD_OPTIMIZE" && (value === 0 || value === 1) ? value === 1 : value;
}
