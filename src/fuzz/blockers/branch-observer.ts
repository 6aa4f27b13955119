// Runs sequences step by step, and keeps for each branch the one that came closest to turning it.
import type { AbiRegistry } from "../../abi/registry.js";
import { Op } from "../../evm/enums.js";
import type { FrameEntry } from "../../evm/types.js";
import { isImplementation, stripInstanceSuffix } from "../../harness/instances.js";
import { type Address, bytesToHex, type Hex } from "../../primitives/bytes.js";
import { groupBy } from "../../primitives/group-by.js";
import type { Call } from "../generation/call.js";
import type { Harness } from "../targets/harness.js";
import { MappedCode, type WrittenCondition } from "./mapped-code.js";
import type { Taint } from "./taint.js";
import {
  type Comparison,
  type Continuation,
  createTaintTracer,
  type TracedBranch,
  type Watch,
} from "./taint-tracer.js";
import { type StackSnapshot, snapshotStack } from "./unreached-code.js";

/** How near a run came: how far through the condition, and how far apart the operands were. */
export type Nearness = { reach: number; gap: bigint };

/** The last call of a sequence, or one of the properties after it. */
export type Witness = { calls: readonly Call[]; test: number | undefined };

/** A JUMPI, as it decides one condition on one route. A shared check may stop one caller alone. */
export type BranchObservation = WrittenCondition & {
  mapped: MappedCode;
  pc: number;
  route: number;
  /** Whether it fell through, and whether it jumped. */
  sides: [boolean, boolean];
  /** Whether it has been the last condition of a call that failed. */
  isFatal: boolean;
  destination: number;
  /** After the jump. */
  stack: StackSnapshot;
  callers: Continuation[];
  nearness: Nearness;
  witness: Witness;
};

const MAX_ROUTES = 256;
const MAX_GAP = 1n << 128n;

export function measureNearness(comparison: Comparison | undefined): Nearness {
  if (!comparison) return { reach: -1, gap: 0n };
  const { op, place, operands } = comparison;
  const [a, b] = [operands[0].value, operands[1].value];
  const gap = op === Op.LT || op === Op.GT ? a - b : BigInt.asIntN(256, a - b);
  const size = gap < 0n ? -gap : gap;
  // One hash is no nearer to another than any, so the simplest sequence will do.
  const isHashLike = (op < Op.LT || op > Op.SGT) && size > MAX_GAP;
  return { reach: place?.range.start ?? -1, gap: isHashLike ? MAX_GAP : size };
}

/** Negative if the first is nearer. */
export function compareNearness(a: Nearness, b: Nearness): number {
  return b.reach - a.reach || Number(a.gap - b.gap);
}

/** Negative if the first is the better witness. */
export function compareWitnesses(
  a: Pick<BranchObservation, "nearness" | "witness">,
  b: Pick<BranchObservation, "nearness" | "witness">,
): number {
  return (
    Number(bypassesProxy(a.witness)) - Number(bypassesProxy(b.witness)) ||
    compareNearness(a.nearness, b.nearness) ||
    a.witness.calls.length - b.witness.calls.length
  );
}

/** Behind a proxy, an implementation's own storage is empty, and its values would mislead. */
function bypassesProxy({ calls, test }: Witness): boolean {
  return test === undefined && isImplementation(calls.at(-1)?.targetFunction.contract ?? "");
}

/** The condition that a branch decides, if a person wrote it. */
export function decidedBy(branch: TracedBranch): WrittenCondition | undefined {
  const { mapped, pc, within, fact } = branch;
  if (mapped.getPlace(pc)) return mapped.decidedAt(pc);
  // Through Yul, `require` and `assert` are routines of the compiler's, with no place of their own.
  if (!within || !["require", "assert"].includes(within.condition.keyword)) return undefined;
  return fact?.isCompilerCheck || mapped.hasOwnJump(within.condition) ? undefined : within;
}

export class BranchObserver {
  readonly mappedCodes = new Map<string, MappedCode>();
  readonly #observations = new Map<MappedCode, Map<number, BranchObservation[]>>();
  readonly #mappedByCode = new Map<Hex, MappedCode | undefined>();
  readonly #mappedByAddress = new Map<Address, MappedCode | undefined>();
  readonly #harness: Harness;
  readonly #abiRegistry: AbiRegistry;

  constructor(harness: Harness, abiRegistry: AbiRegistry) {
    this.#harness = harness;
    this.#abiRegistry = abiRegistry;
  }

  /** For each JUMPI and each condition that it decides, its routes. */
  observations(): BranchObservation[][] {
    const byJump = [...this.#observations.values()].flatMap((byPc) => [...byPc.values()]);
    return byJump.flatMap((here) => [...groupBy(here, ({ condition }) => condition).values()]);
  }

  getMappedCode(code: Hex): MappedCode | undefined {
    if (this.#mappedByCode.has(code)) return this.#mappedByCode.get(code);
    const build = this.#abiRegistry.findBuild(code, { sourceMaps: true });
    const key = `${build?.contract.id} ${build?.contract.runtime.object}`;
    const mapped =
      this.mappedCodes.get(key) ?? (build && new MappedCode(build.contract, build.sources));
    if (mapped) this.mappedCodes.set(key, mapped);
    this.#mappedByCode.set(code, mapped);
    return mapped;
  }

  examine(calls: readonly Call[]): void {
    const tests = this.#harness.oracles.tests.infos.keys();
    this.#prepare(calls);
    for (const test of [undefined, ...tests]) {
      const witness = { calls, test };
      this.#finish(witness, (branch) => this.#note(branch, witness));
    }
    // Coverage is by code, so the corpus may have a call of an implementation and none of its proxy.
    if (bypassesProxy({ calls, test: undefined })) {
      const proxied = calls.map((call) => this.#throughProxy(call));
      if (proxied.at(-1) !== calls.at(-1)) this.examine(proxied);
    }
  }

  #throughProxy(call: Call): Call {
    const { contract, signature } = call.targetFunction;
    if (!isImplementation(contract)) return call;
    const targetFunction = this.#harness.targetFunctions.find(
      (other) =>
        other.signature === signature &&
        stripInstanceSuffix(other.contract) === stripInstanceSuffix(contract) &&
        !isImplementation(other.contract),
    );
    return targetFunction ? { ...call, targetFunction } : call;
  }

  /** Runs a witness from the start, and watches its last part. */
  watch(witness: Witness, branch: Watch["branch"], taint?: Taint): void {
    const last = witness.calls.at(-1);
    this.#prepare(witness.calls);
    if (last && witness.test !== undefined) this.#harness.send(last);
    this.#finish(witness, branch, taint);
  }

  #prepare(calls: readonly Call[]): void {
    const harness = this.#harness;
    harness.evm.restore(harness.start);
    for (const call of calls.slice(0, -1)) harness.send(call);
  }

  #finish({ calls, test }: Witness, branch: Watch["branch"], taint?: Taint): void {
    const harness = this.#harness;
    const last = calls.at(-1);
    const run =
      test === undefined
        ? last && (() => harness.send(last))
        : harness.oracles.evaluator.prepare(test);
    const watch = { getMappedCode: this.#getMappedCode, branch, taint };
    if (run) harness.evm.traced(createTaintTracer(watch), run);
  }

  readonly #getMappedCode = ({ codeAddress }: FrameEntry): MappedCode | undefined => {
    if (this.#mappedByAddress.has(codeAddress)) return this.#mappedByAddress.get(codeAddress);
    const mapped = this.getMappedCode(bytesToHex(this.#harness.evm.account(codeAddress).code));
    // What a sequence creates at an address may differ from one sequence to the next.
    if (this.#harness.deployments.codes.has(codeAddress))
      this.#mappedByAddress.set(codeAddress, mapped);
    return mapped;
  };

  #note(branch: TracedBranch, witness: Witness): (() => void) | undefined {
    const written = decidedBy(branch);
    if (!written) return undefined;
    const { mapped, pc, route, callers, fact, machine } = branch;
    const byPc = this.#observations.get(mapped) ?? new Map<number, BranchObservation[]>();
    const here = byPc.get(pc) ?? [];
    const isMeant = (one: BranchObservation): boolean => one.condition === written.condition;
    const nearness = measureNearness(fact?.comparison);
    const known =
      here.find((one) => one.route === route && isMeant(one)) ??
      (here.length >= MAX_ROUTES ? here.findLast(isMeant) : undefined);
    const observation: BranchObservation = known ?? {
      ...written,
      mapped,
      pc,
      route,
      sides: [false, false],
      isFatal: false,
      destination: Number(machine.peek(0)),
      stack: snapshotStack(machine, mapped, 2),
      callers,
      nearness,
      witness,
    };
    if (!known) this.#observations.set(mapped, byPc.set(pc, [...here, observation]));
    observation.sides[Number(machine.peek(1) !== 0n)] = true;
    if (observation.route === route && compareWitnesses({ nearness, witness }, observation) < 0)
      Object.assign(observation, { nearness, witness });
    return () => {
      observation.isFatal = true;
    };
  }
}
