import type { Abi, AbiFunction } from "viem";
import { decodeValues } from "../abi/decode.js";
import type { DecodedLog } from "../abi/events.js";
import { cut, formatBytes, formatCall, unreadNote } from "../abi/format.js";
import { decodeResult } from "../abi/functions.js";
import type { AbiRegistry, DecodedCall } from "../abi/registry.js";
import type { DecodedRevert } from "../abi/reverts.js";
import type { Log } from "../evm/types.js";
import { byteLength, type Hex } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import { count } from "../primitives/wording.js";
import { type Frame, isCreation, type Trace } from "../trace/trace.js";
import { carrierAbi, innerCalls } from "./inner-calls.js";
import type { Participants } from "./participants.js";
import type { InnerCall } from "./simulation.js";

/** A trace with what it takes to put it in words. */
export type TraceContext = { trace: Trace; participants: Participants; decoder: FrameDecoder };

const LONGEST_ROW = 400;
const RAW_BYTES = 68;

/** Decodes what frames took, gave and logged, each with the ABI of the code that did it. */
export class FrameDecoder {
  readonly #abiRegistry: AbiRegistry;
  readonly #participants: Participants;
  readonly #called: AbiFunction | undefined;

  /** `called` is the transaction's function, if the user said which. */
  constructor(abiRegistry: AbiRegistry, participants: Participants, called?: AbiFunction) {
    this.#abiRegistry = abiRegistry;
    this.#participants = participants;
    this.#called = called;
  }

  getFunction(frame: Frame): AbiFunction | undefined {
    return this.#call(frame)?.function;
  }

  functionName(frame: Frame): string {
    if (isCreation(frame)) return "constructor";
    if (frame.input === "0x") {
      const abi = this.#participants.findBuild(frame)?.contract.abi ?? [];
      const takers = ["receive", "fallback"];
      return takers.find((taker) => abi.some(({ type }) => type === taker)) ?? "(empty call)";
    }
    return sanitize(this.getFunction(frame)?.name ?? frame.input.slice(0, 10), 120);
  }

  /** `Vault.deposit(5)` */
  callText(frame: Frame): string {
    const name = this.#participants.getName(frame);
    if (isCreation(frame)) return `new ${name}${this.#constructorArguments(frame)}`;
    if (frame.input === "0x") return name;
    const decoded = this.#call(frame);
    if (decoded) return `${name}.${cut(decoded.text, LONGEST_ROW)}`;
    return `${name} with ${frame.cut ? `${frame.input}… (cut)` : formatBytes(frame.input, RAW_BYTES)}`;
  }

  /** What the frame returned or why it failed; nothing if it returned nothing. */
  outcomeText(frame: Frame): string | undefined {
    if (frame.status !== "success" && frame.status !== "revert") return frame.status;
    if (frame.cut) return "(data not kept)";
    if (frame.status === "revert") return cut(this.revert(frame).reason, LONGEST_ROW);
    if (frame.output === "0x") return undefined;
    if (isCreation(frame)) return `${count(byteLength(frame.output), "byte")} of code`;
    const called = this.getFunction(frame);
    const result = called && decodeResult(called, frame.output);
    return result ? cut(result.text, LONGEST_ROW) : formatBytes(frame.output, RAW_BYTES);
  }

  /** The calls that the frame's calldata carries. */
  innerCalls(frame: Frame): InnerCall[] {
    if (isCreation(frame)) return [];
    const abi = this.#participants.getAbi(frame) ?? [];
    const own = this.#called ? [this.#called, ...abi] : abi;
    return innerCalls(frame.input, (data, to) => {
      return this.#decode(data, to ? this.#participants.abiAt(to) : own);
    });
  }

  revert(frame: Frame): DecodedRevert {
    return this.#abiRegistry.decodeRevert(frame.output, this.#participants.getAbi(frame));
  }

  log(log: Log, emitter: Frame): DecodedLog | undefined {
    return this.#abiRegistry.decodeLog(log, this.#participants.findBuild(emitter)?.contract.abi);
  }

  #call(frame: Frame): { function: AbiFunction; text: string } | undefined {
    if (isCreation(frame) || frame.cut) return undefined;
    const own = this.#participants.findBuild(frame)?.contract.libraryFunctions;
    const item = own?.[frame.input.slice(0, 10) as Hex];
    const decoded = item && decodeValues(item.inputs, `0x${frame.input.slice(10)}`);
    if (decoded) {
      const text = formatCall(item, decoded.values) + unreadNote(decoded.unread);
      return { function: item, text };
    }
    const called = frame.depth === 0 ? this.#called : undefined;
    const abi = this.#participants.getAbi(frame);
    if (!called) return this.#decode(frame.input, abi);
    // A bare signature does not say what is returned, and the code that ran may. The last counts.
    const declared = called.outputs.length === 0 ? (abi ?? []) : [];
    return this.#decode(frame.input, [called, ...declared]);
  }

  #decode(data: Hex, abi: Abi | undefined): DecodedCall | undefined {
    return (
      this.#abiRegistry.decodeCall(data, abi) ?? this.#abiRegistry.decodeCall(data, carrierAbi())
    );
  }

  #constructorArguments(frame: Frame): string {
    const contract = this.#participants.findBuild(frame)?.contract;
    if (!contract || frame.cut) return "";
    const inputs = contract.abi.find((item) => item.type === "constructor")?.inputs ?? [];
    const decoded = decodeValues(inputs, `0x${frame.input.slice(contract.creation.object.length)}`);
    if (!decoded || decoded.unread > 0) return "";
    return cut(formatCall({ name: "", inputs }, decoded.values), LONGEST_ROW);
  }
}
