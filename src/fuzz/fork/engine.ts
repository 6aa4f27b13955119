// A worker's side of a fork.
import { Evm } from "../../evm/evm.js";
import type { EvmOptions, StateSource } from "../../evm/types.js";
import type { Address } from "../../primitives/bytes.js";
import type { StateRequest, StateValue } from "../../state/state-request.js";
import { getRequestKey, toStateSource } from "../../state/state-request.js";
import type { Target } from "../campaign/target.js";
import type { FrozenState } from "./frozen.js";

const MAX_REMEMBERED = 200_000;
const NO_ACCOUNT = { balance: 0n, nonce: 0n, code: new Uint8Array() };

/** An engine drops what it has only read, and each replay has a new one. This spares them the wait. */
export function createCachedSource(
  ask: (request: StateRequest) => StateValue,
  frozen: FrozenState | undefined,
): StateSource {
  const known = new Map<string, StateValue>();
  return toStateSource((request) => {
    const key = getRequestKey(request);
    if (frozen && request.about !== "blockHash")
      return frozen.get(key) ?? (request.about === "account" ? NO_ACCOUNT : 0n);
    const answer = known.get(key) ?? ask(request);
    if (known.size >= MAX_REMEMBERED) known.clear();
    known.set(key, answer);
    return answer;
  });
}

/** The addresses at which a campaign deploys, whatever its chain has there. */
export function listDeployAddresses({ config, deployments, fromChain }: Target): Address[] {
  return [
    ...(fromChain?.inPlace ? [] : [config.contractAddr]),
    ...deployments.flatMap(({ address, isOnChain }) => (address && !isOnChain ? address : [])),
    ...config.deployBytecodes.map(([address]) => address),
  ];
}

/** An engine on which to deploy the target: empty, or with the state of its fork. */
export function engineFor(target: Target, tier: EvmOptions["tier"]): Evm {
  const { config, fork, source } = target;
  const rules = { hardfork: config.hardfork, maxCodeSize: config.codeSize, tier };
  if (!fork) return new Evm({ ...rules, chainId: target.suite?.world.chainId });
  if (!source) throw new Error("a fork without a source of state");
  const evm = new Evm({ ...rules, chainId: fork.chainId, source });
  evm.setBlock(fork.block);
  // The key of Echidna's address is public, so on real chains that account has been used.
  for (const address of listDeployAddresses(target)) {
    evm.setAccount(address, NO_ACCOUNT);
    evm.clearStorage(address);
  }
  return evm;
}
