import type { Frame, Trace, TraceAction } from "./trace.js";

/**
 * A trace whose frames are numbers that point into one table of values. A long trace repeats a few
 * addresses and amounts without end, and copying each to another thread or a file is most of its cost.
 */
export type PackedTrace = Omit<Trace, "frames"> & { values: unknown[]; cells: Uint32Array };

/** The order of these, and of `ACTIONS`, is part of the format of a saved simulation. */
const FIELDS = [
  ...["kind", "depth", "caller", "address", "codeAddress", "value", "gas", "gasUsed"],
  ...["status", "input", "output", "cut", "lasts"],
] as (keyof Frame)[];

const ACTIONS: Record<TraceAction["type"], string[]> = {
  call: ["frame"],
  log: ["log"],
  sload: ["slot", "value"],
  sstore: ["slot", "before", "after"],
  selfdestruct: ["beneficiary", "balance"],
};

export function packTrace({ frames, ...rest }: Trace): PackedTrace {
  const values: unknown[] = [];
  const places = new Map<unknown, number>();
  const cells: number[] = [];
  const put = (value: unknown): void => {
    let place = places.get(value);
    if (place === undefined) {
      place = values.push(value) - 1;
      // Maps hash a bigint by its low bits and a long string by its length, which a contract could abuse.
      const isCheap = typeof value === "bigint" ? value < 2n ** 64n : String(value).length < 8192;
      if (isCheap && places.size < 100_000) places.set(value, place);
    }
    cells.push(place);
  };
  for (const frame of frames) {
    for (const field of FIELDS) put(frame[field]);
    cells.push(frame.actions.length);
    for (const action of frame.actions) {
      put(action.type);
      for (const field of ACTIONS[action.type]) put(action[field as keyof TraceAction]);
    }
  }
  return { ...rest, values, cells: Uint32Array.from(cells) };
}

export function unpackTrace({ values, cells, ...rest }: PackedTrace): Trace {
  let at = 0;
  const take = (): unknown => values[cells[at++] as number];
  const fill = (object: Record<string, unknown>, fields: string[]): unknown => {
    for (const field of fields) object[field] = take();
    return object;
  };
  const frames: Frame[] = [];
  while (at < cells.length) {
    const frame = fill({ actions: [] }, FIELDS) as Frame;
    const length = Math.min(cells[at++] as number, cells.length - at);
    frame.actions = Array.from({ length }, () => {
      const type = take() as TraceAction["type"];
      return fill({ type }, ACTIONS[type]) as TraceAction;
    });
    frames.push(frame);
  }
  return { ...rest, frames };
}
