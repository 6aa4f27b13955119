// The core's records as plain data.
import { type Address, bytesToHex, wordToAddress, wordToHex } from "../primitives/bytes.js";
import type { Core } from "./core.js";
import * as at from "./layout.js";
import {
  type Account,
  CALL_KINDS,
  type CallKind,
  type FrameEntry,
  type Log,
  type Machine,
  STATUSES,
  type Status,
} from "./types.js";

export function toStatus(flow: number): Status {
  return STATUSES[flow] as Status;
}

export function readAddress(core: Core, account: number): Address {
  return wordToAddress(core.word(account));
}

function readCode(core: Core, code: number): Uint8Array {
  const start = core.int(code + at.CODE_BYTES);
  return core.bytes.slice(start, start + core.int(code + at.CODE_SIZE));
}

export function readAccountRecord(core: Core, account: number): Account {
  return {
    balance: core.word(account + at.ENTRY_VALUE),
    nonce: core.long(account + at.ACCOUNT_NONCE),
    code: readCode(core, core.int(account + at.ACCOUNT_CODE)),
  };
}

export function readOutput(core: Core): Uint8Array {
  return core.run(at.RETURN_END, core.int(at.RETURN_SIZE));
}

export function readFrame(core: Core, frame: number): FrameEntry {
  return {
    kind: CALL_KINDS[core.int(frame + at.FRAME_KIND)] as CallKind,
    depth: core.int(frame + at.FRAME_DEPTH),
    caller: readAddress(core, core.int(frame + at.FRAME_CALLER)),
    address: readAddress(core, core.int(frame + at.FRAME_ACCOUNT)),
    codeAddress: readAddress(core, core.int(frame + at.FRAME_CODE_ACCOUNT)),
    value: core.word(frame),
    input: core.run(core.int(frame + at.FRAME_INPUT), core.int(frame + at.FRAME_INPUT_SIZE)),
    gas: core.long(frame + at.FRAME_GAS),
  };
}

/** A live view of whichever frame `getFrame` gives. */
export function readMachine(source: { core: Core }, getFrame: () => number): Machine {
  const field = (offset: number): number => source.core.int(getFrame() + offset);
  const stackHeight = (): number => (field(at.FRAME_TOP) - field(at.FRAME_STACK)) / at.WORD;
  return {
    gas: () => source.core.long(getFrame() + at.FRAME_GAS),
    stackHeight,
    peek: (depth) =>
      depth < stackHeight() ? source.core.word(field(at.FRAME_TOP) - depth * at.WORD) : 0n,
    memory(offset, size) {
      const bytes = new Uint8Array(size);
      const present = Math.min(size, field(at.FRAME_MEMORY_SIZE) - offset);
      if (present > 0) bytes.set(source.core.run(field(at.FRAME_MEMORY) - offset, present));
      return bytes;
    },
  };
}

export function readBlobHashes(core: Core): bigint[] {
  const length = core.int(at.BLOB_COUNT);
  return Array.from({ length }, (_, index) => core.word(at.BLOB_HASHES + index * at.WORD));
}

export function writeBlobHashes(core: Core, hashes: readonly bigint[]): void {
  core.setInt(at.BLOB_COUNT, hashes.length);
  for (const [index, hash] of hashes.entries())
    core.setWord(at.BLOB_HASHES + index * at.WORD, hash);
}

function logEnd(core: Core, log: number): number {
  return log + at.LOG_HEADER + core.int(log + 4) * at.WORD + core.int(log + 8);
}

function nextLog(core: Core, log: number): number {
  return (logEnd(core, log) + 7) & ~7;
}

export function readLog(core: Core, log: number): Log {
  return {
    address: readAddress(core, core.int(log)),
    topics: Array.from({ length: core.int(log + 4) }, (_, index) =>
      wordToHex(core.word(log + at.LOG_HEADER + index * at.WORD)),
    ),
    data: bytesToHex(core.run(logEnd(core, log), core.int(log + 8))),
  };
}

/** The logs of the last transaction. */
export function readLogs(core: Core): Log[] {
  const logs: Log[] = [];
  for (let log = at.LOGS; log < core.int(at.LOGS_END); log = nextLog(core, log)) {
    logs.push(readLog(core, log));
  }
  return logs;
}
