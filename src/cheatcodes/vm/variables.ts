// `envOr` and its kin. They never see the process's environment, where keys are kept.

import type { AbiValue } from "../../abi/abi-type.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { type CheatcodeRevert, revertWith } from "../cheatcode-revert.js";
import { type CheatcodeTable, type Text, toCheatText, type Vm } from "../vm.js";
import { fromText, TEXT_TYPES, type TextType } from "./text.js";

function lookUp(vm: Vm, name: Text): string | undefined {
  const key = toCheatText(name);
  const value = vm.state.variables.get(key) ?? vm.options.variables?.values.get(key);
  const { withheld, problem } = vm.options.variables ?? {};
  if (value !== undefined || !(problem || withheld?.has(key))) return value;
  const shown = sanitize(key, 60);
  const message = withheld?.has(key)
    ? `The code reads the variable ${shown}, which is set in the environment or in .env but was not passed. Pass it with --env ${shown} (a tool takes env), or unset it.`
    : `The code reads the variable ${shown}, which may be set in .env. ${problem} Or pass it with --env ${shown}=value.`;
  throw new CupelError("INVALID_CONFIG", message);
}

function read(vm: Vm, type: TextType, name: Text, delimiter?: Text): AbiValue | undefined {
  const text = lookUp(vm, name);
  if (text === undefined) return undefined;
  if (delimiter === undefined) return fromText(type, text);
  const parts = text.split(toCheatText(delimiter)).map((part) => part.trim());
  const values = parts[0] ? parts.map((part) => fromText(type, part)) : [];
  return values.includes(undefined) ? undefined : (values as AbiValue[]);
}

function readers([word, type]: [string, TextType]): CheatcodeTable {
  const required = (vm: Vm, name: Text, delimiter?: Text): AbiValue | CheatcodeRevert => {
    const isSet = lookUp(vm, name) !== undefined;
    const problem = isSet ? `is not a ${type}` : "was not passed to cupel";
    const value = read(vm, type, name, delimiter);
    return value ?? revertWith(`the variable ${toCheatText(name)} ${problem}`);
  };
  return {
    [`env${word}(string)(${type})`]: required,
    [`env${word}(string,string)(${type}[])`]: required,
    [`envOr(string,${type})(${type})`]: (vm, name: Text, fallback: AbiValue) =>
      read(vm, type, name) ?? fallback,
    [`envOr(string,string,${type}[])(${type}[])`]: (vm, name: Text, by: Text, fallback: AbiValue) =>
      read(vm, type, name, by) ?? fallback,
  };
}

export const VARIABLES: CheatcodeTable = {
  ...Object.assign({}, ...Object.entries(TEXT_TYPES).map(readers)),
  "envExists(string)(bool)": (vm, name: Text) => lookUp(vm, name) !== undefined,
  "setEnv(string,string)": (vm, name: Text, value: Text) => {
    if (!/^[^=\0]+$/.test(toCheatText(name))) return revertWith("that is not a variable's name");
    vm.change().variables = new Map(vm.state.variables).set(toCheatText(name), toCheatText(value));
    return undefined;
  },
};
