// Echidna saves bytes as Haskell shows them: a quoted string with Haskell's escapes.

const CONTROLS =
  "NUL SOH STX ETX EOT ENQ ACK BEL BS HT LF VT FF CR SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC FS GS RS US SP".split(
    " ",
  );
/** The escapes of the bytes from 7 on. */
const LETTERS = "abtnvfr";
const FIRST_LETTER = 7;
const DELETE = 127;

// `SOH` comes before `SO` among the names, so the longer one wins.
const PIECE = new RegExp(
  String.raw`[^\\"]|\\(?:\d+|x[\da-fA-F]+|o[0-7]+|\^[@-_]|${CONTROLS.join("|")}|DEL|[${LETTERS}\\"'&]|\s+\\)`,
  "gy",
);

function showByte(byte: number, next: string): string {
  const character = String.fromCharCode(byte);
  if (byte > DELETE) return /\d/.test(next) ? `\\${byte}\\&` : `\\${byte}`;
  if (byte === DELETE) return "\\DEL";
  if (character === '"' || character === "\\") return `\\${character}`;
  if (character >= " ") return character;
  const name = LETTERS[byte - FIRST_LETTER] ?? CONTROLS[byte];
  return name === "SO" && next === "H" ? "\\SO\\&" : `\\${name}`;
}

export function formatHaskellString(bytes: Uint8Array): string {
  const pieces = Array.from(bytes, (byte, index) =>
    showByte(byte, String.fromCharCode(bytes[index + 1] ?? 0)),
  );
  return `"${pieces.join("")}"`;
}

/** `\&` and a gap between two backslashes stand for nothing. */
function listCodes(piece: string): number[] {
  if (piece.length === 1) return [piece.charCodeAt(0)];
  const name = piece.slice(1);
  if (/^[&\s]/.test(name)) return [];
  if (/^\d/.test(name)) return [Number(name)];
  if (/^[xo]/.test(name)) return [Number(`0${name}`)];
  if (name.startsWith("^")) return [name.charCodeAt(1) - 64];
  if (name === "DEL") return [DELETE];
  if (CONTROLS.includes(name)) return [CONTROLS.indexOf(name)];
  return [LETTERS.includes(name) ? FIRST_LETTER + LETTERS.indexOf(name) : name.charCodeAt(0)];
}

/** Nothing, unless the text is one string literal of bytes. */
export function parseHaskellString(text: string): Buffer | undefined {
  const body = /^"(.*)"$/s.exec(text.trim())?.[1];
  const pieces = body?.match(PIECE) ?? [];
  if (pieces.join("") !== body) return undefined;
  const codes = pieces.flatMap(listCodes);
  return codes.every((code) => code <= 0xff) ? Buffer.from(codes) : undefined;
}
