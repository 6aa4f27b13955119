// Takes the flags of `medusa fuzz`, so that its command lines run.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type ConfigFile, openConfigFile } from "../../fuzz/config/load.js";
import { getMedusaDefaults, isMedusa } from "../../fuzz/config/medusa.js";
import type { FuzzSettings } from "../../fuzz/config/settings.js";
import { environment } from "../../primitives/environment.js";

const MEDUSA_FILE = "medusa.json";

/** They only say what Medusa prints, and whether it runs Slither. */
const WITHOUT_EFFECT = ["color", "verbosity", "logLevel", "useSlither", "useSlitherForce"];

/** A command line that names its targets in Medusa's way gets Medusa's file, or else its defaults. */
async function openFile(
  config: string | undefined,
  flags: FuzzSettings,
): Promise<{ file: ConfigFile | undefined; isMedusas: boolean }> {
  const namesTargets = "targetContracts" in flags || "compilationTarget" in flags;
  const path = config ?? (namesTargets && existsSync(MEDUSA_FILE) ? MEDUSA_FILE : undefined);
  if (path !== undefined) {
    const file = await openConfigFile(path);
    return { file, isMedusas: isMedusa(file.settings) };
  }
  if (!namesTargets) return { file: undefined, isMedusas: false };
  const settings = getMedusaDefaults(Boolean(flags.rpcUrl ?? environment.echidna().rpcUrl));
  return { file: { path: resolve(MEDUSA_FILE), settings }, isMedusas: true };
}

/** The config file that the flags ask for, and the flags as settings. */
export async function resolveMedusaFlags(
  config: string | undefined,
  flags: FuzzSettings,
): Promise<{ file: ConfigFile | undefined; given: FuzzSettings }> {
  const { file, isMedusas } = await openFile(config, flags);
  const { compilationTarget, senders, failFast, explore, ...given } = flags;
  for (const key of WITHOUT_EFFECT) delete given[key];
  if (Array.isArray(senders)) Object.assign(given, { sender: senders, psender: senders[0] });
  if (failFast) given.stopOnFail = true;
  if (explore) given.testMode = "exploration";
  if (isMedusas && given.testLimit === "0") given.testLimit = Number.MAX_SAFE_INTEGER;
  return { file, given };
}
