import { keccak_256 } from "@noble/hashes/sha3.js";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Evm } from "../../src/evm/evm.js";
import type { Tracer } from "../../src/evm/types.js";
import type { Hex } from "../../src/primitives/bytes.js";
import { MAIN, SECOND, SENDER } from "./addresses.js";
import { assemble, fromWords, op, toHex, toWords } from "./assembler.js";
import { callMain, engineWith, TIERS } from "./engine.js";
import {
  type CallTrace,
  quantity,
  type Reference,
  startReference,
  verdictIn,
} from "./reference.js";
import {
  decideVerdict,
  gasShare,
  load,
  play,
  readOutcome,
  type Scenario,
  scenariosFor,
  starved,
} from "./scenario.js";

type StructLog = { pc: number; gas: number; depth: number; stack: Hex[] };

const evm = new Evm({ hardfork: "osaka" });

/** Writes each step and each frame as a line. Anvil's traces are put in the same words below. */
function recorder() {
  const steps: string[] = [];
  const frames: string[] = [];
  let depth = 0;
  const tracer: Tracer = {
    enter({ kind, caller, address, codeAddress, input, gas, ...frame }) {
      depth = frame.depth + 1;
      const from = kind === "delegatecall" || kind === "callcode" ? address : caller;
      if (frame.depth > 0) frames.push(`${kind} from ${from} with ${gas} gas: ${toHex(input)}`);
      if (frame.depth > 0 && !kind.startsWith("create")) frames.push(`to ${codeAddress}`);
    },
    exit({ status, gasUsed, output }) {
      const spent =
        decideVerdict(status) === "halt" ? "" : ` after ${gasUsed} gas: ${toHex(output)}`;
      if (--depth > 0) frames.push(decideVerdict(status) + spent);
    },
    step(pc, _opcode, machine) {
      const height = machine.stackHeight();
      const top = Array.from({ length: Math.min(height, 2) }, (_, at) =>
        quantity(machine.peek(at)),
      );
      steps.push(`depth ${depth} pc ${pc} gas ${machine.gas()} height ${height} ${top}`);
    },
  };
  return { steps, frames, tracer };
}

function stepLine({ depth, pc, gas, stack }: StructLog): string {
  return `depth ${depth} pc ${pc} gas ${gas} height ${stack.length} ${stack.slice(-2).reverse()}`;
}

function frameLines(trace: CallTrace): string[] {
  const { type, from, to, gas, gasUsed, input, output = "0x", calls = [] } = trace;
  if (type === "SELFDESTRUCT") return [];
  const verdict = verdictIn(trace);
  return [
    `${type.toLowerCase()} from ${from} with ${BigInt(gas)} gas: ${input}`,
    ...(type.startsWith("CREATE") ? [] : [`to ${to}`]),
    ...calls.flatMap(frameLines),
    verdict === "halt" ? verdict : `${verdict} after ${BigInt(gasUsed)} gas: ${output}`,
  ];
}

describe("against Anvil", () => {
  let anvil: Reference;
  beforeAll(async () => {
    anvil = await startReference("osaka");
  });
  afterAll(() => anvil.stop());

  test("a tracer sees the same steps and frames, and changes no result", async () => {
    const trace = <T>(hash: Hex, config: object) =>
      anvil.request<T>("debug_traceTransaction", hash, config);
    const compare = (scenario: Scenario) =>
      anvil.mine(scenario, async (hash, block) => {
        const { structLogs } = await trace<{ structLogs: StructLog[] }>(hash, {
          disableStorage: true,
        });
        const { calls = [] } = await trace<CallTrace>(hash, { tracer: "callTracer" });
        const expected = await anvil.readOutcome(hash);
        for (const tier of TIERS) {
          const { steps, frames, tracer } = recorder();
          load(evm, { hardfork: "osaka", tier }, scenario.state, block);
          expect(readOutcome(evm, play(evm, scenario, tracer))).toEqual(expected);
          expect(steps).toEqual(structLogs.map(stepLine));
          expect(frames).toEqual(calls.flatMap(frameLines));
        }
        return expected.gasUsed;
      });
    const property = fc.asyncProperty(scenariosFor("osaka"), gasShare, async (scenario, share) => {
      await compare(starved(scenario, await compare(scenario), share));
    });
    await fc.assert(property, { seed: 5, numRuns: 12, endOnFailure: true });
  });
});

describe.each(TIERS)("with the %s", (tier) => {
  test("a tracer hears of storage, hashes, logs and self-destruction, even in a reverted frame", () => {
    const delegated = op("DELEGATECALL", "GAS", SECOND, 0, 0, 0, 0);
    const fresh = engineWith([delegated, op("SLOAD", 1), op("SELFDESTRUCT", SENDER)], { tier });
    const reverting = [
      op("SSTORE", 1, 6),
      op("MSTORE", 0, 9),
      op("KECCAK256", 0, 32),
      op("LOG1", 31, 1, 3),
    ];
    fresh.setAccount(SECOND, { code: assemble(reverting, op("REVERT", 0, 0)) });
    fresh.setStorage(MAIN, 1n, 5n);

    const events: unknown[] = [];
    const names = ["storageRead", "storageWrite", "hash", "log", "selfDestruct"];
    const listeners = names.map((name) => [
      name,
      (...args: unknown[]) => events.push([name, ...args]),
    ]);
    const { logs } = callMain(fresh, { value: 4n }, Object.fromEntries(listeners));
    expect(events).toEqual([
      ["storageWrite", MAIN, 1n, 5n, 6n],
      ["hash", fromWords(9n), ...toWords(keccak_256(fromWords(9n)))],
      ["log", { address: MAIN, topics: [toHex(fromWords(3n))], data: "0x09" }],
      ["storageRead", MAIN, 1n, 5n],
      ["selfDestruct", MAIN, SENDER, 4n],
    ]);
    expect(logs).toEqual([]);
  });

  test("a step shows its opcode and memory, and an exit says where the frame stopped", () => {
    const fresh = engineWith([op("MSTORE8", 1, 0xab), "INVALID", "STOP"], { tier });
    const seen: unknown[] = [];
    callMain(
      fresh,
      {},
      {
        step: (_pc, opcode, machine) => seen.push([opcode, toHex(machine.memory(0, 2))]),
        exit: ({ status, pc }) => seen.push([status, pc]),
      },
    );
    expect(seen).toEqual([
      [0x60, "0x0000"],
      [0x60, "0x0000"],
      [0x53, "0x0000"],
      [0xfe, "0x00ab"],
      ["invalid opcode", 5],
    ]);
  });
});
