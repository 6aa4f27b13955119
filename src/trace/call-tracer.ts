import type { FrameEntry, FrameExit, Log, Tracer } from "../evm/types.js";
import { type Address, bytesToHex, type Hex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import type { Frame, TraceAction } from "./trace.js";

export const MAX_ACTIONS = 500_000;
/** Past this many bytes of calldata and return data, frames keep only the start of theirs. */
const MAX_BYTES = 32 * 1024 * 1024;
const KEPT_BYTES = 68;
const MAX_PREIMAGES = 100_000;
const MAX_PREIMAGE_BYTES = 512;

/** Records the calls, logs and storage accesses of one transaction, within bounded memory. */
export class CallTracer implements Tracer {
  readonly frames: Frame[] = [];
  readonly preimages = new Map<bigint, Hex>();
  readonly #open: Frame[] = [];
  #actions = 0;
  #bytes = 0;

  enter(entry: FrameEntry): void {
    this.#act({ type: "call", frame: this.frames.length });
    const { kind, depth, caller, address, codeAddress, value, gas } = entry;
    const frame: Frame = {
      kind,
      depth,
      caller,
      address,
      codeAddress,
      value,
      gas,
      gasUsed: 0n,
      status: "success",
      input: "0x",
      output: "0x",
      cut: false,
      lasts: true,
      actions: [],
    };
    frame.input = this.#keep(frame, entry.input);
    this.frames.push(frame);
    this.#open.push(frame);
  }

  exit({ status, gasUsed, output }: FrameExit): void {
    const frame = this.#open.pop() as Frame;
    frame.status = status;
    frame.gasUsed = gasUsed;
    frame.output = this.#keep(frame, output);
    if (this.#open.length === 0) this.#markWhatLasts();
  }

  log(log: Log): void {
    this.#act({ type: "log", log });
  }

  storageRead(_address: Address, slot: bigint, value: bigint): void {
    this.#act({ type: "sload", slot, value });
  }

  storageWrite(_address: Address, slot: bigint, before: bigint, after: bigint): void {
    this.#act({ type: "sstore", slot, before, after });
  }

  selfDestruct(_address: Address, beneficiary: Address, balance: bigint): void {
    this.#act({ type: "selfdestruct", beneficiary, balance });
  }

  hash(preimage: Uint8Array, digest: bigint): void {
    const canNameSlot = preimage.length >= 32 && preimage.length <= MAX_PREIMAGE_BYTES;
    if (canNameSlot && this.preimages.size < MAX_PREIMAGES) {
      this.preimages.set(digest, bytesToHex(preimage));
    }
  }

  #act(action: TraceAction): void {
    if (++this.#actions > MAX_ACTIONS) {
      const message = `The transaction makes more than ${MAX_ACTIONS} calls, logs and storage accesses, which is more than can be traced. Give it a lower gasLimit.`;
      throw new CupelError("LIMIT_EXCEEDED", message);
    }
    this.#open.at(-1)?.actions.push(action);
  }

  #keep(frame: Frame, data: Uint8Array): Hex {
    this.#bytes += data.length;
    const fits = this.#bytes <= MAX_BYTES || data.length <= KEPT_BYTES || frame.depth === 0;
    if (!fits) frame.cut = true;
    return bytesToHex(fits ? data : data.subarray(0, KEPT_BYTES));
  }

  #markWhatLasts(): void {
    const lastsAtDepth: boolean[] = [];
    for (const frame of this.frames) {
      frame.lasts = frame.status === "success" && (lastsAtDepth[frame.depth - 1] ?? true);
      lastsAtDepth[frame.depth] = frame.lasts;
    }
  }
}
