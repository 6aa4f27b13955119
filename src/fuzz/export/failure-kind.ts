import type { AbiEvent } from "viem";
import { toSignature, toTopic } from "../../abi/functions.js";
import type { Address } from "../../primitives/bytes.js";
import { listTraceActions, type Trace } from "../../trace/trace.js";
import type { Finding } from "../campaign/finding.js";
import { listAssertionEvents } from "../oracles/assertion.js";
import { OVERFLOW_PANIC } from "../oracles/overflow.js";

/** How a finding shows. The first three are of a function that is called after the sequence. */
export type FailureKind =
  | { kind: "optimum"; value: bigint }
  | { kind: "broken property" }
  | { kind: "missing revert" }
  | { kind: "panic"; code: bigint }
  | { kind: "event"; signature: string }
  | { kind: "destruction"; victim: Address | undefined }
  | { kind: "invalid opcode" }
  /** A `vm.assert…` or a `vm.expect…`. */
  | { kind: "cheatcode" }
  /** ds-test's `fail()`, which sets a slot and goes on. */
  | { kind: "failed slot" }
  /** Where no call may fail at all. */
  | { kind: "any failure" }
  /** Of a kind of test that nothing here knows how to see. */
  | { kind: "unknown" };

function getPanic({ status, output }: Trace): bigint | undefined {
  const isPanic = status === "revert" && /^0x4e487b71[0-9a-f]{64}$/.test(output);
  return isPanic ? BigInt(`0x${output.slice(10)}`) : undefined;
}

function findAssertionEvent(trace: Trace, { target }: Finding): AbiEvent | undefined {
  const topics = [...listTraceActions(trace)].map(
    ([action]) => action.type === "log" && action.log.topics[0],
  );
  const events = listAssertionEvents(target);
  return events.find((event) => topics.includes(toTopic(event)));
}

/** The trace may be of another run of the finding's call. Nothing, if that shows no failure. */
export function classifyFailure(finding: Finding, trace: Trace): FailureKind | undefined {
  const { test, kind, target } = finding;
  const { config } = target;
  if (test.type === "optimization") return { kind: "optimum", value: BigInt(test.value ?? 0) };
  if (test.type === "property")
    return { kind: kind === "reverting property" ? "missing revert" : "broken property" };
  if (kind.startsWith("self-destruct")) {
    const victim = kind === "self-destruct of the target" ? config.contractAddr : undefined;
    const isShown = [...listTraceActions(trace)].some(
      ([{ type }, { address }]) => type === "selfdestruct" && address === (victim ?? address),
    );
    return isShown ? { kind: "destruction", victim } : undefined;
  }
  const emitted = findAssertionEvent(trace, finding);
  const event = emitted && ({ kind: "event", signature: toSignature(emitted) } as const);
  if (kind === "assertion event") return event;
  const isStrict = kind === "stateless" || kind === "fail-on-revert";
  if (!isStrict && kind !== "assertion" && kind !== "overflow") return { kind: "unknown" };
  if (isStrict && trace.status !== "success") return { kind: "any failure" };
  const code = getPanic(trace);
  const isCounted =
    kind === "overflow"
      ? Number(code) === OVERFLOW_PANIC
      : config.failOnPanics.includes(Number(code));
  if (code !== undefined && isCounted) return { kind: "panic", code };
  if (trace.status === "invalid opcode") return { kind: "invalid opcode" };
  return event ?? { kind: trace.status === "success" ? "failed slot" : "cheatcode" };
}
