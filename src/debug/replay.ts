import { HISTORY_CONTRACT } from "../chain/anvil/prefetch.js";
import type { BlockHeader } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import { type Hardfork, isHardforkAtLeast, type Transaction } from "../evm/types.js";
import { type Address, type Hex, hexToBytes } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import type { Task } from "../primitives/task.js";
import { count } from "../primitives/wording.js";
import { foreignRules } from "../simulation/foreign-rules.js";
import { type MinedReplay, readMined } from "../simulation/mined.js";
import { toNodeCall } from "../simulation/node-call.js";
import type { Sandbox } from "../simulation/simulation-pool.js";
import { pinBlock } from "../state/pinned-block.js";
import { runOnFork } from "../state/run-on-fork.js";
import { readTokens } from "./assets/tokens.js";
import { compareWithReceipt } from "./compare-with-node.js";
import type { Recording } from "./explain.js";
import { isRejection, type SimulationContext } from "./record.js";

const SYSTEM: Address = "0xfffffffffffffffffffffffffffffffffffffffe";
/** EIP-4788. */
const BEACON_ROOTS: Address = "0x000f3df6d732807ef1319fb7b8bb8522d0beac02";

/** Runs a mined transaction again, after those before it in its block, and checks its receipt. */
export async function replayMined(
  context: SimulationContext,
  node: Node,
  txHash: Hex,
  task: Task,
): Promise<Recording> {
  const mined = await readMined(node, txHash, task);
  const { header, earlier, transaction, receipt } = mined;
  const parentHash = node.toBytes(header.raw.parentHash, "a block's parent", 32);
  const [own, parent] = await Promise.all([
    pinBlock(node, header.hash ? { hash: header.hash } : header.number, task),
    pinBlock(node, { hash: parentHash }, task),
  ]);
  const { hardfork, chainId, block } = own.environment;
  const blobBaseFee = receipt.blobGasPrice || block.blobBaseFee;
  const environment = { ...own.environment, block: { ...block, blobBaseFee } };
  const opening = systemCalls(node, header, hardfork);
  const calls = [...opening, ...earlier, transaction].map(toNodeCall);

  const runAll = async (sandbox: Sandbox): Promise<Recording & { isDisputed: boolean }> => {
    for (const call of opening) await sandbox.pass(call);
    const doubts = await runEarlier(sandbox, mined, task);
    const trace = await sandbox.run(transaction).catch(asReplayFailure);
    const dispute = compareWithReceipt(trace, receipt);
    return {
      trace,
      chainId,
      hardfork,
      blockNumber: header.number,
      tokens: await readTokens(sandbox, trace),
      warnings: [dispute ?? [], doubts, foreignRules(own), own.warnings].flat(),
      mined: { txHash, matchesReceipt: dispute === undefined },
      isDisputed: dispute !== undefined,
    };
  };
  return runOnFork(parent, context.cache, task, (fork) => {
    fork.expect(calls);
    const world = { environment, overrides: new Map(), provider: fork.answer };
    return context.engines.inSandbox(world, task, runAll);
  });
}

/** What a block writes before its first transaction. Without the contracts, these do nothing. */
function systemCalls(node: Node, { raw }: BlockHeader, hardfork: Hardfork): Transaction[] {
  const call = (to: Address, word: unknown): Transaction => {
    const data = hexToBytes(node.toBytes(word, "a block's header", 32));
    return { from: SYSTEM, to, data, gasLimit: 1_000_000n, simulated: true };
  };
  const keepsHistory = isHardforkAtLeast(hardfork, "prague");
  return [
    ...(raw.parentBeaconBlockRoot ? [call(BEACON_ROOTS, raw.parentBeaconBlockRoot)] : []),
    ...(keepsHistory ? [call(HISTORY_CONTRACT, raw.parentHash)] : []),
  ];
}

/** Gives the reasons to doubt the state that they leave. */
async function runEarlier(sandbox: Sandbox, mined: MinedReplay, task: Task): Promise<string[]> {
  const { earlier, receipt, foreignTypes } = mined;
  let gasUsed = 0n;
  let rejected = 0;
  for (const [index, transaction] of earlier.entries()) {
    if (index % 10 === 0) task.progress?.(`Replaying the block: ${index} of ${earlier.length}`);
    try {
      gasUsed += await sandbox.pass(transaction);
    } catch (error) {
      if (!isRejection(error)) throw error;
      rejected++;
    }
  }
  const doubts: string[] = [];
  if (foreignTypes.length > 0) {
    const types = foreignTypes.slice(0, 5).join(", ");
    doubts.push(`Transactions of type ${types} are not Ethereum's, and were run as plain calls.`);
  }
  if (rejected > 0 || gasUsed !== receipt.gasBefore) {
    const skipped = rejected > 0 ? `, and ${rejected} could not be run` : "";
    doubts.push(
      `Before this one, ${count(earlier.length, "transaction")} used ${receipt.gasBefore} gas on the chain but ${gasUsed} here${skipped}. The state may differ.`,
    );
  }
  return doubts;
}

function asReplayFailure(error: unknown): never {
  if (!isRejection(error)) throw error;
  const message = `The chain mined it, but by Ethereum's rules it cannot be replayed. ${error.message} Give its fields to simulate_tx, with stateOverrides.`;
  throw new CupelError(error.code, message);
}
