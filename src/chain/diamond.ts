import { decodeValues } from "../abi/decode.js";
import type { Address, Hex } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import type { Node } from "./node.js";
import { canDelegate } from "./proxy.js";
import { unlessRefused } from "./rpc/rpc.js";

/** `facets()`, of the loupe that EIP-2535 requires */
export const FACETS_CALL = "0x7a0ed627";
const FACETS = [{ type: "tuple[]", components: [{ type: "address" }, { type: "bytes4[]" }] }];

export type Facet = { address: Address; selectors: Hex[] };

/** What a diamond says runs each of its functions. None if the code is no diamond. */
export async function fetchFacets(
  node: Node,
  to: Address,
  code: Hex,
  task?: Task,
): Promise<Facet[]> {
  if (!canDelegate(code)) return [];
  const params = [{ to, data: FACETS_CALL }, "latest"];
  const reply = await node.bytes("eth_call", params, task).catch(unlessRefused);
  return reply ? decodeFacets(reply) : [];
}

export function decodeFacets(reply: Hex): Facet[] {
  const facets = (decodeValues(FACETS, reply)?.values[0] ?? []) as [Address, Hex[]][];
  return facets.map(([address, selectors]) => ({ address, selectors }));
}
