import fc from "fast-check";
import { expect, test } from "vitest";
import { scan, scanFunctionNames, tokens } from "./scan.js";

const SOURCE = [
  "pragma solidity >=0.4.22 <0.9.0 ;",
  'import "./A.sol" ;',
  "import { B as C , D } from 'b/B.sol' ;",
  'import * as E from "caf\\xc3\\xa9.sol" ;',
  "abstract contract F is G ( 1 ) { function f ( ) { if ( x ) { } } error Inner ( ) ; }",
  "function free ( ) { }",
  "interface H { }",
  "library I { }",
].join(" ");

function summary(source: string) {
  const { imports, contracts, hasFreeDeclarations } = scan(source);
  return [
    ...imports.map((i) => i.path),
    ...contracts.map((c) => `${c.kind} ${c.name}`),
    hasFreeDeclarations,
  ];
}

const EXPECTED = [
  "./A.sol",
  "b/B.sol",
  "café.sol",
  "abstract F",
  "interface H",
  "library I",
  false,
];

test("every form of import and declaration is found", () => {
  expect(summary(SOURCE)).toEqual(EXPECTED);
});

test("comments and spacing between words change nothing", () => {
  const gap = fc.constantFrom(
    " ",
    "\r\n",
    "\t",
    '/* contract X { " */',
    "// import 'y'; }\n",
    "/**/",
  );
  const words = SOURCE.split(" ");
  const gaps = fc.array(gap, { minLength: words.length, maxLength: words.length });
  fc.assert(
    fc.property(gaps, (chosen) => {
      expect(summary(words.map((word, i) => word + chosen[i]).join(""))).toEqual(EXPECTED);
    }),
    { seed: 1 },
  );
});

test("braces and comment marks inside strings are text", () => {
  const source = 'contract A { string s = "} /* \\" contract B {"; } error E(); contract C {}';
  expect(summary(source)).toEqual(["contract A", "contract C", true]);
});

test("whatever stands in a comment, a string or a body declares nothing", () => {
  const unit = fc.constantFrom(...SOURCE.split(" "), ..." \n\"'\\/*{};é", "/*", "//", "*/");
  const property = fc.property(fc.string({ unit, size: "medium" }), (noise) => {
    const block = `/* ${noise.replaceAll("*/", "* /")} */`;
    const line = `// ${noise.replaceAll("\n", " ")}\n`;
    const literal = `unicode${JSON.stringify(noise)}`;
    const body = `function f() { ${block} g(${literal}); ${line} }`;
    const source = `${block} ${line} string constant S = ${literal}; ${body} ${SOURCE}`;
    expect(summary(source)).toEqual(EXPECTED);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("any text is scanned to its end, as tokens that stand where they say", () => {
  const unit = fc.constantFrom(...SOURCE.split(" "), ..." \r\n\"'\\/*{};😀\0", "\\x", "\\u");
  const property = fc.property(fc.string({ unit, size: "large" }), (source) => {
    let end = 0;
    const misplaced = [];
    for (const { text, offset } of tokens(source)) {
      if (offset < end || !source.startsWith(text, offset)) misplaced.push({ text, offset });
      end = offset + Math.max(text.length, 1);
    }
    expect(misplaced).toEqual([]);
    for (const { name } of scan(source).contracts) expect(source).toContain(name);
  });
  fc.assert(property, { seed: 1 });
});

test("functions are found past comments, and not in them", () => {
  const source = `contract A { // function testGone() {}
    function /* why */ testKept() public { "function testQuoted"; my_function (); }
    function (uint) internal pointer; }`;
  expect(scanFunctionNames(source)).toEqual(["testKept"]);
});
