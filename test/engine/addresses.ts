import type { Address } from "../../src/primitives/bytes.js";

export const SENDER: Address = `0x${"5e".repeat(20)}`;
export const MAIN: Address = `0x${"a1".repeat(20)}`;
export const SECOND: Address = `0x${"b2".repeat(20)}`;
export const THIRD: Address = `0x${"c3".repeat(20)}`;
export const NOBODY: Address = `0x${"d4".repeat(20)}`;
