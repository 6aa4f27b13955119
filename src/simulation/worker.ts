import { type StateRequest, type StateValue, toStateSource } from "../state/state-request.js";
import { serveMethods } from "../threads/serve-methods.js";
import { Executor, type SimulationMethods } from "./executor.js";

serveMethods<SimulationMethods, StateRequest, StateValue>(
  (ask) => new Executor(toStateSource(ask)),
);
