import type { CoreImports } from "./core.js";
import type { Flow, SlotAccess } from "./enums.js";

/**
 * Steers transactions from outside, as cheatcodes do. It is asked only about what its `Intercept`
 * bits name, and about calls to its own address. Frames, accounts, slots and logs are the
 * addresses of the core's records, which `Controls` reads and changes.
 */
export type Interceptor<Saved = unknown> = {
  /** Before a frame starts. True if `call` is to answer in place of the code. */
  enter(frame: number): boolean;
  /** Sets the return data and gives the status. The value has moved by now. */
  call(frame: number): Flow;
  /** Gives the status that the parent sees. Only at depth 0 does that undo the frame's changes. */
  exit(frame: number, status: Flow): Flow;
  /** Any status but success ends the frame that logged. */
  log(log: number): Flow;
  /** Before the slot is read or written. */
  slot(account: number, slot: number, access: SlotAccess): void;
  /** Before each instruction. Any status but success ends the frame. */
  step(frame: number, opcode: number): Flow;
  /** The hash of one of the last 256 blocks, if it is to be another than the state's. */
  blockHash(number: bigint): bigint | undefined;
  /** Must clear `Intercept.End`. A transaction that is not kept is undone next. */
  end(status: Flow, kept: boolean): void;
  /** Its own state, for a checkpoint. */
  save(): Saved;
  restore(saved: Saved): void;
};

type InterceptImports = Pick<CoreImports, Extract<keyof CoreImports, `intercept${string}`>>;

export function interceptImports(current: () => Interceptor): InterceptImports {
  return {
    interceptEnter: (frame) => current().enter(frame),
    interceptCall: (frame) => current().call(frame),
    interceptExit: (frame, status) => current().exit(frame, status),
    interceptLog: (log) => current().log(log),
    interceptSlot: (account, slot, access) => current().slot(account, slot, access),
    interceptStep: (frame, opcode) => current().step(frame, opcode),
    interceptEnd: (status, kept) => current().end(status, kept !== 0),
  };
}
