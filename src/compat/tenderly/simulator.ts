import type { Simulation, Summary } from "../../debug/simulation.js";
import type { Controls, Digest, Stage, Transaction } from "./fields.js";

/** `raw` is Tenderly's own reply. */
export type Run = { simulation: Simulation; digest: Digest; raw?: unknown };

/** What the four tools run on: Tenderly's API, or our engine. */
export type Simulator = {
  simulate(transaction: Transaction, stage: Stage): Promise<Run>;
  bundle(transactions: Transaction[], stage: Stage): Promise<Run[]>;
  get(id: string, withTrace: boolean, controls: Controls): Promise<Run>;
  list(page: number, perPage: number): Promise<Summary[]>;
};
