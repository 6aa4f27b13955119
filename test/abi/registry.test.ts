import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import {
  encodeAbiParameters,
  encodeErrorResult,
  encodeEventTopics,
  pad,
  parseAbi,
  toEventSelector,
} from "viem";
import { describe, expect, test } from "vitest";
import { AbiRegistry } from "../../src/abi/registry.js";
import { standardAbi } from "../../src/abi/standards.js";
import { cast } from "../support/cast.js";

const B = "0x0000000000000000000000000000000000001234";
const word = (value) => encodeAbiParameters([{ type: "uint256" }], [value]);
const error = (declaration, ...args) =>
  encodeErrorResult({ abi: parseAbi([`error ${declaration}`]), args });
const wrapped = (reason, details = "0x") =>
  error("WrappedError(address,bytes4,bytes,bytes)", B, "0x12345678", reason, details);

function knowing(...declarations) {
  const abiRegistry = new AbiRegistry();
  abiRegistry.learnAbi(parseAbi(declarations));
  return abiRegistry;
}

describe("decodeRevert", () => {
  const abiRegistry = knowing(
    "error InsufficientBalance(uint256 has, uint256 needs)",
    "error HookFailed()",
  );
  const custom = error("InsufficientBalance(uint256,uint256)", 0n, 5n);

  test.each([
    ["0x", "no reason given"],
    [error("Error(string)", "too late"), "too late"],
    [error("Error(string)", ""), 'Error("")'],
    [error("Error(string)", "a\n\n\u202Eb"), "a b"],
    [error("Panic(uint256)", 0x11n), "Panic(0x11): arithmetic overflow or underflow"],
    [custom, "InsufficientBalance(0, 5)"],
    [`${custom}ff`, "InsufficientBalance(0, 5) (and 1 byte not decoded)"],
    [error("ERC721NonexistentToken(uint256)", 7n), "ERC721NonexistentToken(7)"],
    [
      wrapped(wrapped(error("Error(string)", "no")), error("HookFailed()")),
      `WrappedError(${B}, 0x12345678, WrappedError(${B}, 0x12345678, Error("no"), 0x), HookFailed())`,
    ],
    ["0xdeadbeef", "unknown error 0xdeadbeef"],
    ["0xdead", "raw data 0xdead"],
    [`0x08c379a0${"ff".repeat(32)}`, `malformed Error(string) with data 0x${"ff".repeat(32)}`],
  ])("explains revert %#", (data, reason) => {
    expect(abiRegistry.decodeRevert(data).reason).toBe(reason);
  });

  test("gives a wrapped error's cause, and says when another ABI is needed for it", () => {
    expect(abiRegistry.decodeRevert(wrapped(custom))).toMatchObject({
      explained: true,
      cause: { args: { has: "0", needs: "5" } },
    });
    expect(new AbiRegistry().decodeRevert(wrapped(custom)).explained).toBe(false);
  });

  test("stays short however long or deeply wrapped the data is", () => {
    let deep = custom;
    for (let i = 0; i < 200; i++) deep = wrapped(deep);
    for (const data of [
      deep,
      error("Error(string)", "x".repeat(500_000)),
      `0x${"ab".repeat(3e6)}`,
    ]) {
      const { reason } = abiRegistry.decodeRevert(data);
      expect(reason).toContain("cut at");
      expect(reason.length).toBeLessThan(5000);
    }
  });
});

describe("decodeCall", () => {
  test("does not choose between two functions with one selector, unless one is the target's", () => {
    const abiRegistry = knowing(
      "function burn(uint256)",
      "function collate_propagate_storage(bytes16)",
    );
    const data = cast("calldata", "burn(uint256)", "0");
    expect(abiRegistry.decodeCall(data)).toBeUndefined();
    expect(abiRegistry.decodeCall(data, parseAbi(["function burn(uint256)"]))?.text).toBe(
      "burn(0)",
    );
    expect(abiRegistry.decodeCall(cast("calldata", "burn(uint256)", "1"))?.text).toBe("burn(1)");
  });
});

describe("decodeLog", () => {
  const transfer = [toEventSelector("Transfer(address,address,uint256)"), pad(B), pad(B)];

  test("tells a token's Transfer from an NFT's by the count of topics", () => {
    const abiRegistry = new AbiRegistry();
    const amount = abiRegistry.decodeLog({ topics: transfer, data: word(2_500_000n) });
    const nft = abiRegistry.decodeLog({ topics: [...transfer, word(7n)], data: "0x" });
    expect(amount?.args).toEqual({ from: B, to: B, value: "2500000" });
    expect(nft?.args).toEqual({ from: B, to: B, tokenId: "7" });
  });

  test.each([
    ["data to spare", { topics: transfer, data: `${word(1n)}00` }],
    ["too few topics", { topics: transfer.slice(0, 2), data: word(1n) }],
    ["a dirty address", { topics: transfer.with(1, word(1n << 200n)), data: word(1n) }],
    ["no topics", { topics: [], data: "0x" }],
  ])("leaves a log with %s undecoded", (_, log) => {
    expect(new AbiRegistry().decodeLog(log)).toBeUndefined();
  });

  test("does not guess which argument is indexed when two ABIs disagree", () => {
    const declarations = [
      "event Set(uint256 indexed a, uint256 b)",
      "event Set(uint256 a, uint256 indexed b)",
    ];
    const own = parseAbi(declarations.slice(1));
    const log = { topics: encodeEventTopics({ abi: own, args: { b: 2n } }), data: word(1n) };
    expect(knowing(...declarations).decodeLog(log)).toBeUndefined();
    expect(knowing(...declarations).decodeLog(log, own)?.text).toBe("Set(a: 1, b: 2)");
  });

  test("decodes an anonymous event only with its emitter's ABI", () => {
    const abi = [{ ...parseAbi(["event Note(uint256 indexed id)"])[0], anonymous: true }];
    const abiRegistry = new AbiRegistry();
    abiRegistry.learnAbi(abi);
    expect(abiRegistry.decodeLog({ topics: [word(4n)], data: "0x" })).toBeUndefined();
    expect(abiRegistry.decodeLog({ topics: [word(4n)], data: "0x" }, abi)?.text).toBe(
      "Note(id: 4)",
    );
  });

  test("keeps every value when names clash", () => {
    const abi = parseAbi(["event E(uint8, uint8 arg0, uint8 __proto__)"]);
    const data = `${word(1n)}${word(2n).slice(2)}${word(3n).slice(2)}`;
    const decoded = new AbiRegistry().decodeLog({ topics: encodeEventTopics({ abi }), data }, abi);
    expect(decoded?.args).toEqual({ arg0_: "1", arg0: "2", arg2: "3" });
  });
});

test("the standard errors and events are as OpenZeppelin declares them", () => {
  const require = createRequire(import.meta.url);
  const names = ["ERC20", "ERC721", "ERC1155", "ERC4626", "IERC1967", "Ownable"];
  const theirs = names.flatMap((name) => {
    const path = require.resolve(`@openzeppelin/contracts/build/contracts/${name}.json`);
    return JSON.parse(readFileSync(path, "utf8")).abi;
  });
  const shape = ({ name, inputs = [] }) =>
    `${name}(${inputs.map((param) => `${param.type}${param.indexed ? " indexed" : ""} ${param.name}`)})`;
  const isWrappedEther = (item) => item.inputs.at(-1).name === "wad";
  const ours = standardAbi().filter((item) => item.type !== "function" && !isWrappedEther(item));
  expect(theirs.map(shape)).toEqual(expect.arrayContaining(ours.map(shape)));
});
