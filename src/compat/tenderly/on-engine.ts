import { presentSaved } from "../../actions/simulate/present.js";
import { runSimulations } from "../../actions/simulate/run-simulation.js";
import { findChainId } from "../../chain/rpc/networks.js";
import type { Simulation } from "../../debug/simulation.js";
import type { Task } from "../../primitives/task.js";
import type { Session } from "../../session/session.js";
import { type TenderlyState, type TenderlyTransaction, toOutputControls } from "./fields.js";
import type { TenderlySettings } from "./settings.js";
import type { Simulator, TenderlyRun } from "./simulator.js";

/** On the server's own node if it was given one, else on the network's. */
export function onEngine(session: Session, settings: TenderlySettings, task: Task): Simulator {
  async function bundle(
    transactions: TenderlyTransaction[],
    state: TenderlyState,
  ): Promise<TenderlyRun[]> {
    const hasNode = (session.options.rpc ?? session.options.fork) !== undefined;
    const wanted = hasNode ? `${await findChainId(state.network)}` : undefined;
    const input = {
      ...toOutputControls(state),
      network: hasNode ? undefined : state.network,
      blockNumber: state.block_number,
      stateOverrides: state.state_overrides,
      save: state.save ?? settings.save,
    };
    const steps = transactions.map(({ from, to, data = "0x", value, gas, gas_price }) => {
      return { from, to, data, value, gasLimit: gas, gasPrice: gas_price };
    });
    const results = await runSimulations(session, steps, input, task);
    return results.map((result, index) => {
      if (wanted !== undefined && wanted !== result.chainId) {
        const warning = `network is chain ${wanted}, but this ran on the server's node, which is chain ${result.chainId}.`;
        result.warnings = [warning, ...(result.warnings ?? [])];
      }
      return getRun(result, transactions[index]?.gas);
    });
  }
  return {
    bundle,
    simulate: async (transaction, state) => (await bundle([transaction], state))[0] as TenderlyRun,
    async get(id, withTrace, given) {
      const controls = {
        ...toOutputControls(given),
        ...(!withTrace && { includeCallTrace: false }),
      };
      return getRun(await presentSaved(session, id, controls, task), undefined);
    },
    list: async (page, perPage) =>
      (await (await session.savedSimulations()).list(page, perPage)).simulations,
  };
}

function getRun(simulation: Simulation, gasLimit: number | undefined): TenderlyRun {
  const digest = {
    status: simulation.reverted ? "reverted" : "success",
    simulation_id: simulation.simulationId ?? null,
    network_id: simulation.chainId ?? null,
    block_number: Number(simulation.blockNumber),
    gas_used: Number(simulation.gasUsed),
    gas_limit: gasLimit ?? null,
    method: /^[\w$]+\.([\w$]+)\(/.exec(simulation.call)?.[1] ?? null,
    error_message: simulation.error ?? null,
    revert_reason: simulation.revertReason ?? null,
    event_count: simulation.logs.length,
    dashboard_url: null,
  } as const;
  return { simulation, digest };
}
