import type { Tracer } from "../../evm/types.js";
import { type Address, bytesToHex } from "../../primitives/bytes.js";
import type { TargetFunction } from "../generation/call.js";

/** Members of a struct, and the first elements of an array, lie this near to their digest. */
const NEAR = 8n;

/** Learns which target functions read the state variables that each target function writes. */
export class Dependencies {
  readonly #reads = new Map<TargetFunction, Set<string>>();
  readonly #writes = new Map<TargetFunction, Set<string>>();

  /** Records one run of the target function. All of a mapping or an array counts as one variable. */
  tracer(targetFunction: TargetFunction): Tracer {
    const parents = new Map<bigint, bigint>();
    const note = (sets: Map<TargetFunction, Set<string>>, address: Address, slot: bigint): void => {
      let base = slot;
      for (
        let parent = parents.get(base >> NEAR), depth = 0;
        parent !== undefined && depth < 8;
        depth++
      ) {
        base = parent;
        parent = parents.get(base >> NEAR);
      }
      const variables = sets.get(targetFunction) ?? new Set();
      if (variables.size < 1000) sets.set(targetFunction, variables.add(`${address} ${base}`));
    };
    return {
      hash(preimage, digest) {
        if (preimage.length < 32) return;
        parents.set(digest >> NEAR, BigInt(bytesToHex(preimage.subarray(-32))));
      },
      storageRead: (address, slot) => note(this.#reads, address, slot),
      storageWrite: (address, slot) => note(this.#writes, address, slot),
    };
  }

  /** For each target function that writes, the target functions that read what it writes. */
  *followers(): Generator<[TargetFunction, TargetFunction[]]> {
    for (const [writer, written] of this.#writes) {
      const readers = [...this.#reads].filter(([, read]) =>
        [...read].some((variable) => written.has(variable)),
      );
      yield [writer, readers.map(([reader]) => reader)];
    }
  }
}
