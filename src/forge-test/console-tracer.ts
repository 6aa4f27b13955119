import { decodeConsoleLines } from "../cheatcodes/console.js";
import { CONSOLE, VM } from "../cheatcodes/foundry.js";
import type { FrameEntry, FrameExit, Log, Receipt, Tracer } from "../evm/types.js";
import { bytesToHex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { CallTracer, MAX_ACTIONS } from "../trace/call-tracer.js";

/** Records only what a test may print, which costs far less than a whole trace. */
export class ConsoleTracer implements Tracer {
  readonly #kept = new CallTracer();
  /** For each open frame, whether it is kept. */
  readonly #open: boolean[] = [];
  #calls = 0;

  enter(entry: FrameEntry): void {
    // An endless loop of calls ends much sooner without a tracer.
    if (++this.#calls > MAX_ACTIONS) throw new CupelError("LIMIT_EXCEEDED", "Too many calls.");
    const { codeAddress } = entry;
    const isKept = this.#open.length === 0 || codeAddress === VM || codeAddress === CONSOLE;
    this.#open.push(isKept);
    if (isKept) this.#kept.enter(entry);
  }

  exit(result: FrameExit): void {
    if (this.#open.pop()) this.#kept.exit(result);
  }

  log(log: Log): void {
    // ds-test's events have no indexed field.
    if (log.topics.length === 1) this.#kept.log(log);
  }

  decodeLines({ status, gasUsed, output, logs, created }: Receipt): string[] {
    const { frames, preimages } = this.#kept;
    const outcome = { status, gasUsed, output: bytesToHex(output), logs, created };
    return decodeConsoleLines({ ...outcome, frames, preimages, trails: [], codes: new Map() });
  }
}
