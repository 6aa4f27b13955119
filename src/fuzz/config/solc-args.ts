// Reads the compiler's flags, as `solcArgs` and `cryticArgs` give them. No program is given them.
import { describeInput } from "../../abi/invalid-input.js";
import { parseInteger } from "../../abi/values.js";
import { CupelError } from "../../primitives/errors.js";
import type { BuildOverrides, CompilerSettings } from "../../project/config/types.js";
import { parseRemapping } from "../../project/sources/remappings.js";
import type { FuzzConfig } from "./config.js";
import { parseCryticArgs } from "./crytic-args.js";
import { splitShellWords } from "./shell-words.js";

const SWITCHES: Record<string, CompilerSettings> = {
  "--optimize": { optimizer: true },
  "--optimize-yul": { optimizerDetails: { yul: true } },
  "--no-optimize-yul": { optimizerDetails: { yul: false } },
  "--via-ir": { viaIR: true },
  "--experimental-via-ir": { viaIR: true },
  "--no-cbor-metadata": { appendCBOR: false },
  "--metadata-literal": { useLiteralContent: true },
};

const OPTIONS: Record<string, (value: string) => CompilerSettings> = {
  "--optimize-runs": (value) => ({
    runs: Number(parseInteger(value, "--optimize-runs", { bits: 32 })),
  }),
  "--evm-version": (evmVersion) => ({ evmVersion }),
  "--metadata-hash": (bytecodeHash) => ({ bytecodeHash }),
  "--revert-strings": (revertStrings) => ({ revertStrings }),
  // These say where solc may look. cupel finds imports itself, and fails on one that it cannot.
  "--allow-paths": () => ({}),
  "--base-path": () => ({}),
  "--include-path": () => ({}),
};

/** Nothing, if the campaign leaves the build to the project. */
export function parseBuildOverrides({
  solcArgs,
  solcVersion,
  cryticArgs,
}: FuzzConfig): BuildOverrides | undefined {
  const crytic = parseCryticArgs(cryticArgs);
  const words = [...splitShellWords(solcArgs), ...crytic.solcArgs];
  const version = solcVersion ?? crytic.version;
  if (words.length + crytic.remappings.length === 0 && !version) return undefined;
  const overrides: BuildOverrides = {
    settings: version ? { version } : {},
    remappings: [],
    fallbackRemappings: crytic.remappings.map((word) =>
      parseRemapping(word, `${describeInput(word)} in --solc-remaps`),
    ),
  };
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const option = word.startsWith("--") ? OPTIONS[word] : undefined;
    if (option) {
      const value = words.shift();
      if (!value) throw new CupelError("INVALID_CONFIG", `In solcArgs, ${word} lacks its value.`);
      Object.assign(overrides.settings, option(value));
    } else if (Object.hasOwn(SWITCHES, word)) {
      Object.assign(overrides.settings, SWITCHES[word]);
    } else if (!word.startsWith("-") && word.includes("=")) {
      overrides.remappings.push(parseRemapping(word, `${describeInput(word)} in solcArgs`));
    } else {
      const known = [...Object.keys(SWITCHES), ...Object.keys(OPTIONS)].join(", ");
      const message = `${describeInput(word)} in solcArgs is not supported. Remove it. These are: remappings, ${known}.`;
      throw new CupelError("UNSUPPORTED", message);
    }
  }
  return overrides;
}
