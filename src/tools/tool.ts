import type { z } from "zod";
import type { Run, Tool } from "../schemas/tool.js";

export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(
  tool: Tool<Input, Output>,
): Tool<Input, Output> {
  return tool;
}

/** A tool's `run` whose action is imported on first use, so that the server starts at once. */
export function lazy<Input, Output>(load: () => Promise<Run<Input, Output>>): Run<Input, Output> {
  return async (session, input, task) => {
    const action = await load();
    // The server may have closed meanwhile, and nothing may start after that.
    task.signal?.throwIfAborted();
    return action(session, input, task);
  };
}
