// The text of docs/tools.md, made from the tools' definitions as a client is given them.
import { describeTool } from "../dist/mcp/describe.js";
import { TOOL_GROUPS } from "../dist/schemas/tool.js";
import { TOOLS } from "../dist/tools/catalog.js";

const EFFECTS = {
  none: "Changes nothing.",
  local: "Starts or stops work inside the server.",
  chain: "Changes the chain; left out by `--read-only`.",
  destructive: "Changes the chain and can lose state; left out by `--read-only`.",
};

function getType(schema) {
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" or ");
  const alternatives = schema.anyOf ?? schema.oneOf;
  if (alternatives) return [...new Set(alternatives.map(getType))].join(" or ");
  if (schema.type !== "array") return [schema.type ?? "any"].flat().join(" or ");
  const element = getType(schema.items);
  return element.includes(" or ") ? `(${element})[]` : `${element}[]`;
}

/** A row for each field, and for the fields inside it. */
function getRows(schema, prefix = "") {
  if (schema.items) return getRows(schema.items, `${prefix}[]`);
  if (schema.additionalProperties?.properties) {
    return getRows(schema.additionalProperties, `${prefix}.*`);
  }
  return Object.entries(schema.properties ?? {}).flatMap(([key, field]) => {
    const name = prefix ? `${prefix}.${key}` : key;
    const optional = schema.required?.includes(key) ? "" : "?";
    const fallback =
      field.default === undefined ? "" : ` Default: ${JSON.stringify(field.default)}.`;
    const meaning = `${field.description ?? ""}${fallback}`.trim();
    return [[`\`${name}${optional}\``, getType(field), meaning], ...getRows(field, name)];
  });
}

function table(headings, rows) {
  const cell = (text) => text.replaceAll("|", "\\|").replace(/\s+/g, " ");
  const lines = [headings, headings.map(() => "---"), ...rows];
  return lines.map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}

function section(tool) {
  const { inputSchema, outputSchema } = describeTool(tool);
  const inputs = getRows(inputSchema);
  return [
    `## ${tool.name}`,
    tool.description,
    EFFECTS[tool.effect],
    inputs.length > 0 ? table(["argument", "type", "meaning"], inputs) : "It takes no arguments.",
    table(["result", "type", "meaning"], getRows(outputSchema)),
  ];
}

export function toolReference() {
  const index = TOOL_GROUPS.map((group) => {
    const tools = TOOLS.filter((tool) => tool.group === group);
    return [group, tools.map(({ name }) => `[${name}](#${name})`).join(", ")];
  });
  const parts = [
    "# Tools",
    "`npm run docs` writes this page from the tools' definitions. `?` marks what may be absent.\n" +
      "[server.md](server.md) has what all tools share, such as the shape of a failure.",
    table(["group", "tools"], index),
    ...TOOLS.flatMap(section),
  ];
  return `${parts.join("\n\n")}\n`;
}
