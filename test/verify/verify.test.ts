import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getAddress, getContractAddress, keccak256, pad, toBytes, toHex } from "viem";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { runCli } from "../support/cli.js";
import { type Connection, connect } from "../support/client.js";
import { type Exchange, likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import {
  B,
  calldata,
  startVerifyChain,
  transact,
  type VerifyChain,
} from "../support/verify-chain.js";

const PACKED = { keeper: B, tick: -2, tag: "0xbeef", live: true };
const MINTER = keccak256(toBytes("MINTER"));

const partial = (words) => ({ status: "partial", reason: expect.stringContaining(words) });

let chain: VerifyChain;
let server: Connection;
let packed: string;
beforeAll(async () => {
  chain = await startVerifyChain();
  packed = await chain.deploy("Packed");
  server = await connect({ ...chain.server, flags: [...chain.server.flags, "--allow-scripts"] });
});
afterAll(async () => {
  await server.close();
  await chain.stop();
});

const verifyPacked = (fields: object = {}) =>
  server.call("verify_deployment", {
    address: packed,
    contract: "Packed",
    storage: PACKED,
    ...fields,
  });
const getValues = (entries) =>
  Object.fromEntries(entries.map((e) => [e.variable ?? e.slot, e.value]));

const getClone = (target: string) =>
  `0x3d602d80600a3d3981f3363d3d373d3d3d363d73${target.slice(2)}5af43d82803e903d91602b57fd5bf3`;

async function getStorage(address: string) {
  const { entries } = await server.call("dump_storage", { address });
  return getValues(entries.filter(({ variable }) => !/from byte/.test(variable)));
}

async function edit(address: string, change: (code: string) => string) {
  const code = await rpc(chain.url, "eth_getCode", address, "latest");
  expect(change(code)).not.toBe(code);
  await rpc(chain.url, "anvil_setCode", address, change(code));
  await rpc(chain.url, "evm_mine");
}

/** Runs the texts of some files in one process, at the latest block. */
async function verdictsOn(...sources: string[]) {
  const imports = sources.map((source, i) => {
    writeFileSync(join(chain.folder, `part${i}.ts`), source);
    return `await import("./part${i}.ts").catch(() => {});`;
  });
  writeFileSync(join(chain.folder, "parts.ts"), imports.join(""));
  const file = { file: "parts.ts", blockNumber: "latest" };
  return (await server.call("verify_deployment", file)).verdicts;
}

const without = (field: string, source: string) =>
  source.replace(new RegExp(String.raw`^ {2}${field}: .*?^ {2}[\]}],$`, "ms"), "");

async function frontWith(handle: (exchange: Exchange) => unknown, method: string) {
  const honest = likeRealNetwork(chain.url);
  const front = await startFront((exchange) =>
    (exchange.method === method ? handle : honest)(exchange),
  );
  onTestFinished(front.stop);
  return front.url;
}

const tampering = (method: string, edit: (result) => void) =>
  frontWith(async ({ ask, result }) => {
    const reply = (await ask(chain.url)).result;
    edit(reply);
    result(reply);
  }, method);

// All that follows goes over stdio.
describe("the verify tools over HTTP", () => {
  test("list, verify and scaffold five variables in one slot, and compare layouts", async () => {
    const client = await connect({ ...chain.server, transport: "http" });
    onTestFinished(client.close);
    const listing = await client.call("dump_storage", { address: packed });
    expect(listing.complete).toBe(true);
    expect(getValues(listing.entries)).toEqual({ ...PACKED, tick: "-2", paused: false });
    expect(listing.entries[0]).toMatchObject({ slot: "0x0", hashedSlot: keccak256(pad("0x0")) });
    const claim = { address: packed, contract: "Packed", storage: PACKED };
    expect(await client.call("verify_deployment", claim)).toMatchObject({
      verified: true,
      codeMatch: "exact",
    });
    expect(await client.text("scaffold_verification", { address: packed })).toContain(
      's.add("tick", -2n);',
    );
    expect((await client.call("check_upgrade", { old: "LastV1", new: "LastV2" })).safe).toBe(true);
    expect(await client.fail("verify_deployment", { file: "a.ts" })).toMatchObject({
      code: "SCRIPTS_REFUSED",
    });
  });
});

describe("verify_deployment", () => {
  test("shows a wrong value with its slot, its path and the difference, and names a missing one", async () => {
    const storage = { keeper: B, tick: -3, tag: "0xbeef" };
    const text = await server.text("verify_deployment", {
      address: packed,
      contract: "Packed",
      storage,
    });
    expect(text).toMatch(/^NOT VERIFIED \(mismatch\)/);
    expect(text).toContain("  tick, slot 0x0\n    expected -3\n    actual   -2\n              ^\n");
    expect(text).toContain("In storage but not asserted:\n  live = true\n");
  });

  test("tells other metadata from other code in a factory's child", async () => {
    const claim = {
      address: await chain.deploy("Nursery"),
      contract: "Nursery",
      storage: {},
      constructorArgs: [],
    };
    const path = join(chain.folder, "Nursery.sol");
    appendFileSync(path, "// A comment.\n");
    expect(await server.call("verify_deployment", claim)).toMatchObject({
      verified: true,
      codeMatch: "metadata",
    });
    await server.call("scaffold_verification", { address: claim.address, output: "nursery.ts" });
    expect(await server.text("verify_deployment", { file: "nursery.ts" })).toMatch(
      /^VERIFIED.*\(the latest\).*32 bytes at \d+, the metadata hash/s,
    );
    writeFileSync(path, readFileSync(path, "utf8").replace("height = 1", "height = 2"));
    expect(await server.call("verify_deployment", claim)).toMatchObject({
      verified: false,
      codeMatch: "none",
    });
  });

  test("checks every kind of variable, immutables and arguments, through a CREATE2 factory", async () => {
    const factory = await chain.deploy("Factory");
    const call = { to: factory, data: calldata("make(address)", B) };
    const address = getAddress(
      `0x${(await rpc(chain.url, "eth_call", call, "latest")).slice(-40)}`,
    );
    await transact(chain.url, call);
    const storage = {
      owner: B,
      tick: -5,
      phase: "Open",
      price: -7,
      title: "short",
      essay: "a text that is longer than thirty-one bytes, café",
      blob: "0x00ff",
      trio: [1, 0, 3],
      history: [{ minter: true, since: 9 }],
      [`roles.${B}.since`]: 4,
      'tags."a.b".-3': "0xdeadbeef",
      "ladders.-2.true": [8],
      "Main.height": 3,
    };
    const claim = {
      address,
      contract: "Kinds",
      storage,
      immutables: { cap: 5, bias: -1 },
      constructorArgs: [B, 5],
    };
    const verdict = await server.call("verify_deployment", claim);
    expect(verdict).toMatchObject({ verified: true, unchecked: [] });
    const wrong = await server.call("verify_deployment", {
      ...claim,
      immutables: { cap: 6 },
      constructorArgs: [B, 6],
    });
    expect(wrong.mismatches.map(({ variable }) => variable)).toEqual([
      "constructor argument cap_",
      "cap",
    ]);

    // A slot that was used and cleared stays in Anvil's trie.
    await chain.send(address, "grant(address,bool)", factory, true);
    expect((await server.call("verify_deployment", claim)).unasserted).toMatchObject([
      { variable: `roles.${factory}.minter`, value: true },
    ]);
    await chain.send(address, "grant(address,bool)", factory, false);
    expect((await server.call("verify_deployment", claim)).verified).toBe(true);

    const { source } = await server.call("scaffold_verification", { address, output: "kinds.ts" });
    expect(source).not.toContain("// REVIEW");
    expect(source).toContain("constructorArgs");
    const fromFile = () => server.call("verify_deployment", { file: "kinds.ts" });
    expect(await fromFile()).toMatchObject({ status: "verified" });
    // The replay of the factory's transaction is cached like the rest.
    chain.front.methods.length = 0;
    expect(await fromFile()).toMatchObject({ status: "verified" });
    expect(chain.front.methods.filter((method) => !/block/i.test(method))).toEqual([]);
    expect((await server.call("read_storage", { address, variable: "height" })).decoded.value).toBe(
      "3",
    );
  });

  test("checks the code of linked libraries", async () => {
    const { address } = await server.call("deploy_contract", {
      contract: "Linked",
      rpc: chain.url,
    });
    const claim = { address, contract: "Linked", storage: {} };
    const verdict = await server.call("verify_deployment", claim);
    expect(verdict.verified).toBe(true);
    await server.call("scaffold_verification", { address, output: "linked.ts" });
    const linked = readFileSync(join(chain.folder, "linked.ts"), "utf8");
    expect(await verdictsOn(linked, without("dependencies", linked))).toMatchObject([
      { status: "verified" },
      { status: "partial", reason: expect.stringContaining("The code of the library Tally") },
    ]);
    const library = /Twice at (\w+)/.exec(verdict.checked.join())?.[1];
    const other = await rpc(chain.url, "eth_getCode", packed, "latest");
    // Neither unknown code nor another contract of the project may stand in for it.
    for (const code of ["0x00", other]) {
      await rpc(chain.url, "anvil_setCode", library, code);
      await rpc(chain.url, "evm_mine");
      const mismatch = { status: "mismatch", codeMatch: "none" };
      expect(await server.call("verify_deployment", claim)).toMatchObject(mismatch);
      const { source, notes } = await server.call("scaffold_verification", { address });
      expect(source).toContain("// REVIEW: The code of the library Twice");
      expect(notes.join()).toContain("the file does not verify");
      expect(await verdictsOn(source, linked)).toMatchObject([mismatch, mismatch]);
    }
  });

  const otherHash = (code: string) => `${code.slice(0, -86)}${"5b".repeat(32)}${code.slice(-22)}`;
  test.each([
    ["another metadata hash", "metadata", otherHash],
    [
      "a constant that looks like a metadata hash",
      "none",
      (code) => code.replace("aaaaaaaa", "cccccccc"),
    ],
    ["instructions inside the metadata", "none", (code) => `${code.slice(0, -4)}5b33ff0036`],
  ])("takes %s as the match %s", async (_, codeMatch, change) => {
    const address = await chain.deploy("Lookalike");
    await edit(address, change);
    expect(
      await server.call("verify_deployment", { address, contract: "Lookalike" }),
    ).toMatchObject({ verified: codeMatch !== "none", codeMatch });
  });

  test("does not trust other metadata where a stored function could jump into it", async () => {
    const address = await chain.deploy("Jumper");
    const claim = { address, contract: "Jumper", storage: await getStorage(address) };
    expect((await server.call("verify_deployment", claim)).verified).toBe(true);
    await edit(address, otherHash);
    expect((await server.call("verify_deployment", claim)).status).toBe("partial");
  });

  test("is partial until every immutable is asserted, an argument or the contract's own address", async () => {
    const claim = {
      address: await chain.deploy("Bossed", 5n),
      contract: "Bossed",
      constructorArgs: [5],
    };
    expect(await server.call("verify_deployment", claim)).toMatchObject({
      verified: false,
      status: "partial",
      unchecked: expect.arrayContaining([`Immutable boss, which is ${chain.from}: not asserted.`]),
    });
    const immutables = { boss: chain.from };
    expect((await server.call("verify_deployment", { ...claim, immutables })).verified).toBe(true);
  });

  test("an upgrade's check names an immutable that changes, or that it cannot tell", async () => {
    const [old, next] = [await chain.deploy("Bossed", 5n), await chain.deploy("Bossed", 6n)];
    const { notes } = await server.call("check_upgrade", { old, new: next });
    expect(notes.filter((note) => note.includes("immutable"))).toEqual([
      "The immutable cap changes from 5 to 6.",
    ]);
    const { unchecked } = await server.call("check_upgrade", { old, new: "Bossed" });
    expect(unchecked.join()).toContain("keep their values: boss, self, cap");
  });

  const swap = (code: string) =>
    code.replace(/(?<=7f0{60})(aaaa|bbbb)/g, (found) => (found === "aaaa" ? "bbbb" : "aaaa"));

  test("names the arguments that differ, and the immutables that were swapped later", async () => {
    const constructorArgs = [0xaaaa, "one", 0xbbbb];
    const address = await chain.deploy("Split", ...constructorArgs);
    const claim = { address, contract: "Split", constructorArgs };
    expect((await server.call("verify_deployment", claim)).status).toBe("verified");
    const other = { ...claim, constructorArgs: [0xaaaa, "two", 7] };
    expect((await server.call("verify_deployment", other)).mismatches).toMatchObject([
      { variable: "constructor argument arg1", expected: '"two"', actual: '"one"' },
      { variable: "constructor argument cap_", expected: "7", actual: "48059" },
    ]);
    await rpc(chain.url, "evm_mine");
    await edit(address, swap);
    expect((await server.call("verify_deployment", claim)).mismatches).toMatchObject([
      { variable: "fee", expected: "43690", actual: "48059" },
      { variable: "cap", expected: "48059", actual: "43690" },
    ]);
    await edit(address, (code) =>
      swap(code).replaceAll(pad("0xaaaa").slice(2), pad(address).slice(2)),
    );
    expect((await server.call("verify_deployment", claim)).mismatches).toMatchObject([
      { variable: "fee", expected: "43690" },
    ]);
  });

  test("runs a constructor that calls a contract of the same block, with or without old state", async () => {
    const nonce = BigInt(await rpc(chain.url, "eth_getTransactionCount", chain.from, "latest"));
    const [split, address] = [nonce, nonce + 1n].map((nonce) =>
      getContractAddress({ from: chain.from, nonce }),
    );
    const constructorArgs = [split, 0xaaaa, 0xbbbb];
    const codes = [
      await chain.initCode("Split", 1, "", 2),
      await chain.initCode("Curious", ...constructorArgs),
    ];
    let creationTx: unknown;
    await rpc(chain.url, "evm_setAutomine", false);
    for (const data of codes) {
      creationTx = await rpc(chain.url, "eth_sendTransaction", {
        from: chain.from,
        gas: "0x100000",
        data,
      });
    }
    await rpc(chain.url, "evm_mine");
    await rpc(chain.url, "evm_setAutomine", true);
    const claim = { address, contract: "Curious", constructorArgs, creationTx };
    const late = expect.arrayContaining([expect.stringContaining("the state of its time")]);
    const verdict = await server.call("verify_deployment", claim);
    expect(verdict.status).toBe("verified");
    expect(verdict.unchecked).not.toEqual(late);

    const latest = await rpc(chain.url, "eth_blockNumber");
    const pruned = await frontWith(
      ({ params, forward, error }) =>
        params[1] === latest ? forward(chain.url) : error(-32000, "missing trie node"),
      "eth_getCode",
    );
    expect(await server.call("verify_deployment", { ...claim, rpc: pruned })).toMatchObject({
      status: "verified",
      unchecked: late,
    });

    await edit(address, swap);
    expect(await server.call("verify_deployment", claim)).toMatchObject({
      status: "partial",
      notes: expect.arrayContaining([expect.stringContaining("sets fee to 43690")]),
    });
  });

  test("labels a check of some slots as partial", async () => {
    const verdict = await verifyPacked({ storage: { tick: -2 }, partial: true });
    expect(verdict).toMatchObject({ verified: false, status: "partial", partial: true });
    const claim = { address: packed, contract: "Packed", storage: { tick: -2 }, partial: true };
    const text = await server.text("verify_deployment", claim);
    expect(text).toMatch(/^PARTIAL CHECK: .*left out: The slots that are not asserted/s);
    expect(text).not.toContain("VERIFIED");
    expect((await verifyPacked({ storage: { tick: 2 }, partial: true })).status).toBe("mismatch");
  });
});

describe("what cannot be proved is not verified", () => {
  const flip = (hex: string) => hex.slice(0, -1) + (hex.endsWith("0") ? "1" : "0");
  const cases: [string, string, () => Promise<object> | object][] = [
    ["an address without code", "no-code", () => ({ address: B })],
    ["a proxy that is not there", "mismatch", () => ({ proxy: pad("0x01") })],
    ["no assertions", "no-assertions", () => ({ storage: {} })],
    ["no assertions in a partial check", "no-assertions", () => ({ storage: {}, partial: true })],
    ["two values for the same bits", "contradictory", () => ({ storage: { ...PACKED, "0x0": 1 } })],
    [
      "a node without eth_getProof",
      "no-proofs",
      async () => ({
        rpc: await frontWith(({ error }) => error(-32601, "no such method"), "eth_getProof"),
      }),
    ],
    [
      "a storage node that does not hash",
      "bad-proof",
      async () => ({
        rpc: await tampering("eth_getProof", ({ storageProof }) => {
          for (const answer of storageProof) answer.proof = answer.proof.map(flip);
        }),
      }),
    ],
    [
      "a proof of another state root",
      "bad-proof",
      async () => ({
        rpc: await tampering("eth_getBlockByNumber", (block) => {
          block.stateRoot = flip(block.stateRoot);
        }),
      }),
    ],
    [
      "a header that is not its hash's",
      "bad-proof",
      async () => ({
        rpc: await tampering("eth_getBlockByNumber", (block) =>
          Object.assign(block, { gasLimit: "0x1" }),
        ),
      }),
    ],
    [
      "a header of a form whose hash cannot be recomputed",
      "other-header",
      async () => ({
        rpc: await tampering("eth_getBlockByNumber", (block) =>
          Object.assign(block, { gasLimit: "0x1", extDataHash: "0x" }),
        ),
      }),
    ],
    [
      "code that is not the account's",
      "bad-proof",
      async () => ({
        rpc: await frontWith(({ result }) => result("0x00"), "eth_getCode"),
      }),
    ],
    [
      "proofs of another trie",
      "other-trie",
      async () => ({
        rpc: await tampering("eth_getProof", (proof) => {
          proof.accountProof = [`0x09${"11".repeat(64)}`];
        }),
      }),
    ],
    [
      "a block that is replaced meanwhile",
      "reorganised",
      async () => {
        let asked = 0;
        const replace = (block) => Object.assign(block, asked++ > 0 && { hash: flip(block.hash) });
        return { rpc: await tampering("eth_getBlockByNumber", replace) };
      },
    ],
  ];
  test.each(cases)("%s: %s", async (_, status, fields) => {
    expect(await verifyPacked(await fields())).toMatchObject({ verified: false, status });
  });

  test("state that was edited without a block is listed, but not as complete", async () => {
    const address = await chain.deploy("Packed");
    await rpc(chain.url, "anvil_setStorageAt", address, pad("0x9"), pad("0x1"));
    const listing = await server.call("dump_storage", { address, rpc: chain.url });
    expect(listing).toMatchObject({ complete: false, slots: 2 });
    await rpc(chain.url, "evm_mine");
    expect((await server.call("dump_storage", { address, rpc: chain.url })).complete).toBe(true);
  });
});

describe("an upgradeable token behind a proxy", () => {
  let implementation: string;
  const deployProxy = () =>
    chain.deploy("TokenProxy", implementation, calldata("initialize(address)", chain.from));
  beforeAll(async () => {
    implementation = await chain.deploy("Token");
  });

  test("round-trips, and then a secret role and a raw sstore are named, with standard methods only", async () => {
    const proxy = await deployProxy();
    await chain.send(proxy, "transfer(address,uint256)", B, 5n);
    await chain.send(proxy, "approve(address,uint256)", B, 6n);
    await chain.send(proxy, "grantRole(bytes32,address)", MINTER, B);
    const run = (...args: string[]) =>
      runCli([...args, "--rpc", chain.front.url], { cwd: chain.folder });
    expect(await run("scaffold", proxy, "--output", "token.ts")).toMatchObject({ code: 0 });
    const source = readFileSync(join(chain.folder, "token.ts"), "utf8");
    expect(source).toMatch(/^\/\/ NEEDS REVIEW/);
    expect(source).not.toContain("// REVIEW");
    expect(source).toContain(`s.add("ERC20Storage._allowances.${chain.from}.${B}", 6n);`);
    expect(source).toContain(`s.add("eip1967.implementation", "${implementation}");`);

    const seed = 0x1234567890abcdefn ** 2n;
    await chain.send(proxy, "tidy(uint256)", seed);
    await rpc(chain.url, "anvil_mine", 20);
    await chain.send(proxy, "poke(uint256)", seed);
    const pinned = await run("verify", "token.ts");
    expect(pinned.code).toBe(0);
    expect(pinned.stdout).toMatch(/^VERIFIED: \w+, as of block \d+ \(22 behind the latest\)$/m);
    expect(pinned.stdout).toContain("--block latest");
    const { code, stdout } = await run("verify", "token.ts", "--block", "latest", "--json");
    expect(code).toBe(1);
    const hidden = getAddress(pad(toHex(seed * 3n), { size: 20 }));
    expect(getValues(JSON.parse(stdout).files[0].verdicts[0].unasserted)).toEqual({
      [`AccessControlStorage._roles.${MINTER}.hasRole.${hidden}`]: true,
      [pad(toHex(seed * 3n))]: pad("0x07"),
    });
  });

  test("an upgrade between addresses shows the source diff, and an open initializer", async () => {
    const source = readFileSync(join(chain.folder, "Token.sol"), "utf8").replace(
      "contract Token is",
      "contract Next is",
    );
    const body = source.slice(0, source.indexOf("contract TokenProxy")).replace('"TKN"', '"NXT"');
    writeFileSync(join(chain.folder, "Next.sol"), body);
    const versions = { old: await deployProxy(), new: await chain.deploy("Next") };
    const result = await server.call("check_upgrade", versions);
    expect(result).toMatchObject({
      safe: false,
      findings: [{ kind: "initializable", variable: "initialize(address)" }],
    });
    expect(result.sourceDiff).toMatch(/^-.*"TKN".*\n\+.*"NXT"/m);
    await chain.send(versions.new, "lock()");
    expect((await server.call("check_upgrade", versions)).safe).toBe(true);
  });

  test("an initializer that only dislikes the made-up arguments is not taken as locked", async () => {
    const address = await chain.deploy("Picky");
    const { findings } = await server.call("check_upgrade", { old: address, new: address });
    expect(findings).toMatchObject([{ kind: "initializable", variable: "initialize(uint8)" }]);
  });

  test("a proxy whose admin is not the one in its slot is not verified", async () => {
    const setUp = calldata("initialize(address)", B);
    const address = await chain.deploy("TransparentUpgradeableProxy", implementation, B, setUp);
    const admin = toHex(BigInt(keccak256(toBytes("eip1967.proxy.admin"))) - 1n);
    await rpc(chain.url, "anvil_setStorageAt", address, admin, pad(B));
    await rpc(chain.url, "evm_mine");
    const claim = { address, contract: "Token", storage: await getStorage(address) };
    expect(await server.call("verify_deployment", claim)).toMatchObject({
      status: "partial",
      reason: expect.stringContaining("Immutable _admin"),
    });
  });

  test("a beacon's answer comes from proved state, and its code must be known", async () => {
    const beacon = await chain.deploy("UpgradeableBeacon", implementation, chain.from);
    const address = await chain.deploy("BeaconProxy", beacon, calldata("initialize(address)", B));
    const claim = { address, contract: "Token", storage: await getStorage(address) };
    await chain.send(beacon, "upgradeTo(address)", packed);
    const stale = await startFront((exchange) => {
      const isAsked =
        /^eth_(call|getStorageAt)$/.test(exchange.method) &&
        JSON.stringify(exchange.params).includes(beacon.toLowerCase());
      return isAsked ? exchange.result(pad(implementation)) : likeRealNetwork(chain.url)(exchange);
    });
    onTestFinished(stale.stop);
    expect(await server.call("verify_deployment", { ...claim, rpc: stale.url })).toMatchObject({
      status: "mismatch",
      implementation: packed,
    });
    await edit(beacon, () => `0x73${implementation.slice(2)}5f5260205ff3`);
    expect(await server.call("verify_deployment", claim)).toMatchObject({
      status: "partial",
      reason: expect.stringContaining("The code of the beacon"),
    });
  });

  test("a file is verified only with the code of the beacon and of the implementation", async () => {
    const beacon = await chain.deploy("UpgradeableBeacon", implementation, B);
    const address = await chain.deploy("BeaconProxy", beacon, calldata("initialize(address)", B));
    const scaffold = async () => (await server.call("scaffold_verification", { address })).source;
    const honest = await scaffold();
    await edit(beacon, () => `0x73${implementation.slice(2)}5f5260205ff3`);
    const unsourced = await scaffold();
    expect(honest).toMatch(/It matches \S+:UpgradeableBeacon\./);
    expect(unsourced).toContain("// The project has no source for it.");
    expect(await verdictsOn(honest, unsourced, without("implementation", unsourced))).toMatchObject(
      [
        { status: "mismatch", mismatches: [{ variable: `runtime code at ${beacon}` }] },
        partial(`The code of the beacon at ${beacon}`),
        partial(`The code that it delegates to, at ${implementation}`),
      ],
    );

    // The proxy never reads this slot, which hides that it has a beacon.
    const decoy = toHex(BigInt(keccak256(toBytes("eip1967.proxy.implementation"))) - 1n);
    await rpc(chain.url, "anvil_setStorageAt", address, decoy, pad(implementation));
    await rpc(chain.url, "evm_mine");
    const claim = { address, contract: "Token", storage: await getStorage(address) };
    expect(await server.call("verify_deployment", claim)).toMatchObject(partial(beacon));
  });

  test("a diamond is not verified without the code of its facets and of its loupe", async () => {
    const facets = [await chain.deploy("Loupe"), await chain.deploy("Jumper")];
    const address = await chain.deploy("Jewel", ...facets);
    const claim = { address, contract: "Jewel", storage: await getStorage(address) };
    const verdict = await server.call("verify_deployment", claim);
    for (const facet of facets) expect(verdict).toMatchObject(partial(facet));

    await server.call("scaffold_verification", { address, output: "diamond.ts" });
    const file = { file: "diamond.ts", blockNumber: "latest" };
    expect((await server.call("verify_deployment", file)).verified).toBe(true);
    const stranger = await transact(chain.url, { data: "0x6001600c60003960016000f300" });
    const other = await chain.deploy("Jewel", facets[0], stranger.contractAddress);
    await server.call("scaffold_verification", { address: other, output: "flawed.ts" });
    expect(await server.call("verify_deployment", { file: "flawed.ts" })).toMatchObject(
      partial(getAddress(stranger.contractAddress)),
    );
  });

  test("a proxy behind a proxy is followed on the outer one's storage", async () => {
    const relay = await chain.deploy("Relay");
    const { contractAddress: address } = await transact(chain.url, { data: getClone(relay) });
    await chain.send(relay, "point(address)", packed);
    await chain.send(address, "point(address)", implementation);
    await chain.send(address, "initialize(address)", B);
    const claim = { address, contract: "Token", storage: await getStorage(address) };
    expect(await server.call("verify_deployment", claim)).toMatchObject({
      verified: true,
      implementation,
    });
    await server.call("scaffold_verification", { address, output: "nested.ts" });
    expect(await server.call("verify_deployment", { file: "nested.ts" })).toMatchObject({
      verified: true,
      implementation,
    });
    const decoy = {
      address,
      contract: "Packed",
      storage: { "eip1967.implementation": implementation },
    };
    expect((await server.call("verify_deployment", decoy)).codeMatch).toBe("none");
    expect((await server.call("check_upgrade", { old: address, new: "Token" })).old).toContain(
      implementation,
    );
  });

  test("a transparent proxy, a beacon's and a clone verify too", async () => {
    const setUp = calldata("initialize(address)", B);
    const beacon = await chain.deploy("UpgradeableBeacon", implementation, B);
    const { contractAddress: clone } = await transact(chain.url, {
      data: getClone(implementation),
    });
    await transact(chain.url, { to: clone, data: setUp });
    const transparent = await chain.deploy("TransparentUpgradeableProxy", implementation, B, setUp);
    const proxies = [transparent, await chain.deploy("BeaconProxy", beacon, setUp), clone];
    for (const address of proxies) {
      const storage = await getStorage(address);
      expect(
        await server.call("verify_deployment", { address, contract: "Token", storage }),
      ).toMatchObject({ verified: true, implementation });
      await server.call("scaffold_verification", { address, output: `${address}.ts` });
    }
    const notesOn = async (old) => (await server.call("check_upgrade", { old, new: old })).notes;
    expect((await notesOn(clone)).join()).toContain("is a clone");
    expect((await notesOn(beacon)).join()).toContain("looks like a beacon");
    const imports = proxies.map((address) => `await import("./${address}.ts");`);
    writeFileSync(join(chain.folder, "proxies.ts"), imports.join(""));
    expect((await server.call("verify_deployment", { file: "proxies.ts" })).verdicts).toMatchObject(
      Array(3).fill({ verified: true, codeMatch: "exact" }),
    );
  });

  test("is not verified if the proxy runs other code than it names, or is unknown", async () => {
    const decoy = await chain.deploy("DecoyProxy", implementation, packed);
    const claim = { address: decoy, contract: "Token", storage: {} };
    expect(await server.call("verify_deployment", claim)).toMatchObject({
      verified: false,
      status: "unknown-proxy",
    });
    const named = { "eip1967.implementation": implementation };
    const itself = {
      address: decoy,
      contract: "DecoyProxy",
      storage: named,
      immutables: { real: packed },
    };
    expect(await server.call("verify_deployment", itself)).toMatchObject({
      status: "partial",
      reason: expect.stringContaining(`delegates to, at ${packed}`),
    });

    const proxy = await deployProxy();
    const { entries } = await server.call("dump_storage", { address: proxy });
    const storage = getValues(
      entries.filter(({ variable }) => !/from byte|eip1967/.test(variable)),
    );
    const honest = { ...claim, address: proxy, storage };
    expect(await server.call("verify_deployment", honest)).toMatchObject({
      verified: true,
      implementation,
    });
    const code = (await rpc(chain.url, "eth_getCode", proxy, "latest")).concat("00");
    await rpc(chain.url, "anvil_setCode", proxy, code);
    await rpc(chain.url, "evm_mine");
    expect((await server.call("verify_deployment", honest)).status).toBe("unknown-proxy");
    expect(
      (await server.call("verify_deployment", { ...honest, proxy: keccak256(code) })).verified,
    ).toBe(true);
  });
});

describe("a box behind a proxy", () => {
  let box: string;
  let proxy: string;
  const setUp = calldata("initialize()");
  beforeAll(async () => {
    box = await chain.deploy("Box");
    proxy = await chain.deploy("TokenProxy", box, setUp);
  });
  const upgrade = (next: string, old = proxy) => server.call("check_upgrade", { old, new: next });

  test("the initializers of a version that is not deployed are tried, or said not to be", async () => {
    for (const old of [proxy, "Box"]) {
      expect((await upgrade("OpenBox", old)).findings).toMatchObject([
        { variable: "initialize()" },
      ]);
    }
    expect((await upgrade("SizedBox")).conditions).toEqual([
      expect.stringMatching(/^initialize\(\) .* not tried/),
    ]);
  });

  test("an initializer whose caller picks the version is a finding", async () => {
    expect((await upgrade("VersionBox")).findings).toMatchObject([
      { variable: "reset(uint64)", message: expect.stringContaining("again and again") },
    ]);
  });

  test("an initializer in doubt is a condition, as is a new variable's initial value", async () => {
    const { conditions, notes } = await upgrade("DoubtfulBox");
    for (const words of [
      "must set cap",
      "must call picky(uint8)",
      "must call wrapped()",
      "hidden(bytes) must refuse a stranger on the proxy",
      "initializeFee(uint8) must refuse a stranger on the proxy",
    ]) {
      expect(conditions.join()).toContain(words);
    }
    expect(notes.filter((note) => note.includes("locked on the proxy"))).toEqual([
      expect.stringContaining("initialize()"),
    ]);
  });

  test("locks that no argument opens leave no condition", async () => {
    expect(await upgrade("DoneBox")).toMatchObject({ safe: true, conditions: [] });
  });

  test("without a proxy, a reinitializer is a condition", async () => {
    expect((await upgrade("Box", "Box")).conditions).toEqual([]);
    expect((await upgrade("NextBox", "Box")).conditions.join()).toContain("seize() must refuse");
  });

  test("an initializer that a stranger can call on the upgraded proxy is a condition, if it works once", async () => {
    for (const next of ["NextBox", await chain.deploy("NextBox")]) {
      expect(await upgrade(next)).toMatchObject({
        safe: true,
        conditions: [expect.stringContaining("must call seize()")],
        notes: expect.arrayContaining([expect.stringContaining("migrate() refuses a stranger")]),
      });
    }
    const text = await server.text("check_upgrade", { old: proxy, new: "NextBox" });
    expect(text).toMatch(/^SAFE ONLY ON 1 CONDITION/);
    expect((await upgrade("CarelessBox")).findings).toMatchObject([
      { variable: "initializeAgain()", message: expect.stringContaining("again and again") },
    ]);
  });

  test("behind a beacon, whose upgrade calls nothing, it is a finding", async () => {
    const beacon = await chain.deploy("UpgradeableBeacon", box, B);
    const old = await chain.deploy("BeaconProxy", beacon, setUp);
    expect((await upgrade("NextBox", old)).findings).toMatchObject([{ variable: "seize()" }]);
  });

  test("a scaffold and a listing name the constant that a slot equals", async () => {
    const { notes } = await server.call("dump_storage", { address: proxy });
    expect(notes).toContainEqual(
      expect.stringMatching(/^The slot \S+ is the constant STATUS_SLOT/),
    );
    const { source } = await server.call("scaffold_verification", { address: proxy });
    expect(source).toMatch(/s\.add\w*Slot\(.*\); \/\/ The slot is the constant STATUS_SLOT\./);
  });
});

test("a fork's state is that of its block with the local changes, mined or not", async () => {
  const address = await chain.deploy("Crowd");
  await chain.send(address, "fill(uint256,uint256,bool)", 0n, 30n, true);
  const fork = await startAnvil({ fork: { url: chain.front.url } });
  onTestFinished(fork.stop);
  const dump = () => server.call("dump_storage", { address, rpc: fork.url });
  const storage = getValues((await dump()).entries);
  const claim = { address, contract: "Crowd", storage, rpc: fork.url };
  expect((await server.call("verify_deployment", claim)).verified).toBe(true);

  await rpc(fork.url, "anvil_setStorageAt", address, pad("0x9"), pad("0x1"));
  expect((await server.call("verify_deployment", claim)).unasserted).toMatchObject([
    { slot: "0x9" },
  ]);
  await transact(fork.url, {
    to: address,
    data: calldata("fill(uint256,uint256,bool)", 30n, 31n, false),
  });
  const listing = await dump();
  expect(listing).toMatchObject({
    complete: true,
    slots: 32,
    unchecked: [expect.stringContaining("fork")],
  });
  const after = getValues(listing.entries);
  expect(Object.keys(after).filter((path) => path.startsWith("balances."))).toHaveLength(31);
  expect((await server.call("verify_deployment", { ...claim, storage: after })).verified).toBe(
    true,
  );

  const [{ slot, variable }] = listing.entries;
  await rpc(fork.url, "anvil_setStorageAt", address, pad(slot), pad("0x0"));
  expect(
    (await server.call("verify_deployment", { ...claim, storage: after })).mismatches,
  ).toMatchObject([{ variable, actual: "0" }]);
});

test("a node that says it is a fork cannot change the state of a block that is pinned by hash", async () => {
  const address = await chain.deploy("Packed");
  const { hash } = await rpc(chain.url, "eth_getBlockByNumber", "latest", false);
  const fork = await startAnvil({ fork: { url: chain.front.url } });
  onTestFinished(fork.stop);
  await rpc(fork.url, "anvil_setStorageAt", address, pad("0x9"), pad("0x1"));
  const claim = { address, storage: { ...PACKED, "0x9": 1 }, rpc: fork.url };
  expect((await verifyPacked(claim)).verified).toBe(true);
  expect((await verifyPacked({ ...claim, blockNumber: hash })).verified).toBe(false);
  await server.call("scaffold_verification", { address, rpc: fork.url, output: "forked.ts" });
  expect(
    (await server.call("verify_deployment", { file: "forked.ts", rpc: fork.url })).verified,
  ).toBe(true);
});

test.each([true, false])(
  "1,000 slots are listed and named in few calls (logged: %s)",
  async (loudly) => {
    const address = await chain.deploy("Crowd");
    await chain.send(address, "fill(uint256,uint256,bool)", 0n, 1000n, loudly);
    const before = chain.front.methods.length;
    const { entries, complete } = await server.call("dump_storage", { address, contract: "Crowd" });
    expect(complete).toBe(true);
    expect(entries.filter(({ variable }) => variable)).toHaveLength(1000);
    expect(chain.front.methods.length - before).toBeLessThanOrEqual(loudly ? 20 : 30);
  },
);

test("1,000 slots are listed in 20 calls by a node that has no logs and no past", async () => {
  const address = await chain.deploy("Crowd");
  await chain.send(address, "fill(uint256,uint256,bool)", 0n, 1000n, false);
  const latest = await rpc(chain.url, "eth_blockNumber");
  const front = await startFront((exchange) => {
    const { method, params, error } = exchange;
    const isPast = method === "eth_getLogs" || (method === "eth_getProof" && params[2] !== latest);
    return isPast ? error(-32000, "missing trie node") : likeRealNetwork(chain.url)(exchange);
  });
  onTestFinished(front.stop);
  const listing = await server.call("dump_storage", { address, contract: "Crowd", rpc: front.url });
  expect(listing).toMatchObject({ complete: true, slots: 1000 });
  expect(front.methods.length, front.methods.join()).toBeLessThanOrEqual(20);
});

test("a key that is in no log is looked for first in the blocks that have one", async () => {
  const address = await chain.deploy("Crowd");
  await chain.send(address, "pay(uint256)", 7n);
  await rpc(chain.url, "anvil_mine", 100);
  const before = chain.front.methods.length;
  const { entries } = await server.call("dump_storage", { address, contract: "Crowd" });
  expect(entries[0].variable).toBe(`balances.${getAddress(keccak256(pad("0x07")).slice(0, 42))}`);
  const proofs = chain.front.methods.slice(before).filter((method) => method === "eth_getProof");
  expect(proofs.length).toBeLessThanOrEqual(3);
});

test("a file is checked against the embedded chain, also after an edit that no block holds", async () => {
  const client = await connect({ ...chain.server, flags: ["--allow-scripts"] });
  onTestFinished(client.close);
  const { address } = await client.call("deploy_contract", { contract: "Packed" });
  await client.call("scaffold_verification", { address, output: "embedded.ts" });
  expect((await client.call("verify_deployment", { file: "embedded.ts" })).verified).toBe(true);
  await client.call("set_state", { address, storage: { paused: true } });
  const { mismatches } = await client.call("verify_deployment", { file: "embedded.ts" });
  expect(mismatches).toMatchObject([{ variable: "paused", expected: "false", actual: "true" }]);
});
