import { execFileSync } from "node:child_process";
import { foundryBinary } from "../../src/chain/anvil/foundry-binary.js";

/** What Foundry's cast prints, as a reference for encodings. */
export function cast(...args: string[]) {
  return execFileSync(foundryBinary("cast"), args, { encoding: "utf8" }).trim();
}
