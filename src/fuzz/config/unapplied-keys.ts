// Foundry's keys that could change a verdict and that are not applied, for tests and campaigns alike.

import { HARDFORKS } from "../../evm/types.js";
import type { ForgeConfig } from "./forge.js";

const DEFAULT_MEMORY_LIMIT = 2n ** 27n;

type IsSet = (forge: ForgeConfig, key: string) => boolean;

const isOn: IsSet = (forge, key) => forge.flag(key);

/** Each tells whether the key is set so that forge would run another system than cupel does. */
const UNAPPLIED: Record<string, IsSet> = {
  celo: isOn,
  gas_snapshot_check: isOn,
  hardfork: (forge, key) => {
    const name = forge
      .value(key, String)
      ?.toLowerCase()
      .replace(/^ethereum:/, "");
    return name !== undefined && !HARDFORKS.some((known) => known === name);
  },
  memory_limit: (forge, key) => (forge.integer(key) ?? DEFAULT_MEMORY_LIMIT) < DEFAULT_MEMORY_LIMIT,
  network: (forge, key) => (forge.value(key, String) ?? "ethereum") !== "ethereum",
  optimism: isOn,
  tempo: isOn,
};

function explainUnapplied(key: string): string {
  return `Foundry's setting ${key} is not supported, and could change the verdict. Leave it out in a profile of its own, or run forge.`;
}

/** Why there can be no verdict under these settings, if there can be none. */
export function findUnappliedKey(forge: ForgeConfig): string | undefined {
  const [key] = Object.entries(UNAPPLIED).find(([name, isSet]) => isSet(forge, name)) ?? [];
  return key && explainUnapplied(key);
}
