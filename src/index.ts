/// <reference types="node" preserve="true" />
export type { Simulation } from "./debug/simulation.js";
export { CupelError } from "./errors.js";
export type { ServerOptions } from "./mcp/options.js";
export { type CupelServer, createServer } from "./mcp/server.js";
export { type SimulateOptions, simulate } from "./tools/debug/simulate.js";
export { type FuzzOptions, type FuzzResult, fuzz } from "./tools/fuzz/fuzz.js";
export * from "./tools/verify/assay.js";
