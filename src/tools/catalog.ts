import type { Tool } from "./tool.js";

/** Every tool, in the order in which clients list them. */
export const TOOLS: Tool[] = [
  // source
  // chain: reading
  // chain: writing
  // debug
  // fuzz
];
