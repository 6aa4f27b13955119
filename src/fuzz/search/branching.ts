// Many short continuations of one corpus entry, each from the same saved state.

import { TypeKind } from "../../evm/enums.js";
import type { CorpusEntry } from "../corpus/corpus.js";
import type { Call } from "../generation/call.js";
import { listInputs } from "../generation/inputs.js";
import type { Footprint } from "./dependencies.js";
import type { SearchParts } from "./parts.js";

/** How many functions are drawn for their bearing on a call. */
const RELATED = 32;
/** So many times the calls that lead to the state are made from it, at least. */
const CALLS_PER_REPLAYED = 4;
const ADDRESS_BITS = 160n;
/** A key with more bits than this is taken for an address. */
const ID_BITS = 64n;

/** The entry is shorter than a sequence may be. */
export function branchOut(parts: SearchParts, entry: CorpusEntry): void {
  const { runner, random, chooser, dependencies } = parts;
  const last = entry.calls.at(-1) as Call;
  runner.run(entry.calls, entry.calls.length - 1);
  const footprint = dependencies.traceLast(entry);
  const { reads, writes } = footprint;
  if (reads.length > 0 && random.chance(writes.length > 0 ? 20 : 70)) {
    retry(parts, last, footprint);
    return;
  }
  runner.step(last);
  const tests = chooser.listOpenTests("assertion").filter((one) => dependencies.readsState(one));
  if (tests.length > 0 && random.chance(50)) {
    check(
      parts,
      tests.map(({ index }) => index),
      footprint,
    );
    return;
  }
  chooser.prefer(dependencies.drawReaders(writes, RELATED));
  repeatFromHere(parts, () => extendBy(parts, 1 + random.scaled(16), 0));
}

function repeatFromHere({ runner, harness }: SearchParts, continuation: () => void): void {
  const mark = runner.mark();
  const calls = Math.max(harness.target.config.seqLen, CALLS_PER_REPLAYED * mark.length);
  for (const end = runner.executed + calls; runner.executed < end; runner.back(mark))
    continuation();
}

/** By up to `count` calls, leaving room for `spared` more. */
function extendBy({ runner, chooser, harness }: SearchParts, count: number, spared: number): void {
  chooser.extend(Math.min(harness.target.config.seqLen - spared, runner.length + count));
}

/** Changes what a call has read, and makes the call again. */
function retry(parts: SearchParts, goal: Call, footprint: Footprint): void {
  const { runner, random, chooser, dependencies, mutator, generator } = parts;
  chooser.prefer(dependencies.drawEnablers(footprint.reads, RELATED));
  repeatFromHere(parts, () => {
    const aimed = random.chance(60) ? aimAt(parts, footprint) : undefined;
    if (!aimed || random.chance(30)) extendBy(parts, 1 + random.scaled(8), 2);
    if (aimed) runner.step(aimed);
    const roll = random.below(3);
    if (roll === 0) runner.step(goal);
    else runner.step(roll === 1 ? mutator.call(goal) : generator.call(goal.targetFunction));
  });
}

/** A call that writes a variable which was read, with the key that was read among its arguments. */
function aimAt(parts: SearchParts, { reads, keys }: Footprint): Call | undefined {
  const { random, chooser, dependencies, harness } = parts;
  const variable = dependencies.drawChangeable(reads);
  if (!variable) return undefined;
  const call = chooser.callOf(random.pick(variable.writers));
  const key = keys.get(variable);
  if (key === undefined) return call;
  const isAddress = key >> ID_BITS > 0n && key >> ADDRESS_BITS === 0n;
  const inputs = listInputs(call, harness.target.config).filter(({ role }) => role === "argument");
  const addresses = inputs.filter(({ valueType }) => valueType?.kind === TypeKind.Address);
  const places = isAddress || (addresses.length > 0 && random.chance(50)) ? addresses : inputs;
  return (places.length > 0 && random.chance(80) && random.pick(places).set(key)) || call;
}

/**
 * Calls the functions that are tests, in this state and in states near it. Some compare the state
 * with what they saw when they were last called, so they are also called beforehand.
 */
function check(parts: SearchParts, tests: number[], { writes }: Footprint): void {
  const { runner, random, chooser, dependencies, harness } = parts;
  const readers = dependencies.drawReaders(writes, RELATED);
  const checkers = tests.filter((index) => !chooser.weights.buildsState(index));
  const pick = (): Call => chooser.callOf(random.pick(checkers.length > 0 ? checkers : tests));
  const hasRoom = (): boolean => runner.length < harness.target.config.seqLen;
  chooser.prefer(readers);
  repeatFromHere(parts, () => {
    const first = pick();
    runner.step(first);
    if (random.chance(50)) return;
    extendBy(parts, 1 + random.scaled(8), 1);
    if (hasRoom()) runner.step(first);
    for (let left = random.below(6); left > 0 && hasRoom(); left--) runner.step(pick());
  });
}
