import type { CheatcodeTable } from "../vm.js";

export const RANDOM_TABLES: CheatcodeTable[] = [];
