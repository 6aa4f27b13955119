export { CupelError } from "./errors.js";
export type { ServerOptions } from "./mcp/options.js";
export { type CupelServer, createServer } from "./mcp/server.js";
