// Instructions that read other accounts, the block and the transaction.

import { Flow } from "../enums";
import { ACCOUNT_NONCE, BLOB_COUNT, BLOB_HASHES, BLOCK_END, BLOCK_NUMBER, WORD } from "../layout";
import { Account, access, accountAt, balanceOf, getAddress, isEmpty } from "./accounts";
import { charge, Frame, OK } from "./frame";
import { loadBlockHash } from "./host";
import { watchBlock } from "./journal";
import { clamp, copy, less, setSmall, subtract, truncateToAddress } from "./math/word";
import { copyCode } from "./memory";
import { logColdGas, logRead, ReadKind, stopRecording } from "./read-log";

/** On top of the 100 that every access costs. */
export const COLD_SURCHARGE = 2500;

const AGE = i32(memory.data(32, 16));

/** To be called when a word of the block or the transaction is read. Gives its place back. */
export function readField(field: i32): i32 {
  if (field < BLOCK_END) watchBlock();
  logRead(field + ReadKind.Field);
  return field;
}

/** The account that an operand names, warmed and paid for; null when out of gas. */
export function visit(frame: Frame, operand: i32): Account | null {
  truncateToAddress(operand);
  const account = accountAt(operand);
  logRead(getAddress(account) + ACCOUNT_NONCE + ReadKind.Account);
  if (!access(account)) return account;
  logColdGas(COLD_SURCHARGE);
  return charge(frame, COLD_SURCHARGE) ? account : null;
}

export function balance(frame: Frame, top: i32): Flow {
  const account = visit(frame, top);
  if (!account) return Flow.OutOfGas;
  copy(top, balanceOf(account));
  return OK;
}

export function selfbalance(frame: Frame, top: i32): Flow {
  copy(top + WORD, balanceOf(frame.account));
  return OK;
}

export function extcodesize(frame: Frame, top: i32): Flow {
  const account = visit(frame, top);
  if (!account) return Flow.OutOfGas;
  setSmall(top, account.code.size);
  return OK;
}

export function extcodecopy(frame: Frame, top: i32): Flow {
  const account = visit(frame, top);
  return account ? copyCode(frame, top - WORD, account.code) : Flow.OutOfGas;
}

export function extcodehash(frame: Frame, top: i32): Flow {
  const account = visit(frame, top);
  if (!account) return Flow.OutOfGas;
  if (isEmpty(account)) setSmall(top, 0);
  else copy(top, changetype<i32>(account.code));
  return OK;
}

export function blockhash(top: i32): void {
  stopRecording();
  const current = readField(BLOCK_NUMBER);
  subtract(AGE, current, top);
  if (less(top, current) && clamp(AGE) <= 256) loadBlockHash(top, top);
  else setSmall(top, 0);
}

export function blobhash(top: i32): void {
  stopRecording();
  const index = clamp(top);
  if (index < load<i32>(BLOB_COUNT)) copy(top, BLOB_HASHES + i32(index) * WORD);
  else setSmall(top, 0);
}
