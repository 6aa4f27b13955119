// The values that `vm.random…` gives during a call. In a campaign they are inputs, as arguments are.
import type { DrawRange } from "../../cheatcodes/random/source.js";

/** One that was read from a step has no range until its call has run. */
export type Draw = { value: bigint; range?: DrawRange };

/** The value itself if it is in the range, which may have changed since it was drawn. */
export function fitDraw(value: bigint, { min, max }: DrawRange): bigint {
  const span = max - min + 1n;
  return min + ((((value - min) % span) + span) % span);
}

export function toDraws(values: readonly bigint[] | undefined): Draw[] | undefined {
  return values?.map((value) => ({ value }));
}
