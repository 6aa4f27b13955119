import { parseAbi } from "../../abi/parse-abi.js";
import { optionalAddress, parseInteger } from "../../abi/values.js";
import { parseBlock } from "../../chain/blocks.js";
import type { Recording } from "../../debug/explain.js";
import { record, type SimulatedTransaction, type SimulationState } from "../../debug/record.js";
import type { OutputControls, Simulation } from "../../debug/simulation.js";
import type { Address } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import type { StateInput, TransactionInput } from "../../schemas/simulation.js";
import type { Session } from "../../session/session.js";
import { createSimulationContext, getSimulationNode } from "../../session/simulation-context.js";
import { type Calldata, resolveCalldata } from "./calldata.js";
import { overrideVariables, parseBlockOverrides, parseOverrides } from "./overrides.js";
import { present } from "./present.js";

const MAX_GAS = 10_000_000_000n;

/** `waits` is `false` for a caller that may hold `node.exclusively`, and would wait for itself. */
type SimulationInput = StateInput & OutputControls & { waits?: false };
type Parsed = Omit<SimulatedTransaction, "from" | "data"> & { sender: Address | undefined };
type Plan = { attempt: SimulatedTransaction; calldata: Calldata; given: TransactionInput };

/** Runs the transactions in order on shared state, and explains each. */
export async function runSimulations(
  session: Session,
  transactions: TransactionInput[],
  input: SimulationInput,
  task: Task,
): Promise<Simulation[]> {
  const inStep = async <T>(index: number, work: () => T | Promise<T>): Promise<T> => {
    try {
      return await work();
    } catch (error) {
      if (transactions.length === 1 || !(error instanceof CupelError)) throw error;
      throw new CupelError(error.code, `transactions[${index}]: ${error.message}`, error.context);
    }
  };
  // What can be refused without a chain is refused before one starts.
  for (const [index, given] of transactions.entries())
    await inStep(index, () => parseTransaction(given));
  const block = parseBlock(input.blockNumber, "blockNumber");
  const overrides = parseOverrides(input.stateOverrides);
  const blockOverrides = parseBlockOverrides(input.blockOverrides);

  const node = await getSimulationNode(session, input, task);
  task.progress?.(`Reading the state of ${node.label}`);
  const state = { node, block, overrides, blockOverrides };
  const notes = await overrideVariables(session, input.stateOverrides, state, task);
  const plans: Plan[] = [];
  for (const [index, given] of transactions.entries()) {
    plans.push(await inStep(index, () => plan(session, state, given, task)));
  }
  task.progress?.("Running on cupel's engine");
  const attempts = plans.map(({ attempt }) => attempt);
  const simulator = await createSimulationContext(session);
  const run = (): Promise<Recording[]> => record(simulator, state, attempts, task);
  const recordings = await (input.waits === false ? run() : node.whileSteady(run, task));

  const results: Simulation[] = [];
  for (const [index, recording] of recordings.entries()) {
    const { calldata, given } = plans[index] as Plan;
    const context = {
      node,
      // An earlier step may have upgraded the target, so the code that ran says what it returned.
      called: index > 0 && calldata.isFromNode ? undefined : calldata.function,
      created: given.to === undefined && given.data === undefined ? given.contract : undefined,
      abi: given.abi === undefined ? [] : parseAbi(given.abi),
      notes: [...notes, ...(calldata.notes ?? [])],
    };
    results.push(await present(session, recording, context, input, task));
  }
  return results;
}

async function plan(
  session: Session,
  state: SimulationState,
  given: TransactionInput,
  task: Task,
): Promise<Plan> {
  const { sender, ...rest } = parseTransaction(given);
  const [from, calldata] = await Promise.all([
    sender ?? state.node.defaultSender(task),
    resolveCalldata(session, given, { ...state, to: rest.to }, task),
  ]);
  return { attempt: { ...rest, from, data: calldata.data }, calldata, given };
}

function parseTransaction(given: TransactionInput): Parsed {
  return {
    to: optionalAddress(given.to, "to"),
    sender: optionalAddress(given.from, "from"),
    value: parseInteger(given.value ?? 0, "value"),
    gasLimit: given.gasLimit === undefined ? undefined : parseGas(given.gasLimit),
    gasPrice: parseInteger(given.gasPrice ?? 0, "gasPrice", { bits: 128 }),
  };
}

function parseGas(input: unknown): bigint {
  const gas = parseInteger(input, "gasLimit");
  if (gas <= MAX_GAS) return gas;
  throw new CupelError("LIMIT_EXCEEDED", `gasLimit is ${gas}; the limit is ${MAX_GAS}.`);
}
