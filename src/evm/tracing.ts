// Turns the core's trace events into calls of a `Tracer`.
import type { Core, CoreImports } from "./core.js";
import { Hook } from "./enums.js";
import * as at from "./layout.js";
import { readAddress, readFrame, readLog, readMachine, readOutput, toStatus } from "./records.js";
import type { Tracer } from "./types.js";

type TraceImports = Pick<CoreImports, Extract<keyof CoreImports, `trace${string}`>>;

/** With any tracer frames are reported, which keeps the transaction in the interpreter. */
export function getHooks(tracer: Tracer | undefined): number {
  if (!tracer) return 0;
  const { step, log, storageRead, storageWrite, hash, selfDestruct } = tracer;
  const wantsEffects = log ?? storageRead ?? storageWrite ?? hash ?? selfDestruct;
  return Hook.Frames | (step ? Hook.Steps : 0) | (wantsEffects ? Hook.Effects : 0);
}

/** `source` is read at each event, because the imports must exist before the core does. */
export function traceImports(source: { core: Core; tracer: Tracer | undefined }): TraceImports {
  let frame = 0;
  const machine = readMachine(source, () => frame);

  return {
    traceEnter: (entered) => source.tracer?.enter?.(readFrame(source.core, entered)),
    traceExit(left, status) {
      const { core, tracer } = source;
      tracer?.exit?.({
        status: toStatus(status),
        gasUsed: core.long(left + at.FRAME_GAS_GIVEN) - core.long(left + at.FRAME_GAS),
        output: readOutput(core),
        pc: core.int(left + at.FRAME_PC),
      });
    },
    traceStep(running, opcode) {
      frame = running;
      source.tracer?.step?.(source.core.int(frame + at.FRAME_PC), opcode, machine);
    },
    traceLog: (log) => source.tracer?.log?.(readLog(source.core, log)),
    traceRead(account, slot) {
      const { core, tracer } = source;
      tracer?.storageRead?.(
        readAddress(core, account),
        core.word(slot),
        core.word(slot + at.ENTRY_VALUE),
      );
    },
    traceWrite(account, slot, value) {
      const { core, tracer } = source;
      tracer?.storageWrite?.(
        readAddress(core, account),
        core.word(slot),
        core.word(slot + at.ENTRY_VALUE),
        core.word(value),
      );
    },
    traceHash(end, size, digest) {
      source.tracer?.hash?.(source.core.run(end, size), source.core.word(digest));
    },
    traceSelfDestruct(account, heir) {
      const { core, tracer } = source;
      tracer?.selfDestruct?.(
        readAddress(core, account),
        readAddress(core, heir),
        core.word(account + at.ENTRY_VALUE),
      );
    },
  };
}
