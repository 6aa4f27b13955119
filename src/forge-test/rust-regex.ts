// forge's regular expressions are Rust's. What is written differently there is translated or refused.

const CLASSES: Record<string, string> = {
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  digit: "0-9",
  lower: "a-z",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9A-Fa-f",
};

const ESCAPES: Record<string, string> = { A: "^", z: "$", "<": "\\b(?=\\w)", ">": "\\b(?<=\\w)" };

/** An escape, a class in brackets, the start of a special group, or a `]` that closes nothing. */
const TOKEN = /\\[pP][A-Z]|\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]\\])*\]|\(\?(?:P?<[=!]?|.)|\]/gs;

function translateEscape(text: string): string {
  const [, letter = "", category] = text;
  if (category) return `\\${letter}{${category}}`;
  if (/[1-9k]/.test(letter)) throw new Error("it refers back to a group");
  // Rust lets any punctuation be escaped.
  return /[\da-z]/i.test(letter) ? text : `\\u{${letter.charCodeAt(0).toString(16)}}`;
}

function translateClass(text: string): string {
  const inner = text.slice(1, -1).replace(/\\.|\[:(\w+):\]|&&|--|~~|[[\]]/gs, (part, name) => {
    if (part.startsWith("\\")) return translateEscape(part);
    if (part === "]") return "\\]";
    if (name && Object.hasOwn(CLASSES, name)) return CLASSES[name] as string;
    throw new Error(`${part} in a class is not supported`);
  });
  return `[${inner}]`;
}

function translate(token: string): string {
  if (token === "]") return "\\]";
  if (token.startsWith("[")) return translateClass(token);
  if (token.startsWith("\\")) return ESCAPES[token.slice(1)] ?? translateEscape(token);
  if (token === "(?:") return token;
  if (token === "(?<" || token === "(?P<") return "(?<";
  throw new Error(`a group that starts with ${token} is not supported`);
}

/** Throws a plain error that says what is wrong with the pattern. */
export function parseRustRegex(pattern: string): RegExp {
  const ignoresCase = pattern.startsWith("(?i)");
  const source = pattern.slice(ignoresCase ? 4 : 0).replace(TOKEN, translate);
  return new RegExp(source, ignoresCase ? "iu" : "u");
}
