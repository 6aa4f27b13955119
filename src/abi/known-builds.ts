import type { Hex } from "../primitives/bytes.js";
import { compareCode, matchesCode } from "../project/bytecode/match.js";
import type { Build, Needs } from "../project/types.js";
import { contentKey } from "../store/cache.js";

/** Enough for every version of every contract in a long audit; the oldest go first. */
const MAX_CONTRACTS = 2000;

/** The builds met so far, found again by deployed code. */
export class KnownBuilds {
  readonly #builds = new Map<string, Build>();

  add(build: Build): void {
    for (const contract of [...build.contracts, build.contract]) {
      if (contract.runtime.object === "0x") continue;
      const detail = [contract.storageLayout, build.sources].map(Boolean);
      const key = contentKey(contract.id, contract.runtime.object, detail);
      this.#builds.delete(key);
      this.#builds.set(key, contract === build.contract ? build : { ...build, contract });
    }
    for (const key of this.#builds.keys()) {
      if (this.#builds.size <= MAX_CONTRACTS) break;
      this.#builds.delete(key);
    }
  }

  find(runtimeCode: Hex, needs: Needs): Build | undefined {
    const newestFirst = [...this.#builds.values()].reverse();
    const matches = newestFirst.filter(({ contract }) => matchesCode(contract, runtimeCode));
    // Two contracts can have the same instructions yet name their variables differently.
    const exact = matches.filter(({ contract }) => compareCode(contract, runtimeCode) === "exact");
    const [best] = [...exact, ...matches];
    const versions = [...exact, ...matches].filter(
      ({ contract }) => contract.id === best?.contract.id,
    );
    return versions.find((build) => meets(build, needs)) ?? best;
  }
}

export function meets(build: Build, needs: Needs): boolean {
  if (needs.storageLayout && !build.contract.storageLayout) return false;
  return !needs.sourceMaps || build.sources !== undefined;
}
