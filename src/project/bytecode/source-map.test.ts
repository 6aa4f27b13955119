import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeSourceMap, getLineNumber, renumberSources } from "./source-map.js";

const SEED = { seed: 1 };

const instructions = fc.array(
  fc.record({
    opcode: fc.oneof(fc.nat(255), fc.constantFrom(0x5f, 0x60, 0x7f, 0x80)),
    start: fc.integer({ min: -1, max: 2 }),
    length: fc.integer({ min: -1, max: 2 }),
    file: fc.integer({ min: -1, max: 3 }),
    jump: fc.constantFrom("i", "o", "-"),
    depth: fc.nat(1),
  }),
  { minLength: 1, maxLength: 60, size: "max" },
);

/** Assembles and compresses as solc's manual says: a repeated field is empty, and so is dropped at the end. */
function assemble(list) {
  const bytes: number[] = [];
  const offsets: number[] = [];
  let before: unknown[] = [];
  const entries = list.map(({ opcode, start, length, file, jump, depth }) => {
    offsets.push(bytes.length);
    const immediate = opcode > 0x5f && opcode < 0x80 ? opcode - 0x5f : 0;
    bytes.push(opcode, ...Array(immediate).fill(0x61));
    const fields = [start, length, file, jump, depth];
    const entry = fields.map((field, i) => (field === before[i] ? "" : field)).join(":");
    before = fields;
    return entry.replace(/:+$/, "");
  });
  return { offsets, code: getCode(bytes, entries.join(";")) };
}

function getCode(bytes, sourceMap: string) {
  return {
    object: `0x${Buffer.from(bytes).toString("hex")}`,
    sourceMap,
    links: {},
    immutables: [],
  };
}

test("each instruction gets the range that was compressed, with its file renumbered", () => {
  const names = new Map(["b.sol", "a.sol", "unused.sol"].entries());
  const property = fc.property(instructions, (list) => {
    const { offsets, code } = assemble(list);
    const expected = (renumber) =>
      list.map(({ start, length, file, jump }, i) => {
        return [offsets[i], { start, length, file: renumber(file), jump }];
      });
    expect([...decodeSourceMap(code)]).toEqual(expected((file) => file));
    const renumbered = renumberSources(code, names, ["a.sol", "b.sol"]);
    expect([...decodeSourceMap(renumbered)]).toEqual(expected((file) => [1, 0][file] ?? -1));
  });
  fc.assert(property, SEED);
});

test("a corrupt map gives only whole numbers, and only for offsets in the code", () => {
  const unit = fc.constantFrom(..."0123456789;;:::-io.xe ");
  const property = fc.property(
    fc.uint8Array(),
    fc.string({ unit, size: "large" }),
    (bytes, map) => {
      for (const [pc, { start, length, file }] of decodeSourceMap(getCode(bytes, map))) {
        expect(pc).toBeLessThan(bytes.length);
        expect([start, length, file].every(Number.isSafeInteger)).toBe(true);
      }
    },
  );
  fc.assert(property, SEED);
});

test("a byte's line is one more than the line feeds before it", () => {
  const unit = fc.constantFrom("a", "é", "😀", "\n", "\r\n");
  const property = fc.property(fc.string({ unit, size: "medium" }), (content) => {
    const source = { path: "A.sol", content };
    let line = 1;
    for (const [offset, byte] of Buffer.from(content).entries()) {
      expect(getLineNumber(source, offset)).toBe(line);
      if (byte === 0x0a) line++;
    }
  });
  fc.assert(property, SEED);
});
