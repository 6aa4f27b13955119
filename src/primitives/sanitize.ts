const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu;

/**
 * Sanitizes text that a contract, a repository or a node chose: one line, without control,
 * zero-width or bidirectional characters, and capped with the cut stated.
 */
export function sanitize(text: string, cap = 300): string {
  const line = text
    .replace(/[\t-\r\u0085\u2028\u2029]+/g, " ")
    .replace(INVISIBLE, "")
    .replace(/\s+/g, " ")
    .trim();
  if (line.length <= cap) return line;
  const kept = line.slice(0, cap).replace(/\p{Cs}$/u, "");
  return `${kept}… (cut at ${cap} of ${line.length} characters)`;
}

/**
 * Sanitizes untrusted text whose lines matter (source, compiler output). Hidden characters are
 * shown by code point, not dropped, because an auditor needs to know that they are there.
 */
export function sanitizeLines(text: string): string {
  return text
    .replace(/\r\n/g, "\n")
    .replace(/[\u2028\u2029]/g, codePoint)
    .replace(INVISIBLE, (c) => (c === "\n" || c === "\t" ? c : codePoint(c)));
}

function codePoint(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return `<U+${hex.padStart(4, "0")}>`;
}
