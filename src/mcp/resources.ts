import { type McpServer, type Resource, ResourceNotFoundError } from "@modelcontextprotocol/server";
import { sanitize } from "../primitives/sanitize.js";
import { asTask, type Paging, refuseCursor } from "./requests.js";
import type { Toolbox } from "./toolbox.js";

const mimeType = "application/json";

/** The events of the contracts that have been made into tools. */
export function serveResources({ server }: McpServer, toolbox: () => Promise<Toolbox>): void {
  async function listed(params: Paging): Promise<Resource[]> {
    refuseCursor(params);
    const resources = (await toolbox()).resources();
    return resources.map(({ uri, name, description }) => ({ uri, name, description, mimeType }));
  }
  server.setRequestHandler("resources/list", async ({ params }) => ({
    resources: await listed(params),
  }));
  server.setRequestHandler("resources/templates/list", async ({ params }) => ({
    resourceTemplates: (await listed(params)).map(({ uri, ...rest }) => {
      return { uriTemplate: `${uri}{?from_block,to_block,offset}`, ...rest };
    }),
  }));
  server.setRequestHandler("resources/read", async ({ params: { uri } }, context) => {
    const text = await asTask(context, async (task) => (await toolbox()).read(uri, task));
    if (text === undefined) throw new ResourceNotFoundError(sanitize(uri));
    return { contents: [{ uri, mimeType, text }] };
  });
}
