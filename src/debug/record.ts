import type { BlockId } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import { CupelError } from "../errors.js";
import { hexToBytes } from "../evm/bytes.js";
import type { Address, Hex, Transaction } from "../evm/types.js";
import type { Engines, Sandbox } from "../execution/engines.js";
import type { Environment, Overrides } from "../execution/messages.js";
import { callNode, toNodeCall } from "../execution/node-call.js";
import { pinBlock } from "../execution/pinned-block.js";
import { RemoteState } from "../execution/remote-state.js";
import type { Trace } from "../execution/trace.js";
import type { Task } from "../task.js";
import type { Recording } from "./explain.js";
import { compareWithNode } from "./second-opinion.js";
import { readToken, type Token } from "./tokens.js";
import { transfersOf } from "./transfers.js";

/** What nodes commonly allow an `eth_call`; some chains' blocks have no real limit. */
const MOST_DEFAULT_GAS = 50_000_000n;
const OSAKA_GAS_CAP = 2n ** 24n;
const MAX_TOKENS = 32;

export type Attempt = {
  from: Address;
  to: Address | undefined;
  data: Hex;
  value: bigint;
  gasLimit: bigint | undefined;
  block: BlockId;
  overrides: Overrides;
};

/** Runs a transaction on our engine over a node's state, and has the node run it too. */
export async function record(
  engines: Engines,
  node: Node,
  attempt: Attempt,
  task: Task,
): Promise<Recording> {
  const { from, to, value, overrides } = attempt;
  const block = await pinBlock(node, attempt.block, task);
  const { environment } = block;
  const gasLimit = attempt.gasLimit ?? defaultGas(environment);
  const transaction = {
    from,
    to,
    value,
    gasLimit,
    data: hexToBytes(attempt.data),
    simulated: true,
  };

  const call = toNodeCall(transaction);
  const theirs = callNode(block, call, overrides, task);
  const state = new RemoteState(block, call, task);
  const world = { environment, overrides, answerer: state.answer.bind(state) };
  const { trace, tokens } = await engines
    .inSandbox(world, task, (sandbox) => run(sandbox, transaction))
    .finally(() => state.close());

  const disagreement = compareWithNode(trace, await theirs);
  task.signal?.throwIfAborted();
  // The state that was kept for this block may be the cause.
  if (disagreement) block.known.clear();
  const warnings = [disagreement ?? [], block.warnings, overCap(trace, environment)].flat();
  const { hardfork } = environment;
  return { trace, tokens, blockNumber: environment.block.number, hardfork, warnings };
}

function defaultGas({ block }: Environment): bigint {
  return block.gasLimit < MOST_DEFAULT_GAS ? block.gasLimit : MOST_DEFAULT_GAS;
}

async function run(
  sandbox: Sandbox,
  transaction: Transaction,
): Promise<Pick<Recording, "trace" | "tokens">> {
  const trace = await sandbox.run(transaction).catch(withAdvice);
  const tokens = new Map<Address, Token>();
  for (const { token } of transfersOf(trace)) {
    if (tokens.size === MAX_TOKENS) break;
    if (token && !tokens.has(token)) tokens.set(token, await readToken(sandbox, token));
  }
  return { trace, tokens };
}

function withAdvice(error: unknown): never {
  if (!(error instanceof CupelError) || error.code !== "TRANSACTION_REJECTED") throw error;
  const advice = "Change gasLimit, value or from, or give the sender a balance in stateOverrides.";
  throw new CupelError(error.code, `${error.message} ${advice}`);
}

function overCap({ status, gasUsed }: Trace, { hardfork, block }: Environment): string[] {
  const cap =
    hardfork === "osaka" && OSAKA_GAS_CAP < block.gasLimit ? OSAKA_GAS_CAP : block.gasLimit;
  if (status !== "success" || gasUsed <= cap) return [];
  return [`It uses more than the ${cap} gas that a real transaction may have under these rules.`];
}
