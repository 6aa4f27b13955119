import type { Hex } from "../primitives/bytes.js";

/**
 * No standard method names a node's hard fork, headers do not show it on every chain, and on some
 * the NUMBER instruction differs from the header. So we ask the node's own EVM: each entry is code
 * that leaves one word on the stack, and a zero comes back where the node cannot run it.
 */
const EXPRESSIONS = {
  shanghai: "5f15", // PUSH0, ISZERO
  cancun: "60005c15", // TLOAD(0), ISZERO
  prague: "600060006101006000600b5afa3d", // the size of what BLS12_G1ADD returns
  osaka: "60011e", // CLZ(1)
  blobBaseFee: "4a",
  number: "43",
  timestamp: "42",
  coinbase: "41",
  prevRandao: "44",
} as const;

export type ProbedRules = Record<keyof typeof EXPRESSIONS, bigint>;

const NAMES = Object.keys(EXPRESSIONS) as (keyof ProbedRules)[];
const [MSTORE, POP, CREATE, RETURN, STATICCALL] = ["52", "50", "f0", "f3", "fa"];

function push(value: number | string): string {
  const digits = typeof value === "string" ? value : value.toString(16).padStart(4, "0");
  return (0x5f + digits.length / 2).toString(16) + digits;
}

/** Runs an expression as a contract of its own, so that a failure costs only the gas it is given. */
function evaluate(expression: string, into: number): string {
  const runtime = `${expression}6000${MSTORE}60206000${RETURN}`;
  const size = runtime.length / 2;
  const byte = (value: number): string => value.toString(16).padStart(2, "0");
  const init = `${push(runtime)}6000${MSTORE}${push(byte(size))}${push(byte(32 - size))}${RETURN}`;
  const scratch = 32 * NAMES.length;
  return [
    push(init.padEnd(64, "0")) + push(scratch) + MSTORE,
    push(32) + push(into) + push(0) + push(0),
    push(32) + push(scratch) + push(0) + CREATE,
    push(10_000) + STATICCALL + POP,
  ].join("");
}

const steps = NAMES.map((name, index) => evaluate(EXPRESSIONS[name], 32 * index));

/** Creation code for `eth_call`. */
export const PROBE: Hex = `0x${steps.join("")}${push(32 * NAMES.length)}${push(0)}${RETURN}`;

export function readProbe(output: Hex): ProbedRules | undefined {
  if (output.length !== 2 + 64 * NAMES.length) return undefined;
  const word = (index: number): bigint => BigInt(`0x${output.slice(2 + 64 * index).slice(0, 64)}`);
  return Object.fromEntries(NAMES.map((name, index) => [name, word(index)])) as ProbedRules;
}
