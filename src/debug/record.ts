import type { BlockId } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import type { Block, Transaction } from "../evm/types.js";
import { type Address, type Hex, hexToBytes } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import type { Task } from "../primitives/task.js";
import { foreignRules } from "../simulation/foreign-rules.js";
import type { StateOverrides } from "../simulation/messages.js";
import {
  callNode,
  type NodeOutcome,
  type NodeSimulation,
  simulateOn,
  toNodeCall,
} from "../simulation/node-call.js";
import type { Sandbox, SimulationPool } from "../simulation/simulation-pool.js";
import type { Environment } from "../state/environment.js";
import type { Fork } from "../state/fork.js";
import { pinBlock } from "../state/pinned-block.js";
import { runOnFork } from "../state/run-on-fork.js";
import type { Cache } from "../store/cache.js";
import type { Trace } from "../trace/trace.js";
import { readTokens } from "./assets/tokens.js";
import { compareWithCall, compareWithSimulation, type Rerun } from "./compare-with-node.js";
import { withEffects } from "./effects.js";
import type { Recording } from "./explain.js";

/** What nodes commonly allow an `eth_call`; some chains' blocks have no real limit. */
const MAX_DEFAULT_GAS = 50_000_000n;
const OSAKA_GAS_CAP = 2n ** 24n;

export type SimulatedTransaction = {
  from: Address;
  to: Address | undefined;
  data: Hex;
  value: bigint;
  gasLimit: bigint | undefined;
  gasPrice: bigint;
};

/** Where transactions are tried, and what is pretended there. */
export type SimulationState = {
  node: Node;
  block: BlockId;
  overrides: StateOverrides;
  blockOverrides: Partial<Block>;
};

/** What runs transactions, and where the state that they read is kept. */
export type SimulationContext = { engines: SimulationPool; cache: Cache | undefined };

type Step = Pick<Recording, "trace" | "tokens"> & {
  transaction: Transaction;
  overrides: StateOverrides;
  called: Promise<NodeOutcome>;
  simulated: Promise<NodeSimulation | undefined>;
};

/** Runs transactions in order on our engine over a node's state, and has the node run each too. */
export async function record(
  context: SimulationContext,
  state: SimulationState,
  attempts: SimulatedTransaction[],
  task: Task,
): Promise<Recording[]> {
  const block = await pinBlock(state.node, state.block, task);
  const run = (fork: Fork): Promise<Run> => runAll(context.engines, fork, state, attempts, task);
  return (await runOnFork(block, context.cache, task, run)).recordings;
}

type Run = { recordings: Recording[]; isDisputed: boolean };

async function runAll(
  engines: SimulationPool,
  fork: Fork,
  state: SimulationState,
  attempts: SimulatedTransaction[],
  task: Task,
): Promise<Run> {
  const { block, answer: provider } = fork;
  const { blockOverrides } = state;
  const environment = withBlock(block.environment, blockOverrides);
  const transactions = attempts.map((attempt) => getTransaction(attempt, environment));
  fork.expect(transactions.map(toNodeCall));

  const runSteps = async (sandbox: Sandbox): Promise<Step[]> => {
    const steps: Step[] = [];
    let { overrides } = state;
    for (const [index, transaction] of transactions.entries()) {
      const last = steps.at(-1);
      if (last) overrides = await withEffects(overrides, last.trace, sandbox, environment);
      const request = { call: toNodeCall(transaction), overrides, blockOverrides };
      const called = callNode(block, request, task);
      const simulated = simulateOn(block, request, task);
      const trace = await sandbox.run(transaction).catch((error) => {
        throw withAdvice(error, transactions.length > 1 ? index : undefined);
      });
      const tokens = await readTokens(sandbox, trace);
      steps.push({ trace, tokens, transaction, overrides, called, simulated });
    }
    return steps;
  };
  const describeDifference = async (step: Step): Promise<string | undefined> => {
    const { trace, transaction, overrides } = step;
    const rerun: Rerun = (changes) => {
      const world = { environment: withBlock(environment, changes), overrides, provider };
      return engines.inSandbox(world, task, (it) => it.run(transaction)).catch(unlessRejected);
    };
    const byCall = await compareWithCall(trace, await step.called, rerun);
    return byCall ?? compareWithSimulation(trace, await step.simulated, rerun);
  };

  const world = { environment, overrides: state.overrides, provider };
  const run: Run = { recordings: [], isDisputed: false };
  for (const step of await engines.inSandbox(world, task, runSteps)) {
    const { trace, tokens } = step;
    const dispute = await describeDifference(step);
    task.signal?.throwIfAborted();
    const doubts = [dispute ?? [], unchecked(await step.called), foreignRules(block)];
    const warnings = [...doubts, block.warnings, overCap(trace, environment)].flat();
    const { hardfork, chainId } = environment;
    const blockNumber = environment.block.number;
    run.recordings.push({ trace, tokens, chainId, blockNumber, hardfork, warnings });
    run.isDisputed ||= dispute !== undefined;
  }
  return run;
}

function withBlock(environment: Environment, changes: Partial<Block>): Environment {
  return { ...environment, block: { ...environment.block, ...changes } };
}

function unchecked(theirs: NodeOutcome): string[] {
  if (theirs.ended !== "unknown") return [];
  return [
    `This result was not checked against the node's own eth_call, which said: ${theirs.words}`,
  ];
}

export function isRejection(error: unknown): error is CupelError {
  return error instanceof CupelError && error.code === "TRANSACTION_REJECTED";
}

function unlessRejected(error: unknown): undefined {
  if (!isRejection(error)) throw error;
}

function getTransaction(attempt: SimulatedTransaction, { block }: Environment): Transaction {
  const { from, to, value, gasPrice } = attempt;
  const mostGas = block.gasLimit < MAX_DEFAULT_GAS ? block.gasLimit : MAX_DEFAULT_GAS;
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
  if (!isRejection(error)) return error;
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
