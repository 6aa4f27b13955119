import type { CheatcodeTable } from "../vm.js";
import { CHAIN_NAMES } from "./chain-names.js";
import { EIP712 } from "./eip712.js";
import { ENCODINGS } from "./encodings.js";
import { ARTIFACT_PATHS } from "./files/artifact-paths.js";
import { BROADCAST_RECORDS } from "./files/broadcast-cheatcodes.js";
import { FILES } from "./files/file-cheatcodes.js";
import { FOLDERS } from "./files/folder-cheatcodes.js";
import { FORGE_PROCESS } from "./forge-process.js";
import { JSON_PARSING } from "./json/parse-cheatcodes.js";
import { JSON_WRITING } from "./json/write-cheatcodes.js";
import { MNEMONICS } from "./mnemonics.js";
import { OTHER_CURVES } from "./other-curves.js";

export const DATA_TABLES: CheatcodeTable[] = [
  ARTIFACT_PATHS,
  BROADCAST_RECORDS,
  CHAIN_NAMES,
  EIP712,
  ENCODINGS,
  FILES,
  FOLDERS,
  FORGE_PROCESS,
  JSON_PARSING,
  JSON_WRITING,
  MNEMONICS,
  OTHER_CURVES,
];
