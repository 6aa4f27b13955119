import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { listPrecompiles } from "../../src/evm/precompiles/index.js";
import type { Hardfork } from "../../src/evm/types.js";
import type { Address, Hex } from "../../src/primitives/bytes.js";
import { assemble, fromWords, op, toBytes, toHex, toWords } from "./assembler.js";
import { filled, INPUTS, join } from "./precompile-inputs.js";
import { type Reference, startReference } from "./reference.js";

const GAS = 5_000_000n;
const PROBE: Address = `0x${"ab".repeat(20)}`;

const getAddress = (number: number): Address => `0x${number.toString(16).padStart(40, "0")}`;

function call(hardfork: Hardfork, number: number, input: Uint8Array, gas = GAS) {
  const address = getAddress(number);
  const contract = listPrecompiles(hardfork).get(address);
  if (!contract) throw new Error(`${hardfork} has no precompile at ${address}.`);
  const frame = { depth: 1, caller: PROBE, address, codeAddress: address, value: 0n };
  return contract({ kind: "staticcall", ...frame, input, gas });
}

/** Calls the precompile from a contract that reports the verdict, the gas spent and the output. */
async function callOnAnvil(anvil: Reference, number: number, input: Uint8Array) {
  const code = assemble(
    op("CALLDATACOPY", 0, 0, "CALLDATASIZE"),
    ["GAS", op("STATICCALL", GAS, number, 0, "CALLDATASIZE", 0, 0), "GAS"],
    [32, "MSTORE", 0, "MSTORE", 64, "MSTORE"],
    op("RETURNDATACOPY", 96, 0, "RETURNDATASIZE"),
    op("RETURN", 0, op("ADD", 96, "RETURNDATASIZE")),
  );
  // Five pushes, CALLDATASIZE, a warm call and GAS.
  const overhead = 5n * 3n + 2n + 100n + 2n;
  const overrides = { [PROBE]: { code: toHex(code) } };
  const reply = toBytes(
    await anvil.request<Hex>("eth_call", { to: PROBE, data: toHex(input) }, "latest", overrides),
  );
  const [succeeded, after = 0n, before = 0n] = toWords(reply);
  return {
    success: succeeded === 1n,
    gasUsed: before - after - overhead,
    output: toHex(reply.subarray(96)),
  };
}

/** Each input, no input, and the first one cut short, lengthened and with one bit changed. */
function withDamage(inputs: Uint8Array[]): Uint8Array[] {
  const [first = filled(0)] = inputs;
  const flipped = [0, 31, first.length - 1].map((at) =>
    first.map((byte, index) => (index === at ? byte ^ 1 : byte)),
  );
  return [...inputs, filled(0), first.subarray(0, -1), join(first, filled(1, 1)), ...flipped];
}

describe("against Anvil", () => {
  let osaka: Reference;
  let prague: Reference;
  beforeAll(async () => {
    [osaka, prague] = await Promise.all([startReference("osaka"), startReference("prague")]);
  });
  afterAll(() => Promise.all([osaka.stop(), prague.stop()]));

  const ofOsaka = Object.keys(INPUTS).map((key): [number, Hardfork] => [Number(key), "osaka"]);
  test.each<[number, Hardfork]>([...ofOsaka, [5, "prague"]])(
    "precompile %i has the same verdict, gas and output under %s",
    async (number, hardfork) => {
      const anvil = hardfork === "osaka" ? osaka : prague;
      const inputs = withDamage(INPUTS[number] ?? []);
      for (const input of inputs) {
        const { status, gasUsed, output } = call(hardfork, number, input);
        const ours = { success: status === "success", gasUsed, output: toHex(output) };
        expect(ours, toHex(input)).toEqual(await callOnAnvil(anvil, number, input));
      }
      expect(call(hardfork, number, inputs[0] ?? filled(0)).status).toBe("success");
    },
  );

  test.each([
    [12, 160],
    [14, 288],
  ])("precompile %i gives the same discount on any number of terms", async (number, termSize) => {
    for (let terms = 1; terms <= 130; terms++) {
      const input = filled(terms * termSize);
      const { gasUsed } = await callOnAnvil(osaka, number, input);
      expect(call("osaka", number, input).gasUsed).toBe(gasUsed);
    }
  });
});

test.each<[Hardfork, number]>([
  ["berlin", 9],
  ["shanghai", 9],
  ["cancun", 10],
  ["prague", 17],
  ["osaka", 18],
])("%s has %i precompiles", (hardfork, size) => {
  expect(listPrecompiles(hardfork).size).toBe(size);
});

test("a call succeeds on exactly its price, and one gas less is all spent", () => {
  expect(call("osaka", 2, filled(33), 84n)).toMatchObject({ status: "success", gasUsed: 84n });
  expect(call("osaka", 2, filled(33), 83n)).toEqual({
    status: "out of gas",
    gasUsed: 83n,
    output: filled(0),
  });
});

test("modexp allocates nothing for absurd lengths, even when gas is no limit", () => {
  const gas = 2n ** 63n;
  expect(call("prague", 5, fromWords(2n ** 32n, 1n, 1n), gas).output).toEqual(filled(1));
  expect(call("prague", 5, fromWords(1n, 2n ** 50n, 1n), gas).output).toEqual(filled(1));
  expect(call("prague", 5, fromWords(1n, 1n, 2n ** 32n), gas).status).toBe("precompile failed");
});

test("changing an output does not change the next answer", () => {
  const [input = filled(0)] = INPUTS[1] ?? [];
  const first = call("osaka", 1, input).output;
  const expected = toHex(first);
  first.fill(0);
  expect(toHex(call("osaka", 1, input).output)).toBe(expected);
});
