import { once } from "node:events";
import { resolve } from "node:path";
import { CupelError } from "../../primitives/errors.js";
import { parseToolArguments } from "../../schemas/parse-arguments.js";
import type { Tool } from "../../schemas/tool.js";
import { Session } from "../../session/session.js";
import { deployContract } from "../../tools/chain/deploy-contract.js";
import { EXIT } from "../exit-codes.js";
import { interruption } from "../interruption.js";
import { parseCliArgument } from "../json-arguments.js";
import { log, printResult } from "../output.js";
import { withProgress } from "../progress-line.js";

type DeployFlags = { project: string; rpc?: string; value?: string; json?: boolean };

/** `cupel deploy`. Gives the exit code. */
export async function runDeploy(
  contract: string,
  args: string[],
  flags: DeployFlags,
): Promise<number> {
  const tool: Tool = deployContract;
  const { project, rpc, value } = flags;
  const input = parseToolArguments(tool, { contract, args: args.map(parseCliArgument), value });
  const session = new Session({ project: resolve(project), rpc });
  try {
    const node = await session.node();
    if (!(await node.isDevelopment())) {
      const message = `${node.label} is not Anvil or Hardhat, and this command sends nothing to a real network. Leave out --rpc for a local chain.`;
      throw new CupelError("NOT_A_DEVELOPMENT_NODE", message);
    }
    const result = await withProgress((task) => tool.run(session, input, task));
    const isDeployed = "address" in result;
    if (!isDeployed || !node.isEmbedded) {
      printResult(flags, result, tool.render(result));
      return isDeployed ? EXIT.allHolds : EXIT.finding;
    }
    const signal = interruption();
    const text = `${tool.render(result)}\nThe chain is at ${node.label}`;
    printResult(flags, { ...result, rpc: node.label }, text);
    log(`In another terminal, give other commands --rpc ${node.label}. Ctrl-C ends the chain.`);
    // Only the chain's process keeps this one from running out of work.
    await Promise.race([once(signal, "abort"), once(process, "beforeExit")]);
    if (signal.aborted) return EXIT.allHolds;
    throw new CupelError("RPC_ERROR", "Anvil has ended, and its state is lost. Deploy again.");
  } finally {
    await session.close();
  }
}
