// The entry of a second, small module: Keccak-256 for the host, which proofs need by the million.
import { permute } from "./keccak/permutation";

const RATE = 136;
const STATE = i32(memory.data(200, 16));

export const INPUT_SIZE: i32 = 8 * RATE;
export const SCAN_SIZE: i32 = 16384;
export const INPUT: i32 = i32(memory.data(INPUT_SIZE, 16));
export const OUTPUT: i32 = STATE;
export const PREFIXES: i32 = i32(memory.data(4 * SCAN_SIZE, 16));

/** Hashes the first bytes of INPUT, fewer than INPUT_SIZE, into OUTPUT. */
export function digest(size: i32): void {
  const padded = (size / RATE + 1) * RATE;
  memory.fill(INPUT + size, 0, padded - size);
  store<u8>(INPUT + size, 1);
  store<u8>(INPUT + padded - 1, load<u8>(INPUT + padded - 1) | 0x80);
  memory.fill(STATE, 0, 200);
  for (let block = INPUT; block < INPUT + padded; block += RATE) {
    for (let at = 0; at < RATE; at += 8) {
      store<u64>(STATE + at, load<u64>(STATE + at) ^ load<u64>(block + at));
    }
    permute(STATE);
  }
}

/** Writes to PREFIXES the first four bytes of the hash of each word from `first` on. */
export function scan(first: u64): void {
  for (let i = 0; i < SCAN_SIZE; i++) {
    for (let at = 0; at < 200; at += 8) store<u64>(STATE + at, 0);
    store<u64>(STATE, bswap<u64>(first + u64(i)), 24);
    store<u64>(STATE, 1, 32);
    store<u64>(STATE, u64(1) << 63, RATE - 8);
    permute(STATE);
    store<u32>(PREFIXES + 4 * i, bswap<u32>(load<u32>(STATE)));
  }
}
