import type { AbiFunction } from "viem";
import { toSelector, toSignature } from "../abi/functions.js";
import { parseSignature } from "../abi/signature.js";
import { ACCOUNTS } from "./accounts.js";
import { ASSERTIONS } from "./assertions.js";
import { ASSUME_AND_SKIP } from "./assume-skip.js";
import { BLOCK_CHEATCODES } from "./block.js";
import { EXPECTED_CALLS } from "./expected-calls.js";
import { EXPECTED_EMITS } from "./expected-emits.js";
import { EXPECTED_REVERTS } from "./expected-reverts.js";
import { FAST_PATHS, type FastPath } from "./fast-paths.js";
import { FORKS_AND_CODE } from "./forks-and-code.js";
import { GAS } from "./gas.js";
import { KEYS } from "./keys.js";
import { MOCKS } from "./mocks.js";
import { PRANKS } from "./pranks.js";
import { RECORDING } from "./recording.js";
import { SNAPSHOTS } from "./snapshots.js";
import { TEXT } from "./text.js";
import { VARIABLES } from "./variables.js";
import type { Cheatcode } from "./vm.js";

export type CatalogEntry = { item: AbiFunction; run: Cheatcode; shortcut: FastPath | undefined };

const TABLES = [
  ACCOUNTS,
  ASSERTIONS,
  BLOCK_CHEATCODES,
  EXPECTED_CALLS,
  EXPECTED_EMITS,
  EXPECTED_REVERTS,
  GAS,
  KEYS,
  MOCKS,
  ASSUME_AND_SKIP,
  FORKS_AND_CODE,
  PRANKS,
  RECORDING,
  SNAPSHOTS,
  TEXT,
  VARIABLES,
];

let entries: Map<number, CatalogEntry> | undefined;

/** The cheatcodes that work, by selector as a signed integer. Hashed on first use. */
export function catalog(): Map<number, CatalogEntry> {
  entries ??= new Map(
    TABLES.flatMap((table) => Object.entries(table)).map(([declaration, run]) => {
      const item = parseSignature(declaration, "function", "cheatcode");
      const shortcut = FAST_PATHS[toSignature(item)];
      return [Number(toSelector(item)) | 0, { item, run, shortcut }];
    }),
  );
  return entries;
}

/** For decoding their calls in a trace. */
export function cheatcodeAbi(): AbiFunction[] {
  return [...catalog().values()].map(({ item }) => item);
}
