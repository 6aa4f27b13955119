import type { Abi } from "viem";
import { parseAbi } from "../../abi/parse-abi.js";
import { asFields } from "../../primitives/json.js";
import type { PublishedSource } from "../../project/build/published.js";

/** What an explorer claims about a contract. Nothing in it has been checked, or sanitized. */
export type Verified = PublishedSource & { explorer: "Sourcify" | "Etherscan"; abi: Abi };

/** Sources as solc's standard JSON lists them. One that only names a URL is left out. */
export function parseExplorerSources(value: unknown): Verified["sources"] {
  return Object.entries(asFields(value)).flatMap(([path, entry]) => {
    const { content } = asFields(entry);
    return typeof content === "string" ? [{ path, content }] : [];
  });
}

/** The entries that can be read: one odd entry does not cost the others. */
export function parseExplorerAbi(value: unknown): Abi {
  return (Array.isArray(value) ? value : []).flatMap((entry) => {
    try {
      return parseAbi([entry]);
    } catch {
      return [];
    }
  });
}
