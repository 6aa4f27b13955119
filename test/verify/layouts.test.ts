import fc from "fast-check";
import { getAddress, pad, toHex } from "viem";
import { expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { Node } from "../../src/chain/node.js";
import { Endpoint } from "../../src/chain/rpc/endpoint.js";
import { SimulationPool } from "../../src/simulation/simulation-pool.js";
import { checkBuild } from "../../src/verify/code/check-build.js";
import { dump } from "../../src/verify/dump.js";
import { verify } from "../../src/verify/verify.js";
import { rpc } from "../support/node-front.js";
import { open, scratch } from "../support/scratch.js";
import { transact } from "../support/verify-chain.js";

/** A type, with Solidity that stores values in a variable of it, and the assertions that say so. */
type Sample = {
  type: string;
  structs: string[];
  fill(place: string, path: string): { code: string; truth: [string, unknown][] };
};
type Plain = { type: string; literal: string; value: unknown };

const integer = fc.tuple(fc.integer({ min: 1, max: 32 }), fc.boolean()).chain(([size, signed]) => {
  const top = 1n << BigInt(8 * size - Number(signed));
  const type = `${signed ? "" : "u"}int${8 * size}`;
  return fc
    .bigInt(signed ? -top : 1n, top - 1n)
    .filter((value) => value !== 0n)
    .map((value) => ({ type, literal: `${value}`, value }));
});
const bytes = (minLength: number, maxLength: number) =>
  fc.uint8Array({ minLength, maxLength, min: 1, size: "max" }).map((array) => toHex(array));
const plain: fc.Arbitrary<Plain> = fc.oneof(
  integer,
  fc.constantFrom(
    { type: "bool", literal: "true", value: true },
    { type: "Phase", literal: "Phase.C", value: "C" },
    { type: "Price", literal: "Price.wrap(-9)", value: -9n },
  ),
  bytes(20, 20).map((hex) => ({ type: "address", literal: getAddress(hex), value: hex })),
  bytes(1, 32).map((hex) => ({
    type: `bytes${hex.length / 2 - 1}`,
    literal: `hex"${hex.slice(2)}"`,
    value: hex,
  })),
  bytes(1, 70).map((hex) => ({ type: "bytes", literal: `hex"${hex.slice(2)}"`, value: hex })),
  fc
    .integer({ min: 1, max: 70 })
    .map((n) => ({ type: "string", literal: `"${"k".repeat(n)}"`, value: "k".repeat(n) })),
);

let structCount = 0;
const joined = (parts: ReturnType<Sample["fill"]>[]) => ({
  code: parts.map(({ code }) => code).join(""),
  truth: parts.flatMap(({ truth }) => truth),
});
const { sample } = fc.letrec<{ sample: Sample }>((tie) => ({
  sample: fc.oneof(
    { maxDepth: 3, depthSize: "medium" },
    plain.map(
      ({ type, literal, value }): Sample => ({
        type,
        structs: [],
        fill: (place, path) => ({ code: `${place} = ${literal};`, truth: [[path, value]] }),
      }),
    ),
    fc.tuple(plain, tie("sample")).map(
      ([key, inner]): Sample => ({
        type: `mapping(${key.type} => ${inner.type})`,
        structs: inner.structs,
        fill: (place, path) => inner.fill(`${place}[${key.literal}]`, `${path}.${key.value}`),
      }),
    ),
    fc.tuple(tie("sample"), fc.integer({ min: 1, max: 3 }), fc.boolean()).map(
      ([inner, length, isFixed]): Sample => ({
        type: `${inner.type}[${isFixed ? length : ""}]`,
        structs: inner.structs,
        fill: (place, path) =>
          joined([
            ...(isFixed
              ? []
              : [
                  {
                    code: `${place}.push();`.repeat(length),
                    truth: [[`${path}.length`, length]] as never,
                  },
                ]),
            ...Array.from({ length }, (_, i) => inner.fill(`${place}[${i}]`, `${path}.${i}`)),
          ]),
      }),
    ),
    fc.array(tie("sample"), { minLength: 1, maxLength: 3 }).map((members): Sample => {
      const type = `S${structCount++}`;
      const struct = `struct ${type} { ${members.map((one, i) => `${one.type} m${i};`).join(" ")} }`;
      return {
        type,
        structs: [...members.flatMap(({ structs }) => structs), struct],
        fill: (place, path) =>
          joined(members.map((one, i) => one.fill(`${place}.m${i}`, `${path}.m${i}`))),
      };
    }),
  ),
}));

test("for random layouts the truth verifies, and a flipped bit, an added slot or a dropped assertion fails", async () => {
  const variables = fc.array(sample, { minLength: 3, maxLength: 6 });
  const cases = fc.sample(fc.tuple(variables, fc.nat(), fc.nat(255)), { seed: 8, numRuns: 12 });
  const contracts = cases.map(([samples], n) => {
    const { code, truth } = joined(samples.map((one, i) => one.fill(`v${i}`, `v${i}`)));
    const declarations = samples.map((one, i) => `${one.structs.join(" ")} ${one.type} v${i};`);
    return {
      truth,
      source: `contract C${n} { ${declarations.join(" ")} constructor() { ${code} } }`,
    };
  });
  const header = "pragma solidity ^0.8.20; enum Phase { A, B, C } type Price is int40;";
  const project = await open(
    scratch({ "C.sol": [header, ...contracts.map(({ source }) => source)].join("\n") }),
  );
  const builds = await project.buildFile("C.sol", { bytecode: true, storageLayout: true });
  const [{ url, stop }, engines] = [await startAnvil(), new SimulationPool()];
  onTestFinished(async () => void (await Promise.all([stop(), engines.close()])));
  const setting = {
    node: new Node({ endpoint: new Endpoint(url) }),
    engines: async () => engines,
    task: {},
  };

  for (const [n, { truth, source }] of contracts.entries()) {
    const [, pick, bit] = cases[n];
    const build = builds.find(({ contract }) => contract.name === `C${n}`);
    const { creation, storageLayout: layout } = build.contract;
    const checkCode = (context) => checkBuild(build, [], context.account, context).then(() => ({}));
    const { contractAddress: address } = await transact(url, { data: creation.object });
    const verifyPairs = async (pairs: [string, unknown][]) => {
      const storage = {
        layout,
        assertions: pairs.map(([path, value]) => ({ path, value })),
        partial: false,
      };
      return (await verify(setting, { address, block: "latest", checkCode, storage })).status;
    };
    const statusWith = async (slot: string, word: bigint) => {
      const snapshot = await rpc(url, "evm_snapshot");
      await rpc(url, "anvil_setStorageAt", address, slot, toHex(word, { size: 32 }));
      await rpc(url, "evm_mine");
      return verifyPairs(truth).finally(() => rpc(url, "evm_revert", snapshot));
    };

    expect(await verifyPairs(truth), source).toBe("verified");
    const { holdings, inconclusive } = await dump(
      setting,
      { address, block: "latest" },
      async () => layout,
    );
    expect([inconclusive, holdings.filter(({ location }) => !location)], source).toEqual([
      undefined,
      [],
    ]);
    expect(await verifyPairs(truth.toSpliced(pick % truth.length, 1)), source).toBe("mismatch");
    const { entry, word } = holdings[pick % holdings.length];
    expect(await statusWith(entry.slot, word ^ (1n << BigInt(bit))), source).toBe("mismatch");
    expect(await statusWith(pad(toHex(BigInt(pick + 1) << 100n)), 1n), source).toBe("mismatch");
  }
});
