import type { Address } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import type { Core } from "./core.js";
import * as at from "./layout.js";
import { readAccountRecord, readAddress } from "./records.js";
import type { Account } from "./types.js";

export type DumpedAccount = Account & { storage: Map<bigint, bigint> };

/** Reads and changes accounts. Changes go to the journal of the transaction that is open. */
export class World {
  readonly #core: Core;

  constructor(core: Core) {
    this.#core = core;
  }

  /** The address of the account's record, which holds until a restore to before its first use. */
  find(address: Address): number {
    return this.#core.exports.accountAt(this.#core.setWord(at.ARGUMENT, BigInt(address)));
  }

  findSlot(address: Address, slot: bigint): number {
    const account = this.find(address);
    return this.#core.exports.findSlot(account, this.#core.setWord(at.ARGUMENT, slot));
  }

  account(address: Address): Account {
    return readAccountRecord(this.#core, this.find(address));
  }

  storage(address: Address, slot: bigint): bigint {
    return this.#core.word(this.findSlot(address, slot) + at.ENTRY_VALUE);
  }

  /** Whether the account is in the state, as the trie would have it. */
  exists(address: Address): boolean {
    return this.#exists(this.find(address));
  }

  /** With `keep`, an account that is left empty stays in the state; without, it is touched. */
  change(address: Address, fields: Partial<Account>, keep = false): void {
    const account = this.find(address);
    const code = fields.code && this.intern(fields.code);
    if (fields.balance !== undefined) this.#core.exports.recordCell(account + at.ENTRY_VALUE);
    this.#setFlag(account, at.FLAG_KEPT, false);
    this.#write(account, fields, code);
    if (keep && !this.#exists(account)) this.#setFlag(account, at.FLAG_KEPT, true);
  }

  /** Gives the core an account that it asked for, as what was there all along. */
  provide(address: number, fields: Account): void {
    const code = this.intern(fields.code);
    this.#write(this.#core.exports.provideAccount(address), fields, code);
  }

  /** The same, for an account in a state that it has not been seen in. */
  provideVersion(record: number, fields: Account): void {
    this.#write(record, fields, this.intern(fields.code));
  }

  /** The owner of the account's slots. It is odd if they owe nothing to a state's source. */
  storageId(address: Address): number {
    return this.#core.int(this.find(address) + at.ACCOUNT_STORAGE);
  }

  /** Gives the account the very slots of another id. */
  setStorageId(address: Address, id: number): void {
    const account = this.find(address);
    this.#core.exports.recordCell(account + at.ACCOUNT_NONCE);
    this.#core.setInt(account + at.ACCOUNT_STORAGE, id);
  }

  /** The records of accounts or of slots that have this owner, newest first. */
  *entries(owner: number): Generator<number> {
    for (const entry of this.#allEntries()) {
      if (this.#core.int(entry + at.ENTRY_OWNER) === owner) yield entry;
    }
  }

  *#allEntries(): Generator<number> {
    const core = this.#core;
    let entry = core.exports.newestEntry();
    for (; entry; entry = core.int(entry + at.ENTRY_PREVIOUS)) yield entry;
  }

  /** Whether the open transaction has accessed an account or a slot, in a frame that did not fail. */
  isAccessed(entry: number): boolean {
    return this.#core.long(entry + at.ENTRY_WARMTH) >= this.#core.exports.getStamp();
  }

  /** The accounts that the open transaction has created, as far as the engine has noted them. */
  listCreated(): Address[] {
    const core = this.#core;
    const stamp = core.exports.getStamp();
    const length = core.int(at.CREATED_COUNT);
    return Array.from({ length }, (_, index) => core.int(at.CREATED + index * at.CREATED_ENTRY))
      .filter((account) => core.long(account + at.ACCOUNT_CREATED_IN) >= stamp)
      .map((account) => readAddress(core, account));
  }

  /** The records of the accounts that have been seen in a state, which is the selected one. */
  listSeen(stateId: number): number[] {
    const core = this.#core;
    for (const version of [...this.entries(at.OWNER_VERSION + 2 * stateId)]) {
      if (core.int(version + at.ACCOUNT_CODE) !== 0) core.exports.accountAt(version);
    }
    const accounts = [...this.entries(at.OWNER_ACCOUNT)];
    return accounts.filter((account) => core.int(account + at.ACCOUNT_STATE) === stateId);
  }

  /** The cells of the slots that these storages own. */
  listSlotCells(storageIds: ReadonlySet<number>): number[] {
    return [...this.#allEntries()]
      .filter((entry) => storageIds.has(this.#core.int(entry + at.ENTRY_OWNER)))
      .map((slot) => slot + at.ENTRY_VALUE);
  }

  setStorage(address: Address, slot: bigint, value: bigint): void {
    const cell = this.findSlot(address, slot) + at.ENTRY_VALUE;
    this.#core.exports.recordCell(cell);
    this.#core.setWord(cell, value);
    if (value !== 0n) this.#setFlag(this.find(address), at.FLAG_HAS_STORAGE, true);
  }

  /** Of the selected state, whose id this is. */
  dump(stateId: number): Map<Address, DumpedAccount> {
    const core = this.#core;
    const accounts = this.listSeen(stateId).filter((account) => this.#exists(account));
    const storages = new Map<number, Map<bigint, bigint>>();
    for (const entry of this.#allEntries()) {
      const owner = core.int(entry + at.ENTRY_OWNER);
      if (owner % 2 === 0 && owner < at.STATE) continue;
      const value = core.word(entry + at.ENTRY_VALUE);
      if (value === 0n) continue;
      storages.set(owner, (storages.get(owner) ?? new Map()).set(core.word(entry), value));
    }
    return new Map(
      accounts.map((account) => {
        const storage = storages.get(core.int(account + at.ACCOUNT_STORAGE)) ?? new Map();
        return [readAddress(core, account), { ...readAccountRecord(core, account), storage }];
      }),
    );
  }

  #exists(account: number): boolean {
    const core = this.#core;
    return (
      (core.int(account + at.ACCOUNT_FLAGS) & at.FLAG_KEPT) !== 0 ||
      core.long(account + at.ACCOUNT_NONCE) !== 0n ||
      core.int(core.int(account + at.ACCOUNT_CODE) + at.CODE_SIZE) !== 0 ||
      core.word(account + at.ENTRY_VALUE) !== 0n
    );
  }

  /** Also journals the rest of the account's identity. */
  #setFlag(account: number, flag: number, on: boolean): void {
    this.#core.exports.recordCell(account + at.ACCOUNT_NONCE);
    const flags = this.#core.int(account + at.ACCOUNT_FLAGS);
    this.#core.setInt(account + at.ACCOUNT_FLAGS, on ? flags | flag : flags & ~flag);
  }

  #write(account: number, { balance, nonce }: Partial<Account>, code: number | undefined): void {
    if (balance !== undefined) this.#core.setWord(account + at.ENTRY_VALUE, balance);
    if (nonce !== undefined) this.#core.setLong(account + at.ACCOUNT_NONCE, nonce);
    if (code !== undefined) this.#core.setInt(account + at.ACCOUNT_CODE, code);
  }

  /** The address of the code's record. */
  intern(code: Uint8Array): number {
    const limit = at.IMPORT_END - at.IMPORT;
    if (code.length > limit) {
      const message = `A code of ${code.length} bytes is past the engine's limit of ${limit}.`;
      throw new CupelError("LIMIT_EXCEEDED", message);
    }
    this.#core.setRun(at.IMPORT_END, code);
    return this.#core.exports.internCode(at.IMPORT_END, code.length);
  }
}
