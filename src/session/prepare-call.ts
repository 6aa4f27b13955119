import type { Abi, AbiFunction } from "viem";
import {
  encodeCall,
  resolveFunction,
  someSignatures,
  toSelector,
  toSignature,
} from "../abi/functions.js";
import { describeInput } from "../abi/invalid-input.js";
import { parseAbi } from "../abi/parse-abi.js";
import { standardAbi } from "../abi/standards.js";
import { parseBytes } from "../abi/values.js";
import type { BlockId } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import { type Address, checksumAddress, type Hex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { didYouMean } from "../primitives/nearest.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import {
  buildNamed,
  getCallableAbi,
  type Layer,
  layersAt,
  learnProject,
} from "./recognise-code.js";
import type { Session } from "./session.js";

/** The fields of `fields.call`, with the parsed target and block. */
type CallRequest = {
  /** Absent for a creation. */
  to?: Address | undefined;
  data?: string | undefined;
  function?: string | undefined;
  args?: readonly unknown[] | undefined;
  abi?: unknown;
  contract?: string | undefined;
  block?: BlockId | undefined;
};

export type PreparedCall = {
  data: Hex;
  /** What the data calls, if we know; `decodeResult` takes it. */
  function: AbiFunction | undefined;
  /** The target's ABI as far as it is known, to prefer when decoding what comes back. */
  abi: Abi;
  notes: string[];
};

/** Calldata from `data`, or from `function` and `args`. With neither it is empty, as for a payment. */
export async function prepareCall(
  session: Session,
  node: Node,
  request: CallRequest,
  task?: Task,
): Promise<PreparedCall> {
  checkFields(request);
  const { to, block, args = [] } = request;
  const data = parseBytes(request.data ?? "0x", "data");
  const abiRegistry = await session.abiRegistry();
  const given = request.abi === undefined ? [] : parseAbi(request.abi);
  abiRegistry.learnAbi(given);
  const named = request.contract
    ? await buildNamed(session, request.contract, {}, task)
    : undefined;
  if (to === undefined) return { data, function: undefined, abi: given, notes: [] };

  const layers = await layersAt(session, node, to, { block }, task);
  const abi = [...given, ...(named?.contract.abi ?? []), ...getCallableAbi(layers)];
  const isCall = request.function !== undefined || data !== "0x";
  const notes = isCall && layers.length === 0 && !isPrecompile(to) ? [noCodeNote(to)] : [];
  const target = { address: to, abi, layers, isStated: given.length > 0 || named !== undefined };
  if (request.function === undefined) {
    const called =
      functionCalled(abi, data) ?? abiRegistry.decodeCall(data, standardAbi())?.function;
    if (called?.outputs.length && !abi.includes(called))
      notes.push(...borrowedNote(target, called));
    return { data, function: called, abi, notes };
  }
  const { item, doubts } = await chooseFunction(session, target, request.function, args, task);
  notes.push(...doubts);
  return { data: encodeCall(item, request.args), function: item, abi, notes };
}

/** Found by selector alone, since malformed arguments are worth sending to a contract too. */
function functionCalled(abi: Abi, data: Hex): AbiFunction | undefined {
  const functions = abi.filter((item) => item.type === "function");
  return functions.find((item) => data.startsWith(toSelector(item)));
}

function checkFields({ to, data, function: name, args }: CallRequest): void {
  let problem: string | undefined;
  if (name !== undefined && data !== undefined) problem = "Give data or function, not both.";
  else if (name !== undefined && to === undefined)
    problem = "function needs to, the address to call.";
  else if (name === undefined && args?.length)
    problem = "args needs function, which says their types.";
  if (problem) throw new CupelError("INVALID_ARGUMENT", problem);
}

type Target = { address: Address; abi: Abi; layers: Layer[]; isStated: boolean };

/** The target's own function if it is known to have one; else a signature as written, or another ABI's. */
async function chooseFunction(
  session: Session,
  target: Target,
  text: string,
  args: readonly unknown[],
  task?: Task,
): Promise<{ item: AbiFunction; doubts: string[] }> {
  const isSignature = text.includes("(");
  if (target.abi.length > 0) {
    const declared = attempt(target.abi, text, args);
    if (!(declared instanceof CupelError)) return { item: declared, doubts: [] };
    const innermost = target.layers.at(-1)?.build?.contract.abi;
    const isComplete = innermost && !innermost.some((item) => item.type === "fallback");
    const lacking = isSignature ? wellFormed(text) : undefined;
    if (isComplete && lacking) return { item: lacking, doubts: [lackingNote(target, lacking)] };
    if (isComplete || (!isSignature && (target.isStated || innermost))) {
      const wayOut =
        "For a function of other code, as after an upgrade, give its whole signature, contract or abi.";
      throw new CupelError(declared.code, `${declared.message} ${wayOut}`);
    }
  }

  const written = isSignature ? resolveFunction([], text) : undefined;
  if (written?.outputs.length) return { item: written, doubts: [] };
  if (!written) await learnProject(session, task);
  const abiRegistry = await session.abiRegistry();
  const borrowed = attempt([...standardAbi(), ...abiRegistry.abi()], text, args);
  if (!(borrowed instanceof CupelError)) {
    const addsTypes = !written || borrowed.outputs.length > 0;
    return { item: borrowed, doubts: addsTypes ? borrowedNote(target, borrowed) : [] };
  }
  if (written) return { item: written, doubts: [] };

  const place = checksumAddress(target.address);
  const cause =
    target.layers.length > 0
      ? `The code at ${place} is not recognised`
      : `There is no code at ${place}`;
  const names = abiRegistry.abi().flatMap((item) => (item.type === "function" ? item.name : []));
  throw new CupelError(
    "UNKNOWN_FUNCTION",
    `${cause}, and no ABI that we know has ${describeInput(text)}.${didYouMean(text, names)} ` +
      "Give a whole signature, such as balanceOf(address) returns (uint256), or abi.",
  );
}

/** The function, or the error if the ABI has none such. Any other error is final. */
function attempt(abi: Abi, text: string, args: readonly unknown[]): AbiFunction | CupelError {
  try {
    return resolveFunction(abi, text, args);
  } catch (error) {
    if (error instanceof CupelError && error.code === "UNKNOWN_FUNCTION") return error;
    throw error;
  }
}

function wellFormed(signature: string): AbiFunction | undefined {
  try {
    return resolveFunction([], signature);
  } catch {
    return undefined;
  }
}

function lackingNote({ address, abi }: Target, item: AbiFunction): string {
  const namesakes = abi
    .filter((it) => it.type === "function")
    .filter((it) => it.name === item.name);
  const hint = namesakes.length > 0 ? ` It has ${someSignatures(namesakes)}.` : "";
  return `${sanitize(toSignature(item), 600)} is called as written: the code that ${checksumAddress(address)} has on the node lacks it.${hint}`;
}

function borrowedNote({ address, layers }: Target, item: AbiFunction): string[] {
  if (layers.length === 0) return [];
  const signature = sanitize(toSignature(item), 600);
  return [
    `No ABI of ${checksumAddress(address)} is known to have ${signature}, so its types are taken from another contract or a standard.`,
  ];
}

function isPrecompile(address: Address): boolean {
  return BigInt(address) > 0n && BigInt(address) <= 0x100n;
}

function noCodeNote(address: Address): string {
  return `There is no code at ${checksumAddress(address)} on the node, and a call to no code succeeds without doing anything.`;
}
