import { expect, test } from "vitest";
import { listNamespaces, SlotUsage } from "../../src/project/syntax/slot-usage.js";
import { open, scratch } from "../support/scratch.js";

// The example of ERC-7201, and EIP-1967's slot.
const MAIN = 0x183a6125c38840424c4a85fa12bab2ab606c4b6d0e7cc73c0c06ba5300eab500n;
const IMPLEMENTATION = 0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbcn;

async function readUsage(source: string) {
  const project = await open(scratch({ "A.sol": source }));
  return new SlotUsage(await project.build("A", { sourceMaps: true, storageLayout: true }));
}

test("constants are computed as slots are written", async () => {
  const cases = [
    ['keccak256(abi.encode(uint256(keccak256("example.main"))-1))&~bytes32(uint256(0xff))', MAIN],
    ["keccak256(abi.encode(uint(keccak256(bytes(ID))) - 1)) & ~bytes32(uint(255))", MAIN],
    ["bytes32(erc7201(ID))", MAIN],
    ['bytes32(uint256(keccak256("eip1967.proxy.implementation")) - 1)', IMPLEMENTATION],
    ["bytes32(uint(X0) + (1))", MAIN + 1n],
    ["bytes32(uint(0x10 * 2))", undefined],
    ["bytes32(uint(1 days))", undefined],
    ["bytes32(uint(uint8(uint(257))))", undefined],
    ['keccak256(abi.encodePacked(bytes32("padded")))', undefined],
  ];
  const lines = cases.map(([expression], i) => `bytes32 constant X${i} = ${expression};`);
  const usage = await readUsage(
    `string constant ID = "example.main"; contract A { ${lines.join("\n")} }`,
  );
  const values = new Map(usage.listConstants().map(({ name, value }) => [name, value]));
  expect(cases.map(([expression], i) => [expression, values.get(`X${i}`)])).toEqual(cases);
});

test("the constants of bases and of libraries count, and not those of a contract used as a type", async () => {
  const usage = await readUsage(`
    import {Base as Alias} from "./A.sol";
    library Used { uint constant USED = 1; }
    library Idle { uint constant IDLE = 2; }
    contract Other { uint constant OTHER = 3; }
    abstract contract Base { uint constant BASE = Used.USED + 3; }
    contract A is Alias { Other other; }`);
  expect(usage.listConstants()).toEqual([
    { name: "BASE", value: 4n },
    { name: "USED", value: 1n },
  ]);
});

test.each([
  ["a literal", `assembly { s.slot := ${MAIN} }`, [MAIN], "source"],
  ["a local", `uint at = ${MAIN}; assembly { s.slot := at }`, [MAIN], "source"],
  ["a local that changes", `uint at = ${MAIN}; at++; assembly { s.slot := at }`, [], "source"],
  ["an offset", `uint at = ${MAIN} + 256; assembly { s.slot := at }`, [MAIN + 256n], "none"],
  ["a library", "bytes32 at = ID.erc7201Slot(); assembly { s.slot := at }", [MAIN], "source"],
  ["a computation", "assembly { s.slot := sload(0) }", [], "none"],
])("a namespace that is placed by %s", async (_, body, slots, sign) => {
  const usage = await readUsage(`
    library Slots { function erc7201Slot(string memory) internal pure returns (bytes32) {} }
    contract A {
      using Slots for string;
      string constant ID = "example.main";
      /// @custom:storage-location erc7201:example.main
      struct Main { uint x; }
      function get() internal view returns (Main storage s) { ${body} }
    }`);
  const [item] = listNamespaces(usage.build);
  expect([usage.listSlotsPointedAt(item), usage.findSign(item)]).toEqual([slots, sign]);
});
