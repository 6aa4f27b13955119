// What a coordinator and a worker say to each other. Neither trusts the other's bytes.
import { z } from "zod";
import { TAPE_LENGTH } from "../../evm/layout.js";
import { CupelError } from "../../primitives/errors.js";
import type { Target } from "../campaign/target.js";
import type { Step } from "../harness/step.js";
import type { Order } from "../worker/messages.js";
import type { Plan } from "../worker/worker-pool.js";
import { pack, unpack } from "./codec.js";
import { TIDINGS } from "./progress.js";
import { address, data, natural, word } from "./scalars.js";

export const MAX_THREADS = 256;
/** These two are of JSON, before it is deflated. */
const MAX_REPORT_BYTES = 16 * 1024 * 1024;
const MAX_PLAN_BYTES = 256 * 1024 * 1024;

/** How often a worker reports: the first in a small crew, the second in one of 1,000 or more. */
export const [QUICKEST_PACE_MS, SLOWEST_PACE_MS] = [1000, 10_000];
const REPORTS_PER_SECOND = 100;

export function paceFor(workers: number): number {
  const seconds = Math.ceil(workers / REPORTS_PER_SECOND);
  return Math.min(Math.max(1000 * seconds, QUICKEST_PACE_MS), SLOWEST_PACE_MS);
}

/** After this much silence, the other side is taken for dead. */
export function patienceAt(pace: number): number {
  return 8000 + 2 * pace;
}

const thread = natural.lt(MAX_THREADS);

const STEPS: z.ZodType<Step[]> = z
  .array(
    z.object({
      seconds: z.uint32(),
      blocks: z.uint32(),
      call: z
        .object({
          from: address,
          to: address,
          data,
          value: word,
          reentry: z.object({ to: address, data }).optional(),
        })
        .optional(),
    }),
  )
  .max(TAPE_LENGTH);

const QUESTION = z.discriminatedUnion("about", [
  z.object({ about: z.literal("account"), address }),
  z.object({ about: z.literal("storage"), address, slot: word }),
  z.object({ about: z.literal("blockHash"), number: word }),
]);

const REPORT = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("join"),
    name: z.string(),
    threads: z.int().min(1).max(MAX_THREADS),
  }),
  z.object({ type: z.literal("progress"), thread, tidings: TIDINGS }),
  z.object({ type: z.literal("discovery"), steps: STEPS }),
  /** The nearest that it has come to taking some branch. */
  z.object({ type: z.literal("witness"), steps: STEPS }),
  z.object({ type: z.literal("optimum"), test: natural, value: z.bigint(), steps: STEPS }),
  z.object({ type: z.literal("finding"), test: natural, steps: STEPS }),
  /** The thread has made all the calls that it was granted. */
  z.object({ type: z.literal("wish"), thread }),
  z.object({ type: z.literal("query"), id: natural, question: QUESTION }),
  z.object({ type: z.literal("leave"), failure: z.string().optional() }),
]);

/** From a worker. A message is a list of these, and an empty one shows that the worker lives. */
export type Report = z.infer<typeof REPORT>;

const INSTRUCTION = z.discriminatedUnion("type", [
  /** `first` is the number of the worker's first thread, which picks its random stream. */
  z.object({ type: z.literal("welcome"), first: natural }),
  z.object({ type: z.literal("pace"), ms: z.int().min(QUICKEST_PACE_MS).max(SLOWEST_PACE_MS) }),
  /** An order is only passed to the threads, where one that makes no sense ends in a failure. */
  z.object({
    type: z.literal("order"),
    order: z.custom<Order>((order) => typeof Object(order).type === "string"),
  }),
  z.object({ type: z.literal("grant"), thread, calls: natural }),
  z.object({
    type: z.literal("answer"),
    id: natural,
    answer: z.union([
      word,
      z.object({
        balance: word,
        nonce: word,
        code: z.custom<Uint8Array>((code) => code instanceof Uint8Array),
      }),
    ]),
  }),
  z.object({ type: z.literal("stop") }),
  z.object({ type: z.literal("dismiss"), reason: z.string() }),
]);

/** From a coordinator. A message is a list of these. */
export type Instruction = z.input<typeof INSTRUCTION>;

export function readReports(message: Buffer): Report[] {
  return z.array(REPORT).parse(unpack(message, MAX_REPORT_BYTES));
}

export function readInstructions(message: Buffer): Instruction[] {
  return z.array(INSTRUCTION).parse(unpack(message, MAX_PLAN_BYTES));
}

export type RemotePlan = Pick<Plan, "target" | "seed" | "saved">;

/** Without the node's URL and this machine's paths. The referee shrinks, and decides when to stop. */
export function packPlan({ target, seed, saved }: RemotePlan): Buffer {
  const config: Target["config"] = {
    ...target.config,
    rpcUrl: undefined,
    corpusDir: undefined,
    coverageDir: undefined,
    solcArgs: "",
    cryticArgs: [],
    constructorArgs: new Map(),
    shrinkLimit: 0,
    stopOnFail: false,
  };
  const packed = pack({ target: { ...target, config }, seed, saved });
  try {
    readPlan(packed);
  } catch {
    const message = `The target and its saved sequences are over the ${MAX_PLAN_BYTES} bytes that a worker takes. Start from a smaller corpus.`;
    throw new CupelError("LIMIT_EXCEEDED", message);
  }
  return packed;
}

/** The target is only read by the threads, which have no use for files or the network. */
export function readPlan(packed: Buffer): RemotePlan {
  const target = z.custom<Target>((given) => typeof Object(given).config === "object");
  const saved = z.custom<Plan["saved"]>(Array.isArray);
  return z.object({ target, seed: z.int(), saved }).parse(unpack(packed, MAX_PLAN_BYTES));
}
