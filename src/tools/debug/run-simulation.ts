import { parseBlock } from "../../chain/blocks.js";
import { explain } from "../../debug/explain.js";
import { type Catalog, Lookup } from "../../debug/lookup.js";
import { record } from "../../debug/record.js";
import type { Simulation } from "../../debug/simulation.js";
import { parseAddress, parseInteger } from "../../decode/values.js";
import { CupelError } from "../../errors.js";
import type { Task } from "../../task.js";
import type { Audit } from "../audit.js";
import { buildNamed, learnProject, recognise } from "../recognise.js";
import { calldataOf } from "./calldata.js";
import { parseOverrides } from "./overrides.js";
import type { SimulateInput } from "./simulate-tx.js";

const MAX_GAS = 10_000_000_000n;

export async function runSimulation(
  audit: Audit,
  input: SimulateInput,
  task: Task,
): Promise<Simulation> {
  const to = input.to === undefined ? undefined : parseAddress(input.to, "to");
  const sender = input.from === undefined ? undefined : parseAddress(input.from, "from");
  const value = parseInteger(input.value ?? 0, "value");
  const gasLimit = input.gasLimit === undefined ? undefined : parseGas(input.gasLimit);
  const block = parseBlock(input.blockNumber, "blockNumber");
  const overrides = parseOverrides(input.stateOverrides);

  const node = await audit.node(input.rpc, task);
  task.progress?.(`Reading the state of ${node.label}`);
  const [from, calldata] = await Promise.all([
    sender ?? node.defaultSender(task),
    calldataOf(audit, node, input, { to, block, overrides }, task),
  ]);
  task.progress?.("Running the transaction");
  const attempt = { from, to, data: calldata.data, value, gasLimit, block, overrides };
  const recording = await record(await audit.engines(), node, attempt, task);

  const lookup = new Lookup({
    ...(await catalogOf(audit, input, task)),
    labels: audit.labelsOn(node),
  });
  for (const note of calldata.notes ?? []) lookup.notes.add(note);
  return explain(recording, calldata.function, input, lookup);
}

function parseGas(input: unknown): bigint {
  const gas = parseInteger(input, "gasLimit");
  if (gas <= MAX_GAS) return gas;
  throw new CupelError("LIMIT_EXCEEDED", `gasLimit is ${gas}; the limit is ${MAX_GAS}.`);
}

async function catalogOf(audit: Audit, input: SimulateInput, task: Task): Promise<Catalog> {
  const created = input.to === undefined && input.data === undefined ? input.contract : undefined;
  return {
    knowledge: await audit.knowledge(),
    identify: (code, needs) => recognise(audit, code, needs, task),
    learnProject: () => learnProject(audit, task),
    creation: created
      ? (needs) => buildNamed(audit, created, { ...needs, bytecode: true }, task)
      : undefined,
  };
}
