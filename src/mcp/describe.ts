import type { Tool as ToolDescription } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Tool } from "../schemas/tool.js";
import { type Permissions, toAnnotations } from "./annotations.js";

/** A tool as `tools/list` gives it. */
export function describeTool(tool: Tool, permissions: Permissions = {}): ToolDescription {
  const { name, title, description } = tool;
  return {
    name,
    title,
    description,
    inputSchema: { ...buildJsonSchema(tool.input), additionalProperties: false },
    // Left open, so that a field can be added to a result without breaking a client that validates.
    outputSchema: buildJsonSchema(tool.output),
    annotations: toAnnotations(tool, permissions),
  };
}

function buildJsonSchema(schema: z.ZodObject): ToolDescription["inputSchema"] {
  const { $schema, ...plain } = z.toJSONSchema(schema, { io: "input" });
  simplify(plain);
  return plain as ToolDescription["inputSchema"];
}

/** Rewrites what some clients refuse, and drops what only costs a model tokens. */
function simplify(schema: z.core.JSONSchema.BaseSchema): void {
  delete schema.propertyNames;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (Array.isArray(schema.type)) {
    schema.anyOf = schema.type.map((type) => ({ type }));
    delete schema.type;
  }
  const { properties = {}, items, additionalProperties, anyOf } = schema;
  for (const inner of [Object.values(properties), items, additionalProperties, anyOf].flat()) {
    if (typeof inner === "object") simplify(inner);
  }
}
