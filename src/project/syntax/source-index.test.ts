import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { sourceText } from "../sources/source.js";
import type { SourceFile } from "../types.js";
import { Declarations } from "./declarations.js";
import { indexSources } from "./indexer/index-source.js";
import { findFunctionAt, readDocComments, readSpan } from "./source-index.js";
import { Usages } from "./usage.js";

const solc = createRequire(import.meta.url)("solc");

const SOURCE = `import /* "no" */ {Other as Alias} from './Other.sol'; // «é» function decoy() {
function free() pure { "inFree"; }
/// First.
// Plain.
/** Second é. */
//// Plain.
abstract contract Base is Alias("{ /// no") /* { */ {
  /// Member.
  enum Mode { Off, On }
  error Low(uint);
  function(uint) internal pointer;
  uint public total = 2 days + bytes("inInitialiser").length;
  function declaredOnly() external virtual;
  /* } */ modifier guard { "inModifier"; _; }
  constructor() { "inConstructor"; }
  function work(uint a) external guard {
    assembly { function yul() { pop("inYul") } if lt(a, 0x10) { tstore(0, 1) } }
    if ((a > 1) /* ) */ ) revert Low(a); else total = a != 3 && a != 4 ? 1 : 0;
    require(a != 5, unicode"très");
    for (;;) { break; }
    do { a--; } /* while */ while (a > 6);
    this.work{gas: 7}(8);
  }
  receive() external payable { "inReceive"; }
}`;

function compile(content = SOURCE, stage: "parsed" | "analysed" = "analysed"): SourceFile {
  const other = "contract Other { constructor(string memory) {} }";
  const sources = { "A.sol": { content }, "Other.sol": { content: other } };
  const stopAfter = stage === "parsed" ? "parsing" : undefined;
  const settings = { stopAfter, outputSelection: { "*": { "": ["ast"] } } };
  const output = JSON.parse(
    solc.compile(JSON.stringify({ language: "Solidity", sources, settings })),
  );
  expect(output.errors.filter(({ severity }) => severity === "error")).toEqual([]);
  const source = { name: "A.sol", file: undefined, text: sourceText(content) };
  const declarations = stage === "analysed" ? new Declarations(output) : undefined;
  return { path: "A.sol", content, index: indexSources([source], output, declarations)[0] };
}

const named = ({ index }: SourceFile, name: string) =>
  index.definitions.find((one) => one.name === name);

function nameFunctionAt(file: SourceFile, marker: string) {
  const found = findFunctionAt(file, Buffer.from(file.content).indexOf(marker));
  return found && `${found.contract}.${found.name}`;
}

const listConditions = (file: SourceFile) =>
  file.index.conditions.map((one) => `${one.keyword}|${readSpan(file, one).trim()}`);

test("a byte belongs to the function or modifier around it", () => {
  const file = compile();
  const expected = {
    inFree: "undefined.free",
    inModifier: "Base.guard",
    inConstructor: "Base.constructor",
    "function work": "Base.work",
    inYul: "Base.work",
    inReceive: "Base.receive",
    inInitialiser: undefined,
    declaredOnly: undefined,
    decoy: undefined,
  };
  for (const [marker, name] of Object.entries(expected))
    expect(nameFunctionAt(file, marker), marker).toBe(name);
});

test("a condition runs from its keyword to its bracket", () => {
  const file = compile();
  expect(listConditions(file)).toEqual([
    "if|if lt(a, 0x10)",
    "if|if ((a > 1) /* ) */ )",
    "|a != 3 && a != 4 ? 1 : 0",
    "|a != 3 && a != 4",
    'require|require(a != 5, unicode"très")',
    "for|for (;;)",
    "do|do",
    "while|while (a > 6)",
  ]);
  const { end, bodyEnd } = file.index.conditions[1];
  expect(readSpan(file, { start: end, end: bodyEnd })).toBe(" revert Low(a)");
});

test("a function has its calls, its reasons to revert and its literals", () => {
  const file = compile();
  const { calls, raises, numbers } = named(file, "work");
  expect(calls).toMatchObject([
    { name: "guard", arity: 0 },
    { name: "Low" },
    { name: "require", arity: 2 },
    { name: "work", qualifier: "this", arity: 1 },
  ]);
  for (const { name, offset } of calls)
    expect(readSpan(file, { start: offset, end: offset + name.length })).toBe(name);
  expect(raises.map((raise) => [readSpan(file, raise), raise.words])).toEqual([
    ["revert Low(a)", ["Low", "a"]],
    ['require(a != 5, unicode"très")', ["très"]],
  ]);
  expect(numbers).toEqual(["0x10", "0", "1", "3", "4", "5", "6", "7", "8"]);
  expect(named(file, "total")).toMatchObject({ isPublic: true, numbers: ["2 days"] });
  expect(file.index.instructions).toEqual(["pop", "lt", "tstore"]);
});

test("bases, enums, imports and doc comments are found", () => {
  const file = compile();
  expect(named(file, "Base").bases).toEqual(["Other"]);
  expect(named(file, "Mode")).toMatchObject({ contract: "Base", variants: ["Off", "On"] });
  expect(file.index.imports.map((one) => readSpan(file, one))).toEqual(["'./Other.sol'"]);
  expect(readDocComments(file, named(file, "Base"))).toEqual([" First.", " Second é. "]);
  expect(readDocComments(file, named(file, "Mode"))).toEqual([" Member."]);
});

test("parsing alone gives the same index, less what is resolved", () => {
  const { index } = compile();
  const definitions = index.definitions.map(({ resolved: _, ...rest }) => rest);
  expect(compile(SOURCE, "parsed").index).toEqual({ ...index, definitions });
});

const USER = `
  type Sum is uint;
  using {plus as +} for Sum global;
  function plus(Sum a, Sum) pure returns (Sum) { return a; }
  library Far { function far() internal {} }
  library Near { function near() internal {} function idle() internal { Far.far(); } }
  contract Child { function child() public {} }
  contract Stranger {}
  contract Base { function base(Sum a) public { a + a; } }
  contract A is Base { function own() public { Near.near(); new Child(); } }`;

const CODE = ["A", "own", "Base", "base", "near", "Sum", "plus"];
const LIBRARIES = [...CODE, "Near", "idle", "Far", "far"];

test.each([
  ["code", CODE],
  ["libraries", LIBRARIES],
  ["all", [...LIBRARIES, "Child", "child"]],
])("what a contract names is followed as far as %s", (extent, names) => {
  const used = new Usages([compile(USER)]).list({ path: "A.sol", name: "A" }, extent);
  expect(used.map(({ definition }) => definition.name).sort()).toEqual(names.toSorted());
});
