// A saved simulation without this user's signature. It may come from another machine, or have outlived
// the secret. It may also be a repository's forgery, so all of it is read as hostile input.
import type { Hex } from "viem";
import { z } from "zod";
import { parseAbi } from "../../abi/parse-abi.js";
import { bareBuild } from "../../debug/names-only.js";
import type { SavedSimulation } from "../../debug/saved-simulations.js";
import type { Simulation } from "../../debug/simulation.js";
import { CALL_KINDS, STATUSES } from "../../evm/types.js";
import { isRecord } from "../../primitives/json.js";
import { sanitize } from "../../primitives/sanitize.js";
import { simulation } from "../../schemas/simulation.js";
import { MAX_ACTIONS } from "../../trace/call-tracer.js";
import { type PackedTrace, unpackTrace } from "../../trace/packed-trace.js";
import { listTraceActions, type Trace } from "../../trace/trace.js";

const WARNING =
  "This simulation was not signed by this user: it comes from elsewhere, or was changed, or the secret " +
  "that signed it is gone. Anyone could have written it. Simulate it again before relying on it.";
const DEEPEST_CALL = 1025;

const hex = z.string().regex(/^0x[0-9a-fA-F]*$/);
const address = hex.length(42);
const word = z
  .bigint()
  .nonnegative()
  .lt(2n ** 256n);
const status = z.enum(STATUSES);
const log = z.object({ address, topics: z.array(hex.length(66)).max(4), data: hex });

const action = z.discriminatedUnion("type", [
  z.object({ type: z.literal("call"), frame: z.int() }),
  z.object({ type: z.literal("log"), log }),
  z.object({ type: z.literal("sload"), slot: word, value: word }),
  z.object({ type: z.literal("sstore"), slot: word, before: word, after: word }),
  z.object({ type: z.literal("selfdestruct"), beneficiary: address, balance: word }),
]);

const frame = z.object({
  kind: z.enum(CALL_KINDS),
  depth: z.int().min(0).max(DEEPEST_CALL),
  caller: address,
  address,
  codeAddress: address,
  value: word,
  gas: word,
  gasUsed: word,
  status,
  input: hex,
  output: hex,
  actions: z.array(action),
});

const SAVED = z.object({
  simulation,
  trace: z.looseObject({
    status,
    output: hex,
    codes: z.map(address, hex),
    preimages: z.map(word, hex),
    trails: z.array(z.looseObject({ frame: z.int(), pcs: z.instanceof(Uint32Array) })),
    values: z.array(z.unknown()),
    cells: z.instanceof(Uint32Array).refine((cells) => cells.length <= 20 * MAX_ACTIONS),
  }),
  called: z.unknown(),
  builds: z.map(
    hex,
    z.object({
      contract: z.object({ name: z.string(), abi: z.unknown() }),
      declarations: z.unknown(),
    }),
  ),
  abi: z.unknown(),
});

/** Throws unless the data is a saved simulation. Of its builds, only names and ABIs are kept. */
export function readUnsigned(data: unknown): SavedSimulation {
  const given = SAVED.parse(data);
  const trace = given.trace as unknown as PackedTrace;
  checkFrames(unpackTrace(trace));
  const shown = sanitizeAll(given.simulation) as Simulation;
  const [called] = parseAbi(given.called ?? []);
  const builds: SavedSimulation["builds"] = new Map();
  for (const [code, { contract, declarations }] of given.builds) {
    const build = bareBuild(sanitize(contract.name), parseAbi(contract.abi));
    builds.set(code as Hex, { ...build, declarations: parseAbi(declarations) });
  }
  const { warnings = [], ...rest } = shown;
  return {
    simulation: { warnings: [WARNING, ...warnings], ...rest },
    trace,
    called: called?.type === "function" ? called : undefined,
    builds,
    abi: parseAbi(given.abi),
  };
}

/** They have to form a tree, or walking them would not end. */
function checkFrames(trace: Trace): void {
  for (const each of trace.frames) frame.parse(each);
  let next = 1;
  for (const [taken, caller] of listTraceActions(trace)) {
    if (taken.type !== "call") continue;
    const isNext = taken.frame === next++ && trace.frames[taken.frame]?.depth === caller.depth + 1;
    if (!isNext) throw new Error("its calls are no tree");
  }
  if (next !== trace.frames.length) throw new Error("its calls are no tree");
}

function sanitizeAll(value: unknown): unknown {
  if (typeof value === "string") return sanitize(value, Number.POSITIVE_INFINITY);
  if (Array.isArray(value)) return value.map(sanitizeAll);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, it]) => [sanitize(key), sanitizeAll(it)]),
  );
}
