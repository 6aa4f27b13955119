import { createHash } from "node:crypto";
import type { Hex } from "../evm/types.js";
import type { Build, Contract, Needs } from "../solidity/types.js";

/** Enough for every version of every contract in a long audit; the oldest go first. */
const MOST_CONTRACTS = 2000;

/** The builds met so far, found again by deployed code. */
export class KnownBuilds {
  readonly #builds = new Map<string, Build>();

  add(build: Build): void {
    for (const contract of [...build.contracts, build.contract]) {
      if (contract.runtime.object === "0x") continue;
      const detail = [contract.storageLayout, build.sources].map(Boolean);
      const key = [contract.id, digest(contract.runtime.object), ...detail].join(" ");
      this.#builds.delete(key);
      this.#builds.set(key, contract === build.contract ? build : { ...build, contract });
    }
    for (const key of this.#builds.keys()) {
      if (this.#builds.size <= MOST_CONTRACTS) break;
      this.#builds.delete(key);
    }
  }

  find(runtimeCode: Hex, needs: Needs): Build | undefined {
    const code = runtimeCode.toLowerCase() as Hex;
    const newestFirst = [...this.#builds.values()].reverse();
    const matches = newestFirst.filter(({ contract }) => matchesCode(contract, code));
    // Two sources can give the same instructions yet name their variables differently.
    const exact = matches.filter(({ contract }) => hasSameMetadata(contract, code));
    const candidates = exact.length > 0 ? exact : matches;
    return candidates.find((build) => meets(build, needs)) ?? candidates[0];
  }
}

export function meets(build: Build, needs: Needs): boolean {
  if (needs.storageLayout && !build.contract.storageLayout) return false;
  return !needs.sourceMaps || build.sources !== undefined;
}

/** Whether the code was compiled from the very sources that the contract was. */
export function hasSameMetadata(contract: Contract, code: Hex): boolean {
  return metadataOf(contract.runtime.object) === metadataOf(code);
}

/** The CBOR trailer, whose length is in the code's last two bytes. */
function metadataOf(code: Hex): string {
  return code.slice(-4 - 2 * Number.parseInt(code.slice(-4), 16));
}

function matchesCode(contract: Contract, code: Hex): boolean {
  return contract.runtime.object === code;
}

function digest(code: Hex): string {
  return createHash("sha256").update(code).digest("base64");
}
