import { parseHeader } from "../chain/blocks.js";
import { getNodeError } from "../chain/rpc/rpc.js";
import type { Block, Transaction } from "../evm/types.js";
import { type Address, bytesToHex, type Hex, wordToHex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { asList } from "../primitives/json.js";
import type { Task } from "../primitives/task.js";
import type { NodeCall } from "../state/fetch-state.js";
import { type PinnedBlock, toBlock } from "../state/pinned-block.js";
import type { StateOverrides } from "./messages.js";
import { type ExecutionResult, parseExecutionResult } from "./mined.js";

/** How the node's own `eth_call` ended. Not every node gives the data of a revert. */
export type NodeOutcome =
  | { ended: "success"; output: Hex }
  | { ended: "failure"; words: string; output: Hex | undefined }
  | { ended: "unknown"; words: string };

/** How nodes word the end of an execution, as opposed to a request that they will not serve. */
const EXECUTION_FAILURE =
  /revert|out ?of ?gas|evm error|vm exception|vm execution|invalid (opcode|jump|code|instruction)|bad (instruction|jump)|stack (under|over|limit)|write protection|out of bounds|code size|collision|gas required exceeds/i;

export function toNodeCall(transaction: Transaction): NodeCall {
  const { from, to, value = 0n, gasLimit: gas, maxFeePerGas: gasPrice } = transaction;
  const data = transaction.data ? bytesToHex(transaction.data) : "0x";
  return { from, ...(to && { to }), data, value, gas, ...(gasPrice ? { gasPrice } : {}) };
}

/** A call with what is pretended for it. */
export type NodeRequest = {
  call: NodeCall;
  overrides: StateOverrides;
  blockOverrides: Partial<Block>;
};

/** How `eth_simulateV1` ended a call, and the block that the node made up for it. */
export type NodeSimulation = ExecutionResult & { block: Partial<Block> };

/** Never rejects: this is a second opinion, and the simulation stands without it. */
export async function callNode(
  { node, parameter }: PinnedBlock,
  { call, overrides, blockOverrides }: NodeRequest,
  task: Task,
): Promise<NodeOutcome> {
  const params: unknown[] = [call, parameter];
  const movesBlock = Object.keys(blockOverrides).length > 0;
  if (overrides.size > 0 || movesBlock) params.push(overridesParameter(overrides));
  if (movesBlock) params.push(blockOverridesParameter(blockOverrides));
  try {
    return { ended: "success", output: await node.bytes("eth_call", params, task) };
  } catch (error) {
    const cause = error instanceof CupelError ? error.message : "no answer";
    const words = getNodeError(error)?.reason ?? cause;
    return parseExecutionFailure(error) ?? { ended: "unknown", words };
  }
}

/**
 * The gas and logs that `eth_call` does not give. Nothing from a node that lacks the method, nor
 * from a development node, whose rules are known to be Ethereum's.
 */
export async function simulateOn(
  { node, parameter, isDevelopment }: PinnedBlock,
  { call, overrides, blockOverrides }: NodeRequest,
  task: Task,
): Promise<NodeSimulation | undefined> {
  if (isDevelopment) return undefined;
  const blockStateCalls = [
    {
      calls: [call],
      stateOverrides: overridesParameter(overrides),
      blockOverrides: blockOverridesParameter(blockOverrides),
    },
  ];
  try {
    const reply = await node.request("eth_simulateV1", [{ blockStateCalls }, parameter], task);
    const [header = {}] = asList(reply);
    const [ending = {}] = asList(header.calls);
    const { blobBaseFee: _, ...block } = toBlock(node, parseHeader(node, header), undefined);
    return { ...parseExecutionResult(node, ending), block };
  } catch {
    return undefined;
  }
}

/** How the execution failed, if that is what a node's error is about. */
export function parseExecutionFailure(
  error: unknown,
): Extract<NodeOutcome, { ended: "failure" }> | undefined {
  const refusal = getNodeError(error);
  const data = typeof refusal?.data === "string" ? refusal.data.toLowerCase() : "";
  const output = /^0x([0-9a-f]{2})*$/.test(data) ? (data as Hex) : undefined;
  if (!refusal || !(output || EXECUTION_FAILURE.test(refusal.reason))) return undefined;
  return { ended: "failure", words: refusal.reason, output };
}

function overridesParameter(overrides: StateOverrides): Record<Address, unknown> {
  const accounts = [...overrides].map(([address, { state, stateDiff, ...fields }]) => [
    address,
    { ...fields, state: state && getWords(state), stateDiff: stateDiff && getWords(stateDiff) },
  ]);
  return Object.fromEntries(accounts);
}

function blockOverridesParameter(block: Partial<Block>): Record<string, unknown> {
  const { timestamp, coinbase, baseFee, prevRandao, ...same } = block;
  const random = prevRandao === undefined ? undefined : wordToHex(prevRandao);
  const renamed = { time: timestamp, feeRecipient: coinbase, baseFeePerGas: baseFee };
  return { ...same, ...renamed, prevRandao: random };
}

function getWords(slots: Map<bigint, bigint>): Record<Hex, Hex> {
  return Object.fromEntries([...slots].map(([slot, value]) => [wordToHex(slot), wordToHex(value)]));
}
