import type { CheatcodeTable } from "../vm.js";
import { FILES } from "./files/file-cheatcodes.js";
import { FOLDERS } from "./files/folder-cheatcodes.js";

export const DATA_TABLES: CheatcodeTable[] = [FILES, FOLDERS];
