import type { Simulation } from "../debug/simulation.js";
import { formatBytes } from "../decode/format.js";
import type { Hex } from "../evm/types.js";
import { fitRows, isFatal, TO_SEE_ALL } from "./fit-rows.js";
import { MOST_TOKENS } from "./simulation.js";
import { tokensIn } from "./tokens.js";

/** Programs read these lists, so they get more room than the call tree, which the text has too. */
const LIST_TOKENS = 20_000;
const LEAST_LIST_TOKENS = 4_000;
const SHARES = { logs: 0.45, transfers: 0.25, netChanges: 0.15, stack: 0.1, innerCalls: 0.05 };
/** The tree always has room for the way to a failure and a few rows more. */
const [LEAST_ROWS, ROW_TOKENS] = [4, 130];
const MOST_REVERT_BYTES = 2_048;

type ListName = keyof typeof SHARES;

/**
 * A simulation as a structured result, which some clients show to a model in place of the text.
 * `among` is how many share the reply.
 */
export function abridge(simulation: Simulation, among = 1): Simulation {
  if (simulation.unabridged) return simulation;
  const { callTrace, revertData } = simulation;
  const short = withShortLists(simulation, Math.max(LIST_TOKENS / among, LEAST_LIST_TOKENS));
  if (revertData) short.revertData = formatBytes(revertData, MOST_REVERT_BYTES) as Hex;
  if (!callTrace) return short;
  const left = MOST_TOKENS / among - costOf({ ...short, callTrace: [] });
  const least = ROW_TOKENS * (callTrace.filter(isFatal).length + LEAST_ROWS);
  return { ...short, callTrace: fitRows(callTrace, Math.max(left, least), costOf) };
}

function withShortLists(simulation: Simulation, tokens: number): Simulation {
  const names = Object.keys(SHARES) as ListName[];
  const short = { ...simulation };
  const all = names.flatMap((name): unknown[] => simulation[name] ?? []);
  if (countWithin(all, tokens) === all.length) return short;
  for (const name of names) {
    const list = simulation[name] ?? [];
    const kept = countWithin(list, SHARES[name] * tokens);
    if (kept === list.length) continue;
    const warning = `This result is cut: ${name} has the first ${kept} of ${list.length}; ${TO_SEE_ALL}.`;
    Object.assign(short, { [name]: list.slice(0, kept) });
    short.warnings = [...(short.warnings ?? []), warning];
  }
  return short;
}

function countWithin(items: unknown[], tokens: number): number {
  let left = tokens;
  const past = items.findIndex((item) => {
    left -= costOf(item);
    return left < 0;
  });
  return past < 0 ? items.length : past;
}

function costOf(value: unknown): number {
  // A tokenizer takes the punctuation between two values as one piece.
  return tokensIn(JSON.stringify(value).replace(/[{["]*"[:,][{["]*/g, ","));
}
