import type { AbiValue } from "../../abi/abi-type.js";
import { MAX_WORD } from "../../primitives/bytes.js";
import { type CheatcodeRevert, failure } from "../cheatcode-revert.js";
import { repairText } from "../data/forge-error.js";
import { type CheatcodeTable, type Text, toCheatText } from "../vm.js";
import { TEXT_TYPES, toText } from "./text.js";

/** Gives what is wrong, or nothing. */
type Check = (...args: never[]) => string | undefined;

/** Each relation, by the order of its operands, and the sign that says that it does not hold. */
export const RELATIONS = {
  Eq: { holds: (order: number) => order === 0, opposite: "!=" },
  NotEq: { holds: (order: number) => order !== 0, opposite: "==" },
  Gt: { holds: (order: number) => order > 0, opposite: "<=" },
  Ge: { holds: (order: number) => order >= 0, opposite: "<" },
  Lt: { holds: (order: number) => order < 0, opposite: ">=" },
  Le: { holds: (order: number) => order <= 0, opposite: ">" },
};

/** A relative difference of 100%. */
const WHOLE = 10n ** 18n;
const MAX_DECIMALS = 77n;

export function withDecimals(value: bigint, decimals?: bigint): string {
  if (decimals === undefined || decimals > MAX_DECIMALS) return `${value}`;
  if (decimals === 0n) return `${value}.0`;
  const places = Number(decimals);
  const digits = `${absolute(value)}`.padStart(places + 1, "0");
  return `${value < 0n ? "-" : ""}${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

function absolute(value: bigint): bigint {
  return value < 0n ? -value : value;
}

/** An assertion, and its twin that takes a message last. */
function assertion(name: string, types: string[], check: Check): CheatcodeTable {
  const run = (_vm: unknown, ...args: never[]): CheatcodeRevert | undefined => {
    const problem = check(...(repairText(args.slice(0, types.length)) as never[]));
    if (problem === undefined) return undefined;
    const message = toCheatText((args[types.length] as Text | undefined) ?? "assertion failed");
    return failure(problem ? `${message}: ${problem}` : message);
  };
  return { [`${name}(${types})`]: run, [`${name}(${types},string)`]: run };
}

function isSame(left: AbiValue, right: AbiValue): boolean {
  if (typeof left !== "object" || typeof right !== "object") return left === right;
  return (
    left.length === right.length &&
    [...left].every((item, i) => isSame(item as AbiValue, right[i] as AbiValue))
  );
}

function equalities(type: string): CheatcodeTable[] {
  const show = (value: AbiValue): string => toText(type, value);
  return [type, `${type}[]`].flatMap((operand) => [
    assertion("assertEq", [operand, operand], (left: AbiValue, right: AbiValue) =>
      isSame(left, right) ? undefined : `${show(left)} != ${show(right)}`,
    ),
    assertion("assertNotEq", [operand, operand], (left: AbiValue, right: AbiValue) =>
      isSame(left, right) ? `${show(left)} == ${show(right)}` : undefined,
    ),
  ]);
}

/** An assertion on numbers, and its twin that shows them with decimals. */
function numeric(name: string, types: string[], check: Check): CheatcodeTable[] {
  return [assertion(name, types, check), assertion(`${name}Decimal`, [...types, "uint256"], check)];
}

function nearness(
  left: bigint,
  right: bigint,
  most: bigint,
  decimals?: bigint,
): string | undefined {
  const delta = absolute(left - right);
  if (delta <= most) return undefined;
  const [a, b, allowed, real] = [left, right, most, delta].map((n) => withDecimals(n, decimals));
  return `${a} !~= ${b} (max delta: ${allowed}, real delta: ${real})`;
}

function ratio(left: bigint, right: bigint, most: bigint, decimals?: bigint): string | undefined {
  const delta = right === 0n ? undefined : (absolute(left - right) * WHOLE) / absolute(right);
  if (delta !== undefined && delta > MAX_WORD) return "overflow in delta calculation";
  if (left === right || (delta !== undefined && delta <= most)) return undefined;
  const [a, b] = [left, right].map((n) => withDecimals(n, decimals));
  const real = delta === undefined ? "undefined" : `${withDecimals(delta, 16n)}%`;
  return `${a} !~= ${b} (max delta: ${withDecimals(most, 16n)}%, real delta: ${real})`;
}

function comparisons(type: string): CheatcodeTable[] {
  const relations = Object.entries(RELATIONS).flatMap(([name, { holds, opposite }]) =>
    numeric(`assert${name}`, [type, type], (left: bigint, right: bigint, decimals?: bigint) => {
      if (holds(Number(left - right))) return undefined;
      return `${withDecimals(left, decimals)} ${opposite} ${withDecimals(right, decimals)}`;
    }),
  );
  return [
    ...relations,
    ...numeric("assertApproxEqAbs", [type, type, "uint256"], nearness),
    ...numeric("assertApproxEqRel", [type, type, "uint256"], ratio),
  ];
}

export const ASSERTIONS: CheatcodeTable = Object.assign(
  assertion("assertTrue", ["bool"], (value: boolean) => (value ? undefined : "")),
  assertion("assertFalse", ["bool"], (value: boolean) => (value ? "" : undefined)),
  ...Object.values(TEXT_TYPES).flatMap(equalities),
  ...["uint256", "int256"].flatMap(comparisons),
);
