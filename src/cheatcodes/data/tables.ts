import type { CheatcodeTable } from "../vm.js";

export const DATA_TABLES: CheatcodeTable[] = [];
