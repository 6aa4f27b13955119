// Puts what a test's `setUp` left on a development node.

import { fetchAnvilSlots } from "../../chain/anvil/checkpoint.js";
import { MAX_BLOCKS, moveHead } from "../../chain/anvil/clock.js";
import { blockHeader } from "../../chain/blocks.js";
import type { Dialect, Node } from "../../chain/node.js";
import { FOUNDRY } from "../../cheatcodes/foundry.js";
import type { Block } from "../../evm/types.js";
import type { KeptState } from "../../fuzz/export/initial-state.js";
import { type Address, bytesToHex, checksumAddress, wordToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { count } from "../../primitives/wording.js";
import type { Build } from "../../project/types.js";
import type { KeptAccounts } from "../../schemas/fuzz/run-test.js";
import type { Session } from "../../session/session.js";

type SetUpResult = { state: KeptState; builds: Build[]; notes: string[] };

const CONCURRENT_REQUESTS = 8;
const MAX_LISTED = 200;

/** A `setUp` that was kept before has the same addresses, and its storage would show through. */
async function staleSlots(
  node: Node,
  dialect: Dialect,
  { accounts, chainId }: KeptState,
  task: Task,
): Promise<[Address, bigint][]> {
  if (chainId !== undefined) return [];
  const taken: Address[] = [];
  for (const [address, { code }] of accounts) {
    if (code.length === 0 || address === FOUNDRY.create2Factory.address) continue;
    if ((await node.bytes("eth_getCode", [address, "latest"], task)) !== "0x") taken.push(address);
  }
  if (taken.length === 0) return [];
  if (dialect === "anvil") return fetchAnvilSlots(node, taken);
  const message = `The chain has a contract at ${taken[0]} already, whose storage cannot be cleared. Go back to a snapshot from before it.`;
  throw new CupelError("INVALID_ARGUMENT", message);
}

async function write(node: Node, dialect: Dialect, state: KeptState, task: Task): Promise<void> {
  const requests: [string, ...unknown[]][] = [];
  for (const [address, slot] of await staleSlots(node, dialect, state, task)) {
    if (!state.accounts.get(address)?.storage.has(slot))
      requests.push(["setStorageAt", address, slot, wordToHex(0n)]);
  }
  for (const [address, { balance, nonce, code, storage }] of state.accounts) {
    requests.push(["setBalance", address, balance]);
    // An account that was only dealt ether keeps the nonce that it has on the chain.
    if (nonce > 0n || code.length > 0 || state.chainId !== undefined) {
      requests.push(["setNonce", address, nonce], ["setCode", address, bytesToHex(code)]);
    }
    for (const [slot, word] of storage)
      requests.push(["setStorageAt", address, slot, wordToHex(word)]);
  }
  task.progress?.(`Making ${count(requests.length, "change")} to the chain`);
  // From here on nothing is cancelled, which would leave half a protocol.
  const queue = requests.values();
  const sendQueued = async (): Promise<void> => {
    for (const [method, ...params] of queue) await node.request(`${dialect}_${method}`, params);
  };
  await Promise.all(Array.from({ length: CONCURRENT_REQUESTS }, sendQueued));
}

/** Contracts have noted the time at which they were set up, so the chain's clock goes there. */
async function moveClock(
  node: Node,
  dialect: Dialect,
  block: Block,
  notes: string[],
): Promise<void> {
  const head = await blockHeader(node, "latest");
  const gap = block.number - head.number;
  const blocks = gap > 1n && gap <= MAX_BLOCKS ? gap : 1n;
  const canMove =
    block.timestamp < 2n ** 48n &&
    (dialect === "anvil" || block.timestamp >= head.timestamp + blocks);
  if (gap > MAX_BLOCKS)
    notes.push(`setUp rolled to block ${block.number}, which is too far for the chain.`);
  if (!canMove) notes.push(`setUp ended at time ${block.timestamp}, which the chain cannot go to.`);
  await moveHead(node, dialect, { blocks, timestamp: canMove ? block.timestamp : undefined });
}

export async function keepState(
  session: Session,
  node: Node,
  { state, builds, notes }: SetUpResult,
  task: Task,
): Promise<KeptAccounts> {
  const dialect = await node.requireDevelopment("keepState", task);
  if (state.chainId !== undefined && state.chainId !== (await node.chainId(task))) {
    const message = `setUp forks chain ${state.chainId}, and the server's chain is another. Call fork_chain for the same block first.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  await node.exclusively(async () => {
    await write(node, dialect, state, task);
    await moveClock(node, dialect, state.block, notes);
  });
  if (state.hasMocks)
    notes.push("setUp's mocked calls are not on the chain, which has no cheatcodes.");

  const [abiRegistry, { deployments }] = await Promise.all([
    session.abiRegistry(),
    session.chains(),
  ]);
  for (const build of builds) abiRegistry.learn(build);
  for (const [address, label] of state.labels) session.labelsOn(node).set(address, label);
  const accounts: KeptAccounts["accounts"] = [];
  for (const address of new Set([
    ...[...state.accounts.keys()].reverse(),
    ...state.labels.keys(),
  ])) {
    const runtime = bytesToHex(state.accounts.get(address)?.code ?? new Uint8Array());
    const label = state.labels.get(address);
    if ((runtime === "0x" && label === undefined) || address === FOUNDRY.create2Factory.address)
      continue;
    const contract = runtime === "0x" ? undefined : abiRegistry.findBuild(runtime)?.contract;
    if (contract) deployments.record(node, { contractId: contract.id, address, runtime });
    accounts.push({
      address: checksumAddress(address),
      ...(contract && { contract: sanitize(contract.name, 80) }),
      ...(label !== undefined && { label: sanitize(label, 80) }),
    });
  }
  if (accounts.length > MAX_LISTED)
    notes.push(`Only ${MAX_LISTED} of ${accounts.length} accounts are listed.`);
  const { number, timestamp } = await blockHeader(node, "latest");
  return {
    accounts: accounts.slice(0, MAX_LISTED),
    blockNumber: `${number}`,
    timestamp: `${timestamp}`,
  };
}
