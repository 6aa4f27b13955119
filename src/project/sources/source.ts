import { contentKey } from "../../store/cache.js";
import { type Scan, scan } from "./scan.js";

export const MAX_SOURCE_BYTES = 8 * 1024 * 1024;

export type SourceText = Scan & { content: string; digest: string };

/** A source under the name that solc knows it by. Inline source has no file. */
export type Source = { name: string; file: string | undefined; text: SourceText };

export function sourceText(content: string): SourceText {
  return { ...scan(content), content, digest: contentKey(content) };
}
