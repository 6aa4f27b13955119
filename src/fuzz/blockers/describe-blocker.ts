// Makes a blocker's witness short, and says what it shows.
import { scopeAt } from "../../debug/scopes.js";
import type { Address } from "../../primitives/bytes.js";
import { inert } from "../../primitives/sanitize.js";
import { lineOf } from "../../project/bytecode/source-map.js";
import { type Call, hasDelay, treeOf, WAIT, withTree } from "../generation/call.js";
import { blankOf, branch } from "../generation/tree.js";
import { partOf } from "../generation/value-type.js";
import type { Testbed } from "../harness/harness.js";
import { castOf, toSteps } from "../harness/steps.js";
import { printSequence } from "../sequence/print.js";
import { removeRuns } from "../shrink/removal.js";
import type { Blocker } from "./blocker.js";
import {
  compareNearness,
  decidedBy,
  nearnessOf,
  type Sighting,
  type Survey,
} from "./branch-observer.js";
import { conditionsOf } from "./mapped-code.js";
import { argumentsOf, describeOperands, type Naming } from "./operands.js";
import type { Ranked } from "./ranking.js";
import { Provenance } from "./taint.js";
import type { Fact } from "./taint-tracer.js";

export type Means = { testbed: Testbed; survey: Survey; layoutOf: Naming["layoutOf"] };

type Seen = { fact: Fact; tested: bigint };

const MAX_TRIALS = 150;
const LONGEST_CONDITION = 160;

export function accountOf({ sighting, ...measures }: Ranked, means: Means): Blocker {
  const { testbed, survey, layoutOf } = means;
  const { chart, file, condition, witness } = sighting;
  const calls = simplified(sighting, survey);
  const last = witness.test === undefined ? calls.at(-1) : undefined;
  const provenance = provenanceOf(last, testbed);
  const seen = revisit(sighting, calls, survey, provenance);
  const text = conditionsOf(file).textOf(condition);
  const part = partCompared(seen?.fact, text);
  const naming = { chart, preimages: provenance.preimages, layoutOf, text: part ?? text };
  const scope = scopeAt(file, condition.start);
  const test = witness.test === undefined ? undefined : testbed.oracles.tests[witness.test];
  const steps = toSteps(calls, testbed);
  return {
    contract: inert(scope?.contract ?? chart.contract.name, 80),
    function: inert(scope?.name ?? "", 80),
    path: inert(file.path),
    line: lineOf(file, condition.start),
    condition: inert(text, LONGEST_CONDITION),
    ...measures,
    ...(part && { comparison: inert(part, LONGEST_CONDITION) }),
    ...(seen ? describeOperands(seen.fact, seen.tested, naming) : { operands: [] }),
    sequence: printSequence(steps, castOf(testbed)),
    ...(test && { inProperty: inert(test.name, 80) }),
  };
}

function provenanceOf(call: Call | undefined, { senders }: Testbed): Provenance {
  if (!call || call.action === WAIT) return new Provenance([]);
  const callback = call.reentry && {
    sender: senders[call.sender] as Address,
    calldata: argumentsOf(call.reentry, " of the callback"),
  };
  return new Provenance(argumentsOf(call), callback);
}

/** The source of the comparison, where the condition alone does not show which it is. */
function partCompared(fact: Fact, condition: string): string | undefined {
  const place = fact?.comparison?.place;
  if (!place) return undefined;
  const { start, length } = place.range;
  const text = conditionsOf(place.file).textOf({ start, end: start + length });
  const isPlain = condition.includes(text) && !/&&|\|\||\b(and|or)\(/.test(condition);
  const compares = /[<>]|[=!]=|^(eq|s?[lg]t)\(/.test(text) && !/&&|\|\||[;{]/.test(text);
  return compares && !isPlain ? text : undefined;
}

/** What the branch saw, if these calls bring it as near as its witness did, and do not turn it. */
function revisit(
  sighting: Sighting,
  calls: readonly Call[],
  survey: Survey,
  provenance?: Provenance,
): Seen | undefined {
  let seen: Seen | undefined;
  survey.watch(
    { calls, test: sighting.witness.test },
    (jump): undefined => {
      const { chart, pc, route, fact, machine } = jump;
      const isThere = pc === sighting.pc && chart === sighting.chart && route === sighting.route;
      if (seen || !isThere || decidedBy(jump)?.condition !== sighting.condition) return;
      const order = compareNearness(nearnessOf(fact?.comparison), sighting.nearness);
      const isBlocked = sighting.sides[Number(machine.peek(1) !== 0n)];
      if (order <= 0 && isBlocked)
        seen = { fact, tested: fact?.isNegated ? BigInt(machine.peek(1) === 0n) : machine.peek(1) };
    },
    provenance,
  );
  return seen;
}

/** Without the calls, the delays, the senders and the arguments that it can do without. */
function simplified(sighting: Sighting, survey: Survey): readonly Call[] {
  let trials = 0;
  const accept = (calls: Call[]): Call[] | undefined =>
    trials++ < MAX_TRIALS && revisit(sighting, calls, survey) ? calls : undefined;
  let best = removeRuns(
    sighting.witness.calls,
    accept,
    Number(sighting.witness.test === undefined),
  );
  const plainer: [applies: (call: Call) => boolean, change: Partial<Call>][] = [
    [hasDelay, { seconds: 0, blocks: 0 }],
    [(call) => call.blocks > 0, { blocks: 0 }],
    [(call) => call.sender !== 0, { sender: 0 }],
    [(call) => call.reentry !== undefined, { reentry: undefined }],
  ];
  for (const [applies, change] of plainer) {
    if (best.some(applies)) best = accept(best.map((call) => ({ ...call, ...change }))) ?? best;
    for (const [index, call] of best.entries())
      if (applies(call)) best = accept(best.with(index, { ...call, ...change })) ?? best;
  }
  for (let index = best.length - 1; index >= 0; index--) {
    for (const place of best[index]?.action.form.parts.keys() ?? []) {
      const call = best[index] as Call;
      const { form, children } = treeOf(call);
      const blank = blankOf(partOf(form, place));
      const plain = withTree(call, branch(form, children.with(place, blank)));
      if (`${plain.words}` !== `${call.words}`) best = accept(best.with(index, plain)) ?? best;
    }
  }
  return best;
}
