// An argument is often an id that an earlier call produced: a hash, a return value, a word of an
// event, the address of a new contract. When the shrinker changes what comes before, the id changes,
// and the argument must follow.
import type { Call } from "../generation/call.js";
import { type Limits, listInputs } from "../generation/inputs.js";
import type { Resumable } from "./resumable.js";
import type { Trials } from "./trials.js";

/** `value` is the word at `place` among those that the call at `source` produced. */
export type ValueLink = { value: bigint; source: number; place: number };

/** `fixedAddresses` are those that exist before any call, and so are no call's product. */
export type LinkContext = { trials: Trials; limits: Limits; fixedAddresses: ReadonlySet<bigint> };

const MAX_WORDS = 256;
const MAX_LINKS = 8;
/** Smaller words are produced everywhere by chance. Ids of that size are counters. */
export const LEAST_LINKED = 2n ** 32n;

function parseWords(hex: string): bigint[] {
  return (hex.match(/.{64}/g) ?? []).map((word) => BigInt(`0x${word}`));
}

/** The words that the call at `index` produces, in order. */
function traceProducts(trials: Trials, calls: readonly Call[], index: number): bigint[] {
  const words: bigint[] = [];
  const add = (more: bigint[]): void => {
    if (words.length < MAX_WORDS) words.push(...more.slice(0, MAX_WORDS));
  };
  trials.trace(calls, index, {
    enter: ({ kind, address }) => add(kind.startsWith("create") ? [BigInt(address)] : []),
    hash: (_, digest) => add([digest]),
    log: ({ topics, data }) =>
      add([...topics.slice(1).map(BigInt), ...parseWords(data.slice(2, 2 + 64 * MAX_WORDS))]),
    exit: ({ output }) => add(parseWords(Buffer.from(output.subarray(0, 128)).toString("hex"))),
  });
  return words;
}

export function listArguments(call: Call, limits: Limits): bigint[] {
  return listInputs(call, limits).flatMap(({ role, value }) =>
    role === "argument" ? [value] : [],
  );
}

export function* findLinks(calls: readonly Call[], context: LinkContext): Resumable<ValueLink[]> {
  const { trials, limits, fixedAddresses } = context;
  const given = calls.map((call) => listArguments(call, limits));
  const produced: bigint[][] = [];
  const links: ValueLink[] = [];
  // The ids that the last calls use are the ones that the failure depends on.
  for (const value of new Set(given.flat().reverse())) {
    if (value < LEAST_LINKED || fixedAddresses.has(value) || links.length === MAX_LINKS) continue;
    const firstUse = given.findIndex((values) => values.includes(value));
    // An amount that its neighbour can replace is no id.
    if (firstUse === 0 || (yield* trials.run(substitute(calls, value, value ^ 1n, limits))))
      continue;
    while (produced.length < firstUse) produced.push(traceProducts(trials, calls, produced.length));
    const source = produced.slice(0, firstUse).findIndex((words) => words.includes(value));
    if (source >= 0) links.push({ value, source, place: produced[source]?.indexOf(value) ?? 0 });
  }
  return links.sort((a, b) => a.source - b.source);
}

export function substitute(
  calls: readonly Call[],
  old: bigint,
  value: bigint,
  limits: Limits,
): Call[] {
  return calls.map((call) =>
    listInputs(call, limits).reduce(
      (changed, { role, value: held }, place) =>
        (role === "argument" || role === "value") && held === old
          ? (listInputs(changed, limits)[place]?.set(value) ?? changed)
          : changed,
      call,
    ),
  );
}

/** `changed` with the ids that its own calls produce, or nothing if those are the same. */
export function relink(
  original: { calls: readonly Call[]; links: ValueLink[] },
  changed: readonly Call[],
  { trials, limits }: LinkContext,
): { calls: readonly Call[]; links: ValueLink[] } | undefined {
  const firstChange = changed.findIndex((call, index) => call !== original.calls[index]);
  let calls = changed;
  const links = original.links.map((link) => {
    const index =
      changed.length === original.calls.length
        ? link.source
        : changed.indexOf(original.calls[link.source] as Call);
    if (firstChange < 0 || index < firstChange) return link;
    const value = traceProducts(trials, calls, index)[link.place] ?? link.value;
    if (value === link.value) return link;
    const later = substitute(calls.slice(index + 1), link.value, value, limits);
    calls = [...calls.slice(0, index + 1), ...later];
    return { ...link, value };
  });
  return calls === changed ? undefined : { calls, links };
}
