import { randomInt } from "node:crypto";
import { AbiRegistry } from "../abi/registry.js";
import type { BlockId } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import type { OutputControls } from "../debug/simulation.js";
import { ForgeConfig } from "../fuzz/config/forge.js";
import type { KeptState } from "../fuzz/export/initial-state.js";
import { createRedactor } from "../harness/redact.js";
import { resolveVariables } from "../harness/variables.js";
import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import type { Project } from "../project/project.js";
import type { Build } from "../project/types.js";
import { Cache } from "../store/cache.js";
import { WorkerThread } from "../threads/worker-thread.js";
import { type FoundSuite, findTests, type TestFilter } from "./discovery.js";
import { type Endpoints, Forks } from "./forks.js";
import { ResultFormatter } from "./format-results.js";
import { answerSuite } from "./host.js";
import type { SuiteOutcome, TestMethods, TestRequest, TestSuite } from "./messages.js";
import type { ForgeTestReport, TestResult, TestStatus } from "./results.js";
import { inlineSettings, parseSeed } from "./settings.js";

export type TestOptions = TestFilter & {
  project: Project;
  controls: OutputControls;
  endpoints: Endpoints;
  /** The variables that tests may read. One without a value takes the environment's. */
  env: Iterable<readonly [name: string, value?: string]>;
  /** The chain that tests start on, in place of an empty one. */
  chain?: { node: Node; block: BlockId } | undefined;
  /** These two win over foundry.toml. */
  runs?: number | undefined;
  seed?: number | undefined;
  /** Whether tests that pass are traced however many there are. */
  tracesAll?: boolean | undefined;
  /** Is given what the one contract's `setUp` left, with every build that its code may be from. */
  keep?: ((state: KeptState, builds: Build[]) => Promise<void>) | undefined;
  /** Is given each contract's results as they come. */
  report?: ((results: TestResult[]) => void) | undefined;
};

type TestThread = WorkerThread<TestMethods, TestRequest>;

/** Tests that pass are traced when there are no more tests than this. */
const FEW_TESTS = 3;

function checkOneToKeep(found: FoundSuite[]): void {
  if (found.length === 1) return;
  const names = sanitize(found.map(({ build }) => build.contract.name).join(", "));
  const message = `keepState keeps one contract's setUp, and there are several: ${names}. Name one as the contract.`;
  throw new CupelError("AMBIGUOUS_CONTRACT", message);
}

/** `builds` are the suite's own, and those whose code it asked for. */
async function runSuite(
  thread: TestThread,
  suite: TestSuite,
  { project, forks }: { project: Project; forks: Forks },
  task: Task,
): Promise<SuiteOutcome & { builds: Build[] }> {
  const contract = sanitize(suite.build.contract.name, 80);
  const builds = [suite.build];
  const answer = async (request: TestRequest): Promise<unknown> =>
    request.about === "start"
      ? task.progress?.(`Running ${contract}.${sanitize(request.test, 80)}`)
      : answerSuite({ project, forks, builds }, request, task);
  task.progress?.(`Setting up ${contract}`);
  return { ...(await thread.call("run", [suite], answer)), builds };
}

/** Runs Foundry tests. One that fails or cannot be run is a result; a job that cannot be done throws. */
export async function runTests(options: TestOptions, task: Task = {}): Promise<ForgeTestReport> {
  const { project, keep } = options;
  const notes = new Set<string>();
  const tree = await project.sources();
  const forge = await ForgeConfig.read(tree.place);
  const variables = await resolveVariables(options.env, tree.place);
  const { evmVersion } = tree.config.settings;
  const found = await findTests(project, options, { orNone: keep !== undefined, notes }, task);
  if (keep) checkOneToKeep(found);
  const forks = new Forks(options.endpoints, new Cache(project.root), notes, task);
  const chain = options.chain && (await forks.open(options.chain.node, options.chain.block));
  const seed = options.seed ?? parseSeed(forge) ?? randomInt(2 ** 32);
  const total = found.reduce((sum, { tests }) => sum + tests.length, 0);
  const tracesPasses =
    options.controls.includeCallTrace && (options.tracesAll === true || total <= FEW_TESTS);
  const withoutKeys = createRedactor(variables.values);

  const tests: TestResult[] = [];
  const thread: TestThread = new WorkerThread("forge-test/worker.js");
  const cancel = (): void => void thread.end();
  task.signal?.addEventListener("abort", cancel);
  try {
    for (const { build, tests: items } of found) {
      task.signal?.throwIfAborted();
      for (const note of build.notes) notes.add(note);
      const getSettings = inlineSettings(build, forge, {
        isForked: chain !== undefined,
        evmVersion,
      });
      const settings = getSettings();
      const planned = items.map((item) => {
        const own = getSettings(item.name);
        return { item, settings: { ...own, runs: options.runs ?? own.runs } };
      });
      const suite: TestSuite = {
        build,
        tests: planned,
        settings,
        world: settings.world,
        variables,
        chain,
        seed,
        tracesPasses,
        keepsState: keep !== undefined,
      };
      const { outcomes, state, builds } = await runSuite(thread, suite, { project, forks }, task);

      const abiRegistry = new AbiRegistry();
      for (const used of builds) abiRegistry.learn(used);
      const formatter = new ResultFormatter(abiRegistry, options.controls);
      const results: TestResult[] = [];
      for (const outcome of outcomes)
        results.push(withoutKeys(await formatter.result(suite, outcome)));
      tests.push(...results);
      options.report?.(results);
      if (state) await keep?.(state, builds);
    }
  } finally {
    task.signal?.removeEventListener("abort", cancel);
    await thread.end();
    await forks.close();
  }

  const counter = (wanted: TestStatus): number =>
    tests.filter(({ status }) => status === wanted).length;
  return {
    passed: counter("passed"),
    failed: counter("failed"),
    skipped: counter("skipped"),
    errors: counter("error"),
    seed,
    tests,
    notes: [...notes],
  };
}
