import type { StateRequest, StateValue } from "../state/state-request.js";
import { toStateSource } from "../state/state-request.js";
import { serveMethods } from "../threads/serve-methods.js";
import { Executor } from "./executor.js";
import type { SimulationMethods } from "./messages.js";

serveMethods<SimulationMethods, StateRequest, StateValue>(
  (ask) => new Executor(toStateSource(ask)),
);
