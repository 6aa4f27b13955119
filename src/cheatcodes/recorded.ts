// What cheatcodes record, as forge's structs have it.
import type { Address, Hex } from "../primitives/bytes.js";

/** In the order of forge's enum. */
export enum AccessKind {
  Call,
  DelegateCall,
  CallCode,
  StaticCall,
  Create,
  SelfDestruct,
  Resume,
  Balance,
  Extcodesize,
  Extcodehash,
  Extcodecopy,
}

export type StorageAccess = {
  account: Address;
  slot: bigint;
  isWrite: boolean;
  before: bigint;
  after: bigint;
  reverted: boolean;
};

/** What an account is once an access to it has ended. */
export type AccessResult = { newBalance: bigint; newNonce: bigint; deployedCode: Hex };

export type AccountAccess = AccessResult & {
  forkId: number;
  chainId: bigint;
  kind: AccessKind;
  account: Address;
  accessor: Address;
  initialized: boolean;
  oldBalance: bigint;
  oldNonce: bigint;
  value: bigint;
  data: Hex;
  reverted: boolean;
  storageAccesses: StorageAccess[];
  depth: number;
};

export type AccessEvent =
  | { type: "enter" | "instruction"; access: AccountAccess }
  | { type: "storage"; access: StorageAccess; depth: number }
  | { type: "exit"; reverted: boolean; result: AccessResult; depth: number };

/** A slot that was written or, with `entry`, one that was hashed from a key and its parent. */
export type MappingEvent = { account: number; slot: bigint; entry?: MappingEntry };

export type MappingEntry = { key: bigint; parent: bigint };

export type DebugStep = {
  stack: bigint[];
  memoryInput: Hex;
  opcode: number;
  depth: number;
  isOutOfGas: boolean;
  address: Address;
};
