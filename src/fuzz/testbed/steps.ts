// Between the calls of one testbed and steps, which any can read.
import { decodeValues } from "../../decode/decode.js";
import { encodeValues } from "../../decode/encode.js";
import { bytesToHex, hexToBytes } from "../../evm/bytes.js";
import { INTS } from "../../evm/driver.js";
import type { Address, Hex } from "../../evm/types.js";
import { type Action, type Call, WAIT, waiting } from "../calls/call.js";
import { pushBytes, toBytes, wordAt, wordsOf } from "../calls/words.js";
import type { ActionName } from "../messages.js";
import type { Step } from "../step.js";

type World = { actions: Action[]; senders: Address[] };

function selectorBytes({ callee }: Action): Buffer {
  const selector = Buffer.alloc(4);
  selector.writeInt32BE(callee.selector);
  return selector.subarray(0, callee.selectorSize);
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

export function calldataOf({ action, words }: Call): Buffer {
  return Buffer.concat([selectorBytes(action), toBytes(words.slice(INTS))]);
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

function readCall(to: Address, data: Hex, value: bigint, { actions }: World): Call | undefined {
  const action = actions.find(
    (candidate) =>
      candidate.address === to && bytesToHex(selectorBytes(candidate)) === data.slice(0, 10),
  );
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
