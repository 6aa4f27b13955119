import { describe, expect, test } from "vitest";
import { Evm } from "../../src/evm/evm.js";
import { MAIN, NOBODY, SECOND, SENDER } from "./addresses.js";
import { assemble, type Code, Label, op, returning, toWords } from "./assembler.js";
import { callMain, engineWith, TIERS } from "./engine.js";
import { MAX } from "./words.js";

const BLOCK_GAS = 30_000_000n;

/** Each call keeps a 64th back, so it takes this much to go 1,024 deep. */
const DEEP_GAS = 10n ** 14n;

function forever(...body: Code[]): Code {
  const top = new Label();
  return [top.here, body, op("JUMP", top)];
}

const FAR = [
  2n ** 31n,
  2n ** 32n - 32n,
  2n ** 32n,
  2n ** 63n,
  2n ** 64n - 1n,
  2n ** 64n,
  2n ** 255n,
  MAX,
];

/** Everything that takes an area of memory. */
const AREA_USERS: Record<string, (offset: Code, size: Code) => Code> = {
  KECCAK256: (offset, size) => op("KECCAK256", offset, size),
  CALLDATACOPY: (offset, size) => op("CALLDATACOPY", offset, 0, size),
  CODECOPY: (offset, size) => op("CODECOPY", offset, 0, size),
  EXTCODECOPY: (offset, size) => op("EXTCODECOPY", MAIN, offset, 0, size),
  "MCOPY to": (offset, size) => op("MCOPY", offset, 0, size),
  "MCOPY from": (offset, size) => op("MCOPY", 0, offset, size),
  LOG0: (offset, size) => op("LOG0", offset, size),
  CREATE: (offset, size) => op("CREATE", 0, offset, size),
  CREATE2: (offset, size) => op("CREATE2", 0, offset, size, 0),
  "CALL's input": (offset, size) => op("CALL", 0, NOBODY, 0, offset, size, 0, 0),
  "STATICCALL's output": (offset, size) => op("STATICCALL", 0, NOBODY, 0, 0, offset, size),
  RETURN: (offset, size) => op("RETURN", offset, size),
};

describe.each(TIERS)("in the %s", (tier) => {
  const evm = new Evm({ hardfork: "osaka", tier });

  function run(code: Code, gasLimit = BLOCK_GAS) {
    evm.reset({ hardfork: "osaka", tier });
    evm.setAccount(MAIN, { code: assemble(code), nonce: 1n });
    return callMain(evm, { gasLimit });
  }

  function expectAllGasSpent(code: Code): void {
    expect(run(code)).toMatchObject({ gasUsed: BLOCK_GAS, logs: [], output: new Uint8Array(0) });
  }

  test.each(["CALL", "CALLCODE", "DELEGATECALL", "STATICCALL"])(
    "%s goes 1,024 deep, with a nearly full stack in every frame, and no further",
    (kind) => {
      const value = kind.startsWith("CALL") ? [0] : [];
      const recursion = op(kind, "GAS", "ADDRESS", ...value, 0, 0, 0, 32);
      const code = [Array(1000).fill("PC"), recursion, returning(op("ADD", op("MLOAD", 0), 1))];
      expect(toWords(run(code, DEEP_GAS).output)).toEqual([1025n]);
    },
  );

  test("init code that creates itself stops 1,024 deep", () => {
    const data = assemble(op("CODECOPY", 0, 0, "CODESIZE"), op("CREATE", 0, 0, "CODESIZE"));
    const fresh = engineWith([], { tier });
    expect(callMain(fresh, { to: undefined, data, gasLimit: DEEP_GAS }).status).toBe("success");
    const created = [...fresh.dump().keys()].filter((address) => ![SENDER, MAIN].includes(address));
    expect(created).toHaveLength(1025);
  });

  test("the stack holds 1,024 words and not one more", () => {
    expect(run(Array(1024).fill("PC")).status).toBe("success");
    expect(run(Array(1025).fill("PC")).status).toBe("stack overflow");
    expect(run(forever("PC")).status).toBe("stack overflow");
  });

  test.each(Object.entries(AREA_USERS))("%s cannot pay for a far or long area", (_name, use) => {
    for (const far of FAR) {
      // A constant and a computed operand take different paths through the JIT.
      for (const operand of [far, op("ADD", far, "CALLVALUE")]) {
        expectAllGasSpent(use(operand, 1));
        expectAllGasSpent(use(1, operand));
        expect(run(use(operand, 0)).status).toBe("success");
      }
    }
  });

  test.each(["MLOAD", "MSTORE", "MSTORE8"])("%s cannot pay for a far offset", (name) => {
    for (const far of FAR) {
      expectAllGasSpent(op(name, far, 1));
      expectAllGasSpent(op(name, op("ADD", far, "CALLVALUE"), 1));
    }
  });

  test("a jump's target is all 256 bits", () => {
    for (const high of [2n ** 32n, 2n ** 64n, 2n ** 255n]) {
      const target = new Label();
      expect(run([op("JUMP", op("ADD", target, high)), target.here]).status).toBe("invalid jump");
    }
  });

  test("a JUMPDEST inside a push is no target, and a push may run off the end", () => {
    expect(run([op("JUMP", 4), Uint8Array.of(0x60, 0x5b)]).status).toBe("invalid jump");
    expect(run(Uint8Array.of(0x7f, 0x01)).gasUsed).toBe(21_003n);
  });

  test("120 million gas of writes to new transient slots reach no limit of the engine", () => {
    const writes = Array.from({ length: 200 }, () => op("TSTORE", "GAS", "ADDRESS"));
    const evm = engineWith(forever(writes), { hardfork: "prague", tier });
    expect(callMain(evm, { gasLimit: 120_000_000n }).status).toBe("out of gas");
  });

  test.each<[string, Code]>([
    ["does nothing", []],
    ["grows memory", op("MSTORE", "MSIZE", 1)],
    ["logs", op("LOG0", 0, 1000)],
    ["fills storage", op("SSTORE", "GAS", 1)],
    ["fills transient storage", op("TSTORE", "GAS", 1)],
    ["hashes", [op("MSTORE", 0, "GAS"), op("KECCAK256", 0, 64), "POP"]],
    ["touches accounts", [op("BALANCE", "GAS"), "POP"]],
    ["creates contracts", [op("CREATE", 0, 0, 49_152), "POP"]],
  ])("an endless loop that %s runs out of gas and leaves nothing", (_name, body) => {
    expect(run(forever(body))).toMatchObject({
      status: "out of gas",
      gasUsed: BLOCK_GAS,
      logs: [],
    });
    expect([...evm.dump().keys()].sort()).toEqual([SENDER, MAIN]);
    expect(evm.dump().get(MAIN)?.storage.size).toBe(0);
  });

  test("megabytes of return data arrive whole", () => {
    const size = 2 * 2 ** 20;
    const relay = [
      op("CALL", "GAS", SECOND, 0, 0, 0, 0, 0),
      op("RETURNDATACOPY", 0, 0, "RETURNDATASIZE"),
    ];
    const fresh = engineWith([relay, op("REVERT", 0, "RETURNDATASIZE")], { tier });
    fresh.setAccount(SECOND, { code: assemble(op("MSTORE8", size - 1, 7), op("RETURN", 0, size)) });
    const { status, output } = callMain(fresh, { gasLimit: BLOCK_GAS });
    expect([status, output.length, output.indexOf(7)]).toEqual(["revert", size, size - 1]);
  });

  test("return data that is asked for again and again does not pile up", () => {
    const fresh = engineWith(forever(op("CALL", "GAS", SECOND, 0, 0, 0, 0, 0), "POP"), { tier });
    fresh.setAccount(SECOND, { code: assemble(op("RETURN", 0, 32_768)) });
    const before = process.memoryUsage.rss();
    // Some 1.8 GB in all.
    expect(callMain(fresh, { gasLimit: 10n * BLOCK_GAS }).status).toBe("out of gas");
    expect(process.memoryUsage.rss() - before).toBeLessThan(100 * 2 ** 20);
  });

  test("memory that a frame has dirtied is zero for the next", () => {
    const dirty = [op("MLOAD", 5000), op("MSTORE", 5000, MAX), 0, "MSTORE", op("RETURN", 0, 32)];
    const ask = [op("CALL", "GAS", SECOND, 0, 0, 0, 0, 32), "POP"];
    const fresh = engineWith([ask, ask, returning(op("MLOAD", 0), op("MLOAD", 5100))], { tier });
    fresh.setAccount(SECOND, { code: assemble(dirty) });
    expect(toWords(callMain(fresh).output)).toEqual([0n, 0n]);
    expect(toWords(callMain(fresh).output)).toEqual([0n, 0n]);
  });
});
