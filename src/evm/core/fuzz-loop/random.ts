// SplitMix64.

let state: u64 = 0;

/** Streams of one seed are independent of each other. */
export function seedRandom(seed: f64, stream: i32): void {
  state = u64(i64(seed));
  state = random() + u64(stream);
  state = random();
}

/** @inline */
export function random(): u64 {
  state += 0x9e3779b97f4a7c15;
  let mixed = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
  return mixed ^ (mixed >> 31);
}

/**
 * From 0 to `bound - 1`, where `bound` is at most 2^32.
 * @inline
 */
export function below(bound: u64): i32 {
  return i32(((random() >> 32) * bound) >> 32);
}

/** As `below`, but each order of magnitude is as likely as any other. */
export function scaled(bound: u64): i32 {
  const bits = random();
  const length = 1 + (((bits & 0xffff) * (64 - clz(bound))) >> 16);
  return i32((bits >> (64 - length)) % bound);
}

/** @inline */
export function chance(percent: i32): bool {
  return below(100) < percent;
}
