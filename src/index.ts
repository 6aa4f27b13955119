/// <reference types="node" preserve="true" />
export type { Simulation } from "./debug/simulation.js";
export { type FuzzOptions, type FuzzResult, fuzz } from "./library/fuzz.js";
export { type SimulateOptions, simulate } from "./library/simulate.js";
export * from "./library/verify.js";
export type { ServerOptions } from "./mcp/options.js";
export { type CupelServer, createServer } from "./mcp/server.js";
export { CupelError, type ErrorCode } from "./primitives/errors.js";
