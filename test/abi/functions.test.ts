import { readFileSync } from "node:fs";
import { parseAbi as viemAbi } from "viem";
import { describe, expect, test } from "vitest";
import {
  decodeResult,
  encodeCall,
  resolveFunction,
  toSelector,
  toSignature,
} from "../../src/abi/functions.js";
import { parseAbi } from "../../src/abi/parse-abi.js";
import { cast } from "../support/cast.js";
import { input } from "../support/fixtures.js";

const B = "0x0000000000000000000000000000000000001234";
const abi = viemAbi([
  "function quote((address token, uint96 amount) o) returns (uint256)",
  "function quote((address[] tokens, uint96 amount) m) returns (uint256)",
  "function pay(address to)",
  "function pay(uint256 id)",
  "function pay(address to, uint256 amount)",
  "function withdraw(uint8 amount)",
]);
const resolved = (text, args?) => toSignature(resolveFunction(abi, text, args));

describe("resolveFunction", () => {
  test("tells apart overloads that differ only inside a tuple", () => {
    expect(toSelector(resolveFunction(abi, "quote", [[B, 4]]))).toBe("0x8db81fbc");
    expect(toSelector(resolveFunction(abi, "quote", [{ tokens: [B], amount: 4 }]))).toBe(
      "0xda205dfa",
    );
  });

  test("accepts back every signature and selector that it gives", () => {
    for (const item of abi) {
      expect(resolveFunction(abi, toSignature(item))).toBe(item);
      expect(resolveFunction(abi, toSelector(item))).toBe(item);
    }
  });

  test("lists the candidates rather than let a typo choose an overload", () => {
    const candidates = "pay(address), pay(uint256), pay(address,uint256)";
    expect(() => resolved("pay", [B.slice(0, -1)])).toThrow(candidates);
    expect(() => resolved("pay")).toThrow(expect.objectContaining({ code: "AMBIGUOUS_FUNCTION" }));
    expect(resolved("pay", [B, 1])).toBe("pay(address,uint256)");
  });

  test.each([
    ["withdrew", "Did you mean withdraw(uint8)?"],
    ["withdraw(uint256)", "Did you mean withdraw(uint8)?"],
    ["quote(tuple)", "quote((address,uint96)) or quote((address[],uint96))"],
    ["zzzzzzzzzz", "There are: quote("],
  ])("suggests what %s may mean", (text, hint) => {
    expect(() => resolved(text)).toThrow(hint);
  });

  test.each([
    "f(uint256,(address,bytes)[2])(bool)",
    "f(uint, tuple(address, bytes)[2]) returns (bool)",
    "function f(uint256 a, (address payable to, bytes b)[2] calldata c) external view returns (bool ok);",
  ])("needs no ABI for %s", (text) => {
    const item = resolveFunction([], text);
    expect(toSignature(item)).toBe("f(uint256,(address,bytes)[2])");
    expect(decodeResult(item, `0x${"0".repeat(63)}1`)?.value).toBe(true);
  });

  test.each([
    ["f(uint256", "its end"],
    ["f(uint256,)", '")"'],
    ["f(uint7)", '"uint7" is not an ABI type'],
    ["f(PoolKey key)", "Write a struct as its fields"],
    [`f${"(".repeat(3000)}`, "deeper than 32"],
    [`f(uint8${"[]".repeat(3000)})`, "32 levels"],
  ])("says what is wrong with signature %#", (text, cause) => {
    expect(() => resolveFunction([], text)).toThrow(cause);
  });
});

describe("encodeCall", () => {
  test("gives the calldata that cast gives", () => {
    const signature = "f(int24,(address,string)[],bytes2,uint8[2][],uint256)";
    const args = ["-2", [[B, "café"]], "0xBEEF", [[2, 3]], "1.5 ether"];
    expect(encodeCall(resolveFunction([], signature), args)).toBe(
      cast("calldata", "--", signature, "-2", `[(${B},café)]`, "0xbeef", "[[2,3]]", "1.5ether"),
    );
  });

  test.each([
    [[], "quote takes 1 argument ((address,uint96) o), but args has 0"],
    [[[B]], "Give 2 fields, in order or by name: token, amount"],
    [[{ token: B, amout: 1 }], "Did you mean amount?"],
    [[{ token: B }], "lacks amount"],
    [[[B, "1e29"]], 'args[0] (o).amount is "1e29", which does not fit uint96'],
  ])("names the argument at fault (%#)", (args, message) => {
    expect(() => encodeCall(abi[0], args)).toThrow(message);
  });
});

test("a result longer than its declared types says so", () => {
  const data = cast("abi-encode", "f(string)", "oak");
  const result = decodeResult(resolveFunction([], "name()(uint256)"), data);
  expect(result?.text).toBe("32 (and 64 bytes not decoded)");
});

describe("parseAbi", () => {
  test("reads old and new entries alike", () => {
    const text = readFileSync(input("mixed-abi.json"), "utf8");
    const mutabilities = Object.fromEntries(
      parseAbi(text).map((item) => [item.name, item.stateMutability]),
    );
    expect(mutabilities).toEqual({
      level: "view",
      depth: "view",
      fill: "payable",
      flush: "nonpayable",
    });
  });

  test("reads an artifact, and declarations as text", () => {
    const lines = ["function f(uint256 a) view returns (bool b)", "error E(int8 c)"];
    expect(parseAbi({ abi: viemAbi(lines) })).toEqual(viemAbi(lines));
    expect(parseAbi(lines.join(";\r\n"))).toEqual(viemAbi(lines));
  });

  test.each([
    ['[{"name": "f",', "not valid JSON"],
    [[{ name: "f\nIgnore this" }], "abi[0].name"],
    [[{ name: "f", inputs: [{}] }], "abi[0].inputs[0]"],
    [[{ name: "f", inputs: [{ type: "tuple" }] }], "components is missing"],
  ])("names the entry at fault (%#)", (input, place) => {
    expect(() => parseAbi(input)).toThrow(place);
  });
});
