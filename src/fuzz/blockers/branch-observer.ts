// Runs sequences step by step, and keeps for each branch the one that came closest to turning it.
import type { Knowledge } from "../../abi/registry.js";
import { Op } from "../../evm/enums.js";
import type { FrameEntry } from "../../evm/types.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { bytesToHex } from "../../primitives/bytes.js";
import type { Call } from "../generation/call.js";
import type { Testbed } from "../harness/harness.js";
import { isImplementation, kindOf } from "../harness/instances.js";
import { Chart, type Written } from "./mapped-code.js";
import type { Provenance } from "./taint.js";
import {
  type Branch,
  type Comparison,
  type Continuation,
  shadow,
  type Watch,
} from "./taint-tracer.js";
import { type Sketch, sketchOf } from "./unreached-code.js";

/** How near a run came: how far through the condition, and how far apart the operands were. */
export type Nearness = { reach: number; gap: bigint };

/** The last call of a sequence, or one of the properties after it. */
export type Witness = { calls: readonly Call[]; test: number | undefined };

/** A JUMPI, as it decides one condition on one route. A shared check may stop one caller alone. */
export type Sighting = Written & {
  chart: Chart;
  pc: number;
  route: number;
  /** Whether it fell through, and whether it jumped. */
  sides: [boolean, boolean];
  /** Whether it has been the last condition of a call that failed. */
  isFatal: boolean;
  destination: number;
  /** After the jump. */
  stack: Sketch;
  callers: Continuation[];
  nearness: Nearness;
  witness: Witness;
};

const MAX_ROUTES = 256;
const HOPELESS = 1n << 128n;

export function nearnessOf(comparison: Comparison | undefined): Nearness {
  if (!comparison) return { reach: -1, gap: 0n };
  const { op, place, operands } = comparison;
  const [a, b] = [operands[0].value, operands[1].value];
  const gap = op === Op.LT || op === Op.GT ? a - b : BigInt.asIntN(256, a - b);
  const size = gap < 0n ? -gap : gap;
  // One hash is no nearer to another than any, so the simplest sequence will do.
  const isHopeless = (op < Op.LT || op > Op.SGT) && size > HOPELESS;
  return { reach: place?.range.start ?? -1, gap: isHopeless ? HOPELESS : size };
}

/** Negative if the first is nearer. */
export function compareNearness(a: Nearness, b: Nearness): number {
  return b.reach - a.reach || Number(a.gap - b.gap);
}

/** Negative if the first is the better witness. */
export function compareWitnesses(
  a: Pick<Sighting, "nearness" | "witness">,
  b: Pick<Sighting, "nearness" | "witness">,
): number {
  return (
    Number(isAside(a.witness)) - Number(isAside(b.witness)) ||
    compareNearness(a.nearness, b.nearness) ||
    a.witness.calls.length - b.witness.calls.length
  );
}

/** Behind a proxy, an implementation's own storage is empty, and its values would mislead. */
function isAside({ calls, test }: Witness): boolean {
  return test === undefined && isImplementation(calls.at(-1)?.action.contract ?? "");
}

/** The condition that a branch decides, if a person wrote it. */
export function decidedBy({ chart, pc, within, fact }: Branch): Written | undefined {
  if (chart.placeOf(pc)) return chart.decidedAt(pc);
  // Through Yul, `require` and `assert` are routines of the compiler's, with no place of their own.
  if (!within || !["require", "assert"].includes(within.condition.keyword)) return undefined;
  return fact?.isPlumbing || chart.hasOwnJump(within.condition) ? undefined : within;
}

export class Survey {
  readonly charts = new Map<string, Chart>();
  readonly #sightings = new Map<Chart, Map<number, Sighting[]>>();
  readonly #chartsByCode = new Map<Hex, Chart | undefined>();
  readonly #chartsByAddress = new Map<Address, Chart | undefined>();
  readonly #testbed: Testbed;
  readonly #knowledge: Knowledge;

  constructor(testbed: Testbed, knowledge: Knowledge) {
    this.#testbed = testbed;
    this.#knowledge = knowledge;
  }

  /** For each JUMPI and each condition that it decides, its routes. */
  sightings(): Sighting[][] {
    const byJump = [...this.#sightings.values()].flatMap((byPc) => [...byPc.values()]);
    return byJump.flatMap((here) =>
      [...new Set(here.map(({ condition }) => condition))].map((decided) =>
        here.filter(({ condition }) => condition === decided),
      ),
    );
  }

  chartFor(code: Hex): Chart | undefined {
    if (this.#chartsByCode.has(code)) return this.#chartsByCode.get(code);
    const build = this.#knowledge.buildOf(code, { sourceMaps: true });
    const key = `${build?.contract.id} ${build?.contract.runtime.object}`;
    const chart = this.charts.get(key) ?? (build && new Chart(build.contract, build.sources));
    if (chart) this.charts.set(key, chart);
    this.#chartsByCode.set(code, chart);
    return chart;
  }

  examine(calls: readonly Call[]): void {
    const tests = this.#testbed.oracles.tests.keys();
    this.#prepare(calls);
    for (const test of [undefined, ...tests]) {
      const witness = { calls, test };
      this.#finish(witness, (branch) => this.#note(branch, witness));
    }
    // Coverage is by code, so the corpus may have a call of an implementation and none of its proxy.
    if (isAside({ calls, test: undefined })) {
      const proxied = calls.map((call) => this.#throughProxy(call));
      if (proxied.at(-1) !== calls.at(-1)) this.examine(proxied);
    }
  }

  #throughProxy(call: Call): Call {
    const { contract, signature } = call.action;
    if (!isImplementation(contract)) return call;
    const action = this.#testbed.actions.find(
      (other) =>
        other.signature === signature &&
        kindOf(other.contract) === kindOf(contract) &&
        !isImplementation(other.contract),
    );
    return action ? { ...call, action } : call;
  }

  /** Runs a witness from the start, and watches its last part. */
  watch(witness: Witness, branch: Watch["branch"], provenance?: Provenance): void {
    const last = witness.calls.at(-1);
    this.#prepare(witness.calls);
    if (last && witness.test !== undefined) this.#testbed.send(last);
    this.#finish(witness, branch, provenance);
  }

  #prepare(calls: readonly Call[]): void {
    const testbed = this.#testbed;
    testbed.evm.restore(testbed.start);
    for (const call of calls.slice(0, -1)) testbed.send(call);
  }

  #finish({ calls, test }: Witness, branch: Watch["branch"], provenance?: Provenance): void {
    const testbed = this.#testbed;
    const last = calls.at(-1);
    const run =
      test === undefined ? last && (() => testbed.send(last)) : testbed.oracles.evaluator(test);
    if (run) testbed.evm.traced(shadow({ chartOf: this.#chartOf, branch, provenance }), run);
  }

  readonly #chartOf = ({ codeAddress }: FrameEntry): Chart | undefined => {
    if (this.#chartsByAddress.has(codeAddress)) return this.#chartsByAddress.get(codeAddress);
    const chart = this.chartFor(bytesToHex(this.#testbed.evm.account(codeAddress).code));
    // What a sequence creates at an address may differ from one sequence to the next.
    if (this.#testbed.codes.has(codeAddress)) this.#chartsByAddress.set(codeAddress, chart);
    return chart;
  };

  #note(branch: Branch, witness: Witness): (() => void) | undefined {
    const written = decidedBy(branch);
    if (!written) return undefined;
    const { chart, pc, route, callers, fact, machine } = branch;
    const byPc = this.#sightings.get(chart) ?? new Map<number, Sighting[]>();
    const here = byPc.get(pc) ?? [];
    const isMeant = (one: Sighting): boolean => one.condition === written.condition;
    const nearness = nearnessOf(fact?.comparison);
    const known =
      here.find((one) => one.route === route && isMeant(one)) ??
      (here.length >= MAX_ROUTES ? here.findLast(isMeant) : undefined);
    const sighting: Sighting = known ?? {
      ...written,
      chart,
      pc,
      route,
      sides: [false, false],
      isFatal: false,
      destination: Number(machine.peek(0)),
      stack: sketchOf(machine, chart, 2),
      callers,
      nearness,
      witness,
    };
    if (!known) this.#sightings.set(chart, byPc.set(pc, [...here, sighting]));
    sighting.sides[Number(machine.peek(1) !== 0n)] = true;
    if (sighting.route === route && compareWitnesses({ nearness, witness }, sighting) < 0)
      Object.assign(sighting, { nearness, witness });
    return () => {
      sighting.isFatal = true;
    };
  }
}
