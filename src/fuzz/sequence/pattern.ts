import type { Address, Hex } from "../../primitives/bytes.js";
import type { TargetName } from "../generation/call.js";

/** A scalar's word, the content of bytes or a string, the parts of an array or a tuple, or a hole. */
export type Template = Hex | Template[] | null;

export type Invocation = {
  /** The callable's `address` and, of a created contract, which instance. */
  to: Address;
  ordinal?: number;
  /** A function's signature, `fallback()` or `receive()`. */
  signature: string;
  args: Template[];
};

export type Delay = { seconds: number; blocks: number };

/** A step as it was written. What is absent was left out, and `null` is a hole. */
export type Pattern = {
  /** Absent in a step that only waits. */
  call?: Invocation;
  from?: Address | null;
  value?: bigint | null;
  delay?: Delay | null;
  /** What the sender calls when it is called. */
  reentry?: Invocation;
  /** The first values that `vm.random…` gives during the call. */
  draws?: bigint[];
  /** The seed of what properties draw after it. */
  checkSeed?: number;
};

/** A function of a deployed contract, whether the fuzzer calls it or not. */
export type Callable = TargetName & { payable: boolean };

/** What a sequence can name. The contract under test comes first. */
export type Targets = { callables: Callable[]; senders: Address[] };
