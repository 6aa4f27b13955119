import type { AbiFunction } from "viem";
import { selectorOf, signatureOf } from "../abi/functions.js";
import { parseSignature } from "../abi/signature.js";
import { ACCOUNTS } from "./accounts.js";
import { ASSERTIONS } from "./assertions.js";
import { OUTCOMES } from "./assume-skip.js";
import { BLOCK } from "./block.js";
import { EXPECTED_CALLS } from "./expected-calls.js";
import { EXPECTED_EMITS } from "./expected-emits.js";
import { EXPECTED_REVERTS } from "./expected-reverts.js";
import { SHORTCUTS, type Shortcut } from "./fast-paths.js";
import { OUTSIDE } from "./forks-and-code.js";
import { GAS } from "./gas.js";
import { KEYS } from "./keys.js";
import { MOCKS } from "./mocks.js";
import { PRANKS } from "./pranks.js";
import { RECORDING } from "./recording.js";
import { SNAPSHOTS } from "./snapshots.js";
import { TEXT } from "./text.js";
import { VARIABLES } from "./variables.js";
import type { Cheatcode } from "./vm.js";

export type Entry = { item: AbiFunction; run: Cheatcode; shortcut: Shortcut | undefined };

const TABLES = [
  ACCOUNTS,
  ASSERTIONS,
  BLOCK,
  EXPECTED_CALLS,
  EXPECTED_EMITS,
  EXPECTED_REVERTS,
  GAS,
  KEYS,
  MOCKS,
  OUTCOMES,
  OUTSIDE,
  PRANKS,
  RECORDING,
  SNAPSHOTS,
  TEXT,
  VARIABLES,
];

let entries: Map<number, Entry> | undefined;

/** The cheatcodes that work, by selector as a signed integer. Hashed on first use. */
export function catalog(): Map<number, Entry> {
  entries ??= new Map(
    TABLES.flatMap((table) => Object.entries(table)).map(([declaration, run]) => {
      const item = parseSignature(declaration, "function", "cheatcode");
      const shortcut = SHORTCUTS[signatureOf(item)];
      return [Number(selectorOf(item)) | 0, { item, run, shortcut }];
    }),
  );
  return entries;
}

/** For decoding their calls in a trace. */
export function cheatcodeAbi(): AbiFunction[] {
  return [...catalog().values()].map(({ item }) => item);
}
