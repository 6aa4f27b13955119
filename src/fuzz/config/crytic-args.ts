// Reads crytic-compile's flags, as `cryticArgs` gives them. No program is given them.
import { describeInput } from "../../abi/invalid-input.js";
import { parseAddress } from "../../abi/values.js";
import type { Address } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { FuzzConfig } from "./config.js";
import { splitOption, splitShellWords } from "./shell-words.js";

export type CryticArgs = {
  solcArgs: string[];
  remappings: string[];
  version: string | undefined;
  /** The address to which each library is linked. */
  libraries: [name: string, address: Address][];
  /** Words that only say how crytic-compile is to drive a build system. */
  unused: string[];
};

const WITHOUT_EFFECT = [
  /^--(compile-(force-framework|autolink|remove-metadata)|ignore-compile|skip-clean|npx-disable)$/,
  /^--solc-(disable-warnings|standard-json|force-legacy-json)$/,
  /^--(export|foundry|hardhat|buidler|truffle|waffle|embark|brownie|dapp|etherlime|etherscan|avax)-/,
];

function parseLibraries(list: string): CryticArgs["libraries"] {
  const pairs = [...list.matchAll(/\((\w+),\s*(0x[0-9a-f]+)\)/gi)];
  if (pairs.length === 0) {
    const message = `${describeInput(list)} is not what --compile-libraries takes. Write it like (Math,0x1000),(Text,0x1001).`;
    throw new CupelError("INVALID_CONFIG", message);
  }
  return pairs.map(([, name = "", address]) => [
    name,
    parseAddress(address, "--compile-libraries", { short: true }),
  ]);
}

/** The program is never run, so its name has to say which compiler it is. */
function parseVersion(flag: string, program: string): string | undefined {
  const [version, another] = new Set(program.match(/\d+\.\d+\.\d+/g));
  if (program === "solc" || (version && !another)) return version;
  const message = `${flag} ${describeInput(program)} in cryticArgs does not name one version of solc. Remove it, and set solcVersion.`;
  throw new CupelError("UNSUPPORTED", message);
}

export function parseCryticArgs(args: string[]): CryticArgs {
  const parsed: CryticArgs = {
    solcArgs: [],
    remappings: [],
    version: undefined,
    libraries: [],
    unused: [],
  };
  const queue = args.flatMap(splitOption);
  const value = (): string => queue.shift() ?? "";
  for (let arg = queue.shift(); arg !== undefined; arg = queue.shift()) {
    const word = arg;
    if (word === "--solc-args") parsed.solcArgs.push(...splitShellWords(value()));
    else if (word === "--solc-remaps") parsed.remappings.push(...splitShellWords(value()));
    else if (word === "--compile-libraries") parsed.libraries.push(...parseLibraries(value()));
    else if (/^--solc(-solcs-(select|bin))?$/.test(word))
      parsed.version = parseVersion(word, value());
    else if (!word.startsWith("-") || WITHOUT_EFFECT.some((flags) => flags.test(word)))
      parsed.unused.push(word);
    else {
      const message = `${describeInput(word)} in cryticArgs is not supported: cupel builds the project itself. Remove it.`;
      throw new CupelError("UNSUPPORTED", message);
    }
  }
  return parsed;
}

/** A library is linked to its own code. That differs from `--compile-libraries` where other code has its address. */
export function checkLinkedLibraries(config: FuzzConfig): void {
  for (const [name, address] of parseCryticArgs(config.cryticArgs).libraries) {
    const deployed = config.deployContracts.find(([place]) => place === address)?.[1];
    const isOtherCode = deployed
      ? deployed.split(":").at(-1) !== name
      : config.rpcUrl !== undefined || config.deployBytecodes.some(([place]) => place === address);
    if (!isOtherCode) continue;
    const message = `--compile-libraries links ${sanitize(name)} to ${address}, where other code may be, and cupel links a library only to its own. Deploy it there with deployContracts, or take it off the list.`;
    throw new CupelError("UNSUPPORTED", message);
  }
}
