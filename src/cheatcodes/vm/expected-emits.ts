import { formatBytes } from "../../abi/format.js";
import type { Log } from "../../evm/types.js";
import { type Address, checksumAddress } from "../../primitives/bytes.js";
import { count } from "../../primitives/wording.js";
import { type CheatcodeRevert, failure, revertWith } from "../cheatcode-revert.js";
import { type ExpectedEmit, NONE, replaced } from "../state.js";
import type { Cheatcode, CheatcodeTable, Vm } from "../vm.js";

const EVERYTHING = [true, true, true, true, true];

/** The arguments are what to compare, the emitter and the count, each if given. */
function expecting(anonymous: boolean): Cheatcode {
  return (vm, ...args: (boolean | Address | bigint)[]) => {
    const flags = args.filter((argument) => typeof argument === "boolean");
    const expected: ExpectedEmit = {
      depth: vm.depth,
      checks: [...EVERYTHING, ...flags].slice(-EVERYTHING.length),
      emitter: args.find((argument) => typeof argument === "string"),
      anonymous,
      count: args.find((argument) => typeof argument === "bigint") ?? 1n,
      template: undefined,
      seen: 0n,
      source: undefined,
      miss: undefined,
    };
    vm.change().expectedEmits = [...vm.state.expectedEmits, expected];
  };
}

function matches({ template, checks, emitter }: ExpectedEmit, log: Log): boolean {
  if (template?.topics.length !== log.topics.length) return false;
  if (emitter && emitter !== log.address) return false;
  const sameTopics = log.topics.every((topic, i) => !checks[i] || topic === template.topics[i]);
  return sameTopics && (!checks[4] || log.data === template.data);
}

function isUnmet(expected: ExpectedEmit): boolean {
  return expected.seen < expected.count || expected.source === "several";
}

function describe(vm: Vm, log: Log | undefined): string {
  if (!log) return "an event";
  const raw = `a log with topics [${log.topics.join(", ")}] and data ${formatBytes(log.data)}`;
  return vm.abiRegistry.decodeLog(log)?.text ?? raw;
}

const NOTHING_EMITTED =
  "expected an emit, but no logs were emitted afterwards. you might have mismatched events or not enough events were emitted";

/** forge's words. */
function wordMismatch(vm: Vm, expected: ExpectedEmit): string {
  const { template, emitter, miss, seen, source } = expected;
  if (source === "several" && seen > expected.count) {
    return `log emitted ${seen} times, expected ${expected.count}`;
  }
  if (!template || !miss) return "log != expected log";
  if (emitter && matches({ ...expected, emitter: undefined }, miss)) {
    return `log emitter mismatch: expected=${emitter}, got=${miss.address}`;
  }
  const [wanted, got] = [template, miss].map((log) => vm.abiRegistry.decodeLog(log));
  const differences = Object.entries(
    wanted?.signature === got?.signature ? (wanted?.args ?? {}) : {},
  )
    .filter(([name, value]) => `${value}` !== `${got?.args[name]}`)
    .map(([name, value]) => `${name}: expected=${value}, got=${got?.args[name]}`);
  if (differences.length > 0)
    return `${got?.eventName} param mismatch at ${differences.join(", ")}`;
  return `${got?.eventName ?? "log"} != expected ${wanted?.eventName ?? "log"}`;
}

function explain(vm: Vm, unmet: ExpectedEmit): string {
  const { template, emitter, miss, seen, source } = unmet;
  const from = (address: Address): string => (emitter ? ` from ${checksumAddress(address)}` : "");
  const wanted = `expected ${describe(vm, template)}${emitter ? from(emitter) : ""}`;
  const often = `${wanted} ${count(unmet.count, "time")}`;
  if (source === "several") return `${often} from one contract, but several emitted it`;
  if (seen > 0n) return `${often}, but it was emitted ${count(seen, "time")}`;
  if (miss) return `${wanted}, but got ${describe(vm, miss)}${from(miss.address)}`;
  return `${wanted}, but it was not emitted`;
}

/** The log is the template of the last expectation that lacks one, or else is held against the first unmet. */
export function noteLog(vm: Vm, log: Log): CheatcodeRevert | undefined {
  const { expectedEmits } = vm.state;
  const update = (expected: ExpectedEmit, fields: Partial<ExpectedEmit>): undefined => {
    vm.change().expectedEmits = replaced(expectedEmits, expected, { ...expected, ...fields });
  };
  if (expectedEmits.some((expected) => expected.count === 0n && matches(expected, log))) {
    return failure("log emitted but expected 0 times", describe(vm, log));
  }
  const blank = expectedEmits.findLast(({ template }) => !template);
  if (blank && !blank.anonymous && log.topics.length === 0) {
    return revertWith("use vm.expectEmitAnonymous to match anonymous events");
  }
  if (blank) return update(blank, { template: log });

  const next = expectedEmits.find(isUnmet);
  if (!next) return undefined;
  if (matches(next, log)) {
    const source = (next.source ?? log.address) === log.address ? log.address : "several";
    return update(next, { seen: next.seen + 1n, source });
  }
  const isNearer = !next.miss || log.topics[0] === next.template?.topics[0];
  return isNearer ? update(next, { miss: log }) : undefined;
}

/** After a call that succeeded. Static calls are passed over, but not the transaction's end. */
export function checkEmits(vm: Vm, frame: number): CheatcodeRevert | undefined {
  const { expectedEmits } = vm.state;
  if (expectedEmits === NONE) return undefined;
  const depth = vm.controls.depth(frame);
  const isDue = expectedEmits.some((expected) => expected.depth === depth);
  if (depth > 0 && (!isDue || vm.controls.isStatic(frame))) return undefined;

  const unmet = expectedEmits.find(isUnmet);
  if (!unmet) {
    vm.change().expectedEmits = NONE;
    return undefined;
  }
  const isNeverChecked = !isDue || vm.controls.isStatic(frame);
  return failure(isNeverChecked ? NOTHING_EMITTED : wordMismatch(vm, unmet), explain(vm, unmet));
}

export const EXPECTED_EMITS: CheatcodeTable = {
  "expectEmit()": expecting(false),
  "expectEmit(address)": expecting(false),
  "expectEmit(uint64)": expecting(false),
  "expectEmit(address,uint64)": expecting(false),
  "expectEmit(bool,bool,bool,bool)": expecting(false),
  "expectEmit(bool,bool,bool,bool,address)": expecting(false),
  "expectEmit(bool,bool,bool,bool,uint64)": expecting(false),
  "expectEmit(bool,bool,bool,bool,address,uint64)": expecting(false),
  "expectEmitAnonymous()": expecting(true),
  "expectEmitAnonymous(address)": expecting(true),
  "expectEmitAnonymous(bool,bool,bool,bool,bool)": expecting(true),
  "expectEmitAnonymous(bool,bool,bool,bool,bool,address)": expecting(true),
};
