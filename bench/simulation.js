// A Uniswap v4 swap, simulated through a node that offers only eth_* methods.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { startAnvil } from "../dist/chain/anvil/anvil.js";
import { foundryBinary } from "../dist/chain/anvil/foundry-binary.js";
import { getFolder, withServer } from "../examples/demo/server.js";
import { openPool } from "../examples/demo/swap.js";
import { measure } from "./measure.js";
import { median, printTable, times, whole } from "./table.js";

const RUNS = 9;
const ME = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266";

export async function simulation({ root }) {
  const anvil = await startAnvil();
  const front = await startFront(anvil.url);
  try {
    await withServer(getFolder("@uniswap/v4-core"), (call) =>
      compare(call, anvil.url, front, root),
    );
  } finally {
    front.stop();
    await anvil.stop();
  }
}

async function compare(call, rpc, front, cwd) {
  const onAnvil = (tool, args) => call(tool, { ...args, rpc });
  const manager = await onAnvil("deploy_contract", { contract: "PoolManager", args: [ME] });
  const { good, bad } = await openPool(onAnvil, manager.address);
  const { callTrace } = await onAnvil("simulate_tx", { ...good, includeRawResponse: true });
  const swap = { from: ME, to: good.to, data: callTrace[0].input };

  const ours = async (url) => {
    const { reverted, warnings, logs } = await call("simulate_tx", { ...swap, rpc: url });
    if (reverted || warnings || logs.some((log) => !log.decoded)) {
      throw new Error(`The swap should succeed, fully decoded. ${warnings ?? ""}`);
    }
  };
  const cast = [foundryBinary("cast"), "call", "--trace", "--from", ME, swap.to, swap.data];
  const theirs = (url) => measure([...cast, "--rpc-url", url], { cwd });
  const trips = [
    await front.count(() => ours(front.url)),
    await front.count(() => theirs(front.url)),
  ];
  const spans = [await medianMs(() => ours(rpc)), await medianMs(() => theirs(rpc))];
  printTable(`A Uniswap v4 swap, traced on Anvil (median of ${RUNS})`, [
    ["", "cupel", "cast call --trace", "ratio"],
    ["warm, ms", ...spans.map(whole), times(spans[0] / spans[1], 2)],
    ["cold, RPC round trips", ...trips.map(whole), times(trips[0] / trips[1], 2)],
  ]);

  const { revertReason, stack } = await call("simulate_tx", { ...bad, from: ME, rpc: front.url });
  if (!stack.some(({ path }) => path?.endsWith("/Pool.sol")))
    throw new Error("A swap should fail in Pool.sol.");
  console.log(`\nA failing swap, with eth_* methods only: ${revertReason}`);
  for (const at of stack)
    console.log(`  ${at.contract}.${at.function} ${at.path}:${at.line}  ${at.text}`);
}

async function medianMs(run) {
  const all = [];
  while (all.length < RUNS) {
    const started = performance.now();
    await run();
    all.push(performance.now() - started);
  }
  return median(all);
}

/** Passes on eth_* and net_* calls, refuses the rest, and counts HTTP requests. */
async function startFront(url) {
  let requests = 0;
  const server = createServer(async (request, response) => {
    requests++;
    const body = await text(request);
    const calls = [JSON.parse(body)].flat();
    const headers = { "content-type": "application/json" };
    const refused = calls.find(({ method }) => !/^(eth|net)_/.test(method));
    const error = { code: -32601, message: "the method does not exist" };
    const reply = refused
      ? JSON.stringify({ jsonrpc: "2.0", id: refused.id, error })
      : await (await fetch(url, { method: "POST", headers, body })).text();
    response.writeHead(200, headers).end(reply);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => server.close().closeAllConnections(),
    async count(run) {
      requests = 0;
      await run();
      return requests;
    },
  };
}
