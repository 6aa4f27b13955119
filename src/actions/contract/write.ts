import type { AbiValue } from "../../abi/abi-type.js";
import { decodeResult } from "../../abi/functions.js";
import { optionalAddress, optionalInteger } from "../../abi/values.js";
import type { Node } from "../../chain/node.js";
import { likelySender, type Sent, senderOn } from "../../chain/transactions/sender.js";
import { Amounts } from "../../contract-tools/amounts.js";
import { unlimitedApprovals } from "../../contract-tools/approvals.js";
import { type Binding, formatContractLabel, getBoundNode } from "../../contract-tools/binding.js";
import { ethCall } from "../../contract-tools/node-read.js";
import { encodeOperation, type Operation } from "../../contract-tools/operations.js";
import { getBareSelector } from "../../contract-tools/sources/guess.js";
import { isTokenFailure } from "../../contract-tools/token-failure.js";
import { netChanges } from "../../debug/assets/net-changes.js";
import type { Simulation } from "../../debug/simulation.js";
import { type Address, type Hex, ZERO_ADDRESS } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import { guessNotes, listFigures } from "../../schemas/contract/contract-function.js";
import type { WriteResult } from "../../schemas/contract/results.js";
import { parseToolArguments } from "../../schemas/parse-arguments.js";
import { simulateInput } from "../../schemas/simulation.js";
import type { Session } from "../../session/session.js";
import { describeMined, rethrowWithReason } from "../chain/mined.js";
import { runSimulations } from "../simulate/run-simulation.js";
import type { BoundFunction } from "./loaded-contracts.js";

const NO_SENDER =
  "No sender is known, so it ran from the zero address. Give one, or set PRIVATE_KEY in the server's environment.";
const DIVERGED =
  "The mined transaction did not emit what its simulation did. The events are the real ones; balance changes are left out.";

type Write = {
  session: Session;
  node: Node;
  binding: Binding;
  operation: Operation;
  values: AbiValue[];
  data: Hex;
  value: bigint;
  from: Address | undefined;
};

/** Simulates a call of a loaded contract's function, and sends it too if `simulate` is false. */
export async function callWrite(
  session: Session,
  { binding, operation }: BoundFunction,
  input: Record<string, unknown>,
  task: Task,
): Promise<WriteResult> {
  const { keys, kind } = operation;
  const call = {
    ...encodeOperation(operation, input),
    from: optionalAddress(input[keys.from], keys.from),
    // A function that is not payable may have an argument of its own by this name.
    value: (kind === "payable" && optionalInteger(input.value, "value")) || 0n,
  };
  const node = await getBoundNode(session, binding, task);
  const typed = operation.arguments.map(({ key, unit }) => {
    return { name: key, unit, value: input[key] };
  });
  await new Amounts(node, binding.address, "latest", task).refuseEtherUnits(typed);
  const write = { session, node, binding, operation, ...call };
  return input.simulate === false ? sendWrite(write, task) : simulateWrite(write, task);
}

async function simulateWrite(write: Write, task: Task): Promise<WriteResult> {
  const { node, binding, operation, values } = write;
  const { address, standards } = binding;
  const from = write.from ?? (await likelySender(node, task));
  const [simulation, gasPrice] = await Promise.all([
    run(write, from, task),
    node.quantity("eth_gasPrice", [], task),
  ]);
  const { reverted, revertReason, revertData, logs, decoded, result, explanation } = simulation;
  const gasUsed = BigInt(simulation.gasUsed);
  const [place] = simulation.stack;
  return withoutEmptyLists({
    warnings: [
      ...(write.from === undefined && from === ZERO_ADDRESS ? [NO_SENDER] : []),
      ...(simulation.warnings ?? []),
      ...unlimitedApprovals({ to: address, operation, values, standards }, logs),
    ],
    sent: false,
    succeeded: !reverted && !isTokenFailure(operation, result),
    reverted,
    call: simulation.call,
    from: simulation.from,
    blockNumber: simulation.blockNumber,
    gasUsed: `${gasUsed}`,
    gasPrice: `${gasPrice}`,
    cost: `${gasUsed * gasPrice}`,
    ...(reverted ? { revertReason, revertData } : { decoded, result }),
    amounts: await getAmounts(write, decoded, task),
    logs,
    balanceChanges: netChanges(simulation.transfers).map(({ address, amount, ...asset }) => {
      return { account: address, ...asset, change: amount };
    }),
    notes: [
      ...(explanation ? [explanation] : []),
      ...(place?.path ? [`It fails at ${place.path}:${place.line}: ${place.text}`] : []),
      ...guessNotes(operation),
      ...(simulation.notes ?? []),
    ],
  });
}

/** Simulates and sends in one turn, so that each of several sends sees the ones before it. */
async function sendWrite(write: Write, task: Task): Promise<WriteResult> {
  const { session, node, binding, operation, data, value } = write;
  const { address: to, chainId, contract } = binding;
  const { allowBroadcast } = session.options;
  const sender = await senderOn(node, { from: write.from, allowBroadcast, chainId }, task);
  const from = sender.address;

  const turn = async (): Promise<{ simulated: WriteResult; sent?: Sent }> => {
    if ((await node.bytes("eth_getCode", [to, "latest"], task)) === "0x") {
      const message = `Nothing was sent: ${node.label} has no code for ${formatContractLabel(binding)}. Check the address and the network.`;
      throw new CupelError("UNKNOWN_CONTRACT", message);
    }
    const simulated = await simulateWrite({ ...write, from }, task);
    if (!simulated.succeeded) return { simulated };
    // A development node would mine it even so, since nothing is estimated there.
    const theirs = await ethCall(node, { from, to, data, value }, "latest", task);
    if (theirs.ended === "failure" || isTokenFailure(operation, theirs.output)) {
      const how = theirs.ended === "failure" ? theirs.words : "it returns false";
      const message = `Nothing was sent: it succeeds on cupel's engine, but the node's own eth_call fails (${how}).`;
      throw new CupelError("TRANSACTION_REJECTED", message, { revertData: theirs.output });
    }
    return { simulated, sent: await sender.send({ to, data, value }, 1, task) };
  };
  const { simulated, sent } = await node
    .exclusively(turn)
    .catch((error) => rethrowWithReason(session, error, contract.abi, task));
  return sent ? describeSent(write, simulated, sent, task) : simulated;
}

/** What was simulated is repeated only as far as the receipt bears it out. */
async function describeSent(
  write: Write,
  simulated: WriteResult,
  sent: Sent,
  task: Task,
): Promise<WriteResult> {
  const { session, node, binding, operation } = write;
  const { succeeded, gasUsed, effectiveGasPrice } = sent.receipt;
  const known = { abi: binding.contract.abi, notes: guessNotes(operation) };
  const mined = await describeMined(session, node, sent, known, task);
  const asSimulated = succeeded && getOutline(mined.logs) === getOutline(simulated.logs);
  const result = succeeded ? sent.output?.data : undefined;
  const decoded = result && decodeResult(operation.item, result)?.value;
  return withoutEmptyLists({
    warnings: [...(simulated.warnings ?? []), ...(succeeded && !asSimulated ? [DIVERGED] : [])],
    sent: true,
    succeeded: succeeded && !isTokenFailure(operation, result),
    reverted: !succeeded,
    call: simulated.call,
    from: mined.from,
    txHash: mined.txHash,
    blockNumber: mined.blockNumber,
    gasUsed: `${gasUsed}`,
    gasPrice: `${effectiveGasPrice}`,
    cost: `${gasUsed * effectiveGasPrice}`,
    decoded,
    result,
    amounts: await getAmounts(write, decoded, task),
    revertReason: mined.revertReason,
    revertData: mined.revertData,
    logs: mined.logs,
    balanceChanges: asSimulated ? simulated.balanceChanges : [],
    notes: mined.notes,
  });
}

async function run(write: Write, from: Address, task: Task): Promise<Simulation> {
  const { session, binding, data, value } = write;
  const abi = binding.contract.abi.filter((it) => it.type !== "function" || !getBareSelector(it));
  const call = { from, to: binding.address, data, value: `${value}`, abi, rpc: binding.rpc };
  const input = parseToolArguments({ input: simulateInput }, { ...call, includeCallTrace: false });
  // A send simulates in its own turn at the node.
  const unqueued = { ...input, waits: false as const };
  try {
    return (await runSimulations(session, [unqueued], unqueued, task))[0] as Simulation;
  } catch (error) {
    if (!(error instanceof CupelError) || error.code !== "TRANSACTION_REJECTED") throw error;
    // The advice names arguments that only simulate_tx has.
    const message = error.message.replace(/Change gasLimit.*/, "Fund the sender, or send less.");
    throw new CupelError(error.code, message);
  }
}

function getAmounts(write: Write, result: unknown, task: Task): Promise<WriteResult["amounts"]> {
  const { node, binding, operation, values } = write;
  const amounts = new Amounts(node, binding.address, "latest", task);
  return amounts.of(listFigures(operation, values, result));
}

function getOutline(logs: WriteResult["logs"]): string {
  return JSON.stringify(logs.map(({ address, topics, data }) => [address, topics, data]));
}

function withoutEmptyLists(result: WriteResult): WriteResult {
  const { warnings, amounts, notes, ...rest } = result;
  return {
    ...(Boolean(warnings?.length) && { warnings }),
    ...rest,
    ...(Boolean(amounts?.length) && { amounts }),
    ...(Boolean(notes?.length) && { notes }),
  };
}
