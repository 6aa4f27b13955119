// Code can be replaced after its creation, so the arguments say what an immutable should be only
// through a run of the constructor.

import { Op } from "../../evm/enums.js";
import { nextPc } from "../../evm/opcodes.js";
import { type Hex, hexToBuffer, wordToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { Build, Contract } from "../../project/types.js";
import { minedBlock } from "../mined.js";
import type { ProvedAccount } from "../proof/proved-block.js";
import { wordsIn } from "../storage/guess.js";
import type { VerifyContext } from "../verify.js";
import { compareBuild } from "./check-build.js";
import { valuesAt } from "./compare-bytes.js";
import { type Creation, createdWithin } from "./creation.js";
import { formatPlaceholder, listUnasserted, type Placeholder } from "./placeholders.js";

/** What these give in a run of ours need not be what they gave on the chain. */
const UNSURE = new Set([
  ...[Op.BALANCE, Op.SELFBALANCE, Op.EXTCODESIZE, Op.EXTCODECOPY, Op.EXTCODEHASH],
  ...[Op.CALL, Op.CALLCODE, Op.DELEGATECALL, Op.STATICCALL, Op.CREATE, Op.CREATE2],
  ...[Op.ORIGIN, Op.GAS, Op.GASPRICE, Op.BLOBHASH, Op.CHAINID, Op.BLOCKHASH, Op.COINBASE],
  ...[Op.TIMESTAMP, Op.NUMBER, Op.PREVRANDAO, Op.GASLIMIT, Op.BASEFEE, Op.BLOBBASEFEE],
]);

/** A deployment whose init code has been found to be the build's, followed by `args`. */
export type Construction = { build: Build; args: Hex; creation: Creation; deployed: ProvedAccount };

/** The code that the constructor returned, and the state on which it ran. */
type Run = { code: Hex; state: "earlier" | "present" };

/**
 * An immutable needs no assertion if the constructor gives it the value that it has, and that is an
 * argument or the contract's address. If it surely gives another value, that one is expected.
 */
export async function accountByConstructor(
  placeholders: Placeholder[],
  construction: Construction,
  context: VerifyContext,
): Promise<void> {
  const { build, args, deployed } = construction;
  const { notes, unchecked } = context.findings;
  const open = listUnasserted(placeholders);
  if (open.length === 0) return;
  const reasons = new Map<Hex | undefined, string>();
  for (const word of wordsIn(args, Number.POSITIVE_INFINITY)) {
    reasons.set(wordToHex(word), "an argument of the constructor");
  }
  reasons.set(wordToHex(BigInt(deployed.address)), "its own address");

  const agrees = (placeholder: Placeholder, code: Hex): boolean =>
    valueIn(code, placeholder) === valueIn(deployed.code, placeholder);
  const claimed = open.filter((placeholder) => reasons.has(valueIn(deployed.code, placeholder)));
  const isReproducible = isSelfContained(build.contract);
  const isEnough = (code: Hex): boolean =>
    isReproducible || claimed.every((placeholder) => agrees(placeholder, code));
  const run = await runConstructor(construction, isEnough, context);
  if (!run || compareBuild(build, { ...deployed, code: run.code }).difference) {
    notes.push("The constructor could not be run again, so it accounts for no immutable.");
    return;
  }

  for (const placeholder of open) {
    const expected = valueIn(run.code, placeholder);
    if (agrees(placeholder, run.code)) {
      if (claimed.includes(placeholder))
        Object.assign(placeholder, { expected, because: reasons.get(expected) });
    } else if (isReproducible) {
      placeholder.expected = expected;
    } else if (claimed.includes(placeholder)) {
      notes.push(
        `When the constructor is run again, it sets ${placeholder.name} to ${formatPlaceholder(placeholder, expected)}. Either the code was replaced, or the constructor read something that differs in this run.`,
      );
    }
  }
  if (run.state === "present" && !isReproducible && claimed.length > 0) {
    unchecked.push(
      "That the constructor set the immutables in the same way on the state of its time. It could be run again only on the state of this block.",
    );
  }
}

function valueIn(code: Hex, { ranges }: Placeholder): Hex {
  return valuesAt(code, ranges)[0] as Hex;
}

/** Whether the constructor's result follows from its arguments, its creator and its address. */
function isSelfContained({ abi, creation, runtime }: Contract): boolean {
  const isPayable = abi.some(
    (item) => item.type === "constructor" && item.stateMutability === "payable",
  );
  const bytes = hexToBuffer(creation.object);
  // The constructor's instructions come before the code that it returns.
  const start = bytes.lastIndexOf(hexToBuffer(runtime.object));
  const end = start < 0 ? bytes.length : start;
  for (let pc = 0; pc < end; pc = nextPc(bytes, pc)) {
    const op = bytes[pc] as Op;
    if (UNSURE.has(op) || (isPayable && op === Op.CALLVALUE)) return false;
  }
  return true;
}

/** The transactions before it in its block cost many requests, so it is first run without them. */
async function runConstructor(
  { creation, deployed: { address } }: Construction,
  isEnough: (code: Hex) => boolean,
  { block, replay }: VerifyContext,
): Promise<Run | undefined> {
  const { origin, txHash, initCode } = creation;
  if ("code" in origin) return { code: origin.code, state: "earlier" };
  const attempt = <T>(work: Promise<T>): Promise<T | undefined> =>
    work.catch((error) => {
      block.task.signal?.throwIfAborted();
      // Many nodes keep no old state.
      if (error instanceof CupelError) return undefined;
      throw error;
    });
  const mined = await attempt(minedBlock(block.node, origin.blockNumber, block.task));
  if (!mined) return undefined;
  const transaction = { ...origin.transaction, input: initCode, createAt: address };

  const alone = await attempt(replay.create(mined, transaction, mined.number - 1n));
  if (alone && isEnough(alone)) return { code: alone, state: "earlier" };
  const inTurn = (await attempt(createdWithin(replay, mined, address, txHash)))?.origin;
  const code = inTurn && "code" in inTurn ? inTurn.code : alone;
  if (code) return { code, state: "earlier" };
  const late = await attempt(replay.create(mined, transaction, block.stateParameter));
  return late && { code: late, state: "present" };
}
