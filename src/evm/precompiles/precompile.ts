import type { HostContract } from "../types.js";

export type Precompile = {
  /** Cheap for any input. `run` is reached only once this is paid. */
  gas(input: Uint8Array): bigint;
  /** Throws `InvalidInput` where the specification says that the call fails. */
  run(input: Uint8Array): Uint8Array;
};

/** Only this error fails a call. Any other is our fault, and must not pass for the EVM's answer. */
export class InvalidInput extends Error {}

export const NOTHING: Uint8Array = new Uint8Array(0);

export function check(condition: boolean): asserts condition {
  if (!condition) throw new InvalidInput();
}

export function toHostContract(precompile: Precompile): HostContract {
  return ({ input, gas }) => {
    const gasUsed = precompile.gas(input);
    if (gasUsed > gas) return { status: "out of gas", gasUsed: gas, output: NOTHING };
    try {
      return { status: "success", gasUsed, output: precompile.run(input) };
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      return { status: "precompile failed", gasUsed: gas, output: NOTHING };
    }
  };
}

const REMEMBERED_RESULTS = 256;
const LONGEST_REMEMBERED_INPUT = 4096;

/** Curve arithmetic takes milliseconds, and a campaign asks for the same answers again and again. */
export function withCache({ gas, run }: Precompile): Precompile {
  const recent = new Map<string, Uint8Array>();
  return {
    gas,
    run(input) {
      if (input.length > LONGEST_REMEMBERED_INPUT) return run(input);
      const key = Buffer.from(input).toString("latin1");
      const output = recent.get(key) ?? run(input);
      recent.delete(key);
      recent.set(key, output);
      const [oldest = key] = recent.keys();
      if (recent.size > REMEMBERED_RESULTS) recent.delete(oldest);
      return output.slice();
    },
  };
}
