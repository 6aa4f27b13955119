// Takes one part of cupel past a limit that no command reaches quickly, and prints its refusal.
// It is a process of its own so that it can be capped. Usage: node limits-parts.js WHAT PAST [NODE]
const [what, digits, url] = process.argv.slice(2);
const past = Number(digits);

const MAIN = `0x${"11".repeat(20)}`;
/** A slot of state takes no less. */
const SLOT_BYTES = 128;
const hex32 = (number) => number.toString(16).padStart(8, "0");
/** Runs `body` so many times, with the number that are left on the stack. */
const loop = (body, times) => `63${hex32(times)}5b${body}600190038060055700`;

/** Sends one transaction for each size of calldata. */
async function running(code, sizes = [0]) {
  const { Evm } = await import("../../dist/evm/evm.js");
  const evm = new Evm({ hardfork: "osaka" });
  evm.setAccount(MAIN, { code: Buffer.from(code, "hex") });
  const from = `0x${"22".repeat(20)}`;
  const call = { from, to: MAIN, gasLimit: 10n ** 15n, simulated: true };
  for (const size of sizes) evm.transact({ ...call, data: new Uint8Array(size) });
}

/** Gives a coordinator one message from each of so many workers, and throws its last remark. */
async function hearing(workers, reports) {
  const { RemoteWorkers } = await import("../../dist/fuzz/distributed/remote-workers.js");
  const { PROTOCOL_VERSION } = await import("../../dist/fuzz/distributed/mailbox.js");
  const { packMessage } = await import("../../dist/fuzz/distributed/codec.js");
  const notes = [];
  const hooks = { note: (note) => notes.push(note), enrol: () => 0, inbox() {} };
  const remoteWorkers = new RemoteWorkers({}, { async post() {} });
  const batch = {
    protocolVersion: PROTOCOL_VERSION,
    first: 0,
    received: 0,
    messages: [packMessage(reports)],
  };
  for (let i = 0; i < workers; i++) remoteWorkers.receive({ ...batch, from: `${i}` }, hooks);
  if (remoteWorkers.present.length < workers) throw new Error(notes.at(-1));
}

const PARTS = {
  async "a contract's sources on an explorer"() {
    const { publishedJob } = await import("../../dist/project/build/published.js");
    const sources = [{ path: "A.sol", content: " ".repeat(past) }];
    publishedJob({ name: "A", language: "Solidity", compilerVersion: "v0.8.26", sources });
  },
  // Each frame touches its last byte of 2 MiB, and calls itself.
  "EVM memory in all frames": () => running("5f621fffff535f5f5f5f5f305af1"),
  "data of a transaction": () => running("00", [past]),
  // SSTORE of one slot, again and again.
  "changes in a transaction": () => running(loop("805f55", past)),
  // LOG0 of 1 MiB.
  "logs of a transaction": () => running(loop("621000005fa0", Math.ceil(past / 2 ** 20))),
  // TSTORE, SLOAD and SSTORE, each of a new slot every time.
  "transient slots in a transaction": () => running(loop("80805d", past)),
  "accounts, code and storage": () => running(loop("805450", Math.ceil(past / SLOT_BYTES))),
  "slots changed by all transactions": () =>
    running(loop("803660201b018055", Math.ceil(past / 2)), [0, 1]),
  async "values read of a fork"() {
    const { Fork } = await import("../../dist/state/fork.js");
    const { pinBlock } = await import("../../dist/state/pinned-block.js");
    const { Chains } = await import("../../dist/chain/chains.js");
    const block = await pinBlock(await new Chains({}).node(url, {}), "latest", {});
    // Reading them from the node would take an hour.
    const state = new Map(Array.from({ length: past - 1 }, (_, i) => [`${i}`, 0n]));
    const fork = new Fork(block, { copy: { state, under: block } }, {});
    await fork.answer({ about: "storage", address: MAIN, slot: 0n });
  },
  async "campaigns running in a server"() {
    const { Campaigns } = await import("../../dist/actions/fuzz/campaigns.js");
    const campaigns = new Campaigns();
    for (let i = 1; i < past; i++) campaigns.add({ running: true });
    campaigns.start({});
  },
  "workers of a campaign": () => hearing(past, [{ type: "join", name: "w", threads: 1 }]),
  "a worker's message": () => hearing(1, [{ type: "join", name: "w".repeat(past), threads: 1 }]),
  async "the target with its saved corpus"() {
    const { packPlan } = await import("../../dist/fuzz/distributed/protocol.js");
    packPlan({ target: { config: {} }, seed: 1, saved: ["0".repeat(past)] });
  },
};

try {
  await PARTS[what]();
} catch (error) {
  console.log(error.message);
  process.exitCode = 2;
}
