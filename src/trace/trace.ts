import type { FrameEntry, Log, Status } from "../evm/types.js";
import type { Address, Hex } from "../primitives/bytes.js";

/** What a frame did, in order. A `call` points into `Trace.frames`. */
export type TraceAction =
  | { type: "call"; frame: number }
  | { type: "log"; log: Log }
  | { type: "sload"; slot: bigint; value: bigint }
  | { type: "sstore"; slot: bigint; before: bigint; after: bigint }
  | { type: "selfdestruct"; beneficiary: Address; balance: bigint };

export type Frame = Omit<FrameEntry, "input"> & {
  gasUsed: bigint;
  status: Status;
  input: Hex;
  output: Hex;
  /** Whether `input` or `output` is only the start, because the trace had grown too large. */
  cut: boolean;
  /** Whether its effects last: it succeeded, and so did every frame around it. */
  lasts: boolean;
  actions: TraceAction[];
};

/** One transaction as it ran: plain data, flat so that no depth of calls is a depth of recursion. */
export type Trace = {
  status: Status;
  gasUsed: bigint;
  output: Hex;
  logs: Log[];
  created: Address | undefined;
  /** In the order of entry. The first is the transaction's own. */
  frames: Frame[];
  /** The code at each frame's `codeAddress`. */
  codes: Map<Address, Hex>;
  /** What was hashed, by digest, as far as it can name a storage slot. */
  preimages: Map<bigint, Hex>;
  /** After a failure: the first frame, its last call if that failed too, and so on. */
  trails: FailureTrail[];
};

/** The way that a failed frame took through its code. */
export type FailureTrail = {
  frame: number;
  /** The program counter of each instruction; of a very long run, only the last ones. */
  pcs: Uint32Array;
  /** How many of `pcs` had run when its last call began. */
  lastCallAt: number | undefined;
  /** The account whose code size it asked for just before it stopped, if that was zero. */
  missingCodeAt: Address | undefined;
  /** What its last conditional jump tested of its last call: that it succeeded, or its answer's size. */
  tested: "success" | "size" | undefined;
};

export function isCreation({ kind }: Pick<Frame, "kind">): boolean {
  return kind === "create" || kind === "create2";
}

export function getTrail({ frames, trails }: Trace, frame: Frame): FailureTrail | undefined {
  return trails.find((trail) => frames[trail.frame] === frame);
}

/** The frame's last call, by its place in `Trace.frames`. */
export function getLastCall(frame: Frame): number | undefined {
  return frame.actions.findLast((action) => action.type === "call")?.frame;
}

/** Every action with the frame that took it, in the order of execution. */
export function* listTraceActions(trace: Pick<Trace, "frames">): Generator<[TraceAction, Frame]> {
  const { frames } = trace;
  const open = frames.slice(0, 1).map((frame) => ({ frame, next: 0 }));
  for (let top = open.at(-1); top; top = open.at(-1)) {
    const action = top.frame.actions[top.next++];
    if (!action) {
      open.pop();
      continue;
    }
    yield [action, top.frame];
    if (action.type === "call") open.push({ frame: frames[action.frame] as Frame, next: 0 });
  }
}
