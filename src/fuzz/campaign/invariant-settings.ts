import type { ForgeConfig } from "../config/forge.js";
import { readSetting } from "../config/settings.js";

/** Foundry's `[invariant]` table, as it holds for one invariant. */
export type InvariantSettings = {
  runs: number;
  depth: number;
  /** In seconds. With 0, `runs` ends the campaign. */
  timeout: number;
  failOnRevert: boolean;
  maxTimeDelay: number;
  maxBlockDelay: number;
  /** After how many calls it is checked. With 0, only as a sequence ends. */
  checkInterval: number;
  maxAssumeRejects: number;
};

export function readInvariantSettings(forge: ForgeConfig): InvariantSettings {
  const readNumber = (key: string, usual: number): number =>
    Number(forge.integer(`invariant.${key}`, 32) ?? usual);
  const readLike = (setting: "seqLen" | "maxTimeDelay" | "maxBlockDelay", key: string) =>
    forge.value(`invariant.${key}`, (input, label) => readSetting(setting, input, label));
  return {
    runs: readNumber("runs", 256),
    depth: readLike("seqLen", "depth") ?? 500,
    timeout: readNumber("timeout", 0),
    failOnRevert: forge.flag("invariant.fail_on_revert"),
    maxTimeDelay: readLike("maxTimeDelay", "max_time_delay") ?? 0,
    maxBlockDelay: readLike("maxBlockDelay", "max_block_delay") ?? 0,
    checkInterval: readNumber("check_interval", 1),
    maxAssumeRejects: readNumber("max_assume_rejects", 65_536),
  };
}
