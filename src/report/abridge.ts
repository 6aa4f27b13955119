// A simulation as a structured result, which some clients show to a model in place of the text.
import { asksForMore, type OutputControls, type Simulation } from "../debug/simulation.js";
import { fitRows, isFatal, TO_SEE_ALL } from "./fit-rows.js";
import { MAX_TOKENS } from "./simulation.js";
import { tokensIn, within } from "./tokens.js";

/** With the text, this stays under the 25,000 tokens past which some clients refuse a result. */
const MAX_STRUCTURED_TOKENS = 18_000;
/** What it costs to say which fields were cut. */
const WARNING_TOKENS = 160;
/** The tree has room for the way to a failure and a few rows more. */
const [LEAST_ROWS, ROW_TOKENS] = [4, 130];

const LISTS = ["logs", "transfers", "netChanges", "stack", "innerCalls", "notes"] as const;
const TEXTS = ["call", "result", "revertReason", "revertData", "explanation"] as const;
/** The fields whose size a contract decides. */
const PARTS = [...LISTS, ...TEXTS, "decoded", "contracts", "callTrace"] as const;

type Part = (typeof PARTS)[number];
type Cut = { value: unknown; words: string };

export function abridge(simulation: Simulation, controls: OutputControls): Simulation {
  return abridgeAll([simulation], controls)[0] as Simulation;
}

/** The results of one reply, which share its room. */
export function abridgeAll(results: Simulation[], controls: OutputControls): Simulation[] {
  if (asksForMore(controls)) return results;
  const pruned = results.map((result) => withShortTree(result, MAX_TOKENS / results.length));
  const share = fairShare(pruned.map(estimateCost), MAX_STRUCTURED_TOKENS);
  return pruned.map((result) => (estimateCost(result) > share ? fit(result, share) : result));
}

/** The text has the tree too, so it gives way long before the lists that programs read. */
function withShortTree(simulation: Simulation, tokens: number): Simulation {
  const { callTrace, ...rest } = simulation;
  if (!callTrace) return simulation;
  const least = ROW_TOKENS * (callTrace.filter(isFatal).length + LEAST_ROWS);
  const room = Math.max(tokens - estimateCost(rest), least);
  return { ...simulation, callTrace: fitRows(callTrace, room, estimateCost) };
}

/** The most that any one may take, if small ones stay whole and the large share what is left. */
function fairShare(costs: number[], tokens: number): number {
  let left = tokens;
  for (const [index, cost] of costs.toSorted((a, b) => a - b).entries()) {
    const share = left / (costs.length - index);
    if (cost > share) return Math.max(share, 0);
    left -= cost;
  }
  return Number.POSITIVE_INFINITY;
}

function fit(simulation: Simulation, tokens: number): Simulation {
  const parts = PARTS.filter((part) => simulation[part] !== undefined);
  const bare = { ...simulation, ...Object.fromEntries(parts.map((part) => [part, []])) };
  const costs = parts.map((part) => estimateCost(simulation[part]));
  const share = fairShare(costs, tokens - estimateCost(bare) - WARNING_TOKENS);

  const short = { ...simulation };
  const cuts: string[] = [];
  for (const part of parts.filter((_, index) => (costs[index] as number) > share)) {
    const { value, words } = shorten(simulation, part, share);
    if (JSON.stringify(value) === JSON.stringify(simulation[part])) continue;
    Object.assign(short, { [part]: value });
    cuts.push(`${part} ${words}`);
  }
  if (cuts.length === 0) return simulation;
  const warning = `This result is cut: ${cuts.join(", ")}; ${TO_SEE_ALL}.`;
  return { ...short, warnings: [...(simulation.warnings ?? []), warning] };
}

function shorten(simulation: Simulation, part: Part, tokens: number): Cut {
  const leftOut = { value: undefined, words: "is left out" };
  // A part of a value would pass for the whole.
  if (part === "decoded") return leftOut;
  if (part === "callTrace") {
    const rows = fitRows(simulation.callTrace ?? [], tokens, estimateCost);
    return estimateCost(rows) > tokens ? leftOut : { value: rows, words: "is shortened" };
  }
  if (part === "contracts") {
    const { value, words } = getFirst(Object.entries(simulation.contracts), tokens);
    return { value: Object.fromEntries(value), words };
  }
  const whole = simulation[part] ?? [];
  if (typeof whole === "string") return { value: within(whole, tokens), words: "is shortened" };
  return getFirst<unknown>(whole, tokens);
}

function getFirst<Item>(items: Item[], tokens: number): { value: Item[]; words: string } {
  const value: Item[] = [];
  let left = tokens;
  for (const item of items) {
    left -= estimateCost(item);
    if (left < 0) break;
    value.push(item);
  }
  return { value, words: `has the first ${value.length} of ${items.length}` };
}

export function estimateCost(value: unknown): number {
  // A tokenizer takes the punctuation between two values as one piece.
  return tokensIn(JSON.stringify(value).replace(/[{["]*"[:,][{["]*/g, ","));
}
