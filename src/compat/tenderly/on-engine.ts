import { presentSaved } from "../../actions/simulate/present.js";
import { runSimulations } from "../../actions/simulate/run-simulation.js";
import { chainIdOf } from "../../chain/rpc/networks.js";
import type { Simulation } from "../../debug/simulation.js";
import type { Task } from "../../primitives/task.js";
import type { Audit } from "../../session/session.js";
import { controlsOf, type Stage, type Transaction } from "./fields.js";
import type { TenderlySettings } from "./settings.js";
import type { Run, Simulator } from "./simulator.js";

/** On the server's own node if it was given one, else on the network's. */
export function onEngine(audit: Audit, settings: TenderlySettings, task: Task): Simulator {
  async function bundle(transactions: Transaction[], stage: Stage): Promise<Run[]> {
    const hasNode = (audit.options.rpc ?? audit.options.fork) !== undefined;
    const wanted = hasNode ? `${await chainIdOf(stage.network)}` : undefined;
    const input = {
      ...controlsOf(stage),
      network: hasNode ? undefined : stage.network,
      blockNumber: stage.block_number,
      stateOverrides: stage.state_overrides,
      save: stage.save ?? settings.save,
    };
    const steps = transactions.map(({ from, to, data = "0x", value, gas, gas_price }) => {
      return { from, to, data, value, gasLimit: gas, gasPrice: gas_price };
    });
    const results = await runSimulations(audit, steps, input, task);
    return results.map((result, index) => {
      if (wanted !== undefined && wanted !== result.chainId) {
        const warning = `network is chain ${wanted}, but this ran on the server's node, which is chain ${result.chainId}.`;
        result.warnings = [warning, ...(result.warnings ?? [])];
      }
      return runOf(result, transactions[index]?.gas);
    });
  }
  return {
    bundle,
    simulate: async (transaction, stage) => (await bundle([transaction], stage))[0] as Run,
    async get(id, withTrace, given) {
      const controls = { ...controlsOf(given), ...(!withTrace && { includeCallTrace: false }) };
      return runOf(await presentSaved(audit, id, controls, task), undefined);
    },
    list: async (page, perPage) => (await (await audit.archive()).list(page, perPage)).simulations,
  };
}

function runOf(simulation: Simulation, gasLimit: number | undefined): Run {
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
