import { resolve } from "node:path";
import type { Simulation } from "../../debug/simulation.js";
import { CupelError } from "../../primitives/errors.js";
import { locateProject } from "../../project/sources/location.js";
import { parseToolArguments } from "../../schemas/parse-arguments.js";
import type { Tool } from "../../schemas/tool.js";
import { Session } from "../../session/session.js";
import { simulateTx } from "../../tools/debug/simulate-tx.js";
import { traceTransaction } from "../../tools/debug/trace-transaction.js";
import { EXIT } from "../exit-codes.js";
import { parseCliArgument, parseJsonFlag } from "../json-arguments.js";
import { printResult } from "../output.js";
import { checkPageFile } from "../output-files.js";
import { withProgress } from "../progress-line.js";

type DebugFlags = {
  project?: string;
  allowExplorer?: boolean;
  json?: boolean;
  html?: string;
  stateDiff?: boolean;
  opcodeFrames?: boolean;
  raw?: boolean;
  callTrace: boolean;
  maxTraceNodes?: string;
  maxTraceDepth?: string;
  stateOverrides?: string;
  blockOverrides?: string;
  block?: string;
};

export function runSimulate(args: string[], flags: DebugFlags): Promise<number> {
  const { block, stateOverrides, blockOverrides, ...rest } = flags;
  return report(simulateTx, rest, {
    args: args.length > 0 ? args.map(parseCliArgument) : undefined,
    blockNumber: block,
    stateOverrides: parseJsonFlag("--state-overrides", stateOverrides),
    blockOverrides: parseJsonFlag("--block-overrides", blockOverrides),
  });
}

export function runTrace(txHash: string, flags: DebugFlags): Promise<number> {
  if (!("rpc" in flags)) {
    const message =
      "Give --rpc: the URL of a node that has the transaction, or its network's name. cupel deploy starts a local one.";
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  return report(traceTransaction, flags, { txHash });
}

/** Reports say which argument of the tool would show more. */
function withFlagNames(text: string): string {
  return text
    .replaceAll("includeOpcodeFrames", "--opcode-frames")
    .replaceAll("maxTraceNodes", "--max-trace-nodes")
    .replaceAll("maxTraceDepth", "--max-trace-depth");
}

/** Flags that are not named here are the tool's arguments of the same name. */
async function report(tool: Tool, flags: DebugFlags, fields: object): Promise<number> {
  const { project = ".", allowExplorer, json, html, ...others } = flags;
  const { stateDiff, opcodeFrames, raw, callTrace, maxTraceNodes, maxTraceDepth, ...same } = others;
  const input = parseToolArguments(tool, {
    ...same,
    ...fields,
    html: html !== undefined,
    includeCallTrace: callTrace,
    includeStateDiff: stateDiff,
    includeOpcodeFrames: opcodeFrames,
    includeRawResponse: raw,
    maxTraceNodes: getCount(maxTraceNodes),
    maxTraceDepth: getCount(maxTraceDepth),
  });
  // A tool goes on without a project that it cannot open, which would hide a mistyped --project.
  await locateProject(project);

  const pageFile = await checkPageFile(html);
  const options = { project: resolve(project), allowExplorer, patient: true, pageFile };
  const session = new Session(options);
  const result = await withProgress((task) => tool.run(session, input, task)).finally(() =>
    session.close(),
  );
  printResult({ json }, result, withFlagNames(tool.render(result, input)));
  const { reverted, matchesReceipt } = result as Simulation;
  return reverted || matchesReceipt === false ? EXIT.finding : EXIT.allHolds;
}

function getCount(text: string | undefined): number | string | undefined {
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : text;
}
