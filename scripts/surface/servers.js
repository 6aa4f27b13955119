// What real servers tell a client: routes, prompts, tools and resources.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { PROFILES } from "../../dist/compat/profiles.js";
import { TOOL_GROUPS } from "../../dist/schemas/tool.js";

const inRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const SAMPLES = inRoot("test/fixtures/formats");
const ADDRESS = "0x0000000000000000000000000000000000001234";
const ROUTES = ["/", "/mcp", "/mcp/cupel"];

function getTypes(schema) {
  const literals = schema.const === undefined ? schema.enum : [schema.const];
  if (literals) return literals.map((value) => JSON.stringify(value));
  return (schema.anyOf ?? schema.oneOf)?.flatMap(getTypes) ?? [schema.type ?? "any"].flat();
}

function schemaFacts(verb, path, schema, isOptional) {
  const types = [...new Set([...getTypes(schema), ...(isOptional ? ["absent"] : [])])];
  const details = Object.entries({
    default: schema.default,
    "at least": schema.minimum ?? schema.minItems ?? schema.minLength,
    "at most": schema.maximum ?? schema.maxItems ?? schema.maxLength,
  }).filter(([, value]) => verb === "takes" && value !== undefined);
  return [
    `${verb} ${path}: ${types.sort().join(" | ")}`,
    ...details.map(([name, value]) => `${verb} ${path} ${name}: ${JSON.stringify(value)}`),
    ...innerFacts(verb, path, schema),
  ];
}

function innerFacts(verb, path, schema) {
  const { properties = {}, required = [], items, additionalProperties: values } = schema;
  return [
    ...Object.entries(properties).flatMap(([name, field]) =>
      schemaFacts(verb, path ? `${path}.${name}` : name, field, !required.includes(name)),
    ),
    ...(items ? schemaFacts(verb, `${path}[]`, items) : []),
    ...(path && typeof values === "object" ? schemaFacts(verb, `${path}.*`, values) : []),
    ...(schema.anyOf ?? schema.oneOf ?? []).flatMap((one) => innerFacts(verb, path, one)),
  ];
}

function toolSection({ name, inputSchema, outputSchema = {}, annotations }) {
  const facts = [
    `is read-only: ${annotations?.readOnlyHint === true}`,
    ...innerFacts("takes", "", inputSchema),
    ...innerFacts("gives", "", outputSchema),
  ];
  return [`tool ${name}`, [...new Set(facts)]];
}

/** Runs a command that listens, until `ask` has its answer. */
async function withServer(args, ask) {
  const home = mkdtempSync(join(tmpdir(), "cupel-surface-"));
  const env = { PATH: process.env.PATH, CUPEL_HOME: home };
  const options = { cwd: join(SAMPLES, "project"), env, stdio: ["ignore", "ignore", "pipe"] };
  const child = spawn(process.execPath, [inRoot("bin/cupel.js"), ...args], options);
  const exited = once(child, "exit");
  const client = new Client({ name: "surface", version: "0" });
  try {
    let log = "";
    const url = await new Promise((resolve, reject) => {
      child.stderr.on("data", (chunk) => {
        log += chunk;
        const found = /http:\/\/127\.0\.0\.1:\d+\/mcp/.exec(log);
        if (found) resolve(new URL(found[0]));
      });
      exited.then(() => reject(new Error(`cupel ${args.join(" ")} ended: ${log}`)));
    });
    await client.connect(new StreamableHTTPClientTransport(url));
    return await ask(client, url);
  } finally {
    await client.close();
    child.kill();
    await exited;
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function getOffer(client, url) {
  const { tools } = await client.listTools();
  const { prompts = [] } = client.getServerCapabilities().prompts ? await client.listPrompts() : {};
  const routes = [];
  for (const route of ROUTES) {
    if ((await fetch(new URL(route, url), { method: "HEAD" })).status !== 404) routes.push(route);
  }
  const facts = [
    ...routes.map((route) => `route ${route}`),
    ...prompts.map(({ name }) => `prompt ${name}`),
    ...tools.map(({ name }) => `tool ${name}`),
  ];
  const promptSections = prompts.map(({ name, arguments: all }) => [
    `prompt ${name}`,
    all.map((one) => `takes ${one.name}: ${one.required ? "" : "absent | "}string`),
  ]);
  return { facts, sections: [...promptSections, ...tools.map(toolSection)] };
}

/** The names and arguments that a sample ABI is given. */
async function contractOffer(client) {
  const known = (await client.listTools()).tools.map(({ name }) => name);
  for (const [name, args] of Object.entries({
    set_state: { code: "0x00" },
    load_contract_tools: { abi: readFileSync(join(SAMPLES, "package/abi.json"), "utf8") },
  })) {
    const result = await client.callTool({ name, arguments: { address: ADDRESS, ...args } });
    if (result.isError) throw new Error(result.content[0].text);
  }
  const tools = (await client.listTools()).tools.filter(({ name }) => !known.includes(name));
  const { resourceTemplates } = await client.listResourceTemplates();
  const facts = [
    ...tools.map(({ name }) => `tool ${name}`),
    ...resourceTemplates.map(({ uriTemplate }) => `resource ${uriTemplate}`),
  ];
  const [read, write] = ["codes", "ring"].map((end) => tools.find((it) => it.name.endsWith(end)));
  return { facts, sections: [read, write].map(toolSection) };
}

export async function serverSections() {
  const serve = (...flags) => ["serve", "--http", "0", ...flags];
  const offers = [];
  await withServer(serve(), async (client, url) => {
    offers.push(["server cupel serve", await getOffer(client, url)]);
    offers.push(["server cupel serve, with a contract loaded", await contractOffer(client)]);
  });
  for (const profile of Object.keys(PROFILES)) {
    const offer = await withServer(serve("--compat", profile), getOffer);
    offers.push([`server cupel serve --compat ${profile}`, offer]);
  }
  const campaign = ["fuzz", "Till.sol", "--workers", "1", "--server", "0"];
  offers.push(["server cupel fuzz --server", await withServer(campaign, getOffer)]);

  // A tool is spelled out once, unless another server gives its name another shape.
  const spelled = new Map();
  const sections = offers.flatMap(([server, { facts, sections }]) => [
    [server, facts],
    ...sections.flatMap(([title, lines]) => {
      if (spelled.get(title) === `${lines}`) return [];
      if (spelled.has(title)) return [[`${title} of ${server}`, lines]];
      spelled.set(title, `${lines}`);
      return [[title, lines]];
    }),
  ]);
  return [["groups of tools", [...TOOL_GROUPS]], ...sections];
}
