import { checksumAddress, shortAddress } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { FuzzTargetAction } from "../../schemas/fuzz/fuzz-target.js";
import { waitUntilLive } from "./get-campaigns.js";

const MAX_SENDERS = 32;

/** The contracts, functions and senders that a campaign's calls are made of. */
export const listCallable: FuzzTargetAction = async (session, { campaignId }, task) => {
  const { target, targets } = (await waitUntilLive(session, campaignId, task)).live;
  const functionsAt = (address: string): string[] =>
    targets.callables
      .filter((callable) => callable.address === address)
      .map(({ signature }) => sanitize(signature, 2000))
      .sort();
  const names = new Map(targets.callables.map(({ address, contract }) => [address, contract]));
  const standIns = new Set(targets.callables.flatMap((one) => (one.isCreated ? one.address : [])));
  const { contractAddr, sender } = target.config;
  names.delete(contractAddr);
  return {
    contract: sanitize(target.build.contract.id),
    address: checksumAddress(contractAddr),
    functions: functionsAt(contractAddr),
    others: [...names].map(([address, contract]) => ({
      contract: sanitize(contract),
      address: standIns.has(address) ? "once a call has created it" : checksumAddress(address),
      functions: functionsAt(address),
    })),
    senders: targets.senders.slice(0, Math.max(MAX_SENDERS, sender.length)).map(shortAddress),
  };
};
