import type { Address } from "../primitives/bytes.js";
import type { Core } from "./core.js";
import type { Kind } from "./enums.js";
import * as at from "./layout.js";
import { readAddress, readLog, readMachine, readOutput } from "./records.js";
import type { Log, Machine } from "./types.js";

/** The words of the block and the transaction, by place. */
export const FIELDS = {
  number: at.BLOCK_NUMBER,
  timestamp: at.BLOCK_TIMESTAMP,
  coinbase: at.BLOCK_COINBASE,
  baseFee: at.BLOCK_BASE_FEE,
  prevRandao: at.BLOCK_PREV_RANDAO,
  blobBaseFee: at.BLOCK_BLOB_BASE_FEE,
  chainId: at.BLOCK_CHAIN_ID,
  origin: at.TX_ORIGIN,
  gasPrice: at.TX_GAS_PRICE,
} as const;

/**
 * What an interceptor reads and changes in a running transaction. Frames, accounts and words are
 * places in the core's memory, so that the usual cases need no BigInt. An account's place is also
 * that of its address as a word.
 */
export class FrameControls {
  readonly #core: Core;
  /** The block, live. */
  readonly block: Uint8Array;
  readonly #machine: Machine;
  #stepping = 0;

  constructor(core: Core) {
    this.#core = core;
    this.#machine = readMachine({ core }, () => this.#stepping);
    this.block = core.bytes.subarray(at.BLOCK_FIELDS, at.BLOCK_END);
  }

  depth(frame: number): number {
    return this.#core.int(frame + at.FRAME_DEPTH);
  }

  kind(frame: number): Kind {
    return this.#core.int(frame + at.FRAME_KIND);
  }

  parent(frame: number): number {
    return frame - at.FRAME_SIZE;
  }

  caller(frame: number): number {
    return this.#core.int(frame + at.FRAME_CALLER);
  }

  /** Whose storage the frame uses. */
  account(frame: number): number {
    return this.#core.int(frame + at.FRAME_ACCOUNT);
  }

  /** Whose code it runs. */
  callee(frame: number): number {
    return this.#core.int(frame + at.FRAME_CODE_ACCOUNT);
  }

  value(frame: number): bigint {
    return this.#core.word(frame);
  }

  gasGiven(frame: number): bigint {
    return this.#core.long(frame + at.FRAME_GAS_GIVEN);
  }

  /** Gives gas to the frame that has called this one. */
  refundCaller(frame: number, gas: bigint): void {
    const caller = this.parent(frame);
    if (this.depth(frame) > 0)
      this.#core.setLong(caller + at.FRAME_GAS, this.gasLeft(caller) + gas);
  }

  gasLeft(frame: number): bigint {
    return this.#core.long(frame + at.FRAME_GAS);
  }

  setGas(frame: number, gas: bigint): void {
    this.#core.setLong(frame + at.FRAME_GAS, gas);
  }

  refund(frame: number): bigint {
    return BigInt.asIntN(64, this.#core.long(frame + at.FRAME_REFUND));
  }

  /** Gives the frame back all that it has spent, and takes its refund. */
  resetGas(frame: number): void {
    this.setGas(frame, this.gasGiven(frame));
    this.#core.setLong(frame + at.FRAME_REFUND, 0n);
  }

  /** While gas is not metered, the frame is to keep what it has at its next instruction. */
  holdGas(frame: number): void {
    this.#core.setLong(frame + at.FRAME_HELD_GAS, -1n);
  }

  /** This frame and those around it, innermost first. */
  openFrames(frame: number): number[] {
    return Array.from({ length: this.depth(frame) + 1 }, (_, up) => frame - up * at.FRAME_SIZE);
  }

  isStatic(frame: number): boolean {
    return this.#core.bytes[frame + at.FRAME_IS_STATIC] !== 0;
  }

  memorySize(frame: number): number {
    return this.#core.int(frame + at.FRAME_MEMORY_SIZE);
  }

  /** The frame's stack and memory, live. */
  machine(frame: number): Machine {
    this.#stepping = frame;
    return this.#machine;
  }

  inputSize(frame: number): number {
    return this.#core.int(frame + at.FRAME_INPUT_SIZE);
  }

  input(frame: number, most = Number.POSITIVE_INFINITY): Uint8Array {
    const size = Math.min(most, this.inputSize(frame));
    return this.#core.run(this.#core.int(frame + at.FRAME_INPUT), size);
  }

  /** As a signed integer. The input has four bytes or more. */
  selector(frame: number): number {
    return this.#core.int(this.#core.int(frame + at.FRAME_INPUT) - 4);
  }

  /** The place of a word after the selector, which the input is long enough to have. */
  argument(frame: number, index: number): number {
    return this.#core.int(frame + at.FRAME_INPUT) - 4 - (index + 1) * at.WORD;
  }

  /** Changes who makes a frame that has not started, and so where a creation lands. */
  redirect(frame: number, caller: number): void {
    this.#core.exports.setCaller(frame, caller);
  }

  /** Has a frame that has not started run other code, in its caller's account. */
  runAsCaller(frame: number, code: number): void {
    this.setAccount(frame, this.caller(frame));
    this.#core.setInt(frame + at.FRAME_CODE_ACCOUNT, this.caller(frame));
    this.#core.setInt(frame + at.FRAME_CODE, code);
  }

  /** Has a frame that has not started run the code of another account. */
  setCallee(frame: number, account: number): void {
    this.#core.setInt(frame + at.FRAME_CODE_ACCOUNT, account);
    this.#core.setInt(frame + at.FRAME_CODE, this.#core.int(account + at.ACCOUNT_CODE));
  }

  /** Changes `msg.sender` alone. */
  setCaller(frame: number, caller: number): void {
    this.#core.setInt(frame + at.FRAME_CALLER, caller);
  }

  /** Of a creation that has ended, this is the address that its creator gets. */
  setAccount(frame: number, account: number): void {
    this.#core.setInt(frame + at.FRAME_ACCOUNT, account);
  }

  output(): Uint8Array {
    return readOutput(this.#core);
  }

  setOutput(data: Uint8Array): void {
    if (data.length > 0) this.#core.setRun(at.RETURN_END, data);
    this.#core.setInt(at.RETURN_SIZE, data.length);
  }

  log(record: number): Log {
    return readLog(this.#core, record);
  }

  /** The account whose address is that word. */
  accountAt(word: number): number {
    return this.#core.exports.accountAt(word);
  }

  address(account: number): Address {
    return readAddress(this.#core, account);
  }

  word(place: number): bigint {
    return this.#core.word(place);
  }

  /** The place of a word that holds this value until the engine is next asked for anything. */
  place(value: bigint): number {
    return this.#core.setWord(at.ARGUMENT, value);
  }

  copy(to: number, from: number): void {
    const core = this.#core;
    for (let i = 0; i < at.WORD; i += 4) core.setInt(to + i, core.int(from + i));
  }

  /** Whether the word fits in so many bits, a multiple of 32. */
  fits(word: number, bits: number): boolean {
    for (let i = bits / 8; i < at.WORD; i += 4) if (this.#core.int(word + i) !== 0) return false;
    return true;
  }

  /** The word if it fits 31 bits, else a negative number. */
  small(word: number): number {
    return this.fits(word, 32) ? this.#core.int(word) : -1;
  }

  /** Negative, zero or positive, as the first word is less than the second, equal, or greater. */
  compare(first: number, second: number, signed: boolean): number {
    for (let i = at.WORD - 4; i >= 0; i -= 4) {
      const a = this.#core.int(first + i);
      const b = this.#core.int(second + i);
      if (a !== b) return signed && i === at.WORD - 4 ? a - b : (a >>> 0) - (b >>> 0);
    }
    return 0;
  }

  /** Takes an account or a slot. */
  warm(entry: number): void {
    this.#core.exports.warmEntry(entry);
  }

  /** The next write is priced as a transaction's first, too. */
  coolSlot(slot: number): void {
    this.#core.setLong(slot + at.ENTRY_WARMTH, 0n);
    this.#core.setLong(slot + at.SLOT_WRITTEN_IN, 0n);
  }

  isWarm(entry: number): boolean {
    return this.#core.long(entry + at.ENTRY_WARMTH) >= this.#core.exports.getScope();
  }

  /** Whether a transaction on this engine has created the account, or emptied its storage. */
  isLocal(account: number): boolean {
    const isWiped = this.#core.int(account + at.ACCOUNT_STORAGE) % 2 === 1;
    return isWiped || this.#core.long(account + at.ACCOUNT_CREATED_IN) > 0n;
  }

  setBalance(account: number, word: number): void {
    this.#core.exports.recordCell(account + at.ENTRY_VALUE);
    this.copy(account + at.ENTRY_VALUE, word);
  }

  /** The property that is being evaluated, if any, depends on the block. */
  watchBlock(): void {
    const core = this.#core;
    core.setInt(at.BLOCK_WATCHERS, core.int(at.BLOCK_WATCHERS) | core.int(at.WATCHING));
  }

  /** Has properties evaluated again: those that read the block, or all. */
  expire(which: "block" | "all"): void {
    const core = this.#core;
    core.setInt(at.STALE, which === "all" ? -1 : core.int(at.STALE) | core.int(at.BLOCK_WATCHERS));
  }

  /** A number that stays until the next transaction starts. */
  remark(): number {
    return this.#core.int(at.REMARK);
  }

  setRemark(remark: number): void {
    this.#core.setInt(at.REMARK, remark);
  }

  /** The answer to this frame follows from its input alone and changes nothing, so it may be cached. */
  markPure(frame: number): void {
    this.#core.setInt(frame + at.FRAME_IS_PURE, 1);
  }

  /**
   * Sets the depth of `Intercept.ShallowFrames`. Unless `from` is zero, the engine deals with calls
   * of that very depth that have no value: `to` makes those of `from`, unless they go to `but`.
   */
  setShallowFrames(depth: number, from: number, to: number, but: number): void {
    this.#core.exports.setShallowFrames(depth, from, to, but);
  }

  /** `Intercept` bits. */
  intercept(bits: number): void {
    this.#core.exports.setIntercepts(bits);
  }
}
