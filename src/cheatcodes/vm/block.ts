import { FIELDS } from "../../evm/controls.js";
import type { Hex } from "../../primitives/bytes.js";
import { revertWith } from "../cheatcode-revert.js";
import type { Cheatcode, CheatcodeTable, Vm } from "../vm.js";

export const PAST_64_BITS = 2n ** 64n;

export function setBlockField(vm: Vm, field: number, word: number): void {
  vm.changeBlock();
  vm.controls.copy(field, word);
}

export function setter(field: number, limit = 2n ** 256n): Cheatcode {
  return (vm, value: bigint | Hex) => {
    if (BigInt(value) >= limit) return revertWith(`${value} does not fit in 64 bits`);
    return setBlockField(vm, field, vm.controls.place(BigInt(value)));
  };
}

function getter(field: number): Cheatcode {
  return ({ controls }) => {
    controls.watchBlock();
    return controls.word(field);
  };
}

/** One field has two names, and forge takes only the one that the hardfork has. */
function randomness(isMerged: boolean, refusal: string): Cheatcode {
  const set = setter(FIELDS.prevRandao);
  return (vm, value: never) =>
    vm.options.dialect === "foundry" && vm.evm.hasReached("paris") !== isMerged
      ? revertWith(refusal)
      : set(vm, value);
}

const setRandomness = randomness(true, "vm.prevrandao is from after the Merge; use vm.difficulty");

export const BLOCK_CHEATCODES: CheatcodeTable = {
  "warp(uint256)": setter(FIELDS.timestamp),
  "roll(uint256)": setter(FIELDS.number),
  "fee(uint256)": setter(FIELDS.baseFee, PAST_64_BITS),
  "chainId(uint256)": setter(FIELDS.chainId, PAST_64_BITS),
  "coinbase(address)": setter(FIELDS.coinbase),
  "prevrandao(bytes32)": setRandomness,
  "prevrandao(uint256)": setRandomness,
  "difficulty(uint256)": randomness(
    false,
    "vm.difficulty is from before the Merge; use vm.prevrandao",
  ),
  "txGasPrice(uint256)": (vm, price: bigint) => {
    if (price >= PAST_64_BITS) return revertWith(`${price} does not fit in 64 bits`);
    vm.change().gasPrice = price;
    return vm.controls.copy(FIELDS.gasPrice, vm.controls.place(price));
  },
  "getBlockTimestamp()(uint256)": getter(FIELDS.timestamp),
  "getBlockNumber()(uint256)": getter(FIELDS.number),
  "getChainId()(uint256)": getter(FIELDS.chainId),
};
