import fc from "fast-check";
import { formatEther, getAddress } from "viem";
import { describe, expect, test } from "vitest";
import { CupelError } from "../primitives/errors.js";
import { parseAddress, parseBytes, parseInteger } from "./values.js";

fc.configureGlobal({ seed: 1 });

describe("parseInteger", () => {
  test.each([
    [1000, 1000n],
    [2 ** 53 - 1, 9007199254740991n],
    ["1000000000000000000001", 1000000000000000000001n],
    ["0x3E8", 1000n],
    ["0x0000_03e8", 1000n],
    ["0x1e18", 7704n],
    ["1_000", 1000n],
    ["1e18", 1000000000000000000n],
    ["1.5E+6", 1500000n],
    ["1500e-2", 15n],
    ["1.5 ether", 1500000000000000000n],
    [".5 ETH", 500000000000000000n],
    ["0.000000000000000001 ether", 1n],
    ["2gwei", 2000000000n],
    ["1e3 wei", 1000n],
    ["1.5 days", 129600n],
    ["\uFEFF 7\u00A0ether\r\n", 7000000000000000000n],
    ["max", 2n ** 256n - 1n],
  ])("reads %j", (input, expected) => {
    expect(parseInteger(input, "value")).toBe(expected);
  });

  test.each([
    [2 ** 53, "past 2^53"],
    [1e21, "past 2^53"],
    [1.5, "not a whole number"],
    ["1,000", "two ways"],
    ["1,5 ether", "two ways"],
    ["1 000", "two ways"],
    ["1.000", "no unit"],
    ["0010", "decimal or hex"],
    ["1.5 wei", "fraction of a wei"],
    ["0.0000000000000000001 ether", "fraction of a wei"],
    ["1e-1", "not whole"],
    ["5 USDC", "unknown unit"],
    ["3e8f1", "looks like hex"],
    ["-1", "negative"],
    ["--1", "not a number"],
    ["1e78", "does not fit uint256"],
    ["1e999999999", "exponent"],
    ["9".repeat(100_000), "too long"],
    ["1\u200B0", "<U+200B>"],
    ["", "not a number"],
    ["0x", "not a number"],
    ["1__0", "not a number"],
    [true, "not a number"],
    [undefined, "value is missing"],
  ])("refuses case %# and names the cause", (input, cause) => {
    expect(() => parseInteger(input, "value")).toThrow(cause);
  });

  test("holds a signed type to its range", () => {
    const int8 = { signed: true, bits: 8 };
    const edges = ["-128", "-0x80", "min", "127"].map((text) => parseInteger(text, "x", int8));
    expect(edges).toEqual([-128n, -128n, -128n, 127n]);
    for (const text of ["-129", "128", "0xff"]) {
      expect(() => parseInteger(text, "x", int8)).toThrow("-128 to 127");
    }
  });

  test("reads any amount back from decimal, hex and ether", () => {
    fc.assert(
      fc.property(fc.bigInt(0n, 2n ** 256n - 1n), (n) => {
        for (const text of [`${n}`, `0x${n.toString(16)}`, `${formatEther(n)} ether`]) {
          expect(parseInteger(text, "x")).toBe(n);
        }
      }),
    );
  });

  test("answers any text with a number in range or an error of ours", () => {
    const unit = fc.constantFrom(..."019.e-+_x ,f", "ether", "0x");
    fc.assert(
      fc.property(fc.string({ unit }), (text) => {
        try {
          const value = parseInteger(text, "x", { bits: 64 });
          return value >= 0n && value < 2n ** 64n;
        } catch (error) {
          return error instanceof CupelError;
        }
      }),
      { numRuns: 3000 },
    );
  });
});

describe("parseAddress", () => {
  const address = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed";

  test("takes any address in lower case, upper case or with its checksum", () => {
    fc.assert(
      fc.property(fc.stringMatching(/^[0-9a-f]{40}$/), (digits) => {
        for (const text of [
          `0x${digits}`,
          `0x${digits.toUpperCase()}`,
          getAddress(`0x${digits}`),
        ]) {
          expect(parseAddress(text, "to")).toBe(`0x${digits}`);
        }
      }),
    );
  });

  test.each([
    [address.slice(0, -1), "39 digits"],
    [`${address}0`, "41 digits"],
    [address.replace("aA", "Aa"), "wrong checksum"],
    [address.slice(2), "does not start with 0x"],
    [address.replace("0", "O"), "does not start with 0x"],
    [address.replace("53", "5O"), "character 11"],
    ["vitalik.eth", "ENS"],
    [4660, "not text"],
  ])("refuses %s", (input, cause) => {
    expect(() => parseAddress(input, "to")).toThrow(cause);
  });

  test("pads a short address only when asked to", () => {
    for (const input of ["0x10", 16, 16n]) {
      expect(parseAddress(input, "sender", { short: true })).toBe(`0x${"0".repeat(38)}10`);
    }
    expect(() => parseAddress("0x10", "to")).toThrow("2 digits");
  });

  test("does not repeat a private key given as an address", () => {
    for (const key of ["ab".repeat(32), `0x${"ab".repeat(32)}`]) {
      expect(() => parseAddress(key, "from")).toThrow(/^from is "(0x)?abab…"/);
    }
  });
});

test("bytes are whole, and a fixed size is never padded", () => {
  expect(parseBytes(" 0xBEEF\n", "data")).toBe("0xbeef");
  expect(() => parseBytes("0xbee", "data")).toThrow("odd number of digits (3)");
  expect(() => parseBytes("0x01", "salt", { size: 32 })).toThrow("1 byte, not 32");
});
