import type { CoreImports } from "./core.js";
import type { Flow } from "./enums.js";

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
  slot(account: number, slot: number, writes: boolean): void;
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
    interceptSlot: (account, slot, writes) => current().slot(account, slot, writes !== 0),
    interceptEnd: (status, kept) => current().end(status, kept !== 0),
  };
}
