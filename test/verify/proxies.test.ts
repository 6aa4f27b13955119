import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getAddress, keccak256, pad, toBytes, toHex } from "viem";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { runCli } from "../support/cli.js";
import { likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { B, calldata, transact } from "../support/verify-chain.js";
import {
  chain,
  cloneInitCode,
  edit,
  fetchStorage,
  getValues,
  packed,
  server,
  verdictsOn,
  without,
} from "./served-chain.js";

const MINTER = keccak256(toBytes("MINTER"));

const partial = (words) => ({ status: "partial", reason: expect.stringContaining(words) });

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
    const claim = { address, contract: "Token", storage: await fetchStorage(address) };
    expect(await server.call("verify_deployment", claim)).toMatchObject({
      status: "partial",
      reason: expect.stringContaining("Immutable _admin"),
    });
  });

  test("a beacon's answer comes from proved state, and its code must be known", async () => {
    const beacon = await chain.deploy("UpgradeableBeacon", implementation, chain.from);
    const address = await chain.deploy("BeaconProxy", beacon, calldata("initialize(address)", B));
    const claim = { address, contract: "Token", storage: await fetchStorage(address) };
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
    const claim = { address, contract: "Token", storage: await fetchStorage(address) };
    expect(await server.call("verify_deployment", claim)).toMatchObject(partial(beacon));
  });

  test("a diamond is not verified without the code of its facets and of its loupe", async () => {
    const facets = [await chain.deploy("Loupe"), await chain.deploy("Jumper")];
    const address = await chain.deploy("Jewel", ...facets);
    const claim = { address, contract: "Jewel", storage: await fetchStorage(address) };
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
    const { contractAddress: address } = await transact(chain.url, { data: cloneInitCode(relay) });
    await chain.send(relay, "point(address)", packed);
    await chain.send(address, "point(address)", implementation);
    await chain.send(address, "initialize(address)", B);
    const claim = { address, contract: "Token", storage: await fetchStorage(address) };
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
      data: cloneInitCode(implementation),
    });
    await transact(chain.url, { to: clone, data: setUp });
    const transparent = await chain.deploy("TransparentUpgradeableProxy", implementation, B, setUp);
    const proxies = [transparent, await chain.deploy("BeaconProxy", beacon, setUp), clone];
    for (const address of proxies) {
      const storage = await fetchStorage(address);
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
