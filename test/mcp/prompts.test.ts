import { expect, onTestFinished, test } from "vitest";
import { connect } from "../support/client.js";

async function clientWith(...flags: string[]) {
  const cupel = await connect({ project: ".", flags });
  onTestFinished(cupel.close);
  return cupel.client;
}

/** By prompt, the tools that its text names. */
async function toolsNamed(client) {
  const named = {};
  for (const { name, arguments: args } of (await client.listPrompts()).prompts) {
    const { messages } = await client.getPrompt({ name, arguments: { [args[0].name]: "Vault" } });
    expect(messages[0].content.text).toContain("Vault");
    named[name] = messages[0].content.text.match(/\b[a-z]+(_[a-z]+)+\b/g);
  }
  return named;
}

test("there is a prompt for each usual job, and a mistake in asking for one is named", async () => {
  const client = await clientWith();
  const named = await toolsNamed(client);
  expect(Object.keys(named)).toEqual([
    "audit_contract",
    "write_invariants",
    "unstick_campaign",
    "explain_revert",
  ]);
  expect(named.unstick_campaign).toEqual(
    expect.arrayContaining(["fuzz_target", "show_blockers", "export_finding"]),
  );
  await expect(client.getPrompt({ name: "audit_contract" })).rejects.toThrow(
    "needs the argument contract",
  );
  await expect(client.getPrompt({ name: "audit_contracts" })).rejects.toThrow(
    /Did you mean.*audit_contract/,
  );
});

test("prompts name only the tools that are served", async () => {
  const client = await clientWith("--tools", "source,debug");
  const named = await toolsNamed(client);
  const served = (await client.listTools()).tools.map(({ name }) => name);
  expect(Object.keys(named)).toEqual(["audit_contract", "explain_revert"]);
  expect(served).toEqual(expect.arrayContaining(Object.values(named).flat()));
});

test("a server that stands in for another has no prompts", async () => {
  const client = await clientWith("--compat", "anvil-tools");
  expect(client.getServerCapabilities()).not.toHaveProperty("prompts");
});
