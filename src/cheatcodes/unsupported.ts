// Cheatcodes that end the run. A revert would not do: Solidity could catch it and go on.

import type { AbiFunction } from "viem";
import { toSignature } from "../abi/functions.js";
import { type Hex, keccakText } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { type CheatcodeRevert, revertWith } from "./cheatcode-revert.js";
import type { Vm } from "./vm.js";

const PROGRAMS = "a contract may not run programs";
const PROMPTS = "nobody is there to answer it";

/** The rest of forge-std's `Vm`, so that each is refused by name, with the reason. */
export const UNSUPPORTED: Record<string, string> = {
  "ffi(string[])": PROGRAMS,
  "tryFfi(string[])": PROGRAMS,
  "prompt(string)": PROMPTS,
  "promptAddress(string)": PROMPTS,
  "promptSecret(string)": PROMPTS,
  "promptSecretUint(string)": PROMPTS,
  "promptUint(string)": PROMPTS,
  "getScriptWallets()": "forge has dropped it for getWallets",
};

/** A test gets forge's revert for what is no cheatcode. In a campaign that would hide a handler's work. */
export function refuseUnknown({ options }: Vm, selector: Hex): CheatcodeRevert {
  if (selector.length < 10) return revertWith("buffer overrun while deserializing");
  const signature = Object.keys(UNSUPPORTED).find((it) => keccakText(it).startsWith(selector));
  if (!signature && options.isTest) {
    return revertWith(
      `unknown cheatcode with selector ${selector}; you may have a mismatch between the \`Vm\` interface (likely in \`forge-std\`) and the \`forge\` version`,
    );
  }
  const message = signature
    ? `The cheatcode vm.${signature} is not supported: ${UNSUPPORTED[signature]}. Do without it, or run this with forge.`
    : `The cheatcode with the selector ${selector} is not supported: forge 1.7.1 has none such. Check the Vm interface.`;
  throw new CupelError("UNSUPPORTED", message, { cheatcode: signature ?? selector });
}

export function malformedCheatcode(item: AbiFunction): CupelError {
  const message = `The arguments of vm.${toSignature(item)} are malformed. Check the call.`;
  return new CupelError("INVALID_ARGUMENT", message);
}
