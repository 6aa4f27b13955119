import { Evm } from "../../evm/evm.js";
import { type EvmOptions, NO_ACCOUNT, type StateSource } from "../../evm/types.js";
import type { Address } from "../../primitives/bytes.js";
import type { Target } from "../campaign/target.js";
import { listFreshSenders } from "../targets/senders.js";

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
  const rules = {
    hardfork: config.hardfork,
    maxCodeSize: target.suite?.world.maxCodeSize ?? config.codeSize,
    tier,
  };
  if (!fork) return new Evm({ ...rules, chainId: target.suite?.world.chainId });
  if (!source) throw new Error("a fork without a source of state");
  // No chain has seen these, so there is nothing to fetch.
  const fresh = new Set(target.suite ? listFreshSenders(config.seqLen) : []);
  const account: StateSource["account"] = (address) =>
    fresh.has(address) ? NO_ACCOUNT : source.account(address);
  const evm = new Evm({ ...rules, chainId: fork.chainId, source: { ...source, account } });
  evm.setBlock(fork.block);
  // The key of Echidna's address is public, so on real chains that account has been used.
  for (const address of listDeployAddresses(target)) {
    evm.setAccount(address, NO_ACCOUNT);
    evm.clearStorage(address);
  }
  return evm;
}
