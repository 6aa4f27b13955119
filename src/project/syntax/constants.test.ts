import { expect, test } from "vitest";
import { ConstantEvaluator } from "./constants.js";
import { declarationsReached } from "./reach.js";

// The example of ERC-7201, and EIP-1967's slot.
const MAIN = 0x183a6125c38840424c4a85fa12bab2ab606c4b6d0e7cc73c0c06ba5300eab500n;
const IMPLEMENTATION = 0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbcn;

const getConstants = (content: string) =>
  new ConstantEvaluator(
    declarationsReached({
      contract: { name: "A", path: "A.sol" },
      sources: { 0: { path: "A.sol", content } },
    } as never),
  );

test.each([
  ['keccak256(abi.encode(uint256(keccak256("example.main"))-1))&~bytes32(uint256(0xff))', MAIN],
  ["keccak256(abi.encode(uint(keccak256(bytes(ID))) - 1)) & ~bytes32(uint(255))", MAIN],
  ["erc7201(ID)", MAIN],
  ["ID.erc7201Slot()", MAIN],
  ['bytes32(uint256(keccak256("eip1967.proxy.implementation")) - 1)', IMPLEMENTATION],
  ["0x10 * 2", undefined],
  ["X + 1", undefined],
  [`${"(".repeat(100_000)}1`, undefined],
])("constant %#", (expression, value) => {
  const source = `string constant ID = "example.main"; contract A { bytes32 private constant X = ${expression}; }`;
  expect(getConstants(source).named()[0]?.value).toBe(value);
});

test("the constants of bases and of libraries count, and not those of a contract used as a type", () => {
  const constants = getConstants(`
    import {Base as Alias} from "./A.sol";
    library Used { uint constant USED = 1; }
    library Idle { uint constant IDLE = 2; }
    contract Other { uint constant OTHER = 3; }
    abstract contract Base { uint constant BASE = Used.USED + 3; }
    contract A is Alias { Other other; }`);
  expect(constants.named()).toEqual([
    { name: "BASE", value: 4n },
    { name: "USED", value: 1n },
  ]);
});
