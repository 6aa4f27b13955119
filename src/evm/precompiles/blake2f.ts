// EIP-152. Hash libraries fix BLAKE2b at twelve rounds, so F with any count is written out here,
// from RFC 7693. Words are pairs of 32-bit halves, since BigInt is many times slower.
import { readInteger } from "./encoding.js";
import { check, type Precompile } from "./precompile.js";

const INPUT_LENGTH = 213;
const STATE = 4;
const MESSAGE = 68;
const COUNTER = 196;
const FINAL_FLAG = 212;

const IV = [
  0x6a09e667f3bcc908n,
  0xbb67ae8584caa73bn,
  0x3c6ef372fe94f82bn,
  0xa54ff53a5f1d36f1n,
  0x510e527fade682d1n,
  0x9b05688c2b3e6c1fn,
  0x1f83d9abfb41bd6bn,
  0x5be0cd19137e2179n,
];

/** The order in which each of ten rounds takes the message's words, one hex digit a word. */
const SIGMA = [
  "0123456789abcdef",
  "ea489fd61c02b753",
  "b8c052fdae367194",
  "7931dcbe265a40f8",
  "905724afe1bc683d",
  "2c6a0b834d75fe19",
  "c51fed4a0763928b",
  "db7ec13950f4862a",
  "6fe9b308c2d714a5",
  "a2847615fb9e3cd0",
];

export const blake2f: Precompile = {
  gas: (input) => (input.length === INPUT_LENGTH ? readInteger(input, 0, 4) : 0n),
  run(bytes) {
    check(bytes.length === INPUT_LENGTH);
    const input = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    check(input.getUint8(FINAL_FLAG) <= 1);

    const work = getStart(input);
    const schedule = getSchedule(input);
    const rounds = input.getUint32(0);
    for (let round = 0; round < rounds; round++) runRound(work, schedule, (round % 10) * 16);

    const output = new DataView(new ArrayBuffer(64));
    for (let word = 0; word < 8; word++) {
      const mixed = wordAt(work, 0, word) ^ wordAt(work, 0, word + 8);
      output.setBigUint64(word * 8, wordAt(input, STATE, word) ^ mixed, true);
    }
    return new Uint8Array(output.buffer);
  },
};

function wordAt(view: DataView, start: number, word: number): bigint {
  return view.getBigUint64(start + word * 8, true);
}

function getView(words: bigint[]): DataView {
  const view = new DataView(new ArrayBuffer(words.length * 8));
  for (const [index, word] of words.entries()) view.setBigUint64(index * 8, word, true);
  return view;
}

function getStart(input: DataView): DataView {
  const state = IV.map((_, word) => wordAt(input, STATE, word));
  const finality = -BigInt(input.getUint8(FINAL_FLAG));
  const masks = [0n, 0n, 0n, 0n, wordAt(input, COUNTER, 0), wordAt(input, COUNTER, 1), finality];
  return getView([...state, ...IV.map((word, index) => word ^ (masks[index] ?? 0n))]);
}

function getSchedule(input: DataView): DataView {
  const order = [...SIGMA.join("")].map((digit) => Number.parseInt(digit, 16));
  return getView(order.map((word) => wordAt(input, MESSAGE, word)));
}

/** Mixes the four columns of the 4 × 4 words, then the four diagonals. */
function runRound(work: DataView, schedule: DataView, first: number): void {
  for (let step = 0; step < 8; step++) {
    const slant = step >> 2;
    const a = step & 3;
    const b = 4 + ((a + slant) & 3);
    const c = 8 + ((a + 2 * slant) & 3);
    const d = 12 + ((a + 3 * slant) & 3);
    for (let half = 0; half < 2; half++) {
      add(work, a, work, b);
      add(work, a, schedule, first + 2 * step + half);
      xorAndRotate(work, d, a, half === 0 ? 32 : 16);
      add(work, c, work, d);
      xorAndRotate(work, b, c, half === 0 ? 24 : 63);
    }
  }
}

function add(work: DataView, target: number, from: DataView, source: number): void {
  const low = work.getUint32(target * 8, true) + from.getUint32(source * 8, true);
  const high = work.getInt32(target * 8 + 4, true) + from.getInt32(source * 8 + 4, true);
  work.setInt32(target * 8, low, true);
  work.setInt32(target * 8 + 4, high + Number(low > 0xffffffff), true);
}

function xorAndRotate(work: DataView, target: number, source: number, bits: number): void {
  // A rotation by 32 or more starts by swapping the halves.
  const at = bits < 32 ? 0 : 4;
  const low = work.getInt32(target * 8 + at, true) ^ work.getInt32(source * 8 + at, true);
  const high = work.getInt32(target * 8 + 4 - at, true) ^ work.getInt32(source * 8 + 4 - at, true);
  const rest = bits & 31;
  // Two shifts, because JavaScript takes a shift by 32 as a shift by 0.
  work.setInt32(target * 8, (low >>> rest) | ((high << 1) << (31 - rest)), true);
  work.setInt32(target * 8 + 4, (high >>> rest) | ((low << 1) << (31 - rest)), true);
}
