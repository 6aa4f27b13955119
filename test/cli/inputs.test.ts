import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Anvil, startAnvil } from "../../src/chain/anvil/anvil.js";
import { runCli } from "../support/cli.js";
import { type Connection, connect } from "../support/client.js";
import { input } from "../support/fixtures.js";
import { CUPEL_HOME } from "../support/scratch.js";

const B = "0x0000000000000000000000000000000000001234";
const env = { CUPEL_HOME };

let anvil: Anvil;
let server: Connection;
beforeAll(async () => {
  anvil = await startAnvil();
  server = await connect({ project: input(), flags: ["--rpc", anvil.url], env });
});
afterAll(async () => {
  await server?.close();
  await anvil?.stop();
});

const run = (...args: string[]) => runCli(args, { cwd: input(), env });
const deploy = async (contract: string) =>
  (await server.call("deploy_contract", { contract })).address;

test("two libraries each run their own version of one dependency", async () => {
  const nested = await connect({ project: input("nested"), flags: ["--rpc", anvil.url], env });
  onTestFinished(nested.close);
  const { address: to } = await nested.call("deploy_contract", { contract: "Both" });
  const { decoded } = await nested.call("simulate_tx", { to, function: "versions" });
  expect(decoded).toEqual(["1", "2"]);
});

test("instances that differ in their immutables share their coverage and their name", async () => {
  await server.call("fuzz_start", { contract: "Rates", config: { testLimit: 500, workers: 1 } });
  expect((await server.call("fuzz_status", { waitSeconds: 60 })).running).toBe(false);
  const { text, unreached } = await server.call("show_coverage", { contract: "Rate" });
  expect(text).toMatch(/^ *14 \| \* /m);
  expect(text).toMatch(/^ *19 \| \* /m);
  expect(unreached).toEqual([17]);

  const inCampaign = { transactions: "compare(2)", trace: true };
  const { trace } = await server.call("execute_sequence", inCampaign);
  expect(trace.match(/\bRate::scale\(2\)/g)).toHaveLength(2);
  const onChain = { to: await deploy("Rates"), function: "compare", args: [2] };
  const { contracts } = await server.call("simulate_tx", onChain);
  expect(Object.values(contracts).sort()).toEqual(["Rate", "Rate", "Rates"]);
});

test("each printed signature of an overload with a tuple is taken back as function", async () => {
  const to = await deploy("Orders");
  const quotes = [
    { signature: "quote((address,uint96))", selector: "0x8db81fbc", args: [[B, 4]], gives: "4" },
    {
      signature: "quote((address[],uint96))",
      selector: "0xda205dfa",
      args: [[[B, B], 4]],
      gives: "8",
    },
  ];
  const { functions } = await server.call("inspect_contract", { contract: "Orders" });
  const printed = [
    await server.text("inspect_contract", { contract: "Orders" }),
    await server.text("load_contract_tools", { address: to }),
    (await run("inspect", "Orders.sol")).stdout,
  ];
  for (const { signature, selector, args, gives } of quotes) {
    expect(functions).toContainEqual(expect.objectContaining({ signature, selector }));
    for (const text of printed) expect(text).toContain(signature);
    const { decoded } = await server.call("simulate_tx", { to, function: signature, args });
    expect(decoded).toBe(gives);
  }
  expect(printed.join()).not.toContain("quote(tuple");
});

test("cupel storage gives each of five variables in one slot", async () => {
  const { code, stdout } = await run("storage", await deploy("Packed"), "--rpc", anvil.url);
  expect(code).toBe(0);
  const values = [...stdout.matchAll(/(\w+) = (\S+)/g)].map(([, name, value]) => [name, value]);
  expect(Object.fromEntries(values)).toEqual({
    keeper: B,
    paused: "false",
    tick: "-2",
    tag: "0xbeef",
    live: "true",
  });
});

test.each([
  ["Last", 0, /^safe/i],
  ["Map", 0, /^safe/i],
  ["First", 1, /count moves from slot 1 to slot 2/],
  ["List", 1, /elements of data grow from 1 slot to 2/],
])("cupel check-upgrade of a struct that grows in %s exits with %i", async (name, code, says) => {
  expect(await run("check-upgrade", `${name}V1`, `${name}V2`)).toMatchObject({
    code,
    stdout: expect.stringMatching(says),
  });
});
