import { readFileSync } from "node:fs";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { toolReference } from "../../scripts/tool-reference.js";
import { connect } from "../support/client.js";
import { input } from "../support/fixtures.js";

async function toolsWith(...flags: string[]) {
  const cupel = await connect({ project: ".", flags });
  const { tools } = await cupel.client.listTools();
  await cupel.close();
  return tools;
}

let tools: Awaited<ReturnType<typeof toolsWith>>;
beforeAll(async () => {
  tools = await toolsWith();
});

function* schemasIn(schema, path: string) {
  yield [path, schema];
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    yield* schemasIn(field, `${path}.${name}`);
  }
  const inner = [schema.items, schema.additionalProperties, ...(schema.anyOf ?? [])];
  for (const child of inner) if (typeof child === "object") yield* schemasIn(child, `${path}[]`);
}

test("docs/tools.md is current (`npm run docs` rewrites it)", () => {
  const page = readFileSync(new URL("../../docs/tools.md", import.meta.url), "utf8");
  expect(page.replaceAll("\r\n", "\n")).toBe(toolReference());
});

test("the default list has at most 40 tools, each named once and fully described", () => {
  expect(tools.length).toBeGreaterThan(0);
  expect(tools.length).toBeLessThanOrEqual(40);
  expect(new Set(tools.map((tool) => tool.name)).size).toBe(tools.length);
  for (const tool of tools) {
    expect(tool).toMatchObject({
      name: expect.stringMatching(/^[a-z_]{1,64}$/),
      // Some clients refuse a description of more than 1,024 characters.
      description: expect.stringMatching(/^.{40,1024}$/s),
      inputSchema: { type: "object", additionalProperties: false },
      outputSchema: { type: "object" },
      annotations: { readOnlyHint: expect.any(Boolean), destructiveHint: expect.any(Boolean) },
    });
  }
});

test("no input schema has what strict clients refuse, nor has that of a loaded contract", async () => {
  const cupel = await connect({ project: input("Orders.sol") });
  onTestFinished(cupel.close);
  await cupel.call("load_contract_tools", { address: `0x${"12".repeat(20)}`, contract: "Orders" });
  const loaded = (await cupel.client.listTools()).tools;
  expect(loaded.map((tool) => tool.name)).toContain("orders_area");
  for (const { name, inputSchema } of loaded) {
    expect(inputSchema, name).not.toHaveProperty("anyOf");
    for (const [path, schema] of schemasIn(inputSchema, name)) {
      for (const word of ["prefixItems", "$ref", "$defs", "oneOf", "allOf", "propertyNames"]) {
        expect(schema, path).not.toHaveProperty([word]);
      }
      expect(Array.isArray(schema.type), path).toBe(false);
      if (schema.type === "array") expect(schema.items?.constructor, path).toBe(Object);
      for (const key of Object.keys(schema.properties ?? {})) expect(key).toMatch(/^\w{1,64}$/);
    }
  }
});

test("--read-only leaves out the tools that change a chain", async () => {
  const names = (await toolsWith("--read-only")).map((tool) => tool.name);
  expect(names).toEqual(expect.arrayContaining(["read_storage", "simulate_tx"]));
  for (const name of [
    "send_tx",
    "deploy_contract",
    "set_state",
    "impersonate",
    "revert_snapshot",
  ]) {
    expect(names).not.toContain(name);
  }
});

test("--tools picks groups", async () => {
  const names = (await toolsWith("--tools", "source,debug")).map((tool) => tool.name);
  expect(names).toEqual(expect.arrayContaining(["read_source", "simulate_tx"]));
  expect(names).not.toContain("read_storage");
});
