import {
  type McpServer,
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { toFailure } from "../errors.js";
import type { Task } from "../task.js";
import { inert } from "../untrusted.js";
import type { Toolbox } from "./toolbox.js";

const mimeType = "application/json";

type RunTask = <T>(context: ServerContext, work: (task: Task) => Promise<T>) => Promise<T>;

/** The events of the contracts that have been made into tools. */
export function serveResources(
  { server }: McpServer,
  toolbox: () => Promise<Toolbox>,
  asTask: RunTask,
): void {
  server.setRequestHandler("resources/list", async () => ({
    resources: (await toolbox()).resources().map(({ uri, name, description }) => {
      return { uri, name, description, mimeType };
    }),
  }));
  server.setRequestHandler("resources/templates/list", async () => ({
    resourceTemplates: (await toolbox()).resources().map(({ uri, name, description }) => {
      return { uriTemplate: `${uri}{?from_block,to_block,offset}`, name, description, mimeType };
    }),
  }));
  server.setRequestHandler("resources/read", async ({ params: { uri } }, context) => {
    const reading = asTask(context, async (task) => (await toolbox()).read(uri, task));
    const text = await reading.catch((error) => {
      const { code, message } = toFailure(error);
      const { InvalidParams, InternalError } = ProtocolErrorCode;
      const isUsersFault = code === "INVALID_ARGUMENT" || code === "BLOCK_RANGE_TOO_LARGE";
      throw new ProtocolError(isUsersFault ? InvalidParams : InternalError, message, { code });
    });
    if (text === undefined) throw new ResourceNotFoundError(inert(uri));
    return { contents: [{ uri, mimeType, text }] };
  });
}
