import type { Cheatcodes } from "../../cheatcodes/cheatcodes.js";
import type { Evm } from "../../evm/evm.js";
import type { FrameEntry, Tracer } from "../../evm/types.js";
import { type Address, bytesToHex, type Hex } from "../../primitives/bytes.js";

export type FirstRevert = { address: Address; output: Hex };

/** The first call of a transaction that reverts, as forge notes it: no creation, and none that was expected. */
export function findFirstRevert(
  { evm, cheats }: { evm: Evm; cheats: Cheatcodes },
  run: () => void,
): FirstRevert | undefined {
  const open: FrameEntry[] = [];
  let first: FirstRevert | undefined;
  const tracer: Tracer = {
    enter: (frame) => void open.push(frame),
    exit({ status, output }) {
      const { kind, address } = open.pop() as FrameEntry;
      if (status !== "revert" || kind.startsWith("create") || cheats.save().expectedRevert) return;
      first ??= { address, output: bytesToHex(output) };
    },
  };
  evm.traced(tracer, run);
  return first;
}
