import type { AbiFunction } from "viem";
import { parseArguments } from "../../abi/arguments.js";
import { encodeValues } from "../../abi/encode.js";
import { resolveFunction, toSelector, toSignature } from "../../abi/functions.js";
import { parseAbi } from "../../abi/parse-abi.js";
import { parseBytes } from "../../abi/values.js";
import type { SimulatedTransaction, SimulationState } from "../../debug/record.js";
import type { Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { getConstructor } from "../../project/bytecode/constructor.js";
import type { TransactionInput } from "../../schemas/simulation.js";
import { prepareCall } from "../../session/prepare-call.js";
import { buildNamed, recogniseCode } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";

export type Calldata = {
  data: Hex;
  function?: AbiFunction | undefined;
  /** Whether the function's types are those of the code on the node, and not the user's. */
  isFromNode?: boolean;
  notes?: string[];
};

/** What a simulated transaction carries, from whichever fields say it. */
export async function resolveCalldata(
  session: Session,
  input: TransactionInput,
  { node, to, block, overrides }: SimulationState & Pick<SimulatedTransaction, "to">,
  task: Task,
): Promise<Calldata> {
  const { data, args, contract, functionName } = input;
  const name = input.function ?? (data === undefined ? functionName : undefined);
  if (to === undefined && name === undefined && data === undefined) {
    return { data: await creationCode(session, input, task) };
  }
  // The trace will show what bare calldata reached, with no need to ask the node first.
  const isBare = [name, args, contract, functionName, input.abi].every((it) => it === undefined);
  if (isBare) return { data: parseBytes(data ?? "0x", "data") };

  const code = to && overrides.get(to)?.code;
  const abi = input.abi ?? (code && (await abiOfOverride(session, code, name, task)));
  const request = { to, data, function: name, args, abi, contract, block };
  const prepared = await prepareCall(session, node, request, task);
  if (functionName !== undefined) checkName(functionName, prepared, input.abi);
  const isDeclared = prepared.abi.some((item) => item === prepared.function);
  const isFromNode = isDeclared && abi === undefined && contract === undefined;
  // The trace knows better than the node whether there was code, since it may be overridden.
  const notes = prepared.notes.filter((note) => !/^There is no code/.test(note));
  return { ...prepared, isFromNode, notes };
}

async function abiOfOverride(
  session: Session,
  code: Hex,
  name: string | undefined,
  task: Task,
): Promise<unknown> {
  const build = await recogniseCode(session, code, {}, task);
  return build?.contract.abi ?? (name?.includes("(") ? [name] : undefined);
}

/** Reading one function's result as another's would give a wrong value without a word. */
function checkName(name: string, { data, function: called }: Calldata, abi: unknown): void {
  if (called && [called.name, toSignature(called)].includes(name.trim())) return;
  if (!called && abi === undefined) return;
  const named = abi === undefined ? undefined : resolveFunction(parseAbi(abi), name);
  if (named && data.startsWith(toSelector(named))) return;
  const actual = called ? sanitize(toSignature(called)) : data.slice(0, 10);
  const message = `functionName is ${sanitize(name, 120)}, but the calldata calls ${actual}. Correct one of them, or give function and args.`;
  throw new CupelError("INVALID_ARGUMENT", message);
}

async function creationCode(session: Session, input: TransactionInput, task: Task): Promise<Hex> {
  if (input.contract === undefined) {
    const message = "Give to, the address to call; or for a creation, contract or data.";
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  const { contract } = await buildNamed(session, input.contract, { bytecode: true }, task);
  const name = sanitize(contract.name, 80);
  const { inputs } = getConstructor(contract);
  if (Object.keys(contract.creation.links).length > 0) {
    const message = `${name} needs libraries deployed first, which one simulated transaction cannot do. Use deploy_contract after create_snapshot.`;
    throw new CupelError("NOT_DEPLOYABLE", message);
  }
  const values = parseArguments(inputs, input.args, `The constructor of ${name}`);
  return `${contract.creation.object}${encodeValues(inputs, values).slice(2)}`;
}
