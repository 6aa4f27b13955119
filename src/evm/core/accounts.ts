import { HostKind } from "../enums";
import {
  ACCOUNT_NONCE,
  ENTRY_VALUE,
  FLAG_HAS_STORAGE,
  FLAG_KEPT,
  HOST_CONTRACTS,
  MAX_HOST_CONTRACTS,
  MEMORY_END,
  OWNER_ACCOUNT,
  OWNER_VERSION,
  WORD,
} from "../layout";
import { Code, internCode } from "./code";
import { loadAccount, loadVersion } from "./host";
import { record, warm, watch } from "./journal";
import { add, copy, equal, isZero, setSmall, subtract } from "./math/word";
import { logRead, ReadKind } from "./read-log";
import { nextGeneration, remote, stateId } from "./settings";
import { Entry, state } from "./table";

/** What an account and a slot share: a cell for the balance or the value, and its warmth. */
@unmanaged
export class Holder extends Entry {
  value0: u64;
  value1: u64;
  value2: u64;
  value3: u64;
  valueEpoch: u64;
  valueWatchers: u64;
  warmth: u64;
}

/** The key is the address. The fields from `nonce` on are a second cell, the identity. */
@unmanaged
export class Account extends Holder {
  nonce: u64;
  code: Code;
  /** The owner of its slots: the record that was first given them, an odd number once they were wiped. */
  storage: i32;
  createdIn: u64;
  flags: i32;
  /** Which state these two cells are of. */
  stateId: i32;
  identityEpoch: u64;
  identityWatchers: i32;
  host: HostKind;
  nextDoomed: Account | null;
  doomedIn: u64;
}

const HOST_ENTRY = WORD + 8;

export let emptyCode = changetype<Code>(0);
let hostCount = 0;
let lastStorage = 1;

export function resetAccounts(): void {
  emptyCode = internCode(MEMORY_END, 0);
  hostCount = 0;
  lastStorage = 1;
}

/** @inline */
export function getAddress(account: Account): i32 {
  return changetype<i32>(account);
}

/** @inline */
export function balanceOf(account: Account): i32 {
  watch(getAddress(account) + ENTRY_VALUE);
  logRead(getAddress(account) + ENTRY_VALUE + ReadKind.Cell);
  return getAddress(account) + ENTRY_VALUE;
}

/** @inline */
export function watchIdentity(account: Account): void {
  watch(getAddress(account) + ACCOUNT_NONCE);
}

/**
 * To be called before the nonce, code, storage id or flags change.
 * @inline
 */
export function recordIdentity(account: Account): void {
  record(getAddress(account) + ACCOUNT_NONCE);
}

export function accountAt(address: i32): Account {
  let at = state.find(OWNER_ACCOUNT, address);
  if (at === 0) {
    if (remote) loadAccount(address);
    else provideAccount(address);
    at = state.find(OWNER_ACCOUNT, address);
  }
  refresh(changetype<Account>(at));
  watchIdentity(changetype<Account>(at));
  return changetype<Account>(at);
}

/**
 * An address has one record, whichever state is selected, so that its place can be kept. This
 * gives the record the contents that it has in the selected state.
 * @inline
 */
export function refresh(account: Account): void {
  if (account.stateId !== stateId) swapVersion(account);
}

/** It has no code record until it is filled. */
function getVersion(account: Account, id: i32): Account {
  const owner = OWNER_VERSION + 2 * id;
  const known = state.find(owner, getAddress(account));
  return changetype<Account>(known || state.add(owner, getAddress(account), offsetof<Account>()));
}

function assign(to: Account, from: Account): void {
  setBalance(to, getAddress(from) + ENTRY_VALUE);
  recordIdentity(to);
  copy(getAddress(to) + ACCOUNT_NONCE, getAddress(from) + ACCOUNT_NONCE);
}

/** It is a change like any other. If that is undone, it is made again when next needed. */
function swapVersion(account: Account): void {
  const next = getVersion(account, stateId);
  if (changetype<i32>(next.code) === 0) {
    next.storage = getAddress(next);
    next.stateId = stateId;
    loadVersion(getAddress(next));
  }
  assign(getVersion(account, account.stateId), account);
  assign(account, next);
}

/** Adds an empty account. What is then written to it directly is where its history starts. */
export function provideAccount(address: i32): Account {
  const account = changetype<Account>(state.add(OWNER_ACCOUNT, address, offsetof<Account>()));
  account.code = emptyCode;
  account.storage = getAddress(account);
  account.stateId = stateId;
  for (let i = 0; i < hostCount; i++) {
    const entry = HOST_CONTRACTS + i * HOST_ENTRY;
    if (equal(entry, address)) makeHosted(account, load<i32>(entry, WORD));
  }
  return account;
}

function makeHosted(account: Account, kind: HostKind): void {
  const isWarm = kind === HostKind.Precompile || kind === HostKind.WarmInterceptor;
  account.host = kind === HostKind.WarmInterceptor ? HostKind.Interceptor : kind;
  account.warmth = isWarm ? u64.MAX_VALUE : 0;
}

/** Adds an address, or changes its kind. False when there are too many. */
export function addHostContract(address: i32, kind: HostKind): bool {
  let index = 0;
  while (index < hostCount && !equal(HOST_CONTRACTS + index * HOST_ENTRY, address)) index++;
  if (index === MAX_HOST_CONTRACTS) return false;
  if (index === hostCount) hostCount++;
  nextGeneration();
  const entry = HOST_CONTRACTS + index * HOST_ENTRY;
  copy(entry, address);
  store<i32>(entry, kind, WORD);
  const known = state.find(OWNER_ACCOUNT, address);
  if (known) makeHosted(changetype<Account>(known), kind);
  return true;
}

/**
 * Warms an account or a slot, and says whether it was cold.
 * @inline
 */
export function access(holder: Holder): bool {
  return warm(changetype<i32>(holder) + offsetof<Holder>("warmth"));
}

export function isEmpty(account: Account): bool {
  return account.nonce === 0 && account.code.size === 0 && isZero(balanceOf(account));
}

/** @inline */
export function touch(account: Account): void {
  if (account.flags & FLAG_KEPT) {
    recordIdentity(account);
    account.flags &= ~FLAG_KEPT;
  }
}

export function setBalance(account: Account, balance: i32): void {
  record(balanceOf(account));
  copy(balanceOf(account), balance);
}

/** The sender can afford it. `amount` is not the address of either balance. */
export function transfer(from: Account, to: Account, amount: i32): void {
  record(balanceOf(from));
  subtract(balanceOf(from), balanceOf(from), amount);
  record(balanceOf(to));
  add(balanceOf(to), balanceOf(to), amount);
}

export function wipeStorage(account: Account): void {
  recordIdentity(account);
  lastStorage += 2;
  account.storage = lastStorage;
  account.flags &= ~FLAG_HAS_STORAGE;
}

export function destroy(account: Account): void {
  record(balanceOf(account));
  setSmall(balanceOf(account), 0);
  wipeStorage(account);
  account.nonce = 0;
  account.code = emptyCode;
  account.flags = 0;
}
