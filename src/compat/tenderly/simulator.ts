import type { Simulation, SimulationSummary } from "../../debug/simulation.js";
import type { Digest, TenderlyControls, TenderlyState, TenderlyTransaction } from "./fields.js";

/** `raw` is Tenderly's own reply. */
export type TenderlyRun = { simulation: Simulation; digest: Digest; raw?: unknown };

/** What the four tools run on: Tenderly's API, or our engine. */
export type Simulator = {
  simulate(transaction: TenderlyTransaction, state: TenderlyState): Promise<TenderlyRun>;
  bundle(transactions: TenderlyTransaction[], state: TenderlyState): Promise<TenderlyRun[]>;
  get(id: string, withTrace: boolean, controls: TenderlyControls): Promise<TenderlyRun>;
  list(page: number, perPage: number): Promise<SimulationSummary[]>;
};
