import { McpServer, type RequestId, type ServerContext } from "@modelcontextprotocol/server";
import { VERSION } from "../primitives/version.js";
import { INSTRUCTIONS } from "./instructions.js";
import { servePrompts } from "./prompts.js";
import { asTask, refuseCursor } from "./requests.js";
import { serveResources } from "./resources.js";
import type { Toolbox } from "./toolbox.js";

/** What a server offers, on every transport. */
export type ServedTools = {
  toolbox(): Promise<Toolbox>;
  name?: string | undefined;
  /** A `campaign` stands in for Echidna's server, whose clients read each reply as plain JSON. */
  subject: keyof typeof INSTRUCTIONS;
  hasPrompts: boolean;
};

type Hooks = {
  /** Is told of a call as it starts, and returns what to do when it ends. */
  watch?: (id: RequestId) => () => void;
  /** Tells clients that a call changed the lists, where there is no connection to tell them on. */
  announce?: (context: ServerContext) => Promise<void>;
};

/**
 * The protocol's end of one connection, or of one HTTP request. The handlers are our own because
 * the SDK's would need every tool loaded before `initialize`, and word argument errors their way.
 */
export function protocolServer(offer: ServedTools, { watch, announce }: Hooks = {}): McpServer {
  const { toolbox, name = "cupel", subject, hasPrompts } = offer;
  const mcp = new McpServer({ name, version: VERSION }, { instructions: INSTRUCTIONS[subject] });
  const changing = { listChanged: true };
  mcp.server.registerCapabilities({ tools: changing, resources: changing });
  serveResources(mcp, toolbox);
  if (hasPrompts) servePrompts(mcp, toolbox);
  const tellClient = async (): Promise<void> => {
    await mcp.server.sendToolListChanged();
    await mcp.server.sendResourceListChanged();
  };
  mcp.server.setRequestHandler("tools/list", async ({ params }) => {
    refuseCursor(params);
    return { tools: (await toolbox()).list() };
  });
  mcp.server.setRequestHandler("tools/call", async ({ params }, context) => {
    const unwatch = watch?.(context.mcpReq.id);
    try {
      const result = await asTask(context, async (task) => {
        const tools = await toolbox();
        const { revision } = tools;
        const answer = await tools.call(params.name, params.arguments ?? {}, task);
        // A client that has gone needs no notification.
        if (tools.revision !== revision) await (announce ?? tellClient)(context).catch(() => {});
        return answer;
      });
      return mcp.server.projectCallToolResult(result, undefined);
    } finally {
      unwatch?.();
    }
  });
  return mcp;
}
