// A worker's side of a fork.
import type { StateSource } from "../evm/types.js";
import type { FrozenState } from "./anvil-copy.js";
import {
  getEmptyValue,
  getRequestKey,
  type StateRequest,
  type StateValue,
  toStateSource,
} from "./state-request.js";

const MAX_REMEMBERED = 200_000;

/**
 * An engine drops what it has only read, and each replay has a new one. This spares them the wait
 * for the host. With `frozen`, a chain's whole state, the host is asked only for block hashes.
 */
export function createCachedSource(
  ask: (request: StateRequest) => StateValue,
  frozen: FrozenState | undefined,
): StateSource {
  const known = new Map<string, StateValue>();
  return toStateSource((request) => {
    const key = getRequestKey(request);
    if (frozen && request.about !== "blockHash") return frozen.get(key) ?? getEmptyValue(request);
    const answer = known.get(key) ?? ask(request);
    if (known.size >= MAX_REMEMBERED) known.clear();
    known.set(key, answer);
    return answer;
  });
}
