// Cheatcodes that need the project. Whoever runs the engine decides what they get.
import type { Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { revertWith } from "../cheatcode-revert.js";
import { type CheatcodeTable, type Text, toCheatText, type Vm } from "../vm.js";

export function findCode({ options }: Vm, name: Text, kind: "creation" | "runtime"): Hex {
  if (options.code) return options.code(toCheatText(name), kind);
  const message = `vm.getCode("${sanitize(toCheatText(name))}") has no project to read here. Deploy the contract with new.`;
  throw new CupelError("UNSUPPORTED", message);
}

export const CODE: CheatcodeTable = {
  "getCode(string)(bytes)": (vm, name: Text) => findCode(vm, name, "creation"),
  "getDeployedCode(string)(bytes)": (vm, name: Text) => findCode(vm, name, "runtime"),
  "currentFilePath()(string)": (vm) => vm.options.path ?? revertWith("no running contract found"),
};
