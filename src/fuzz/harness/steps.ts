// Between the calls of one testbed and steps, which any can read.
import { decodeValues } from "../../abi/decode.js";
import { encodeValues } from "../../abi/encode.js";
import { INTS } from "../../evm/fuzz-loop/driver.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { bytesToHex, hexToBytes } from "../../primitives/bytes.js";
import type { ActionName } from "../generation/call.js";
import { type Action, type Call, treeOf, WAIT, waiting, withTree } from "../generation/call.js";
import { branch, bytesTree, contentOf, type Tree } from "../generation/tree.js";
import { partOf } from "../generation/value-type.js";
import { pushBytes, wordAt, wordsOf, wordsToBytes } from "../generation/words.js";
import type { Cast } from "../sequence/pattern.js";
import type { Step } from "./step.js";

type World = { actions: Action[]; senders: Address[] };

function selectorBytes({ callee }: Action): Buffer {
  const selector = Buffer.alloc(4);
  selector.writeInt32BE(callee.selector);
  return selector.subarray(0, Math.max(callee.selectorSize, 0));
}

export function nameOf(action: Action): ActionName {
  const { address, contract, name, signature } = action;
  return {
    address,
    contract,
    name,
    signature,
    function: action.function,
    selector: bytesToHex(selectorBytes(action)),
  };
}

export function castOf({ callables, senders }: { callables: Action[]; senders: Address[] }): Cast {
  const plain = callables.map((action) => ({ ...nameOf(action), payable: action.payable }));
  return { callables: plain, senders };
}

/** The action that some calldata reaches. What no function takes goes to `fallback`. */
export function actionFor<
  Named extends Pick<ActionName, "address" | "name" | "function" | "selector">,
>(actions: Named[], to: Address, data: Hex): Named | undefined {
  const there = actions.filter(({ address }) => address === to);
  const isFallback = (action: Named): boolean => !action.function && action.name === "fallback";
  return (
    there.find((action) => !isFallback(action) && action.selector === data.slice(0, 10)) ??
    there.find(isFallback)
  );
}

function withCalldata(call: Call, data: Uint8Array): Call {
  const { form } = call.action;
  return withTree(call, branch(form, [bytesTree(partOf(form, 0), data)]));
}

export function calldataOf(call: Call): Buffer {
  const { action, words } = call;
  if (!action.elsewhere)
    return Buffer.concat([selectorBytes(action), wordsToBytes(words.slice(INTS))]);
  // Data that a function would take is changed, or it would get round the filters and the tests.
  let data = contentOf(treeOf(call).children[0] as Tree);
  while (action.elsewhere.has(bytesToHex(data.subarray(0, 4)))) {
    data = Buffer.concat([Uint8Array.of(data.length % 256), data]);
  }
  return data;
}

/** The call as the engine is to be given it. */
export function outgoing(call: Call): Call {
  return call.action.elsewhere ? withCalldata(call, calldataOf(call)) : call;
}

export function toStep(call: Call, { senders }: World): Step {
  const { action, seconds, blocks, reentry } = call;
  if (action === WAIT) return { seconds, blocks };
  const sent = {
    from: senders[call.sender] as Address,
    to: action.address,
    data: bytesToHex(calldataOf(call)),
    value: wordAt(call.words, 0),
  };
  const callback = reentry && {
    reentry: { to: reentry.action.address, data: bytesToHex(calldataOf(reentry)) },
  };
  return { seconds, blocks, call: { ...sent, ...callback } };
}

export function toSteps(calls: readonly Call[], world: World): Step[] {
  return calls.map((call) => toStep(call, world));
}

const namedActions = new WeakMap<Action[], (ActionName & { action: Action })[]>();

function readCall(to: Address, data: Hex, value: bigint, { actions }: World): Call | undefined {
  const named =
    namedActions.get(actions) ?? actions.map((action) => ({ ...nameOf(action), action }));
  namedActions.set(actions, named);
  const action = actionFor(named, to, data)?.action;
  if (action?.elsewhere)
    return withCalldata({ ...waiting(0, 0), action, words: wordsOf(value) }, hexToBytes(data));
  const inputs = action?.function?.inputs ?? [];
  const decoded = action && decodeValues(inputs, `0x${data.slice(10)}`);
  if (!action || !decoded) return undefined;
  // Encoded anew, because trees are read from the standard layout only.
  const words = pushBytes(wordsOf(value), hexToBytes(encodeValues(inputs, decoded.values)));
  return { ...waiting(0, 0), action, words };
}

/** Nothing, if the step calls what this campaign does not, or has a sender that it lacks. */
export function fromStep({ seconds, blocks, call }: Step, world: World): Call | undefined {
  if (!call) return waiting(seconds, blocks);
  const sender = world.senders.indexOf(call.from);
  const read = sender < 0 ? undefined : readCall(call.to, call.data, call.value, world);
  const reentry = call.reentry && readCall(call.reentry.to, call.reentry.data, 0n, world);
  return read && { ...read, sender, seconds, blocks, reentry };
}
