import type { ToolAnnotations } from "@modelcontextprotocol/server";
import type { Tool } from "../schemas/tool.js";
import type { SessionOptions } from "../session/session.js";

export type Permissions = Pick<SessionOptions, "readOnly" | "allowScripts">;

/** With `keepState` or `replay`, these overwrite the chain's state. */
const CAN_CHANGE_CHAIN = ["run_test", "export_finding"];
/** These can reach a node or Tenderly, though they take no `rpc`. */
const CAN_REACH_OUT = /^(fuzz_start|execute_sequence|show_blockers|tenderly_.*)$/;

/**
 * The most that a call can do on this server, since clients decide by it what to run unasked.
 * cupel's own working files do not count as a change.
 */
export function toAnnotations(
  tool: Tool,
  { readOnly, allowScripts }: Permissions,
): ToolAnnotations {
  const { name, title, group, effect, input } = tool;
  const isOurs = group !== "abi";
  const runsPrograms = isOurs && name === "verify_deployment" && allowScripts === true;
  const changesChain = isOurs && CAN_CHANGE_CHAIN.includes(name);
  const onlyReads = effect === "none" && !runsPrograms;
  const usesNode = group === "chain" || group === "abi" || "rpc" in input.shape;
  return {
    title,
    readOnlyHint: onlyReads,
    destructiveHint: effect === "destructive" || runsPrograms || (changesChain && !readOnly),
    idempotentHint: onlyReads,
    openWorldHint: usesNode || changesChain || CAN_REACH_OUT.test(name),
  };
}
