import { resolve } from "node:path";
import type { OutputControls, Simulation } from "../debug/simulation.js";
import type { Block } from "../evm/types.js";
import { integersAsText } from "../primitives/errors.js";

type Amount = bigint | number | string;

/** The arguments of the `simulate_tx` tool, where an integer may also be a bigint. */
export type SimulateOptions = Partial<OutputControls> & {
  /** The folder or file whose contracts explain the result. The default is the working directory. */
  project?: string;
  /** The node whose state is used. Without one, an empty Anvil is started for this call. */
  rpc?: string;
  to?: string;
  data?: string;
  function?: string;
  args?: readonly unknown[];
  abi?: readonly unknown[] | string;
  functionName?: string;
  contract?: string;
  from?: string;
  value?: Amount;
  gasLimit?: Amount;
  gasPrice?: Amount;
  /** In place of `rpc`: a network's name or chain id. */
  network?: string | number;
  /** Keeps it under `.cupel/`, for `get_simulation`. The default is not to. */
  save?: boolean;
  /** Lets Sourcify and Etherscan be asked about contracts on public networks. */
  allowExplorer?: boolean;
  blockOverrides?: Partial<Record<keyof Block, Amount>>;
  blockNumber?: Amount;
  stateOverrides?: Record<
    string,
    {
      balance?: Amount;
      nonce?: Amount;
      code?: string;
      state?: Record<string, Amount>;
      stateDiff?: Record<string, Amount>;
      storage?: Record<string, unknown>;
    }
  >;
  signal?: AbortSignal;
};

/**
 * Runs a transaction on a copy of a node's state and explains it. A revert is a result; a job that
 * cannot be done throws a `CupelError`.
 *
 * @example
 * const { reverted, revertReason } = await simulate({ rpc, to, function: "withdraw", args: [5n] });
 */
export async function simulate(options: SimulateOptions): Promise<Simulation> {
  const { project = ".", signal, allowExplorer, ...fields } = options;
  const [{ Session }, { parseToolArguments }, { simulateTx }] = await Promise.all([
    import("../session/session.js"),
    import("../schemas/parse-arguments.js"),
    import("../tools/debug/simulate-tx.js"),
  ]);
  const json = JSON.stringify({ save: false, ...fields }, integersAsText);
  const input = parseToolArguments(simulateTx, JSON.parse(json));
  const session = new Session({ project: resolve(project), allowExplorer, patient: true });
  const result = await simulateTx.run(session, input, { signal }).finally(() => session.close());
  return result as Simulation;
}
