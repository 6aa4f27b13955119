import type { z } from "zod";
import { parseAbi } from "../../abi/parse-abi.js";
import { parseAddress, parseInteger } from "../../abi/values.js";
import { parseBlock } from "../../chain/blocks.js";
import type { Recording } from "../../debug/explain.js";
import { type Attempt, record, type Stage } from "../../debug/record.js";
import type { OutputControls, Simulation } from "../../debug/simulation.js";
import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import type * as fields from "../../schemas/simulation.js";
import type { TransactionInput } from "../../schemas/simulation.js";
import type { Audit } from "../../session/session.js";
import { nodeOf, rigOf } from "../../session/simulation-context.js";
import { type Calldata, calldataOf } from "./calldata.js";
import { overrideVariables, parseBlockOverrides, parseOverrides } from "./overrides.js";
import { present } from "./present.js";

const MAX_GAS = 10_000_000_000n;
export type StageInput = z.output<z.ZodObject<typeof fields.stage>> &
  OutputControls & {
    /** `false` for a caller that may hold `node.exclusively`, and would wait for itself. */
    waits?: false;
  };

type Plan = { attempt: Attempt; calldata: Calldata; given: TransactionInput };

/** Runs the transactions in order on shared state, and explains each. */
export async function runSimulations(
  audit: Audit,
  transactions: TransactionInput[],
  input: StageInput,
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
  for (const [index, given] of transactions.entries()) await inStep(index, () => parsed(given));
  const block = parseBlock(input.blockNumber, "blockNumber");
  const overrides = parseOverrides(input.stateOverrides);
  const blockOverrides = parseBlockOverrides(input.blockOverrides);

  const node = await nodeOf(audit, input, task);
  task.progress?.(`Reading the state of ${node.label}`);
  const stage = { node, block, overrides, blockOverrides };
  const notes = await overrideVariables(audit, input.stateOverrides, stage, task);
  const plans: Plan[] = [];
  for (const [index, given] of transactions.entries()) {
    plans.push(await inStep(index, () => plan(audit, stage, given, task)));
  }
  task.progress?.("Running on cupel's engine");
  const attempts = plans.map(({ attempt }) => attempt);
  const rig = await rigOf(audit);
  const run = (): Promise<Recording[]> => record(rig, stage, attempts, task);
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
    results.push(await present(audit, recording, context, input, task));
  }
  return results;
}

async function plan(
  audit: Audit,
  stage: Stage,
  given: TransactionInput,
  task: Task,
): Promise<Plan> {
  const { sender, ...rest } = parsed(given);
  const [from, calldata] = await Promise.all([
    sender ?? stage.node.defaultSender(task),
    calldataOf(audit, given, { ...stage, to: rest.to }, task),
  ]);
  return { attempt: { ...rest, from, data: calldata.data }, calldata, given };
}

function parsed(
  given: TransactionInput,
): Omit<Attempt, "from" | "data"> & { sender: Attempt["from"] | undefined } {
  return {
    to: given.to === undefined ? undefined : parseAddress(given.to, "to"),
    sender: given.from === undefined ? undefined : parseAddress(given.from, "from"),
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
