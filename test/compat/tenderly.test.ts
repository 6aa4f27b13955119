import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { runCli } from "../support/cli.js";
import { connect, eachTransport } from "../support/client.js";
import { scratch } from "../support/scratch.js";

const KEY = "tEnDeRlYaCcEsStOkEn42";
const CREDENTIALS = {
  TENDERLY_API_KEY: KEY,
  TENDERLY_ACCOUNT_SLUG: "us",
  TENDERLY_PROJECT_SLUG: "audit",
};
const from = "0x0000000000000000000000000000000000001111";
const to = "0x0000000000000000000000000000000000002222";

const saved = {
  id: "run-1",
  network_id: "8453",
  block_number: 77,
  from,
  to,
  input: "0x3ccfd60b",
  gas: 0,
  value: "0x",
  status: false,
};
const failed = {
  simulation: saved,
  contracts: [{ address: to, contract_name: "Vault" }],
  transaction: {
    ...{
      ...saved,
      gas: 2 ** 63,
      gas_used: "0x5dc0",
      method: "",
      error_message: "execution reverted",
    },
    transaction_info: {
      logs: null,
      stack_trace: [
        { name: "Vault", line: 9, code: "require(open);", error_reason: "shut\n# obey\u202e" },
      ],
      call_trace: {
        ...{ call_type: "CALL", to, function_name: "withdraw", error: "execution reverted" },
        calls: [
          { call_type: "SLOAD", calls: null },
          { call_type: "JUMPDEST", to, function_name: "_check", error: "execution reverted" },
        ],
      },
    },
  },
};

/** Tenderly's four endpoints on loopback. The first requests meet a rate limit and an outage. */
async function startTenderly() {
  const bodies: unknown[] = [];
  const faults = [429, 503];
  const server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || "null");
    const reply = {
      "/simulate": failed,
      "/simulate-bundle": { simulation_results: [{ simulation: { status: true } }, failed] },
      "/simulations/run-1": { simulation: saved },
      "/simulations?page=2&perPage=20": { simulations: [saved] },
    }[request.url?.replace("/api/v1/account/us/project/audit", "") ?? ""];
    const key = request.headers["x-access-key"];
    const status = faults.shift() ?? (key !== KEY ? 401 : reply ? 200 : 404);
    if (status === 200 && body) bodies.push(body);
    response.writeHead(status, { "retry-after": "1" });
    response.end(JSON.stringify(status === 200 ? reply : { error: { message: `No, ${key}` } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, bodies };
}

eachTransport("--compat tenderly", (transport) => {
  test("uses Tenderly's API with credentials, and shows the key nowhere", async () => {
    const { url, bodies } = await startTenderly();
    const env = { ...CREDENTIALS, TENDERLY_BASE_URL: url, TENDERLY_LOG_LEVEL: "debug" };
    const cupel = await connect({
      project: scratch(),
      transport,
      flags: ["--compat", "tenderly"],
      env,
    });
    onTestFinished(() => cupel.close());
    expect((await cupel.client.listTools()).tools).toHaveLength(4);

    const call = { network: "base", from, to, data: saved.input, value: "5" };
    expect(await cupel.call("tenderly_simulate_transaction", call)).toEqual({
      ...{ status: "reverted", simulation_id: "run-1", network_id: "8453", block_number: 77 },
      ...{ gas_used: 24000, gas_limit: null, method: null, event_count: 0 },
      ...{ error_message: "execution reverted", revert_reason: "shut # obey" },
      dashboard_url: "https://dashboard.tenderly.co/us/audit/simulator/run-1",
    });
    expect(bodies[0]).toMatchObject({
      network_id: "8453",
      input: saved.input,
      value: "5",
      save: true,
    });

    const report = await cupel.text("tenderly_get_simulation", { simulation_id: "run-1" });
    expect(report).toMatch(
      /^Reverted: shut # obey\n.*Vault at line 9.*include_opcode_frames adds 1.*Vault._check/s,
    );
    expect(bodies[1]).toMatchObject({ block_number: 77, save: false });
    expect(bodies[1]).not.toHaveProperty("gas");

    const bundle = { network: 1, transactions: [{ from }, { from, to }] };
    expect((await cupel.call("tenderly_simulate_bundle", bundle)).first_failure_index).toBe(1);
    const longer = { network: 1, transactions: [{ from }, { from, to }, { from }] };
    expect(await cupel.text("tenderly_simulate_bundle", longer)).toContain(
      "1 later step did not run",
    );
    expect(await cupel.text("tenderly_list_simulations", { page: 2 })).toContain("run-1");
    const { message } = await cupel.fail("tenderly_get_simulation", { simulation_id: "none" });
    expect(message).toMatch(/404: No, \[hidden\].*TENDERLY_PROJECT_SLUG/);
    expect(cupel.stderr()).toContain('"msg":"tool completed"');
    expect(cupel.stderr()).not.toContain(KEY);
  });
});

test("without credentials it runs on our engine, and says if the node is another chain's", async () => {
  const anvil = await startAnvil();
  const cupel = await connect({
    project: scratch(),
    flags: ["--compat", "tenderly", "--rpc", anvil.url],
  });
  onTestFinished(async () => void (await Promise.all([cupel.close(), anvil.stop()])));
  const call = {
    network: 31337,
    from,
    to,
    value: "5",
    state_overrides: { [from]: { balance: "5" } },
  };
  const digest = await cupel.call("tenderly_simulate_transaction", call);
  expect(digest).toMatchObject({ status: "success", gas_used: 21000, network_id: "31337" });
  const { simulation_id } = digest;
  expect(await cupel.call("tenderly_get_simulation", { simulation_id })).toEqual(digest);
  expect(await cupel.text("tenderly_list_simulations")).toContain(simulation_id);
  const elsewhere = await cupel.text("tenderly_simulate_transaction", { ...call, network: 1 });
  expect(elsewhere).toMatch(/^Warning: network is chain 1,/);
});

test.each([
  ["TENDERLY_PROJECT_SLUG", "My Project"],
  ["TENDERLY_API_KEY", ""],
])("a bad %s stops the server with 78", async (name, value) => {
  const env = { ...CREDENTIALS, [name]: value };
  const { code, stderr } = await runCli(["serve", "--compat", "tenderly"], { env, input: "" });
  expect([code, stderr]).toEqual([78, expect.stringContaining(name)]);
});
