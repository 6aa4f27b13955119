import type { Address, Hex } from "../../primitives/bytes.js";

/** A step of a sequence as plain data: how it leaves a worker, and how it is saved. */
export type Step = {
  /** How far time moves first. */
  seconds: number;
  blocks: number;
  /** Absent in a step that only waits. */
  call?: {
    from: Address;
    to: Address;
    data: Hex;
    value: bigint;
    /** What the sender calls when it is called. */
    reentry?: { to: Address; data: Hex };
  };
};
