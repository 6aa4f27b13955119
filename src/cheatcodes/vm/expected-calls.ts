import { type Address, checksumAddress, type Hex } from "../../primitives/bytes.js";
import { type CheatcodeRevert, failure, revertWith } from "../cheatcode-revert.js";
import { type ExpectedCall, NONE, replaced } from "../state.js";
import type { Cheatcode, CheatcodeTable, Vm } from "../vm.js";
import { matchesCall } from "./mocks.js";

const STIPEND = 2300n;

/** The arguments after the callee: a value and gas if any, the data, and a count if any. */
function expecting(gasIs: "gas" | "leastGas"): Cheatcode {
  return (vm, address: Address, ...rest: (bigint | Hex)[]) => {
    const place = rest.findIndex((argument) => typeof argument === "string");
    const [value, gas] = rest.slice(0, place) as (bigint | undefined)[];
    const [data, times] = rest.slice(place) as [Hex, bigint | undefined];
    const callee = vm.evm.world.find(address);
    const { expectedCalls } = vm.state;
    const same = expectedCalls.find((call) => call.callee === callee && call.data === data);
    // The misspelling is forge's.
    if (same && times !== undefined)
      return revertWith("counted expected calls can only bet set once");
    if (same?.exact) {
      return revertWith("cannot overwrite a counted expectCall with a non-counted expectCall");
    }
    const expected: ExpectedCall = {
      callee,
      data,
      value,
      gas: undefined,
      leastGas: undefined,
      seen: 0n,
      [gasIs]: gas === undefined || !value ? gas : gas + STIPEND,
      exact: times !== undefined,
      count: times ?? 1n,
    };
    vm.change().expectedCalls = same
      ? replaced(expectedCalls, same, { ...same, count: same.count + 1n })
      : [...expectedCalls, expected];
    return undefined;
  };
}

export function countCall(vm: Vm, frame: number): void {
  for (const call of vm.state.expectedCalls) {
    if (!matchesCall(vm, frame, call)) continue;
    const gas = vm.controls.gasGiven(frame);
    if (gas !== (call.gas ?? gas) || gas < (call.leastGas ?? gas)) continue;
    const counted = { ...call, seen: call.seen + 1n };
    vm.change().expectedCalls = replaced(vm.state.expectedCalls, call, counted);
  }
}

/** At the end of a transaction. An exact count goes on being checked in later ones. */
export function checkCalls(vm: Vm): CheatcodeRevert | undefined {
  const { expectedCalls } = vm.state;
  if (expectedCalls === NONE) return undefined;
  const unmet = expectedCalls.find((call) =>
    call.exact ? call.seen !== call.count : call.seen < call.count,
  );
  if (!unmet) {
    const exact = expectedCalls.filter((call) => call.exact);
    if (exact.length < expectedCalls.length) {
      vm.change().expectedCalls = exact.length > 0 ? exact : NONE;
    }
    return undefined;
  }
  const { callee, data, value, gas, leastGas, seen } = unmet;
  const terms = [
    `data ${data}`,
    ...(value === undefined ? [] : [`value ${value}`]),
    ...(gas === undefined ? [] : [`gas ${gas}`]),
    ...(leastGas === undefined ? [] : [`minimum gas ${leastGas}`]),
  ];
  const times = (number: bigint): string => `${number} time${number === 1n ? "" : "s"}`;
  const to = checksumAddress(vm.controls.address(callee));
  return failure(
    `expected call to ${to} with ${terms.join(", ")} to be called ${times(unmet.count)}, but was called ${times(seen)}`,
    vm.abiRegistry.decodeCall(data)?.text,
  );
}

export const EXPECTED_CALLS: CheatcodeTable = {
  "expectCall(address,bytes)": expecting("gas"),
  "expectCall(address,bytes,uint64)": expecting("gas"),
  "expectCall(address,uint256,bytes)": expecting("gas"),
  "expectCall(address,uint256,bytes,uint64)": expecting("gas"),
  "expectCall(address,uint256,uint64,bytes)": expecting("gas"),
  "expectCall(address,uint256,uint64,bytes,uint64)": expecting("gas"),
  "expectCallMinGas(address,uint256,uint64,bytes)": expecting("leastGas"),
  "expectCallMinGas(address,uint256,uint64,bytes,uint64)": expecting("leastGas"),
};
