// An argument is often an id that an earlier call produced: a hash, a return value, a word of an
// event, the address of a new contract. When the shrinker changes what comes before, the id changes, and the argument must follow.
import type { Tracer } from "../../evm/types.js";
import type { Call } from "../generation/call.js";
import { type Limits, listInputs } from "../generation/inputs.js";
import type { Harness } from "../targets/harness.js";

/** For each call of a sequence, the words that it produces, in order. */
export type Producer = (calls: readonly Call[]) => bigint[][];

/** `value` is the word at `place` among those that the call at `source` produced. */
export type ValueLink = { value: bigint; source: number; place: number };

const MAX_WORDS = 256;
const MAX_LINKS = 8;

function wordsIn(hex: string): bigint[] {
  return (hex.match(/.{64}/g) ?? []).map((word) => BigInt(`0x${word}`));
}

export function producerOn(harness: Harness): Producer {
  return (calls) => {
    harness.evm.restore(harness.start);
    return calls.map((call) => {
      const words: bigint[] = [];
      const add = (more: bigint[]): void => {
        if (words.length < MAX_WORDS) words.push(...more.slice(0, MAX_WORDS));
      };
      const tracer: Tracer = {
        enter: ({ kind, address }) => add(kind.startsWith("create") ? [BigInt(address)] : []),
        hash: (_, digest) => add([digest]),
        log: ({ topics, data }) =>
          add([...topics.slice(1).map(BigInt), ...wordsIn(data.slice(2, 2 + 64 * MAX_WORDS))]),
        exit: ({ output }) => add(wordsIn(Buffer.from(output.subarray(0, 128)).toString("hex"))),
      };
      harness.evm.traced(tracer, () => harness.send(call));
      return words;
    });
  };
}

export function linksIn(calls: readonly Call[], produce: Producer, limits: Limits): ValueLink[] {
  const produced = produce(calls);
  const given = calls.map((call) =>
    listInputs(call, limits).flatMap(({ role, value }) => (role === "argument" ? [value] : [])),
  );
  const links = [...new Set(given.flat().reverse())].flatMap((value) => {
    const source = produced.findIndex((words) => words.includes(value));
    const firstUse = given.findIndex((values) => values.includes(value));
    if (value === 0n || source < 0 || source >= firstUse) return [];
    return [{ value, source, place: produced[source]?.indexOf(value) ?? 0 }];
  });
  // The ids that the last calls use are the ones that the failure depends on.
  return links.slice(0, MAX_LINKS).sort((a, b) => a.source - b.source);
}

/** Which of a call's inputs are an argument or a value with this number. */
export function findInputsWithValue(call: Call, value: bigint, limits: Limits): number[] {
  return listInputs(call, limits).flatMap(({ role, value: held }, place) =>
    (role === "argument" || role === "value") && held === value ? [place] : [],
  );
}

export function substitute(
  calls: readonly Call[],
  old: bigint,
  value: bigint,
  limits: Limits,
): Call[] {
  const set = (call: Call, place: number): Call =>
    listInputs(call, limits)[place]?.set(value) ?? call;
  return calls.map((call) => findInputsWithValue(call, old, limits).reduce(set, call));
}

/** `changed` with the ids that its own calls produce, or nothing if those are the same. */
export function relink(
  original: readonly Call[],
  links: ValueLink[],
  changed: readonly Call[],
  produce: Producer,
  limits: Limits,
): readonly Call[] | undefined {
  let calls = changed;
  for (const { value, source, place } of links) {
    const index =
      changed.length === original.length ? source : changed.indexOf(original[source] as Call);
    const fresh = index < 0 ? undefined : produce(calls.slice(0, index + 1))[index]?.[place];
    if (fresh === undefined || fresh === value) continue;
    calls = [
      ...calls.slice(0, index + 1),
      ...substitute(calls.slice(index + 1), value, fresh, limits),
    ];
  }
  return calls === changed ? undefined : calls;
}
