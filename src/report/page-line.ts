import { sanitize } from "../primitives/sanitize.js";

/** A report's text, and where its page is if one was written. */
export function withPageLine(
  text: string,
  { htmlPath }: { htmlPath?: string | undefined },
): string {
  return htmlPath === undefined ? text : `${text}\n\nPage: ${sanitize(htmlPath, 2000)}`;
}
