import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getAddress, getContractAddress, keccak256, pad } from "viem";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../support/client.js";
import { rpc } from "../support/node-front.js";
import { B, calldata, transact } from "../support/verify-chain.js";
import {
  chain,
  edit,
  fetchStorage,
  frontWith,
  getValues,
  PACKED,
  packed,
  server,
  verdictsOn,
  verifyPacked,
  without,
} from "./served-chain.js";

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
    const claim = { address, contract: "Jumper", storage: await fetchStorage(address) };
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
