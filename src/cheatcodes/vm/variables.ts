// `envOr` and its kin. They never see the process's environment, where keys are kept.

import type { AbiValue } from "../../abi/abi-type.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { ForgeError, orNothing, quote, reverting } from "../data/forge-error.js";
import { checkDataSize } from "../data/size-limit.js";
import { type DataType, resolveType } from "../data/types/data-type.js";
import { readValue, trimText } from "../data/types/read-value.js";
import type { CheatcodeTable, Vm } from "../vm.js";
import { splitText, TEXT_TYPES } from "./text.js";

function lookUp(vm: Vm, key: string): string | undefined {
  const value = vm.state.variables.get(key) ?? vm.options.variables?.values.get(key);
  const { withheld, problem } = vm.options.variables ?? {};
  if (value !== undefined || !(problem || withheld?.has(key))) return value;
  const shown = sanitize(key, 60);
  const message = withheld?.has(key)
    ? `The code reads the variable ${shown}, which is set in the environment or in .env but was not passed. Pass it with --env ${shown} (a tool takes env), or unset it.`
    : `The code reads the variable ${shown}, which may be set in .env. ${problem} Or pass it with --env ${shown}=value.`;
  throw new CupelError("INVALID_CONFIG", message);
}

function read(vm: Vm, type: DataType, name: string, delimiter?: string): AbiValue {
  const text = lookUp(vm, name);
  if (text === undefined) throw new ForgeError(`environment variable ${quote(name)} not found`);
  try {
    if (delimiter === undefined) return readValue(type, text);
    const parts = splitText(text, delimiter).map(trimText);
    return parts[0] ? parts.map((part) => readValue(type, part)) : [];
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    // The value may be a key, so the message names the variable in its place.
    const named = error.message.replace(quote(text), () => `$${name}`);
    throw new ForgeError(named.replace(`\n${text}\n`, () => `\n$${name}\n`));
  }
}

function readers([word, written]: [string, string]): CheatcodeTable {
  const type = resolveType(written);
  const required = (vm: Vm, name: string, delimiter?: string): AbiValue =>
    read(vm, type, name, delimiter);
  return {
    [`env${word}(string)(${written})`]: required,
    [`env${word}(string,string)(${written}[])`]: required,
    [`envOr(string,${written})(${written})`]: (vm, name: string, fallback: AbiValue) =>
      orNothing(() => read(vm, type, name)) ?? fallback,
    [`envOr(string,string,${written}[])(${written}[])`]: (
      vm,
      name: string,
      by: string,
      fallback: AbiValue,
    ) => orNothing(() => read(vm, type, name, by)) ?? fallback,
  };
}

function setEnv(vm: Vm, name: string, value: string): void {
  const fail = (cause: string): never => {
    throw new ForgeError(`environment variable ${cause}`);
  };
  if (name === "") fail("key can't be empty");
  if (name.includes("=")) fail("key can't contain equal sign `=`");
  if (name.includes("\0")) fail("key can't contain NUL character `\\0`");
  if (value.includes("\0")) fail("value can't contain NUL character `\\0`");
  const variables = new Map(vm.state.variables).set(name, value);
  const size = [...variables].flat().reduce((sum, text) => sum + text.length, 0);
  checkDataSize(size, "What the code has put in variables");
  vm.change().variables = variables;
}

const PLACEHOLDER = /\$\{([^}\n]{0,1000})\}/g;

function resolveEnv(vm: Vm, text: string): string {
  let size = text.length;
  return text.replace(PLACEHOLDER, (_placeholder, written: string) => {
    const name = trimText(written);
    const value = lookUp(vm, name);
    if (value === undefined) {
      const place = text.match(PLACEHOLDER)?.length === 1 ? "" : ` in \`${text}\``;
      throw new ForgeError(
        `failed to resolve env var: environment variable \`${name}\` not found${place}`,
      );
    }
    size += value.length;
    checkDataSize(size, "A string");
    return value;
  });
}

export const VARIABLES = reverting({
  ...Object.assign({}, ...Object.entries(TEXT_TYPES).map(readers)),
  "envExists(string)(bool)": (vm, name: string) => lookUp(vm, name) !== undefined,
  "setEnv(string,string)": setEnv,
  "resolveEnv(string)(string)": resolveEnv,
});
