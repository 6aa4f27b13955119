import type { AbiRegistry } from "../abi/registry.js";
import { cheatAbiFor, findLabels } from "../cheatcodes/console.js";
import type { Recording } from "../debug/explain.js";
import { BuildLookup } from "../debug/lookup.js";
import type { Hardfork } from "../evm/types.js";
import type { Address } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import { count } from "../primitives/wording.js";
import type { Build } from "../project/types.js";
import type { Trace } from "../trace/trace.js";

type TraceSetting = {
  hardfork: Hardfork;
  blockNumber: bigint;
  /** Those that earlier transactions gave. */
  labels?: ReadonlyMap<Address, string> | undefined;
  /** The contract that the trace creates, if it creates one. */
  creation?: Build | undefined;
};

/** What `explain` and `wholeTrace` take, for a trace whose builds the registry has all learnt. */
export function prepareTrace(
  trace: Trace,
  abiRegistry: AbiRegistry,
  { hardfork, blockNumber, labels = new Map(), creation }: TraceSetting,
): { recording: Recording; lookup: BuildLookup } {
  abiRegistry.learnAbi(cheatAbiFor(trace));
  const lookup = new BuildLookup({
    abiRegistry,
    labels: new Map([...labels, ...findLabels(trace)]),
    // A build without a storage layout still gives names and lines.
    identify: async (code) => abiRegistry.findBuild(code, {}),
    learnProject: async () => {},
    creation: creation && (async () => creation),
  });
  return { recording: { trace, tokens: new Map(), blockNumber, hardfork, warnings: [] }, lookup };
}

const MAX_LOGS = 200;
const LONGEST_LOG = 1000;

/** Lines of a log keep their indentation, by which people lay out what a proof prints. */
export function formatLogs(logs: string[]): string[] {
  const lines = logs.flatMap((log) => log.split("\n"));
  const clean = (line: string): string =>
    (/^ {0,16}/.exec(line)?.[0] ?? "") +
    sanitize(line.replace(/\p{Cc}\[[\d;]*m/gu, ""), LONGEST_LOG);
  if (lines.length <= MAX_LOGS) return lines.map(clean);
  const half = MAX_LOGS / 2;
  const gap = `… ${count(lines.length - MAX_LOGS, "line")} not shown`;
  return [...lines.slice(0, half).map(clean), gap, ...lines.slice(-half).map(clean)];
}
