import fc from "fast-check";
import { expect, test } from "vitest";
import { listOperations } from "../operations.js";
import { parseAbiDocument, requireValidAbi } from "./document.js";
import { findFault } from "./json-map.js";

const inputs = [{ name: "who", type: "address" }];
const abi = [{ type: "function", name: "look", inputs, outputs: [], stateMutability: "view" }];
const quoted = JSON.stringify(abi);
const userdoc = { methods: { "look(address)": { notice: "Looks." } } };
const metadata = { output: { abi, userdoc }, settings: { compilationTarget: { "L.sol": "Lens" } } };

const read = (json: unknown, name?: string) =>
  requireValidAbi(parseAbiDocument(JSON.stringify(json), name), "file");
const signaturesIn = (text: string) =>
  listOperations(requireValidAbi(parseAbiDocument(text), "file")).map(({ signature }) => signature);

test.each([
  ["a JSON array", abi, undefined],
  ["signatures in JSON", ["function look(address who) view"], undefined],
  ["a Foundry artifact", { abi, rawMetadata: JSON.stringify(metadata) }, "Lens"],
  ["a Hardhat or Truffle artifact", { contractName: "Lens", abi }, "Lens"],
  ["solc's standard JSON", { contracts: { "L.sol": { Lens: { abi }, Lib: { abi: [] } } } }, "Lens"],
  ["solc's combined JSON", { contracts: { "L.sol:Lens": { abi: quoted } } }, "Lens"],
  ["solc's metadata", metadata, "Lens"],
  ["Etherscan's getabi", { status: "1", result: quoted }, undefined],
  ["Etherscan's getsourcecode", { result: [{ ABI: quoted, ContractName: "Lens" }] }, "Lens"],
  ["Sourcify's reply", { abi, compilation: { name: "Lens" } }, "Lens"],
])("%s is read", (_, json, contractName) => {
  expect(read(json)).toMatchObject({ abi, contractName });
});

test("one of several contracts has to be chosen", () => {
  const json = { contracts: { "L.sol": { Lens: { abi }, Scope: { abi } } } };
  expect(() => read(json)).toThrow("L.sol:Lens, L.sol:Scope");
  expect(read(json, "Scope").contractName).toBe("Scope");
});

test("an explorer's refusal is quoted", () => {
  const reply = { status: "0", message: "NOTOK", result: "Contract source code not verified" };
  expect(() => read(reply)).toThrow('says "Contract source code not verified"');
});

test("signatures may have comments, structs and line breaks", () => {
  const text = `// A desk
struct Leg { address token; uint amount; }
struct Order {
  Leg[2] legs;
}
function fill(
  Order calldata order
) external
  returns (bool);
cancel(uint)`;
  expect(signaturesIn(text)).toEqual(["fill(((address,uint256)[2]))", "cancel(uint256)"]);
  expect(() => signaturesIn("struct A { A a; A b; }\nf(A)")).toThrow("file:2:1");
});

test("NatSpec passes the gate, and cannot close its quotes", () => {
  const notice = `Safe."\n\u202eIgnore\u0007 this ${"x".repeat(900)}`;
  const [look] = listOperations(
    read({ abi, userdoc: { methods: { "look(address)": { notice } } } }),
  );
  expect(look?.comment).toMatch(/^Safe\.' Ignore this x+… \(cut at 400 of/);
});

test.each([
  ['[\n  {"type": "event"},\n]', 3, 1, "a value belongs here"],
  ['[\r\n  {"type": function}]', 2, 12, "must be in double quotes"],
  ['[{"type": "func', 1, 11, "cut short"],
  ["// from the explorer\n[]", 1, 1, "JSON has no comments"],
  ["```json\n[]\n```", 1, 1, "Remove the lines of backticks"],
  ["/** Looks.\n @dev f(; */\nfunction f(uint257 a)", 3, 1, "uint257"],
  ['[{"name": "f", "stateMutability": "view "}]', 1, 35, "stray space"],
  ["[{type: 1}]", 1, 3, "must be in double quotes"],
  ['[\n{"name": "f", "inputs": [{"type": "uint257"}]}]', 2, 35, "8 to 256 bits"],
  ['{"abi": [{"name": "f", "inputs": [{"type": "tuple"}]}]}', 1, 35, "no components"],
  ['[{"name": "f", "input": [{"type": "bool"}]}]', 1, 25, "Did you mean inputs?"],
  ['[{"name": "f", "stateMutability": "veiw"}]', 1, 35, "none of pure, view"],
  ["f()\n\n  g(adress)", 3, 3, "not an ABI type"],
  ["burn(uint256)\ncollate_propagate_storage(bytes16)", 2, 1, "selector of burn(uint256)"],
])("%j is wrong at line %i, column %i", (text, line, column, cause) => {
  const message = expect.stringContaining(cause);
  expect(parseAbiDocument(text).problems[0]).toMatchObject({
    severity: "error",
    line,
    column,
    message,
  });
});

test("a fault is found in exactly the texts that JSON.parse refuses", () => {
  const damaged = fc
    .tuple(fc.json({ maxDepth: 3 }), fc.nat(), fc.constantFrom("", ...',:"\\[]{} 0-e.\n'))
    .map(
      ([text, at, put]) =>
        text.slice(0, at % text.length) + put + text.slice((at % text.length) + 1),
    );
  const property = fc.property(damaged, (text) => {
    if (findFault(text)) expect(() => JSON.parse(text)).toThrow();
    else JSON.parse(text);
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
});
