import type { Address } from "../../primitives/bytes.js";
import type { JsonObject } from "./json/json-value.js";

/** What a test has put in a path's place. `time` is in milliseconds. */
export type WrittenEntry =
  | { kind: "file"; content: Buffer; time: number }
  | { kind: "folder"; time: number }
  | { kind: "absent" };

/** The part of `CheatState` that the cheatcodes of this folder keep. */
export type DataState = {
  /** By absolute path. An entry hides all that the disk has at and below its path. */
  writtenFiles: ReadonlyMap<string, WrittenEntry>;
  /** The objects that `serializeUint` and its kin build, by their key. */
  serializedObjects: ReadonlyMap<string, { object: JsonObject; size: number }>;
  rememberedKeys: ReadonlyMap<Address, bigint>;
  /** The milliseconds that `sleep` has added to `unixTime`. */
  slept: bigint;
};

export const FIRST_DATA_STATE: DataState = {
  writtenFiles: new Map(),
  serializedObjects: new Map(),
  rememberedKeys: new Map(),
  slept: 0n,
};
