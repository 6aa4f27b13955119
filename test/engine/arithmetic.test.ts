import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Evm } from "../../src/evm/evm.js";
import { MAIN } from "./addresses.js";
import { assemble, type Code, fromWords, Label, op, returning, toWords } from "./assembler.js";
import { callMain, TIERS } from "./engine.js";
import {
  closePair,
  count,
  evaluate,
  hardDivision,
  MAX,
  OPERATIONS,
  type Operation,
  word,
} from "./words.js";

/** Code that leaves one word on the stack, and that word. `slot` is where calldata holds `value`. */
type Operand = { code: Code; value: bigint };
type Supply = (value: bigint, slot: number) => Operand;

const loaded: Supply = (value, slot) => ({ code: op("CALLDATALOAD", 32 * slot), value });
const pushed: Supply = (value) => ({ code: value, value });

function applied(name: string, ...operands: Operand[]): Operand {
  return {
    code: op(name, ...operands.map(({ code }) => code)),
    value: evaluate(name, ...operands.map(({ value }) => value)),
  };
}

function narrowed(name: string, constant: bigint): Supply {
  return (value, slot) => applied(name, pushed(constant, slot), loaded(value, slot));
}

/** A jump ends the block, so the operand has to cross from one to the next. */
const carriedOver: Supply = (value, slot) => {
  const next = new Label();
  return { code: [loaded(value, slot).code, op("JUMPI", next, "CALLVALUE"), next.here], value };
};

// The JIT folds constants and tracks which limbs are zero, so each source is its own path.
const WIDTHS = [1n, 8n, 32n, 33n, 63n, 64n, 65n, 96n, 127n, 128n, 129n, 160n, 192n, 255n];
const supply = fc.oneof(
  fc.constantFrom(loaded, pushed, carriedOver),
  fc.constantFrom(...WIDTHS.map((bits) => narrowed("AND", (1n << bits) - 1n))),
  fc.constantFrom(
    ...WIDTHS.flatMap((bits) => [narrowed("SHR", 256n - bits), narrowed("SHL", bits)]),
  ),
  fc.constantFrom(
    narrowed("LT", MAX / 3n),
    narrowed("BYTE", 31n),
    narrowed("SIGNEXTEND", 7n),
    narrowed("AND", MAX - (MAX >> 64n)),
  ),
);

function getOperands({ arity, takesCount }: Operation): fc.Arbitrary<bigint[]> {
  if (takesCount) return fc.tuple(fc.oneof({ arbitrary: count, weight: 5 }, word), word);
  if (arity === 1) return fc.tuple(word);
  if (arity === 2)
    return fc.oneof(fc.tuple(word, word), fc.tuple(word, count), hardDivision, closePair);
  return fc.oneof(
    fc.tuple(word, word, word),
    fc.tuple(word, closePair).map(([first, pair]) => [first, ...pair]),
    hardDivision.map(([dividend = 0n, divisor = 0n]) => [dividend, 1n, divisor]),
  );
}

/** Whether a jump on the operand is taken, since a comparison and its jump may be fused. */
function branchedOn({ code, value }: Operand): Operand {
  const taken = new Label();
  return { code: [1, op("JUMPI", taken, code), "POP", 0, taken.here], value: BigInt(value !== 0n) };
}

describe.each(TIERS)("the %s", (tier) => {
  const evm = new Evm({ hardfork: "osaka", tier });

  function install(code: Code): void {
    evm.reset({ hardfork: "osaka", tier });
    evm.setAccount(MAIN, { code: assemble(code) });
  }

  function resultsOn(inputs: bigint[]): bigint[] {
    return toWords(callMain(evm, { data: fromWords(...inputs) }).output);
  }

  function expectValues(expressions: Operand[], inputs: bigint[]): void {
    install(returning(...expressions.map(({ code }) => code)));
    expect(resultsOn(inputs)).toEqual(expressions.map(({ value }) => value));
  }

  describe.each(OPERATIONS)("$name", (operation) => {
    const { name, arity } = operation;

    test("agrees with BigInt on operands from calldata", () => {
      install(returning(applied(name, ...Array(arity).fill(0n).map(loaded)).code));
      const property = fc.property(getOperands(operation), (values) => {
        return resultsOn(values)[0] === evaluate(name, ...values);
      });
      fc.assert(property, { seed: 1, numRuns: /DIV|MOD/.test(name) ? 4000 : 1000 });
    });

    test("agrees with BigInt on constant, mixed and narrowed operands", () => {
      const mix = fc.array(supply, { minLength: arity, maxLength: arity });
      const mixes = fc.array(mix, { minLength: 6, maxLength: 6 });
      const property = fc.property(getOperands(operation), mixes, (values, drawn) => {
        const constantAt = (slot: number) => values.map((_, at) => (at === slot ? pushed : loaded));
        const all = [
          values.map(() => pushed),
          ...values.map((_, slot) => constantAt(slot)),
          ...drawn,
        ];
        const results = all.map((supplies) =>
          applied(name, ...supplies.map((from, slot) => from(values[slot] ?? 0n, slot))),
        );
        expectValues([...results, ...results.map(branchedOn)], values);
      });
      fc.assert(property, { seed: 2, numRuns: 20 });
    });
  });

  test("agrees with BigInt on results that feed further operations", () => {
    type Tree = (inputs: bigint[]) => Operand;
    const leaf = fc.tuple(supply, fc.nat(3)).map<Tree>(
      ([from, slot]) =>
        (inputs) =>
          from(inputs[slot] ?? 0n, slot),
    );
    const over = (child: fc.Arbitrary<Tree>) =>
      fc.tuple(fc.constantFrom(...OPERATIONS), child, child, child).map<Tree>(
        ([{ name, arity }, ...children]) =>
          (inputs) =>
            applied(name, ...children.slice(0, arity).map((tree) => tree(inputs))),
      );
    const shallow = fc.oneof(leaf, over(leaf), over(leaf));
    const trees = fc.array(fc.oneof(over(shallow), over(over(shallow))), {
      minLength: 8,
      maxLength: 8,
    });
    const property = fc.property(trees, fc.tuple(word, word, word, count), (forest, inputs) => {
      expectValues(
        forest.map((tree) => tree(inputs)),
        inputs,
      );
    });
    fc.assert(property, { seed: 3, numRuns: 150 });
  });
});
