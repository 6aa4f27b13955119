import type { BlockId } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import { CupelError } from "../errors.js";
import { hexToBytes } from "../evm/bytes.js";
import type { Address, Block, Hex, Transaction } from "../evm/types.js";
import type { Engines, Sandbox } from "../execution/engines.js";
import { foreignRules } from "../execution/foreign-rules.js";
import type { Environment, Overrides } from "../execution/messages.js";
import { callNode, type NodeOutcome, toNodeCall } from "../execution/node-call.js";
import { pinBlock } from "../execution/pinned-block.js";
import { RemoteState } from "../execution/remote-state.js";
import type { Trace } from "../execution/trace.js";
import type { Task } from "../task.js";
import type { Recording } from "./explain.js";
import { compareWithNode, withEffects } from "./second-opinion.js";
import { readTokens } from "./tokens.js";

/** What nodes commonly allow an `eth_call`; some chains' blocks have no real limit. */
const MOST_DEFAULT_GAS = 50_000_000n;
const OSAKA_GAS_CAP = 2n ** 24n;

export type Attempt = {
  from: Address;
  to: Address | undefined;
  data: Hex;
  value: bigint;
  gasLimit: bigint | undefined;
  gasPrice: bigint;
};

/** Where transactions are tried, and what is pretended there. */
export type Stage = {
  node: Node;
  block: BlockId;
  overrides: Overrides;
  blockOverrides: Partial<Block>;
};

type Step = Pick<Recording, "trace" | "tokens"> & { theirs: Promise<NodeOutcome> };

/** Runs transactions in order on our engine over a node's state, and has the node run each too. */
export async function record(
  engines: Engines,
  stage: Stage,
  attempts: Attempt[],
  task: Task,
): Promise<Recording[]> {
  const block = await pinBlock(stage.node, stage.block, task);
  const environment = {
    ...block.environment,
    block: { ...block.environment.block, ...stage.blockOverrides },
  };
  const transactions = attempts.map((attempt) => transactionOf(attempt, environment));
  const state = new RemoteState(block, transactions.map(toNodeCall), task);

  const runAll = async (sandbox: Sandbox): Promise<Step[]> => {
    const steps: Step[] = [];
    let { overrides } = stage;
    for (const [index, transaction] of transactions.entries()) {
      const last = steps.at(-1);
      if (last) overrides = await withEffects(overrides, last.trace, sandbox, environment);
      const pretence = { overrides, blockOverrides: stage.blockOverrides };
      const theirs = callNode(block, toNodeCall(transaction), pretence, task);
      const trace = await sandbox.run(transaction).catch((error) => {
        throw withAdvice(error, transactions.length > 1 ? index : undefined);
      });
      steps.push({ trace, tokens: await readTokens(sandbox, trace), theirs });
    }
    return steps;
  };
  const world = { environment, overrides: stage.overrides, answerer: state.answer.bind(state) };
  const steps = await engines.inSandbox(world, task, runAll).finally(() => state.close());

  const recordings: Recording[] = [];
  for (const { trace, tokens, theirs } of steps) {
    const disagreement = compareWithNode(trace, await theirs);
    task.signal?.throwIfAborted();
    // The state that was kept for this block may be the cause.
    if (disagreement) block.known.clear();
    const doubts = [disagreement ?? [], foreignRules(block), block.warnings];
    const warnings = [...doubts, overCap(trace, environment)].flat();
    const { hardfork, chainId } = environment;
    const blockNumber = environment.block.number;
    recordings.push({ trace, tokens, chainId, blockNumber, hardfork, warnings });
  }
  return recordings;
}

function transactionOf(attempt: Attempt, { block }: Environment): Transaction {
  const { from, to, value, gasPrice } = attempt;
  const mostGas = block.gasLimit < MOST_DEFAULT_GAS ? block.gasLimit : MOST_DEFAULT_GAS;
  return {
    from,
    to,
    value,
    data: hexToBytes(attempt.data),
    gasLimit: attempt.gasLimit ?? mostGas,
    maxFeePerGas: gasPrice,
    maxPriorityFeePerGas: gasPrice,
    simulated: true,
  };
}

function withAdvice(error: unknown, step: number | undefined): unknown {
  if (!(error instanceof CupelError) || error.code !== "TRANSACTION_REJECTED") return error;
  const advice =
    "Change gasLimit, gasPrice, value or from, or give the sender a balance in stateOverrides.";
  const message = `${error.message} ${advice}`;
  if (step === undefined) return new CupelError(error.code, message);
  return new CupelError(error.code, `transactions[${step}]: ${message}`, { failedAt: step });
}

function overCap({ status, gasUsed }: Trace, { hardfork, block }: Environment): string[] {
  const cap =
    hardfork === "osaka" && OSAKA_GAS_CAP < block.gasLimit ? OSAKA_GAS_CAP : block.gasLimit;
  if (status !== "success" || gasUsed <= cap) return [];
  return [`It uses more than the ${cap} gas that a real transaction may have under these rules.`];
}
