import type { CheatcodeTable } from "../vm.js";
import { ARBITRARY_STORAGE } from "./arbitrary-storage.js";
import { RANDOM_VALUES } from "./values.js";

export const RANDOM_TABLES: CheatcodeTable[] = [RANDOM_VALUES, ARBITRARY_STORAGE];
