import type { Tracer } from "../../evm/types.js";
import type { Address } from "../../primitives/bytes.js";
import type { Action } from "../generation/call.js";

/** Members of a struct, and the first elements of an array, lie this near to their digest. */
const NEAR = 8n;

/** Learns which actions read the state variables that each action writes. */
export class Dependencies {
  readonly #reads = new Map<Action, Set<string>>();
  readonly #writes = new Map<Action, Set<string>>();

  /** Records one run of the action. All of a mapping or an array counts as one variable. */
  tracer(action: Action): Tracer {
    const parents = new Map<bigint, bigint>();
    const note = (sets: Map<Action, Set<string>>, address: Address, slot: bigint): void => {
      let base = slot;
      for (
        let parent = parents.get(base >> NEAR), depth = 0;
        parent !== undefined && depth < 8;
        depth++
      ) {
        base = parent;
        parent = parents.get(base >> NEAR);
      }
      const variables = sets.get(action) ?? new Set();
      if (variables.size < 1000) sets.set(action, variables.add(`${address} ${base}`));
    };
    return {
      hash(preimage, digest) {
        if (preimage.length < 32) return;
        parents.set(
          digest >> NEAR,
          BigInt(`0x${Buffer.from(preimage.subarray(-32)).toString("hex")}`),
        );
      },
      storageRead: (address, slot) => note(this.#reads, address, slot),
      storageWrite: (address, slot) => note(this.#writes, address, slot),
    };
  }

  /** For each action that writes, the actions that read what it writes. */
  *followers(): Generator<[Action, Action[]]> {
    for (const [writer, written] of this.#writes) {
      const readers = [...this.#reads].filter(([, read]) =>
        [...read].some((variable) => written.has(variable)),
      );
      yield [writer, readers.map(([reader]) => reader)];
    }
  }
}
