import fc from "fast-check";
import { type AbiFunction, encodeFunctionData, parseAbi } from "viem";
import { expect, test } from "vitest";
import { type AbiType, parseAbiType } from "../../abi/abi-type.js";
import { toSelector, toSignature } from "../../abi/functions.js";
import { INTS } from "../../evm/fuzz-loop/driver.js";
import { bytesToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { type TargetFunction, WAIT } from "../generation/call.js";
import { toTupleType } from "../generation/value-type.js";
import { wordsToBytes } from "../generation/words.js";
import { CallTemplate, PLAIN } from "./call-template.js";
import { printSequence } from "./print.js";
import { hasHoles, readSequence } from "./resolve.js";

const at = (n: number) => `0x${n.toString(16).padStart(40, "0")}` as const;
const [MAIN, OTHER, FIRST, SECOND] = [at(0xaa), at(0xbb), at(0x10000), at(0x20000)];

const ABI = parseAbi([
  "function none()",
  "function from(uint8 x)",
  "function pay(address to, uint256 amount) payable",
  "function say(string text, bytes data, bytes4 tag, int16 tick)",
  "function place((address maker, uint96[] sizes) order, bool[2] flags)",
  "function set(uint256 x)",
  "function set(bool x)",
  "function set(int8 x)",
]);

function getTargets(abi: readonly AbiFunction[], address = MAIN, contract = "Main") {
  const callables = abi.map((item) => ({
    address,
    contract,
    name: item.name,
    signature: toSignature(item),
    function: item,
    selector: toSelector(item),
    payable: true,
  }));
  return { callables, senders: [FIRST, SECOND] };
}

const CAST = getTargets(ABI);
CAST.callables.push(
  ...getTargets(parseAbi(["function none()", "function mint(uint256)"]), OTHER, "Token").callables,
);

const read = (text: string, targets = CAST) => readSequence(text, targets, () => undefined);

function getCalldata(text: string, targets = CAST) {
  const targetFunctions = targets.callables.map(
    (one) =>
      ({
        ...WAIT,
        ...one,
        valueType: toTupleType(one.function.inputs.map(parseAbiType)),
      }) as TargetFunction,
  );
  return read(text, targets).map((pattern) => {
    const { targetFunction, words } = new CallTemplate(pattern, targetFunctions).fill(PLAIN, () =>
      expect.unreachable(),
    );
    return (
      toSelector(targetFunction.function as AbiFunction) +
      bytesToHex(wordsToBytes(words.slice(INTS))).slice(2)
    );
  });
}

const viem = (functionName: string, ...args: unknown[]) =>
  encodeFunctionData({ abi: ABI, functionName, args } as never);

test("values of every kind are written as in Solidity", () => {
  expect(
    getCalldata(`say("a;b \\"c\\" \\u00e9\\x21 // d", hex"00_ff", "ab", -2);
      say('', 0x, 0x01020304, min) /* ; */ ;;
      place((Token, [1e3, 1.5 gwei, max]), [true, false])
      place({sizes: [], maker: address(16)}, [false, false]);`),
  ).toEqual([
    viem("say", 'a;b "c" é! // d', "0x00ff", "0x61620000", -2),
    viem("say", "", "0x", "0x01020304", -32768),
    viem("place", { maker: OTHER, sizes: [1000n, 1_500_000_000n, 2n ** 96n - 1n] }, [true, false]),
    viem("place", { maker: at(16), sizes: [] }, [false, false]),
  ]);
});

test("an escaped backslash starts no further escape", () => {
  expect(getCalldata(String.raw`say("\\x41 \\\x41 \\u0041", 0x, 0, 0)`)).toEqual([
    viem("say", String.raw`\x41 \A \u0041`, "0x", "0x00000000", 0),
  ]);
});

test("an overload is chosen by the shape of its arguments or by its types, never by a guess", () => {
  const signatures = read("set(true)\nset(uint)(1)\nset(int8)(1)").map(
    ({ call }) => call?.signature,
  );
  expect(signatures).toEqual(["set(bool)", "set(uint256)", "set(int8)"]);
  expect(() => read("set(1000)")).toThrow("matches set(uint256), set(int8)");
});

test("a bare name is the tested contract's before another's", () => {
  const owners = read("none(); mint(1); Token.none(); 0xbb.none(); Token::none()");
  expect(owners.map(({ call }) => call?.to)).toEqual([MAIN, OTHER, OTHER, OTHER, OTHER]);
});

test("a step takes a sender, a value and a delay in any order, and as a report prints them", () => {
  const expected = { from: SECOND, value: 5n, delay: { seconds: 60, blocks: 2 } };
  for (const text of [
    "Main.none() from 0x20000, with 5 wei, after 60 seconds and 2 blocks",
    "none{value: 5}() after 2 blocks and 1 minute from 0x20000",
  ])
    expect(read(text)).toMatchObject([expected]);
  expect(read("*wait* 1 day\nwait 1 block; none()\nfrom(1), 2 times")).toMatchObject([
    { delay: { seconds: 86_400, blocks: 0 } },
    { delay: { seconds: 0, blocks: 1 } },
    { call: { signature: "none()" } },
    { call: { signature: "from(uint8)" } },
    { call: { signature: "from(uint8)" } },
  ]);
});

test("a placeholder can stand anywhere", () => {
  const holed = [
    "pay(?, 1)",
    "place((0x1, [1, ?]), [true, true])",
    "none() from ?",
    "none() with ?",
    "wait ?",
  ];
  for (const text of holed) expect(read(text).map(hasHoles)).toEqual([true]);
  expect(read("pay(0x1, 0) with 0").map(hasHoles)).toEqual([false]);
});

test.each([
  ["none(); pay(0x1 2)", 17, 'expected "," or ")"'],
  ["none() none()", 8, 'expected ";"'],
  ["none(); pya(0x1, 2)", 9, "No function 'pya' in the contract ABI. Did you mean pay?"],
  ["pay(0x1, -1)", 10, 'amount is "-1", which is negative'],
  ["pay(0x1, 1.5)", 10, "decimal point but no unit"],
  ["from(256)", 6, "does not fit uint8"],
  ['say("a, 0x, 0x00000000, 0)', 5, "this string to be closed"],
  ['say("", "0x12", 0x00000000, 0)', 9, "could be text or hex"],
  ['say("", 0x, 0x12, 0)', 13, "has 1 byte, not 4"],
  ['say("", 0x, "abcde", 0)', 13, "has 5 bytes, not 4"],
  ["place((0x1, 2), [true, true])", 13, "order.sizes takes an array"],
  ["place((0x1, []), [true])", 18, "flags takes 2 elements, not 1"],
  ["none() after 1 ether", 14, "A delay is time or blocks"],
  ["none() with 1 with 2", 20, "already has one"],
  ["none(), 1001 times", 1, "1000 steps at most"],
  [`from(${"[".repeat(100_000)})`, 39, "nest 32 levels"],
])("a mistake is shown with its place (%#)", (text, column, cause) => {
  expect(() => read(text)).toThrow(cause);
  expect(() => read(text)).toThrow(`At column ${column}: `);
});

test("a mistake in a later line is shown with that line", () => {
  expect(() => read("none()\n  from(x)")).toThrow("At line 2, column 8: none() from(▶x)");
});

const TYPES = fc.letrec((tie) => ({
  param: fc.oneof(
    { depthSize: "small", maxDepth: 3 },
    fc
      .constantFrom(
        "uint256",
        "uint8",
        "int256",
        "int24",
        "address",
        "bool",
        "bytes",
        "bytes3",
        "bytes32",
        "string",
      )
      .map((type) => ({ type })),
    fc
      .tuple(tie("param"), fc.constantFrom("[]", "[2]"))
      .map(([param, suffix]) => ({ ...param, type: param.type + suffix })),
    fc
      .array(tie("param"), { minLength: 1, maxLength: 3 })
      .map((components) => ({ type: "tuple", components })),
  ),
})).param;

function getValues(type: AbiType): fc.Arbitrary<unknown> {
  const hex = (minLength: number, maxLength: number) =>
    fc.uint8Array({ minLength, maxLength }).map(bytesToHex);
  switch (type.kind) {
    case "integer": {
      const min = type.signed ? -(1n << BigInt(type.bits - 1)) : 0n;
      return fc.bigInt({ min, max: min + (1n << BigInt(type.bits)) - 1n });
    }
    case "address":
      return fc.oneof(hex(20, 20), fc.nat().map(at));
    case "bool":
      return fc.boolean();
    case "fixedBytes":
      return hex(type.size, type.size);
    case "bytes":
      return hex(0, 40);
    case "string":
      return fc.oneof(fc.string(), fc.string({ unit: "binary" }));
    case "array":
      return fc.array(getValues(type.element), {
        minLength: type.length ?? 0,
        maxLength: type.length ?? 3,
      });
    case "tuple":
      return fc.tuple(...type.fields.map((field) => getValues(field.type)));
  }
}

test("any call that is printed reads back as the calldata that viem encodes", () => {
  const calls = fc
    .array(TYPES, { maxLength: 4 })
    .chain((inputs) =>
      fc.tuple(
        fc.constant(inputs),
        fc.tuple(...inputs.map((input) => getValues(parseAbiType(input)))),
      ),
    );
  fc.assert(
    fc.property(calls, fc.bigInt(0n, 10n ** 20n), fc.nat(), ([inputs, args], value, seconds) => {
      const item = {
        type: "function",
        name: "f",
        inputs,
        outputs: [],
        stateMutability: "payable",
      } as AbiFunction;
      const targets = getTargets([item]);
      const data = encodeFunctionData({ abi: [item], args });
      const step = { seconds, blocks: 1, call: { from: SECOND, to: MAIN, data, value } };
      const text = printSequence([step, step], targets);
      expect(getCalldata(text, targets)).toEqual([data, data]);
      const [pattern] = read(text, targets);
      expect([pattern?.from, pattern?.value ?? 0n, pattern?.delay]).toEqual([
        SECOND,
        value,
        { seconds, blocks: 1 },
      ]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("any text is read, or refused with its place", () => {
  const pieces = [
    ..."()[]{},;:?.\"'\\\n -",
    "//",
    "/*",
    "*/",
    "0x",
    "1",
    "e",
    "hex",
    "pay",
    "say",
    "place",
    "set",
    "none",
    "uint8",
    "from",
    "with",
    "after",
    "and",
    "times",
    "wait",
    "value",
    "ether",
    "Token",
    "address",
    "calling back",
    "\u202e",
  ];
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...pieces), { maxLength: 14 }),
      fc.constantFrom("", "pay(", "none()", "place(("),
      (parts, start) => {
        try {
          expect(read(start + parts.join("")).length).toBeGreaterThan(0);
        } catch (error) {
          expect(error).toBeInstanceOf(CupelError);
          expect((error as Error).message).toMatch(
            /^[^\n\u202e]* At (line \d+, )?column \d+: [^\n\u202e]*$/,
          );
        }
      },
    ),
    { seed: 1, numRuns: 5000 },
  );
});

test("random values are read as they are printed", () => {
  const draws = [0n, -5n, 2n ** 159n, 2n ** 256n - 1n];
  const call = { from: SECOND, to: MAIN, data: toSelector(ABI[0]), value: 0n, draws };
  const steps = [
    { seconds: 3, blocks: 0, call, checkSeed: 0 },
    { seconds: 1, blocks: 0, checkSeed: 9 },
  ];
  expect(read(printSequence(steps, CAST))).toMatchObject([
    { draws, checkSeed: 0, from: SECOND },
    { checkSeed: 9 },
  ]);
  expect(() => read("none() drawing 5")).toThrow("a list of numbers");
  expect(() => read("none() drawing [?]")).toThrow("A random value takes a single value");
});
