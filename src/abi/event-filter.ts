import type { Abi, AbiEvent } from "viem";
import { type Hex, wordToHex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { didYouMean } from "../primitives/nearest.js";
import { count } from "../primitives/wording.js";
import { type DecodedLog, decodeEvent, type RawLog } from "./events.js";
import { someSignatures, toTopic } from "./functions.js";
import { describeInput, refuse } from "./invalid-input.js";
import { parseAddress, parseBytes, parseWord } from "./values.js";

/** A topic: all 32 bytes, an address, or an integer in decimal. */
export function parseTopic(input: unknown, label: string): Hex {
  const digits = typeof input === "string" ? /^0x(.*)$/i.exec(input.trim())?.[1] : undefined;
  if (digits === undefined) return wordToHex(parseWord(input, label));
  if (digits.length === 64) return parseBytes(input, label);
  if (digits.length === 40) return wordToHex(BigInt(parseAddress(input, label)));
  // Padding a hash that lost a digit would quietly match nothing.
  const forms =
    "Give all 64, an address's 40, or an integer in decimal. A bytes4 and its like have zeros on the right.";
  throw refuse(label, input, `has ${count(digits.length, "digit")}. ${forms}`);
}

/** The event of this name in the first ABI that has one. */
export function eventNamed(abis: Abi[], name: string): AbiEvent {
  const events = abis.map((abi) => abi.filter((item) => item.type === "event"));
  for (const declared of events) {
    const namesakes = declared.filter((event) => event.name === name);
    const [first, ...others] = new Map(namesakes.map((event) => [toTopic(event), event])).values();
    if (first && others.length === 0) return first;
    if (first) {
      const message = `Several events are named ${describeInput(name)}. Give one of these signatures: ${someSignatures([first, ...others])}.`;
      throw new CupelError("AMBIGUOUS_EVENT", message);
    }
  }
  const names = events.flat().map((event) => event.name);
  throw new CupelError(
    "UNKNOWN_EVENT",
    `No ABI that we know has an event ${describeInput(name)}.${didYouMean(name, names)} ` +
      "Give its whole signature, such as Transfer(address,address,uint256).",
  );
}

/**
 * Reads a log by a signature that does not say which arguments are indexed, as if the first ones
 * were. That is certain only when the log's topics hold none of them, or all.
 */
export function decodeByConvention(
  event: AbiEvent,
  log: RawLog,
): { decoded: DecodedLog; isCertain: boolean } | undefined {
  const indexed = log.topics.length - 1;
  const inputs = event.inputs.map((param, i) => ({ ...param, indexed: i < indexed }));
  const decoded = decodeEvent({ ...event, inputs }, log);
  return decoded && { decoded, isCertain: indexed === 0 || indexed === inputs.length };
}
